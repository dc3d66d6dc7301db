//! What a live mask adds to the tick of a flock that is gathered on it.

use throng::{Flock, Mask, Pixels, Scene, World};

use super::report::Row;
use super::setup::Setup;
use super::timing::medians;
use crate::cli::failure::Outcome;

const SIZE: [u32; 2] = [640, 360];
/// At 60 ticks a second, this is 30 pictures a second.
const TICKS_A_PICTURE: u64 = 2;
const PICTURES: u32 = 8;

/// Returns what a camera might see: a light disc that moves over a dark wall, with noise.
fn picture(index: u32) -> Outcome<Pixels> {
    let [width, height] = SIZE;
    let level = |pixel: u32| {
        let across = (pixel % width).abs_diff(width / 3 + 10 * index);
        let down = (pixel / width).abs_diff(height / 2);
        let is_lit = across * across + down * down < height * height / 6;
        let noise = (pixel * pixel.count_ones() + index).wrapping_mul(0x9e37_79b9) >> 29;
        [if is_lit { 200 } else { 30 } + noise as u8; 3]
    };
    Ok(Pixels::new(SIZE, (0..width * height).flat_map(level).collect::<Vec<u8>>())?)
}

pub fn live_masks(setup: &mut Setup) -> Outcome {
    let agents = setup.agents[0];
    let pictures = (0..PICTURES).map(picture).collect::<Outcome<Vec<_>>>()?;
    for (name, threshold) in [("a silhouette", 0.5), ("a picture in colour", 0.0)] {
        let flock = Flock::new(agents).form("camera").gather(0.9).flow(2.0);
        let scene =
            Scene::new([1920, 1080]).mask("camera", Mask::new().live(true).threshold(threshold)).flock("a", flock);
        let gathered = || -> Outcome<World> {
            let mut world = World::on(&scene, setup.device.clone())?;
            world.show("camera", pictures[0].clone())?;
            world.step(20)?;
            Ok(world)
        };
        let [mut still, mut fed] = [gathered()?, gathered()?];
        let mut without_pictures = |times: u64| {
            still.step(times * u64::from(PICTURES) * TICKS_A_PICTURE)?;
            Ok(still.wait()?)
        };
        let mut with_pictures = |times: u64| {
            for pixels in pictures.iter().cycle().take(times as usize * pictures.len()) {
                fed.show("camera", pixels.clone())?;
                fed.step(TICKS_A_PICTURE)?;
            }
            fed.take_commands();
            Ok(fed.wait()?)
        };
        let times = medians(&setup.device, [&mut without_pictures, &mut with_pictures])?;
        let [still_ms, fed_ms] = times.map(|ms| ms / (u64::from(PICTURES) * TICKS_A_PICTURE) as f64);
        let row =
            Row::timed(format!("a tick of {agents} agents on {name}, fed and recorded 30 times a second"), fed_ms);
        setup.report.add(row.figure("ms unfed", still_ms).figure("% added", 100.0 * (fed_ms / still_ms - 1.0)))?;
    }
    Ok(())
}
