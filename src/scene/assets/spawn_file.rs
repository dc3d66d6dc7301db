//! Starting places from a CSV file, as people and spreadsheets save them.

use std::ops::Range;
use std::sync::Arc;

use csv::StringRecord;

use super::files::{Loader, cannot_read};
use crate::error::{Diagnostic, Source};
use crate::gpu::check_memory;
use crate::scene::tables::flock::{FlockSettings, MAX_AGENTS};
use crate::scene::timeline::command::Agent;

const MAX_BYTES: u64 = 2 << 30;
/// What an agent takes while its file is read, sorted and checked.
const BYTES_A_ROW: u64 = 160;
/// How many lines may stand above the header.
const MAX_TITLE_LINES: usize = 50;
/// In order of preference: a file with semicolons may well have decimal commas too.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
const NAMES: [&str; 5] = ["x", "y", "vx", "vy", "id"];

pub(crate) struct SpawnFile {
    source: Arc<Source>,
    /// In the file's order.
    pub agents: Vec<Agent>,
    /// Where each agent's row starts.
    offsets: Vec<usize>,
}

/// How a file is laid out.
struct Header {
    delimiter: u8,
    /// The column of each of `NAMES`.
    columns: [Option<usize>; 5],
    width: usize,
    /// The names of the other columns.
    ignored: Vec<String>,
    /// Where the rows start.
    body: usize,
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn bare(field: &str) -> &str {
    field.trim().trim_matches(['"', '\'']).trim()
}

/// Whether a column's name is like `vel_x` or `velocity y`, for this `axis`.
fn names_velocity(field: &str, axis: char) -> bool {
    let name = bare(field).to_lowercase();
    ["v", "vel", "velocity"].contains(&name.trim_end_matches(axis).trim_end_matches([' ', '_', '.', '-']))
        && name.ends_with(axis)
}

fn number(field: &str) -> Option<f64> {
    let field = bare(field);
    let parsed = field.parse().or_else(|_| field.replacen(',', ".", 1).replace('\u{2212}', "-").parse());
    parsed.ok().filter(|number: &f64| number.is_finite())
}

/// Whether a number could be either a decimal or a count of thousands, like `1,234`.
fn may_be_thousands(field: &str) -> bool {
    let digits = bare(field).trim_start_matches(['-', '+', '\u{2212}']);
    digits
        .split_once(',')
        .is_some_and(|(whole, rest)| (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3)
}

impl SpawnFile {
    pub(crate) fn read(loader: &mut Loader, name: &str) -> Result<Self, Diagnostic> {
        let mut file = Self { source: loader.text(name, MAX_BYTES)?, agents: Vec::new(), offsets: Vec::new() };
        check_memory(BYTES_A_ROW * file.source.text.lines().count() as u64)
            .map_err(|why| cannot_read(&loader.path(name), why))?;
        let header = file.header()?;
        if !header.ignored.is_empty() {
            let at_rest =
                if header.columns[2].is_none() { "; with no `vx` and `vy`, agents start at rest" } else { "" };
            loader
                .warnings
                .push(format!("{name} has columns that are ignored: `{}`{at_rest}", header.ignored.join("`, `")));
        }
        file.rows(&header)?;
        if file.agents.is_empty() {
            Err(file.mistake(0, "this spawn file has a header and no agents"))
        } else {
            Ok(file)
        }
    }

    /// The agents in id order, once each is known to fit the flock.
    pub(crate) fn into_checked_agents(self, flock: &FlockSettings) -> Result<Vec<Agent>, Diagnostic> {
        // Ids from 1 are as common as ids from 0; only their order counts.
        let mut rows: Vec<_> = self.agents.iter().zip(&self.offsets).collect();
        rows.sort_by_key(|(agent, _)| agent.id);
        if let Some([_, (again, offset)]) = rows.array_windows().find(|[a, b]| a.0.id == b.0.id) {
            return Err(self.mistake(**offset, format!("the id {} is used twice", again.id)));
        }
        let check = |((agent, &offset), id): ((&Agent, &usize), u32)| {
            flock.check_agent(agent).map(|()| Agent { id, ..*agent }).map_err(|reason| self.mistake(offset, reason))
        };
        rows.into_iter().zip(0..).map(check).collect()
    }

    fn line_at(&self, offset: usize) -> Range<usize> {
        let rest = self.source.text[offset..].trim_start_matches('\n');
        let start = self.source.text.len() - rest.len();
        start..start + rest.find('\n').unwrap_or(rest.len())
    }

    fn mistake(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(&self.source, self.line_at(offset))
    }

    fn header(&self) -> Result<Header, Diagnostic> {
        let mut offset = 0;
        for line in self.source.text.split_inclusive('\n').take(MAX_TITLE_LINES) {
            for delimiter in DELIMITERS {
                let Some(Ok(fields)) = reader(line, delimiter).records().next() else { continue };
                let is = |name: &'static str| {
                    move |field: &str| bare(bare(field).trim_start_matches('#')).eq_ignore_ascii_case(name)
                };
                let (columns, width) = (NAMES.map(|name| fields.iter().position(is(name))), fields.len());
                if let Some(name) =
                    NAMES.into_iter().find(|&name| fields.iter().filter(|field| is(name)(field)).count() > 1)
                {
                    return Err(self.mistake(offset, format!("two columns are called `{name}`")));
                }
                let misnames_velocity =
                    ['x', 'y'].iter().all(|&axis| fields.iter().any(|field| names_velocity(field, axis)));
                let named_header = || {
                    let others = fields.iter().enumerate().filter(|(column, _)| !columns.contains(&Some(*column)));
                    let ignored = others.map(|(_, field)| bare(field).to_string()).filter(|name| !name.is_empty());
                    Header { delimiter, columns, width, ignored: ignored.collect(), body: offset + line.len() }
                };
                match columns {
                    [Some(_), Some(_), Some(_), Some(_), _] => return Ok(named_header()),
                    [Some(_), Some(_), None, None, _] if !misnames_velocity => return Ok(named_header()),
                    [Some(_), Some(_), ..] => {
                        return Err(self.mistake(offset, "velocities need the two columns `vx` and `vy`"));
                    }
                    _ if matches!(width, 2 | 4)
                        && fields.iter().all(|field| number(field).is_some())
                        && self.source.text[..offset].trim().is_empty() =>
                    {
                        let columns = std::array::from_fn(|column| (column < width).then_some(column));
                        return Ok(Header { delimiter, columns, width, ignored: Vec::new(), body: offset });
                    }
                    _ => {}
                }
            }
            offset += line.len();
        }
        Err(self
            .mistake(0, "no header names the columns `x` and `y`")
            .with_help("start the file with the line `x,y,vx,vy`"))
    }

    fn rows(&mut self, header: &Header) -> Result<(), Diagnostic> {
        let source = self.source.clone();
        let (mut rows, mut row) = (reader(&source.text[header.body..], header.delimiter), StringRecord::new());
        let (mut doubtful, mut decimal_commas) = (None, false);
        loop {
            let offset = header.body + rows.position().byte() as usize;
            if !rows.read_record(&mut row).map_err(|error| self.mistake(offset, error.to_string()))? {
                break;
            }
            let remark = row.get(0).and_then(|field| bare(field).strip_prefix('#'));
            if remark.is_some_and(|rest| !rest.starts_with(' ')) && row.iter().any(|field| number(field).is_some()) {
                let unclear = format!("\"{}\" could start a comment, or be a cell of an agent's row", &row[0]);
                return Err(self.mistake(offset, unclear).with_help("mend the cell, or put a space after the `#`"));
            }
            if remark.is_some() || row.iter().all(|field| bare(field).is_empty()) {
                continue;
            }
            if row.iter().skip(header.width).any(|field| !bare(field).is_empty()) {
                let ragged = self
                    .mistake(offset, format!("this row has {} fields, and the header has {}", row.len(), header.width));
                return Err(ragged.with_help("decimal commas need semicolons between the fields"));
            }
            let mut numbers = [0.0, 0.0, 0.0, 0.0, self.agents.len() as f64];
            for ((value, column), name) in numbers.iter_mut().zip(header.columns).zip(NAMES) {
                let Some(column) = column else { continue };
                let field = row.get(column).unwrap_or_default();
                *value = number(field)
                    .ok_or_else(|| self.mistake(offset, format!("`{name}` is \"{field}\", but must be a number")))?;
                if may_be_thousands(field) {
                    doubtful = doubtful.or_else(|| Some((offset, field.to_string())));
                } else {
                    decimal_commas |= field.contains(',');
                }
            }
            let [x, y, vx, vy, id] = numbers;
            if id.fract() != 0.0 || !(0.0..f64::from(MAX_AGENTS)).contains(&id) {
                return Err(self.mistake(
                    offset,
                    format!("the id is {id}, but must be a whole number from 0 to under {MAX_AGENTS}"),
                ));
            }
            self.agents.push(Agent::new(id as u32, [x, y], [vx, vy]));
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
