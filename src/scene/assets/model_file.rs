//! Reading a mesh or a point cloud from an OBJ or a PLY file.

use std::borrow::Cow;

use glam::DVec3;
use ply_rs_bw::parser::{ParseError, Parser};
use ply_rs_bw::ply::{DefaultElement, Header, Property};

use super::files::{Loader, cannot_read};
use super::surface::Mesh;
use super::text;
use crate::error::Diagnostic;
use crate::gpu::check_memory;

const MAX_BYTES: u64 = 1 << 30;
/// About the most memory that a byte of a file takes while it is parsed.
const MEMORY_A_BYTE: u64 = 40;

/// Reads the model in the file called `name`. Its contents, not its name, say which format it is.
pub(crate) fn read(name: &str, loader: &mut Loader) -> Result<Mesh, Diagnostic> {
    let bytes = loader.bytes(name, MAX_BYTES)?;
    let read = || {
        check_memory(MEMORY_A_BYTE * bytes.len() as u64)?;
        let mut mesh = match as_ply(&bytes) {
            Some(ply) => read_ply(&ply)?,
            None => read_obj(text::decode(&bytes).ok_or("it is neither OBJ nor PLY")?)?,
        };
        let gaps = drop_gaps(&mut mesh);
        Ok((check(mesh)?, gaps))
    };
    let (mesh, gaps) = read().map_err(|why: String| cannot_read(&loader.path(name), why))?;
    if gaps > 0 {
        loader.warnings.push(format!("{name} has points that are not numbers, and they are ignored: {gaps} in all"));
    }
    Ok(mesh)
}

/// Removes the points of a cloud that are NaN, as a scanner writes where it saw nothing. Returns how many there were.
fn drop_gaps(mesh: &mut Mesh) -> usize {
    let before = mesh.vertices.len();
    if mesh.triangles.is_empty() {
        let points = mesh.vertices.iter().copied().zip(mesh.colors.iter().copied());
        (mesh.vertices, mesh.colors) = points.filter(|(vertex, _)| !vertex.is_nan()).unzip();
    }
    before - mesh.vertices.len()
}

fn check(mesh: Mesh) -> Result<Mesh, String> {
    if mesh.vertices.is_empty() {
        return Err("it has no vertices, or is neither OBJ nor PLY".into());
    }
    if let Some(vertex) = mesh.vertices.iter().find(|vertex| !vertex.is_finite()) {
        return Err(format!("it has a vertex at {vertex}"));
    }
    match mesh.triangles.as_flattened().iter().find(|&&index| index as usize >= mesh.vertices.len()) {
        Some(index) => Err(format!("a face names vertex {index}, and there are {}", mesh.vertices.len())),
        None => Ok(mesh),
    }
}

/// Converts a channel from 0 to 1 to a byte.
fn byte_of(share: f32) -> u8 {
    (share * 255.0).round() as u8
}

fn read_obj(mut text: String) -> Result<Mesh, String> {
    let lines_of = |word: &str| text.lines().filter(|line| line.split_whitespace().next() == Some(word)).count();
    if lines_of("f") == 0 {
        // The parser keeps only the vertices that are in a face, so each point of a cloud gets one.
        let faces: String = (1..=lines_of("v")).map(|index| format!("\nf {index}")).collect();
        text += &faces;
    }
    let options = tobj::LoadOptions { triangulate: true, ..Default::default() };
    // Materials are not used, so the files that hold them are never opened.
    let no_materials = |_: &std::path::Path| Ok(Default::default());
    let (parts, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, no_materials)
        .map_err(|error| format!("it is not valid OBJ: {error}"))?;
    let mut mesh = Mesh { vertices: Vec::new(), colors: Vec::new(), triangles: Vec::new() };
    for tobj::Model { mesh: part, .. } in parts {
        let first = mesh.vertices.len() as u32;
        mesh.triangles.extend(part.indices.as_chunks().0.iter().map(|face: &[u32; 3]| face.map(|index| first + index)));
        mesh.vertices.extend(part.positions.as_chunks().0.iter().map(|&at| glam::Vec3::from_array(at).as_dvec3()));
        let opaque = |&[red, green, blue]: &[f32; 3]| [red, green, blue, 1.0].map(byte_of);
        mesh.colors.extend(part.vertex_color.as_chunks().0.iter().map(opaque));
        mesh.colors.resize(mesh.vertices.len(), [u8::MAX; 4]);
    }
    Ok(mesh)
}

