//! Drawing `murmuration`, and filming it.

use std::time::Instant;

use throng::{Export, Fit, Kernels, Scene, View, World};

use super::check::thinned;
use super::timing::{medians, stepping};
use super::{Row, Setup};
use crate::cli::failure::{Failure, Outcome};

fn murmuration(setup: &Setup) -> Outcome<Scene> {
    let scene = Scene::built_in("murmuration")?;
    thinned(if setup.is_software { scene.preroll(0.0) } else { scene }, setup.agents[0].into())
}

/// A tick, then one with its trails, then one with a whole frame brought to the host. On a GPU, each way of laying
/// marks has a row. In use, throng runs the faster.
pub fn drawing(setup: &mut Setup) -> Outcome {
    let variants = match setup.device.wgpu() {
        None => &[(Kernels::Plain, "")][..],
        Some(_) => &[(Kernels::Plain, ", unmerged marks"), (Kernels::Alternative, ", merged marks")],
    };
    let scene = murmuration(setup)?;
    for &(kernels, variant) in variants {
        let mut world = World::on(&scene, setup.device.clone().with_kernels(kernels))?;
        world.step(0)?;
        for &[width, height] in setup.scaled(&[[1920, 1080], [3840, 2160]][..], &[[960, 540]]) {
            let [bare] = medians(&setup.device, [&mut stepping(&mut world)])?;
            let mut view = View::new(&mut world, [width, height], Fit::Contain)?;
            let mut with_trails = |ticks| {
                view.step(&mut world, ticks)?;
                Ok(world.wait()?)
            };
            let [trails] = medians(&setup.device, [&mut with_trails])?;
            let mut with_frames = |frames| {
                for _ in 0..frames {
                    view.step(&mut world, 1)?;
                    view.frame(&mut world)?;
                }
                Ok(())
            };
            let [whole] = medians(&setup.device, [&mut with_frames])?;
            let row = Row::timed(format!("a tick and a frame of `murmuration` at {width}x{height}{variant}"), whole);
            let row = row.beside("the tick", bare).beside("the tick with trails", trails);
            setup.report.add(row.passes_of(&mut world)?)?;
        }
    }
    Ok(())
}

/// From tick to file, after the preroll.
pub fn films(setup: &mut Setup) -> Outcome {
    let folder =
        tempfile::tempdir().map_err(|error| Failure::Failed(format!("cannot make a scratch folder: {error}")))?;
    let (frames, size @ [width, height]) = setup.scaled((120, [1920, 1080]), (10, [960, 540]));
    let mut world = World::on(&murmuration(setup)?, setup.device.clone())?;
    let start = world.checkpoint()?;
    for name in ["film.y4m", "film.mp4"] {
        world.restore(&start)?;
        let began = Instant::now();
        let exported = Export::to(folder.path().join(name)).size(size).frames(frames).audit(false).run(&mut world)?;
        let ms = began.elapsed().as_secs_f64() * 1e3 / frames as f64;
        exported.warnings.iter().for_each(crate::cli::failure::warn);
        setup.report.add(Row::timed(format!("a frame of `murmuration` at {width}x{height}, to {name}"), ms))?;
    }
    Ok(())
}
