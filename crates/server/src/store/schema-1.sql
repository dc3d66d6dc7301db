-- The world's one row.
CREATE TABLE world (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    -- `colony` or `lockstep`.
    mode TEXT NOT NULL,
    tick_rate INTEGER NOT NULL,
    -- The lines that the world's take starts with, which hold its scene.
    take_head TEXT NOT NULL,
    -- The last tick that the world is known to have reached. Every command is from an earlier one.
    tick INTEGER NOT NULL
) STRICT;

-- Every command since the oldest checkpoint, in order.
CREATE TABLE commands (
    id INTEGER PRIMARY KEY,
    -- The command and its tick, as a line of a take.
    line TEXT NOT NULL
) STRICT;

-- The newest checkpoint, and a few milestones from which the history can start.
CREATE TABLE checkpoints (
    tick INTEGER PRIMARY KEY,
    -- The id of the first command that the checkpoint does not include.
    next_command INTEGER NOT NULL,
    is_milestone INTEGER NOT NULL,
    -- The bytes of a checkpoint file.
    bytes BLOB NOT NULL
) STRICT;

-- The players of the colony game.
CREATE TABLE players (
    -- The SHA-256 of the player's token.
    key BLOB PRIMARY KEY,
    name TEXT NOT NULL,
    -- The slot of the player's nest, or null if the player has none now.
    slot INTEGER,
    -- The cell of that nest, or of the last one.
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    -- The food that had been brought to the slot before it was this player's.
    delivered_before INTEGER NOT NULL,
    -- The harvest of the player's earlier nests.
    earlier_harvest INTEGER NOT NULL,
    -- The tick on which the player last got or lost a nest.
    changed_tick INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
