//! Drawing `murmuration` and filming it, and drawing sprites.

use std::time::Instant;

use throng::{Blend, Export, Fit, Flock, Scene, Sprite, View, World};

use super::report::Row;
use super::setup::{Setup, thinned};
use super::timing::{medians, milliseconds_since, stepping};
use crate::cli::failure::{Failure, Outcome, warn_all};

fn murmuration(setup: &Setup) -> Outcome<Scene> {
    let scene = setup.shortened(Scene::built_in("murmuration")?);
    thinned(scene, setup.agents[0].into())
}

/// Times a tick, then one with its trails, then one with a whole frame read back. On a GPU, each variant of the kernel
/// that draws marks has a row. In use, throng runs the faster.
pub fn drawing(setup: &mut Setup) -> Outcome {
    let scene = murmuration(setup)?;
    for (kernels, variant) in setup.variants(", unmerged marks", ", merged marks") {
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

/// Returns the job of drawing a frame of `flock` at 1080p, and reading it back.
fn framing(setup: &Setup, flock: Flock) -> Outcome<impl FnMut(u64) -> Outcome + use<>> {
    let mut world = World::on(&Scene::new([1920, 1080]).flock("marks", flock), setup.device.clone())?;
    // A tick sorts the agents by place, as they are in any film.
    world.step(2)?;
    let mut view = View::new(&mut world, [1920, 1080], Fit::Contain)?;
    Ok(move |frames| {
        for _ in 0..frames {
            view.frame(&mut world)?;
        }
        Ok(())
    })
}

/// Times a frame of triangles that face their own ways beside one of dots, both four pixels across, as light and as ink.
pub fn sprites(setup: &mut Setup) -> Outcome {
    let agents = setup.agents[0];
    for (blend, manner) in [(Blend::Add, "added as light"), (Blend::Over, "laid over in order")] {
        let flock = |count: u32| Flock::new(count).separation(1.5).size(4.0).blend(blend);
        let mut sprites = framing(setup, flock(agents).sprite(Sprite::Triangle))?;
        let mut dots = framing(setup, flock(agents))?;
        let mut empty = framing(setup, flock(1))?;
        let [sprites, dots, empty] = medians(&setup.device, [&mut sprites, &mut dots, &mut empty])?;
        let row = Row::timed(format!("a frame of {agents} sprites of 4 pixels, {manner}"), sprites);
        setup.report.add(row.beside("dots", dots).beside("an empty frame", empty))?;
    }
    Ok(())
}

/// Times an export from tick to file, after the preroll.
pub fn films(setup: &mut Setup) -> Outcome {
    let folder =
        tempfile::tempdir().map_err(|error| Failure::Failed(format!("cannot make a scratch folder: {error}")))?;
    let frames = setup.scaled(120, 10);
    let [width, height] = setup.scaled([1920, 1080], [960, 540]);
    let mut world = World::on(&murmuration(setup)?, setup.device.clone())?;
    let start = world.checkpoint()?;
    for name in ["film.y4m", "film.mp4"] {
        world.restore(&start)?;
        let began = Instant::now();
        let export = Export::to(folder.path().join(name)).size([width, height]).frames(frames).audit(false);
        let exported = export.run(&mut world)?;
        let ms = milliseconds_since(began) / frames as f64;
        warn_all(&exported.warnings);
        setup.report.add(Row::timed(format!("a frame of `murmuration` at {width}x{height}, to {name}"), ms))?;
    }
    Ok(())
}
