//! `--dump`: a world's state as CSV.

use std::path::Path;

use throng::{Grid, World, write_whole};

use super::failure::Outcome;

pub fn dump(world: &mut World, folder: &Path) -> Outcome {
    for name in world.flock_names() {
        let agents = world.agents(&name)?;
        write_whole(folder.join(format!("flock.{name}.csv")), |file| {
            writeln!(file, "id,x,y,vx,vy")?;
            agents.iter().try_for_each(|a| {
                writeln!(file, "{},{},{},{},{}", a.id, a.position.x, a.position.y, a.velocity.x, a.velocity.y)
            })
        })?;
    }
    if world.has_terrain() {
        write_grid(&folder.join("terrain.csv"), &world.terrain()?, |material| (material as u8).into())?;
    }
    for name in world.scent_names() {
        write_grid(&folder.join(format!("scent.{name}.csv")), &world.scent(&name)?, |amount| amount)?;
    }
    for name in world.route_names() {
        write_grid(&folder.join(format!("route.{name}.csv")), &world.route(&name)?, |distance| {
            distance.unwrap_or(-1.0)
        })?;
    }
    #[cfg(feature = "colonies")]
    dump_colonies(world, folder)?;
    Ok(())
}

#[cfg(feature = "colonies")]
fn dump_colonies(world: &mut World, folder: &Path) -> Outcome {
    for name in world.mite_names() {
        let mites = world.mites(&name)?;
        write_whole(folder.join(format!("mites.{name}.csv")), |file| {
            writeln!(file, "id,cell_x,cell_y,slot,alive,mode,record_x,record_y,record_tick")?;
            mites.iter().try_for_each(
                |&throng::MiteState { id, cell: [x, y], slot, mode, record, record_tick, .. }| {
                    let (alive, tick) = (u8::from(mode != throng::MiteMode::Dead), record_tick.unwrap_or(-1));
                    let [record_x, record_y] = record.map_or([-1; 2], |cell| cell.map(i64::from));
                    writeln!(file, "{id},{x},{y},{slot},{alive},{},{record_x},{record_y},{tick}", mode as u8)
                },
            )
        })?;
    }
    for name in world.ant_names() {
        let ants = world.ants(&name)?;
        write_whole(folder.join(format!("ants.{name}.csv")), |file| {
            writeln!(file, "id,cell_x,cell_y,nest,load")?;
            ants.iter().try_for_each(|a| writeln!(file, "{},{},{},{},{}", a.id, a.cell[0], a.cell[1], a.nest, a.load))
        })?;
        write_grid(&folder.join(format!("food.{name}.csv")), &world.food(&name)?, f64::from)?;
        write_grid(&folder.join(format!("pheromone.{name}.csv")), &world.pheromone(&name)?, f64::from)?;
    }
    for name in world.depot_names() {
        let depots = world.depots(&name)?;
        write_whole(folder.join(format!("depot.{name}.csv")), |file| {
            writeln!(file, "cell_x,cell_y,slot,count")?;
            depots.iter().try_for_each(|throng::DepotState { corner: [x, y], counts, .. }| {
                counts.iter().enumerate().try_for_each(|(slot, count)| writeln!(file, "{x},{y},{slot},{count}"))
            })
        })?;
    }
    Ok(())
}

/// A row to a line, with no header.
fn write_grid<T: Copy>(path: &Path, grid: &Grid<T>, number: impl Fn(T) -> f64) -> Outcome {
    let line = |row: &[T]| row.iter().map(|&cell| number(cell).to_string()).collect::<Vec<_>>().join(",");
    Ok(write_whole(path, |file| {
        grid.cells().chunks(grid.size()[0] as usize).try_for_each(|row| writeln!(file, "{}", line(row)))
    })?)
}
