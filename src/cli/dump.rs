//! `--dump`: a world's state as CSV.

use std::fs;
use std::path::{Path, PathBuf};

use throng::{Error, Grid, Result, World, write_whole};

use super::failure::Outcome;

/// Writes the part of a world that has a name to a path.
type Writer = fn(&mut World, &str, &Path) -> Result<()>;

/// The files of a dump, which are known before the world runs.
pub struct Dump(Vec<(PathBuf, String, Writer)>);

impl Dump {
    /// It makes the folder.
    pub fn of(world: &World, folder: &Path) -> Outcome<Self> {
        fs::create_dir_all(folder).map_err(|source| Error::Write { path: folder.into(), source })?;
        let mut files = Vec::new();
        let mut add = |kind: &str, names: Vec<String>, writer: Writer| {
            files.extend(names.into_iter().map(|name| (folder.join(format!("{kind}.{name}.csv")), name, writer)));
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
            files.push((folder.join("terrain.csv"), String::new(), |world, _, path| {
                write_grid(path, &world.terrain()?, |material| (material as u8).into())
            }));
        }
        Ok(Self(files))
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.iter().map(|(path, ..)| path.clone()).collect()
    }

    pub fn write(&self, world: &mut World) -> Outcome {
        Ok(self.0.iter().try_for_each(|(path, name, writer)| writer(world, name, path))?)
    }
}

fn write_flock(world: &mut World, name: &str, path: &Path) -> Result<()> {
    let agents = world.agents(name)?;
    write_whole(path, |file| {
        writeln!(file, "id,x,y,vx,vy")?;
        agents.iter().try_for_each(|a| {
            writeln!(file, "{},{},{},{},{}", a.id, a.position.x, a.position.y, a.velocity.x, a.velocity.y)
        })
    })
}

#[cfg(feature = "colonies")]
fn write_mites(world: &mut World, name: &str, path: &Path) -> Result<()> {
    let mites = world.mites(name)?;
    write_whole(path, |file| {
        writeln!(file, "id,cell_x,cell_y,slot,alive,mode,record_x,record_y,record_tick")?;
        mites.iter().try_for_each(|&throng::MiteState { id, cell: [x, y], slot, mode, record, record_tick, .. }| {
            let (alive, tick) = (u8::from(mode != throng::MiteMode::Dead), record_tick.unwrap_or(-1));
            let [record_x, record_y] = record.map_or([-1; 2], |cell| cell.map(i64::from));
            writeln!(file, "{id},{x},{y},{slot},{alive},{},{record_x},{record_y},{tick}", mode as u8)
        })
    })
}

#[cfg(feature = "colonies")]
fn write_ants(world: &mut World, name: &str, path: &Path) -> Result<()> {
    let ants = world.ants(name)?;
    write_whole(path, |file| {
        writeln!(file, "id,cell_x,cell_y,nest,load")?;
        ants.iter().try_for_each(|a| writeln!(file, "{},{},{},{},{}", a.id, a.cell[0], a.cell[1], a.nest, a.load))
    })
}

#[cfg(feature = "colonies")]
fn write_depots(world: &mut World, name: &str, path: &Path) -> Result<()> {
    let depots = world.depots(name)?;
    write_whole(path, |file| {
        writeln!(file, "cell_x,cell_y,slot,count")?;
        depots.iter().try_for_each(|throng::DepotState { corner: [x, y], counts, .. }| {
            counts.iter().enumerate().try_for_each(|(slot, count)| writeln!(file, "{x},{y},{slot},{count}"))
        })
    })
}

/// A row to a line, with no header.
fn write_grid<T: Copy>(path: &Path, grid: &Grid<T>, number: impl Fn(T) -> f64) -> Result<()> {
    let line = |row: &[T]| row.iter().map(|&cell| number(cell).to_string()).collect::<Vec<_>>().join(",");
    write_whole(path, |file| {
        grid.cells().chunks(grid.size()[0] as usize).try_for_each(|row| writeln!(file, "{}", line(row)))
    })
}
