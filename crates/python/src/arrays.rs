//! Agents, grids and pictures as NumPy arrays. An array that goes out takes over its vector, with no copy.

use numpy::ndarray::Array2;
use numpy::{Element, IntoPyArray, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use throng::{Agent, Grid, Material, Shape};

use crate::errors::{Failure, Outcome};
use crate::world::World;

/// The materials, in the order of their numbers in an array of terrain.
const MATERIALS: [Material; 4] = [Material::Empty, Material::Wall, Material::Sand, Material::Water];

/// The ids of a flock's living agents, and a row for each with its position and then its velocity.
pub type Agents<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

/// Returns `items` as an array of this `shape`.
pub fn shaped<'py, T: Element>(py: Python<'py>, items: Vec<T>, shape: &[usize]) -> Outcome<Bound<'py, PyAny>> {
    Ok(items.into_pyarray(py).reshape(shape)?.into_any())
}

/// Has `read` fill a row for each id up to `capacity`, and returns the ids and the rows of those that are alive.
fn living<const N: usize>(
    capacity: u32,
    read: impl FnOnce(&mut [[f64; N]]) -> throng::Result<u32>,
) -> Outcome<(Vec<u32>, Vec<f64>, usize)> {
    let mut rows = vec![[0.0; N]; capacity as usize];
    if read(&mut rows)? == capacity {
        return Ok(((0..capacity).collect(), rows.into_flattened(), N));
    }
    let is_alive = |row: &[f64; N]| !row[0].is_nan();
    let ids = (0..capacity).filter(|&id| is_alive(&rows[id as usize])).collect();
    rows.retain(is_alive);
    Ok((ids, rows.into_flattened(), N))
}

pub fn agents<'py>(world: &World, py: Python<'py>, flock: &str) -> Outcome<Agents<'py>> {
    let (ids, rows, columns) = world.with_preroll(py, |session| {
        let world = &mut session.world;
        let capacity = world.capacity(flock)?;
        match world.depth() {
            None => living(capacity, |rows| world.agents_into(flock, rows)),
            Some(_) => living(capacity, |rows| world.agents_into_3d(flock, rows)),
        }
    })?;
    let count = ids.len();
    Ok((shaped(py, ids, &[count])?, shaped(py, rows, &[count, columns])?))
}

/// Returns the agents that have these `ids`, and `rows` of a position and a velocity.
pub fn agents_of(ids: &PyReadonlyArray1<'_, u32>, rows: &PyReadonlyArray2<'_, f64>) -> Outcome<Vec<Agent>> {
    let rows = rows.as_array();
    let agent = |(&id, row): (&u32, numpy::ndarray::ArrayView1<'_, f64>)| match row.len() {
        4 => Ok(Agent::new(id, [row[0], row[1]], [row[2], row[3]])),
        6 => Ok(Agent::new(id, [row[0], row[1], row[2]], [row[3], row[4], row[5]])),
        _ => Err(Failure::input("an agent's row has four numbers, or six")),
    };
    ids.as_array().iter().zip(rows.rows()).map(agent).collect()
}

/// Returns a grid as an array of rows, with each cell converted.
fn rows_of<'py, T: Copy, U: Element>(
    py: Python<'py>,
    grid: &Grid<T>,
    convert: impl Fn(T) -> U,
) -> Outcome<Bound<'py, PyAny>> {
    let [columns, rows] = grid.size();
    shaped(py, grid.cells().iter().copied().map(convert).collect(), &[rows as usize, columns as usize])
}

/// Returns the grid of this `kind` and `name`.
pub fn grid<'py>(world: &World, py: Python<'py>, kind: &str, name: &str) -> Outcome<Bound<'py, PyAny>> {
    macro_rules! read {
        ($($call:tt)*) => {
            &world.with_preroll(py, |session| Ok(session.world.$($call)*?))?
        };
    }
    match kind {
        "terrain" => rows_of(py, read!(terrain()), |material| material as u8),
        "route" => rows_of(py, read!(route(name)), |distance| distance.unwrap_or(f64::INFINITY)),
        "scent" => rows_of(py, read!(scent(name)), f64::from),
        "food" => rows_of(py, read!(food(name)), u16::from),
        "pheromone" => rows_of(py, read!(pheromone(name)), u8::from),
        _ => Err(Failure::input(format!("there is no kind of grid called `{kind}`"))),
    }
}

/// Returns a row of whole numbers for each of the ants or the mites of this `name`.
pub fn colony<'py>(world: &World, py: Python<'py>, kind: &str, name: &str) -> Outcome<Bound<'py, PyAny>> {
    let rows: Vec<[u32; 5]> = world.with_preroll(py, |session| {
        Ok(if kind == "ants" {
            let ants = session.world.ants(name)?;
            ants.iter().map(|ant| [ant.id, ant.cell[0], ant.cell[1], ant.nest, ant.load]).collect()
        } else {
            let mites = session.world.mites(name)?;
            mites.iter().map(|mite| [mite.id, mite.cell[0], mite.cell[1], mite.slot, mite.mode as u32]).collect()
        })
    })?;
    let count = rows.len();
    shaped(py, rows.into_flattened(), &[count, 5])
}

/// Makes the terrain equal to `cells`. Each run of a row that differs is a command, so a take repeats it.
pub fn set_terrain(world: &mut throng::World, cells: &Array2<u8>) -> Outcome {
    let present = world.terrain()?;
    let [columns, rows] = present.size().map(|side| side as usize);
    if cells.dim() != (rows, columns) {
        return Err(Failure::input(format!(
            "the array's shape is {:?}, but the terrain's is {:?}",
            cells.dim(),
            (rows, columns)
        )));
    }
    if let Some(number) = cells.iter().find(|&&number| usize::from(number) >= MATERIALS.len()) {
        return Err(Failure::input(format!(
            "a cell is {number}, but must be 0 (empty), 1 (wall), 2 (sand) or 3 (water)"
        )));
    }
    let cell_size = world.size() / throng::glam::DVec2::new(columns as f64, rows as f64);
    for (y, (wanted, present)) in cells.rows().into_iter().zip(present.cells().chunks(columns)).enumerate() {
        let wanted: Vec<Material> = wanted.iter().map(|&number| MATERIALS[usize::from(number)]).collect();
        let mut x = 0;
        for run in wanted.chunk_by(|left, right| left == right) {
            let span = x..x + run.len();
            x = span.end;
            if run == &present[span.clone()] {
                continue;
            }
            let area =
                [span.start as f64 * cell_size.x, y as f64 * cell_size.y, run.len() as f64 * cell_size.x, cell_size.y];
            // Sand and water are painted only where there is room.
            world.erase(Shape::Rect(area))?;
            if run[0] != Material::Empty {
                world.paint(run[0], Shape::Rect(area))?;
            }
        }
    }
    Ok(())
}

/// Encodes rows of red, green, blue and alpha as a PNG file.
#[pyfunction]
pub fn encode_png(py: Python<'_>, size: [u32; 2], rgba: &[u8]) -> Outcome<Vec<u8>> {
    let encode = || -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(rgba)?;
        writer.finish()?;
        Ok(bytes)
    };
    py.detach(encode).map_err(|error| Failure::input(format!("cannot make a PNG: {error}")))
}
