//! `--dump`: a world's state as CSV.

use std::fs;
use std::path::{Path, PathBuf};

use throng::{Error, Grid, Result, World, write_whole};

use super::failure::Outcome;

/// Writes the flock, field or colony of this name to this path.
type Writer = fn(&mut World, &str, &Path) -> Result<()>;

struct DumpFile {
    path: PathBuf,
    /// The name of what the file holds. Empty for the terrain.
    name: String,
    writer: Writer,
}

/// The files of a dump, which are known before the world runs.
pub struct Dump(Vec<DumpFile>);

impl Dump {
    /// Creates the folder, and lists a file in it for each part of the world.
    pub fn new(world: &World, folder: &Path) -> Outcome<Self> {
        fs::create_dir_all(folder).map_err(|source| Error::Write { path: folder.into(), source })?;
        let mut files = Vec::new();
        let mut add = |kind: &str, names: Vec<String>, writer: Writer| {
            for name in names {
                files.push(DumpFile { path: folder.join(format!("{kind}.{name}.csv")), name, writer });
            }
        };
        add("flock", world.flock_names(), write_flock);
        add("scent", world.scent_names(), |world, name, path| write_grid(path, &world.scent(name)?, |amount| amount));
        add("route", world.route_names(), |world, name, path| {
            write_grid(path, &world.route(name)?, |distance| distance.unwrap_or(-1.0))
        });
        #[cfg(feature = "colonies")]
        {
            add("mites", world.mite_names(), write_mites);
            add("ants", world.ant_names(), write_ants);
            add("food", world.ant_names(), |world, name, path| write_grid(path, &world.food(name)?, f64::from));
            add("pheromone", world.ant_names(), |world, name, path| {
                write_grid(path, &world.pheromone(name)?, f64::from)
            });
            add("depot", world.depot_names(), write_depots);
        }
        if world.has_terrain() {
            files.push(DumpFile { path: folder.join("terrain.csv"), name: String::new(), writer: write_terrain });
        }
        Ok(Self(files))
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.iter().map(|file| file.path.clone()).collect()
    }

    pub fn write(&self, world: &mut World) -> Outcome {
        for DumpFile { path, name, writer } in &self.0 {
            writer(world, name, path)?;
        }
        Ok(())
    }
}

fn write_flock(world: &mut World, name: &str, path: &Path) -> Result<()> {
    let agents = world.agents(name)?;
    let is_3d = world.depth().is_some();
    write_whole(path, |file| {
        writeln!(file, "{}", if is_3d { "id,x,y,z,vx,vy,vz" } else { "id,x,y,vx,vy" })?;
        for throng::Agent { id, position, velocity, z, vz, .. } in &agents {
            if is_3d {
                writeln!(file, "{id},{},{},{z},{},{},{vz}", position.x, position.y, velocity.x, velocity.y)?;
            } else {
                writeln!(file, "{id},{},{},{},{}", position.x, position.y, velocity.x, velocity.y)?;
            }
        }
        Ok(())
    })
}

fn write_terrain(world: &mut World, _name: &str, path: &Path) -> Result<()> {
    write_grid(path, &world.terrain()?, |material| (material as u8).into())
}

/// Writes a row for each mite. One that has no record gets -1 in those columns.
#[cfg(feature = "colonies")]
fn write_mites(world: &mut World, name: &str, path: &Path) -> Result<()> {
    let mites = world.mites(name)?;
    write_whole(path, |file| {
        writeln!(file, "id,cell_x,cell_y,slot,alive,mode,record_x,record_y,record_tick")?;
        for &throng::MiteState { id, cell: [x, y], slot, mode, record, record_tick, .. } in &mites {
            let alive = u8::from(mode != throng::MiteMode::Dead);
            let [record_x, record_y] = record.map_or([-1; 2], |cell| cell.map(i64::from));
            let record_tick = record_tick.unwrap_or(-1);
            writeln!(file, "{id},{x},{y},{slot},{alive},{},{record_x},{record_y},{record_tick}", mode as u8)?;
        }
        Ok(())
    })
}

#[cfg(feature = "colonies")]
fn write_ants(world: &mut World, name: &str, path: &Path) -> Result<()> {
    let ants = world.ants(name)?;
    write_whole(path, |file| {
        writeln!(file, "id,cell_x,cell_y,nest,load")?;
        for throng::AntState { id, cell: [x, y], nest, load, .. } in &ants {
            writeln!(file, "{id},{x},{y},{nest},{load}")?;
        }
        Ok(())
    })
}

/// Writes a row for each slot of each depot.
#[cfg(feature = "colonies")]
fn write_depots(world: &mut World, name: &str, path: &Path) -> Result<()> {
    let depots = world.depots(name)?;
    write_whole(path, |file| {
        writeln!(file, "cell_x,cell_y,slot,count")?;
        for throng::DepotState { corner: [x, y], counts, .. } in &depots {
            for (slot, count) in counts.iter().enumerate() {
                writeln!(file, "{x},{y},{slot},{count}")?;
            }
        }
        Ok(())
    })
}

/// Writes a line for each row of the grid, with no header.
fn write_grid<T: Copy>(path: &Path, grid: &Grid<T>, to_number: impl Fn(T) -> f64) -> Result<()> {
    let [width, _] = grid.size();
    write_whole(path, |file| {
        for row in grid.cells().chunks(width as usize) {
            let numbers: Vec<_> = row.iter().map(|&cell| to_number(cell).to_string()).collect();
            writeln!(file, "{}", numbers.join(","))?;
        }
        Ok(())
    })
}
