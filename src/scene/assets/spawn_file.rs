//! Starting places from a CSV file, as people and spreadsheets save them, or from a PLY file.

use std::ops::Range;
use std::sync::Arc;

use csv::StringRecord;

use super::files::{Loader, cannot_read};
use super::text;
use crate::error::{Diagnostic, Source};
use crate::gpu::check_memory;
use crate::scene::tables::flock::{FlockSettings, MAX_AGENTS};
use crate::scene::tables::world::WorldSettings;
use crate::scene::timeline::command::Agent;

const MAX_BYTES: u64 = 2 << 30;
/// The memory that an agent takes while its file is read, sorted and checked.
const BYTES_A_ROW: u64 = 160;
/// How many lines may stand above the header.
const MAX_TITLE_LINES: usize = 50;
/// The delimiters to try, in order: a file with semicolons may well have decimal commas too.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
/// The names of the columns that are read. A 2D world reads only the first [`FLAT_COLUMNS`].
const COLUMNS: [&str; 7] = ["x", "y", "vx", "vy", "id", "z", "vz"];
const FLAT_COLUMNS: usize = 5;

/// The most that a cache's single precision moves a position, as a share of the greatest coordinate.
const POSITION_ROUNDING: f64 = f32::EPSILON as f64;
/// The most that fixed point carries a speed over its flock's ceiling, as a share of that.
const SPEED_ROUNDING: f64 = 1e-3;

/// The agents of a spawn file, with where each stood in it.
pub(crate) struct SpawnFile {
    /// The file. That of a PLY has a name and no text.
    source: Arc<Source>,
    /// The agents, in the file's order and with its ids.
    pub agents: Vec<Agent>,
    /// The byte at which each agent's row starts; or in a PLY, its index among the flock's vertices.
    offsets: Vec<usize>,
    is_3d: bool,
}

/// How a file is laid out.
struct Header {
    delimiter: u8,
    /// The index of each of `COLUMNS`, if the file has it.
    columns: [Option<usize>; COLUMNS.len()],
    /// The number of fields in the header.
    width: usize,
    /// The names of the other columns.
    ignored: Vec<String>,
    /// The byte at which the rows start.
    body: usize,
}

fn csv_reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// Returns a field without the spaces and quotes round it.
fn unquoted(field: &str) -> &str {
    field.trim().trim_matches(['"', '\'']).trim()
}

/// Whether a column's name is like `vel_x` or `velocity y`, for this `axis`.
fn names_velocity(field: &str, axis: char) -> bool {
    let name = unquoted(field).to_lowercase();
    let stem = name.trim_end_matches(axis).trim_end_matches([' ', '_', '.', '-']);
    name.ends_with(axis) && ["v", "vel", "velocity"].contains(&stem)
}

/// Whether a field of a header is the column `name`, in any letter case, and perhaps after a `#`.
fn names_column(field: &str, name: &str) -> bool {
    unquoted(unquoted(field).trim_start_matches('#')).eq_ignore_ascii_case(name)
}

/// Reads a finite number, which may have a decimal comma or a Unicode minus sign.
fn parse_number(field: &str) -> Option<f64> {
    let field = unquoted(field);
    let parsed = field.parse().or_else(|_| field.replacen(',', ".", 1).replace('\u{2212}', "-").parse());
    parsed.ok().filter(|number: &f64| number.is_finite())
}

/// Whether a number could be either a decimal or a count of thousands, like `1,234`.
fn may_be_thousands(field: &str) -> bool {
    let digits = unquoted(field).trim_start_matches(['-', '+', '\u{2212}']);
    digits
        .split_once(',')
        .is_some_and(|(whole, rest)| (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3)
}

/// Whether a spawn file is named as a PLY is.
pub(crate) fn is_ply(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("ply"))
}

/// Returns `agent` within the limits of `flock`, if no more than rounding has carried it over them.
fn within_limits(agent: Agent, flock: &FlockSettings, world: &WorldSettings) -> Agent {
    let arena = flock.arena(world);
    let (origin, size) =
        if world.is_3d() { world.arena_3d() } else { (arena.origin.extend(0.0), arena.size.extend(0.0)) };
    let position = agent.position_3d().clamp(origin, origin + size);
    let is_near = position.distance(agent.position_3d()) <= POSITION_ROUNDING * (origin.abs() + size).max_element();
    let excess = agent.velocity_3d().length() / flock.speed_ceiling;
    let slowing = if excess > 1.0 && excess < 1.0 + SPEED_ROUNDING { (1.0 - 1e-12) / excess } else { 1.0 };
    Agent::new(agent.id, if is_near { position } else { agent.position_3d() }, agent.velocity_3d() * slowing)
}