fn coordinate(vertex: &DefaultElement, axis: &str) -> Option<f64> {
    match vertex.get(axis)? {
        // A scan in a map's coordinates needs all the digits of a double.
        Property::Double(number) => Some(*number).filter(|number| number.is_nan() || number.abs() <= f32::MAX.into()),
        other => other.to_f32_lossy().map(f64::from),
    }
}

/// Returns one channel of a vertex's colour, which is full if the vertex lacks it.
fn channel(vertex: &DefaultElement, name: &str) -> u8 {
    match vertex.get(name).or(vertex.get(&format!("diffuse_{name}"))) {
        Some(Property::UChar(byte)) => *byte,
        Some(Property::UShort(word)) => (word >> 8) as u8,
        other => other.and_then(Property::to_f32_lossy).map_or(u8::MAX, byte_of),
    }
}

/// Returns the indices of a face's corners.
fn corners(face: &DefaultElement) -> Option<Vec<u32>> {
    fn unsigned<T: Copy + TryInto<u32>>(indices: &[T]) -> Option<Vec<u32>> {
        indices.iter().map(|&index| index.try_into().ok()).collect()
    }
    match face.get("vertex_indices").or(face.get("vertex_index"))? {
        Property::ListChar(indices) => unsigned(indices),
        Property::ListUChar(indices) => unsigned(indices),
        Property::ListShort(indices) => unsigned(indices),
        Property::ListUShort(indices) => unsigned(indices),
        Property::ListInt(indices) => unsigned(indices),
        Property::ListUInt(indices) => unsigned(indices),
        _ => None,
    }
}

pub(super) fn invalid_ply(error: ParseError) -> String {
    // The lines after the first quote the parser's own state.
    format!("it is not valid PLY: {}", error.to_string().lines().next().unwrap_or_default())
}

/// Returns the header of a PLY file, unless that declares more elements than the file could hold.
pub(super) fn checked_ply_header(bytes: &[u8]) -> Result<Header, String> {
    let header = Parser::<DefaultElement>::new().read_ply_header(&mut { bytes }).map_err(invalid_ply)?;
    let mut room = bytes.len();
    for element in header.elements.values() {
        let too_short = || format!("it is too short for the {} of `{}` that it declares", element.count, element.name);
        room = room.checked_sub(element.count).ok_or_else(too_short)?;
    }
    Ok(header)
}

/// Returns the bytes of a PLY file as its parser wants them, whichever way any text was saved. `None` if it is no PLY.
pub(super) fn as_ply(bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    match text::decode(bytes) {
        Some(text) if text.starts_with("ply") => Some(text.into_bytes().into()),
        _ => bytes.starts_with(b"ply").then_some(bytes.into()),
    }
}

fn read_ply(mut bytes: &[u8]) -> Result<Mesh, String> {
    checked_ply_header(bytes)?;
    let ply = Parser::<DefaultElement>::new().read_ply(&mut bytes).map_err(invalid_ply)?;
    let elements = |name: &str| ply.payload.get(name).into_iter().flatten();
    let mut mesh = Mesh { vertices: Vec::new(), colors: Vec::new(), triangles: Vec::new() };
    for vertex in elements("vertex") {
        let [Some(x), Some(y), Some(z)] = ["x", "y", "z"].map(|axis| coordinate(vertex, axis)) else {
            return Err("each vertex needs the numbers `x`, `y` and `z`".into());
        };
        mesh.vertices.push(DVec3::new(x, y, z));
        mesh.colors.push(["red", "green", "blue", "alpha"].map(|name| channel(vertex, name)));
    }
    for face in elements("face") {
        let corners = corners(face).ok_or("each face needs `vertex_indices`, a list of whole numbers from 0")?;
        let fan = corners.array_windows().skip(1).map(|&[second, third]| [corners[0], second, third]);
        mesh.triangles.extend(fan);
    }
    Ok(mesh)
}
