//! Opening the database, and its queries.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OpenFlags, OptionalExtension, TransactionBehavior, params};
use throng::{Checkpoint, Take};

use super::rows::{Batch, Player, PlayerKey};

const DATABASE_FILE: &str = "world.sqlite";
/// The file that a running server holds a lock on.
const LOCK_FILE: &str = "lock";
/// Marks a SQLite file as one of ours. It spells `thrg`.
const APPLICATION_ID: u32 = 0x7468_7267;
/// The script at index N takes the schema from version N to the next. A released one never changes.
const MIGRATIONS: [&str; 1] = [include_str!("schema-1.sql")];
/// The size that the write-ahead log is cut back to.
const LOG_BYTES: u64 = 16 << 20;
/// The history is dropped in about so many parts, each of which starts at a milestone.
const MILESTONES: u64 = 4;

/// The row of the table `world`, whose schema explains each field.
pub struct WorldRow {
    pub mode: String,
    pub tick_rate: u32,
    pub take_head: String,
    pub tick: u64,
}

/// A row of the table `checkpoints`, less its bytes.
pub struct CheckpointRow {
    pub tick: u64,
    pub next_command: u64,
    is_milestone: bool,
}

/// An open database.
pub struct Database {
    connection: Connection,
    pub path: PathBuf,
    /// How many of the latest commands are kept.
    history: u64,
    /// Held by a server, and not by a reader.
    _lock: Option<File>,
}

impl Database {
    /// Opens the database in `folder` for a server, and makes or upgrades it if need be.
    pub fn open(folder: &Path, history: u32) -> Result<Self> {
        let lock = lock_folder(folder)?;
        let path = folder.join(DATABASE_FILE);
        let connection = open_for_writing(&path).with_context(|| format!("cannot open {}", path.display()))?;
        Ok(Self { connection, path, history: history.into(), _lock: Some(lock) })
    }