impl SpawnFile {
    /// Reads the agents of the flock called `flock` from the file called `name`.
    pub(crate) fn read(loader: &mut Loader, name: &str, flock: &str, is_3d: bool) -> Result<Self, Diagnostic> {
        if !is_ply(name) {
            return Self::read_csv(loader, name, is_3d);
        }
        let path = loader.path(name);
        let bytes = loader.bytes(name, MAX_BYTES)?;
        if !bytes.starts_with(b"ply") && text::decode(&bytes).is_some_and(|text| !text.starts_with("ply")) {
            return Self::read_csv(loader, name, is_3d);
        }
        let (agents, notes) = super::read_cloud(&bytes, flock).map_err(|why| cannot_read(&path, why))?;
        loader.warnings.extend(notes.iter().map(|note| format!("{name} {note}")));
        let source = Arc::new(Source { name: path.display().to_string(), text: String::new() });
        Ok(Self { source, offsets: (0..agents.len()).collect(), agents, is_3d })
    }

    fn is_cloud(&self) -> bool {
        self.source.text.is_empty()
    }

    fn read_csv(loader: &mut Loader, name: &str, is_3d: bool) -> Result<Self, Diagnostic> {
        let mut file = Self { source: loader.text(name, MAX_BYTES)?, agents: Vec::new(), offsets: Vec::new(), is_3d };
        check_memory(BYTES_A_ROW * file.source.text.lines().count() as u64)
            .map_err(|why| cannot_read(&loader.path(name), why))?;
        let header = file.find_header()?;
        if !header.ignored.is_empty() {
            let [_, _, vx_column, ..] = header.columns;
            let at_rest = if vx_column.is_none() { "; with no `vx` and `vy`, agents start at rest" } else { "" };
            loader
                .warnings
                .push(format!("{name} has columns that are ignored: `{}`{at_rest}", header.ignored.join("`, `")));
        }
        file.read_rows(&header)?;
        if file.agents.is_empty() {
            Err(file.mistake(0, "this spawn file has a header and no agents"))
        } else {
            Ok(file)
        }
    }

    /// Checks that each agent fits `flock`, and returns them in order of id, numbered again from 0.
    pub(crate) fn into_checked_agents(
        self,
        flock: &FlockSettings,
        world: &WorldSettings,
    ) -> Result<Vec<Agent>, Diagnostic> {
        // Ids from 1 are as common as ids from 0; only their order counts.
        let mut rows: Vec<_> = self.agents.iter().zip(&self.offsets).collect();
        rows.sort_by_key(|(agent, _)| agent.id);
        if let Some([_, (again, offset)]) = rows.array_windows().find(|[a, b]| a.0.id == b.0.id) {
            return Err(self.mistake(**offset, format!("the id {} is used twice", again.id)));
        }
        let mut agents = Vec::with_capacity(rows.len());
        for (id, (agent, &offset)) in (0..).zip(rows) {
            let agent = within_limits(*agent, flock, world);
            flock.check_agent(&agent, world).map_err(|reason| self.mistake(offset, reason))?;
            agents.push(Agent { id, ..agent });
        }
        Ok(agents)
    }

    /// Returns the bytes of the first line that is not empty, from `offset` on.
    fn line_at(&self, offset: usize) -> Range<usize> {
        let rest = self.source.text[offset..].trim_start_matches('\n');
        let start = self.source.text.len() - rest.len();
        start..start + rest.find('\n').unwrap_or(rest.len())
    }

    /// Returns an error that points at the line, or the vertex, at `offset`.
    fn mistake(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        if self.is_cloud() {
            return Diagnostic::new(format!("{}: vertex {offset}: {}", self.source.name, message.into()));
        }
        Diagnostic::new(message).at(&self.source, self.line_at(offset))
    }

    /// Finds the header among the first lines, and with it the delimiter.
    fn find_header(&self) -> Result<Header, Diagnostic> {
        let mut offset = 0;
        for line in self.source.text.split_inclusive('\n').take(MAX_TITLE_LINES) {
            for delimiter in DELIMITERS {
                if let Some(header) = self.try_header(line, offset, delimiter)? {
                    return Ok(header);
                }
            }
            offset += line.len();
        }
        let (needed, line) =
            if self.is_3d { ("`x`, `y` and `z`", "x,y,z,vx,vy,vz") } else { ("`x` and `y`", "x,y,vx,vy") };
        Err(self
            .mistake(0, format!("no header names the columns {needed}"))
            .with_help(format!("start the file with the line `{line}`")))
    }

