//! Starting places from the vertices of a PLY file, such as one frame of a particle cache.

use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};

use super::model_file::{as_ply, checked_ply_header, invalid_ply};
use crate::gpu::check_memory;
use crate::scene::tables::flock::MAX_AGENTS;
use crate::scene::timeline::command::Agent;

/// The memory that a vertex takes while its file is read, sorted and checked.
const BYTES_A_VERTEX: u64 = 240;
/// The properties that are read.
const PROPERTIES: [&str; 8] = ["x", "y", "z", "vx", "vy", "vz", "id", "flock"];
/// The other properties of a particle cache. They follow from the scene, so nobody expects them to be read.
const DERIVED: [&str; 6] = ["red", "green", "blue", "alpha", "age", "size"];

/// The value of each of [`PROPERTIES`], or 0 if the file lacks it.
struct Vertex([f64; PROPERTIES.len()]);

impl PropertyAccess for Vertex {
    fn new() -> Self {
        Self([0.0; _])
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let Some(index) = PROPERTIES.iter().position(|known| *known == name) else {
            return PropertyAccessResult::Ignored;
        };
        self.0[index] = match property {
            Property::Double(number) => number,
            Property::Int(number) => number.into(),
            Property::UInt(number) => number.into(),
            other => other.to_f32_lossy().map_or(f64::NAN, f64::from),
        };
        PropertyAccessResult::Set
    }
}

/// Returns the number that a cache's `comments` give to the flock of this `name`.
fn number_of_flock(comments: &[String], name: &str) -> Option<f64> {
    let suffix = format!(" {}", name.escape_default());
    comments.iter().find_map(|comment| comment.trim().strip_prefix("flock ")?.strip_suffix(&suffix)?.parse().ok())
}

/// Reads the agents of the flock called `flock` from a PLY file, and returns them with what was ignored or guessed.
pub(crate) fn read(bytes: &[u8], flock: &str) -> Result<(Vec<Agent>, Vec<String>), String> {
    let mut bytes = &*as_ply(bytes).ok_or("it is not valid PLY, which starts with the line `ply`")?;
    let header = checked_ply_header(bytes)?;
    let element = header.elements.get("vertex").ok_or("it has no vertices")?;
    let has = |name: &str| element.properties.contains_key(name);
    if !has("x") || !has("y") {
        return Err("each vertex needs the numbers `x` and `y`".into());
    }
    if has("vx") != has("vy") || (has("vz") && !has("vx")) {
        return Err("velocities need both `vx` and `vy`".into());
    }
    check_memory(BYTES_A_VERTEX * header.elements.values().map(|element| element.count as u64).sum::<u64>())?;
    let mut notes = Vec::new();
    let is_known = |name: &&str| PROPERTIES.contains(name) || DERIVED.contains(name);
    let ignored: Vec<&str> = element.properties.keys().map(String::as_str).filter(|name| !is_known(name)).collect();
    if !ignored.is_empty() {
        notes.push(format!("has properties that are ignored: `{}`", ignored.join("`, `")));
    }

    let mut payload = Parser::<Vertex>::new().read_ply(&mut bytes).map_err(invalid_ply)?.payload;
    let mut vertices = payload.get_mut("vertex").map(std::mem::take).unwrap_or_default();
    if let Some(index) = vertices.iter().position(|vertex| !vertex.0.iter().all(|number| number.is_finite())) {
        return Err(format!("vertex {index} has a value that is not a number"));
    }
    let flock_of = |&Vertex([.., flock]): &Vertex| flock;
    if let Some(own) = number_of_flock(&header.comments, flock).filter(|_| has("flock")) {
        vertices.retain(|vertex| flock_of(vertex) == own);
    }
    let is_mixed = vertices.array_windows().any(|[first, second]| flock_of(first) != flock_of(second));
    if is_mixed {
        notes.push(format!("has several flocks, and none is called `{flock}`, so that starts with them all"));
    }
    let mut agents = Vec::with_capacity(vertices.len());
    for (index, Vertex([x, y, z, vx, vy, vz, id, _])) in vertices.into_iter().enumerate() {
        let id = if has("id") && !is_mixed { id } else { index as f64 };
        if id.fract() != 0.0 || !(0.0..f64::from(MAX_AGENTS)).contains(&id) {
            return Err(format!("an id is {id}, but must be a whole number from 0 to under {MAX_AGENTS}"));
        }
        agents.push(Agent::new(id as u32, [x, y, z], [vx, vy, vz]));
    }
    if agents.is_empty() {
        notes.push(format!("has no agents for the flock `{flock}`, so that starts empty"));
    }
    Ok((agents, notes))
}