    /// Opens the database in `folder` as it is at this moment. A server may go on writing to it.
    pub fn open_to_read(folder: &Path) -> Result<Self> {
        let path = folder.join(DATABASE_FILE);
        ensure!(path.is_file(), "there is no world in {}; name its folder with `--data`", folder.display());
        let open = || -> Result<Connection> {
            let connection = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            connection.execute_batch("BEGIN")?;
            ensure!(schema_version(&connection)? == MIGRATIONS.len(), "serve it once, which brings it up to date");
            Ok(connection)
        };
        let connection = open().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { connection, path, history: 0, _lock: None })
    }

    /// Returns the world's row, unless the database is new.
    pub fn world(&self) -> Result<Option<WorldRow>> {
        let row = self.connection.query_row("SELECT mode, tick_rate, take_head, tick FROM world", [], |row| {
            Ok(WorldRow { mode: row.get(0)?, tick_rate: row.get(1)?, take_head: row.get(2)?, tick: row.get(3)? })
        });
        Ok(row.optional()?)
    }

    /// Stores a new world, with its first checkpoint.
    pub fn create_world(&self, world: &WorldRow, checkpoint: &Checkpoint) -> Result<()> {
        let transaction = self.connection.unchecked_transaction()?;
        let values = params![world.mode, world.tick_rate, world.take_head, world.tick];
        self.connection.execute("INSERT INTO world VALUES (1, ?, ?, ?, ?)", values)?;
        self.add_checkpoint(checkpoint, 0)?;
        Ok(transaction.commit()?)
    }

    /// Returns the checkpoints, oldest first.
    pub fn checkpoints(&self) -> Result<Vec<CheckpointRow>> {
        let mut query =
            self.connection.prepare("SELECT tick, next_command, is_milestone FROM checkpoints ORDER BY tick")?;
        let rows = query.query_map([], |row| {
            Ok(CheckpointRow { tick: row.get(0)?, next_command: row.get(1)?, is_milestone: row.get(2)? })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Returns the bytes of the checkpoint at `tick`.
    pub fn checkpoint_bytes(&self, tick: u64) -> Result<Vec<u8>> {
        Ok(self.connection.query_row("SELECT bytes FROM checkpoints WHERE tick = ?", [tick], |row| row.get(0))?)
    }

    /// Writes the text of a take that has the commands from the id `first_command` on.
    pub fn write_take(&self, world: &WorldRow, first_command: u64, to: &mut impl std::io::Write) -> Result<()> {
        to.write_all(world.take_head.as_bytes())?;
        let mut query = self.connection.prepare("SELECT line FROM commands WHERE id >= ? ORDER BY id")?;
        let mut rows = query.query([first_command])?;
        while let Some(row) = rows.next()? {
            to.write_all(row.get_ref(0)?.as_bytes()?)?;
        }
        Ok(to.write_all(Take::line(world.tick, None).as_bytes())?)
    }

    /// Returns every player.
    pub fn players(&self) -> Result<Vec<(PlayerKey, Player)>> {
        let columns = "key, name, slot, x, y, delivered_before, earlier_harvest, changed_tick";
        let mut query = self.connection.prepare(&format!("SELECT {columns} FROM players"))?;
        let rows = query.query_map([], |row| {
            let player = Player {
                name: row.get(1)?,
                slot: row.get(2)?,
                cell: [row.get(3)?, row.get(4)?],
                delivered_before: row.get(5)?,
                earlier_harvest: row.get(6)?,
                changed_tick: row.get(7)?,
            };
            Ok((PlayerKey(row.get(0)?), player))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Returns the size of the database, less its write-ahead log.
    pub fn bytes(&self) -> Result<u64> {
        let query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        Ok(self.connection.prepare_cached(query)?.query_row([], |row| row.get(0))?)
    }

    /// Stores `batches` in one transaction, and returns once they are on disk.
    pub fn commit(&self, batches: &[Batch]) -> Result<()> {
        let transaction = self.connection.unchecked_transaction()?;
        let mut next_command = self.next_command()?;
        for batch in batches {
            let mut insert = self.connection.prepare_cached("INSERT INTO commands VALUES (?, ?)")?;
            for (tick, command) in &batch.commands {
                insert.execute(params![next_command, Take::line(*tick, Some(command))])?;
                next_command += 1;
            }
            for (key, player) in &batch.players {
                self.write_player(key, player.as_ref())?;
            }
            if let Some(checkpoint) = &batch.checkpoint {
                self.add_checkpoint(checkpoint, next_command)?;
            }
            self.connection.prepare_cached("UPDATE world SET tick = ?")?.execute([batch.tick])?;
        }
        Ok(transaction.commit()?)
    }

    /// Returns the id for the next command. All earlier ones may have been dropped.
    fn next_command(&self) -> Result<u64> {
        let query = "SELECT coalesce((SELECT max(id) + 1 FROM commands), (SELECT max(next_command) FROM checkpoints))";
        Ok(self.connection.prepare_cached(query)?.query_row([], |row| row.get(0))?)
    }

    fn write_player(&self, key: &PlayerKey, player: Option<&Player>) -> Result<()> {
        let Some(Player { name, slot, cell: [x, y], delivered_before, earlier_harvest, changed_tick }) = player else {
            self.connection.execute("DELETE FROM players WHERE key = ?", [key.0])?;
            return Ok(());
        };
        let mut replace = self.connection.prepare_cached("REPLACE INTO players VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
        replace.execute(params![key.0, name, slot, x, y, delivered_before, earlier_harvest, changed_tick])?;
        Ok(())
    }

    /// Adds a checkpoint, and drops the checkpoints and commands that are no longer needed.
    fn add_checkpoint(&self, checkpoint: &Checkpoint, next_command: u64) -> Result<()> {
        let last_milestone = self.checkpoints()?.into_iter().rfind(|row| row.is_milestone);
        let is_milestone =
            last_milestone.is_none_or(|last| next_command - last.next_command > self.history / MILESTONES);
        // Deleting first lets the new checkpoint use the old one's pages.
        self.connection.execute("DELETE FROM checkpoints WHERE NOT is_milestone", [])?;
        let values = params![checkpoint.tick(), next_command, is_milestone, checkpoint.to_bytes()];
        self.connection.execute("INSERT OR IGNORE INTO checkpoints VALUES (?, ?, ?, ?)", values)?;

        let has_enough_after =
            |row: &CheckpointRow| row.is_milestone && next_command - row.next_command >= self.history;
        if let Some(start) = self.checkpoints()?.into_iter().rfind(has_enough_after) {
            self.connection.execute("DELETE FROM checkpoints WHERE tick < ?", [start.tick])?;
            self.connection.execute("DELETE FROM commands WHERE id < ?", [start.next_command])?;
        }
        Ok(())
    }
}

/// Makes `folder` if need be, and makes sure that no other server is using it. The lock ends with the process.
fn lock_folder(folder: &Path) -> Result<File> {
    let cannot_use = || format!("cannot keep the world in {}", folder.display());
    ensure!(!folder.is_file(), "{} is a file, and `--data` needs a folder", folder.display());
    fs::create_dir_all(folder).with_context(cannot_use)?;
    let file = File::create(folder.join(LOCK_FILE)).with_context(cannot_use)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => bail!("another server is using {}", folder.display()),
        Err(TryLockError::Error(error)) => Err(error).with_context(cannot_use),
    }
}

/// Returns the version of the schema, which is 0 for an empty file. Another program's database is refused.
fn schema_version(connection: &Connection) -> Result<usize> {
    let application: u32 = connection.pragma_query_value(None, "application_id", |row| row.get(0))?;
    let tables: u32 = connection.query_row("SELECT count(*) FROM sqlite_schema", [], |row| row.get(0))?;
    ensure!(application == APPLICATION_ID || tables == 0, "it is not the database of a throng world");
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let newest = MIGRATIONS.len();
    ensure!(version <= newest, "its schema is version {version}, and this server reads up to {newest}; upgrade throng");
    Ok(version)
}

fn open_for_writing(path: &Path) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    let version = schema_version(&connection)?;
    // Such a transaction waits for another writer. One that began by reading would fail at once.
    connection.set_transaction_behavior(TransactionBehavior::Immediate);
    connection.pragma_update(None, "journal_mode", "WAL")?;
    connection.pragma_update(None, "journal_size_limit", LOG_BYTES)?;
    // Every commit waits for the disk. The second pragma is what that takes on macOS.
    connection.pragma_update(None, "synchronous", "FULL")?;
    connection.pragma_update(None, "fullfsync", true)?;
    let transaction = connection.transaction()?;
    for migration in &MIGRATIONS[version..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len())?;
    transaction.commit()?;
    Ok(connection)
}