    /// Returns the file's layout if `line`, which starts at `offset`, shows it when split at `delimiter`. It does if it
    /// names the columns, or is the first line and holds a position, perhaps with a velocity.
    fn try_header(&self, line: &str, offset: usize, delimiter: u8) -> Result<Option<Header>, Diagnostic> {
        let Some(Ok(fields)) = csv_reader(line, delimiter).records().next() else { return Ok(None) };
        let width = fields.len();
        let names = if self.is_3d { &COLUMNS[..] } else { &COLUMNS[..FLAT_COLUMNS] };
        for name in names {
            if fields.iter().filter(|field| names_column(field, name)).count() > 1 {
                return Err(self.mistake(offset, format!("two columns are called `{name}`")));
            }
        }
        let column_of = |name: &&str| fields.iter().position(|field| names_column(field, name));
        let columns = std::array::from_fn(|index| names.get(index).and_then(column_of));
        let [has_x, has_y, has_vx, has_vy, _, has_z, has_vz] = columns.map(|column| column.is_some());
        if has_x && has_y && has_z == self.is_3d {
            let suggests_velocity =
                ['x', 'y'].iter().all(|&axis| fields.iter().any(|field| names_velocity(field, axis)));
            if has_vx != has_vy || (self.is_3d && has_vx != has_vz) || (!has_vx && suggests_velocity) {
                let needed = if self.is_3d { "three columns `vx`, `vy` and `vz`" } else { "two columns `vx` and `vy`" };
                return Err(self.mistake(offset, format!("velocities need the {needed}")));
            }
            let others = fields.iter().enumerate().filter(|(column, _)| !columns.contains(&Some(*column)));
            let ignored =
                others.map(|(_, field)| unquoted(field).to_string()).filter(|name| !name.is_empty()).collect();
            return Ok(Some(Header { delimiter, columns, width, ignored, body: offset + line.len() }));
        }
        let order: &[&str] = if self.is_3d { &["x", "y", "z", "vx", "vy", "vz"] } else { &["x", "y", "vx", "vy"] };
        let is_row_of_numbers =
            [order.len() / 2, order.len()].contains(&width) && fields.iter().all(|field| parse_number(field).is_some());
        if is_row_of_numbers && self.source.text[..offset].trim().is_empty() {
            let columns = COLUMNS.map(|name| order[..width].iter().position(|&known| known == name));
            return Ok(Some(Header { delimiter, columns, width, ignored: Vec::new(), body: offset }));
        }
        Ok(None)
    }

    /// Reads the agents from the rows under the header.
    fn read_rows(&mut self, header: &Header) -> Result<(), Diagnostic> {
        let source = self.source.clone();
        let mut rows = csv_reader(&source.text[header.body..], header.delimiter);
        let mut row = StringRecord::new();
        // The first number like `1,234` is an error, unless another number shows that commas mark decimals.
        let mut doubtful = None;
        let mut decimal_commas = false;
        loop {
            let offset = header.body + rows.position().byte() as usize;
            if !rows.read_record(&mut row).map_err(|error| self.mistake(offset, error.to_string()))? {
                break;
            }
            let comment = row.get(0).and_then(|field| unquoted(field).strip_prefix('#'));
            if comment.is_some_and(|rest| !rest.starts_with(' '))
                && row.iter().any(|field| parse_number(field).is_some())
            {
                let unclear = format!("\"{}\" could start a comment, or be a cell of an agent's row", &row[0]);
                return Err(self.mistake(offset, unclear).with_help("mend the cell, or put a space after the `#`"));
            }
            if comment.is_some() || row.iter().all(|field| unquoted(field).is_empty()) {
                continue;
            }
            if row.iter().skip(header.width).any(|field| !unquoted(field).is_empty()) {
                let ragged = self
                    .mistake(offset, format!("this row has {} fields, and the header has {}", row.len(), header.width));
                return Err(ragged.with_help("decimal commas need semicolons between the fields"));
            }
            // Without those columns, an agent is at rest and its id is its row.
            let mut numbers = [0.0, 0.0, 0.0, 0.0, self.agents.len() as f64, 0.0, 0.0];
            for ((value, column), name) in numbers.iter_mut().zip(header.columns).zip(COLUMNS) {
                let Some(column) = column else { continue };
                let field = row.get(column).unwrap_or_default();
                *value = parse_number(field)
                    .ok_or_else(|| self.mistake(offset, format!("`{name}` is \"{field}\", but must be a number")))?;
                if may_be_thousands(field) {
                    doubtful = doubtful.or_else(|| Some((offset, field.to_string())));
                } else {
                    decimal_commas |= field.contains(',');
                }
            }
            let [x, y, vx, vy, id, z, vz] = numbers;
            if id.fract() != 0.0 || !(0.0..f64::from(MAX_AGENTS)).contains(&id) {
                return Err(self.mistake(
                    offset,
                    format!("the id is {id}, but must be a whole number from 0 to under {MAX_AGENTS}"),
                ));
            }
            self.agents.push(Agent::new(id as u32, [x, y, z], [vx, vy, vz]));
            self.offsets.push(offset);
        }
        match doubtful.filter(|_| !decimal_commas) {
            Some((offset, field)) => Err(self
                .mistake(offset, format!("the comma in \"{field}\" could mark decimals or thousands"))
                .with_help("write a decimal point, and no separator between thousands")),
            None => Ok(()),
        }
    }
}
