//! The baseline on the CPU: `f32`, a serial counting sort, nine cells, and rayon over the agents.

use rayon::prelude::*;
use throng::glam::{IVec2, Vec2};

use super::workload::{MAX_FORCE, MAX_SPEED, RADIUS, cells_across};
use crate::cli::failure::Outcome;

/// Returns the job of stepping these agents. Each is its position and then its velocity.
pub fn flock(mut agents: Vec<[f32; 4]>) -> impl FnMut(u64) -> Outcome {
    let side = cells_across(agents.len() as u32) as i32;
    let size = side as f32 * RADIUS;
    let mut sorted = agents.clone();
    let mut starts = vec![0; (side * side) as usize + 1];
    let cell_of = move |agent: &[f32; 4]| (Vec2::from_slice(agent) / RADIUS).as_ivec2().min(IVec2::splat(side - 1));
    let index = move |cell: IVec2| (cell.y * side + cell.x) as usize;
    move |ticks| {
        for _ in 0..ticks {
            starts.fill(0u32);
            for agent in &agents {
                starts[index(cell_of(agent))] += 1;
            }
            for cell in 1..starts.len() {
                starts[cell] += starts[cell - 1];
            }
            for agent in &agents {
                let start = &mut starts[index(cell_of(agent))];
                *start -= 1;
                sorted[*start as usize] = *agent;
            }
            agents.par_iter_mut().zip(&sorted).for_each(|(next, me)| {
                let position = Vec2::from_slice(me);
                let velocity = Vec2::from_slice(&me[2..]);
                // The sums for separation, alignment and cohesion.
                let [mut away, mut along, mut toward] = [Vec2::ZERO; 3];
                for step in 0..9 {
                    let unwrapped = cell_of(me) + IVec2::new(step % 3 - 1, step / 3 - 1);
                    let cell = unwrapped.map(|at| at + side * (i32::from(at < 0) - i32::from(at >= side)));
                    let from = position + (cell - unwrapped).as_vec2() * RADIUS;
                    for other in &sorted[starts[index(cell)] as usize..starts[index(cell) + 1] as usize] {
                        let offset = Vec2::from_slice(other) - from;
                        let share = offset.length_squared() / (RADIUS * RADIUS);
                        let seen = f32::from((share < 1.0) & (share > 0.0));
                        away -= offset * (1.0 - 4.0 * share).max(0.0).powi(2);
                        along += Vec2::from_slice(&other[2..]) * seen;
                        toward += offset * seen;
                    }
                }
                let aim = |d: Vec2| d.try_normalize().map_or(Vec2::ZERO, |d| d * MAX_SPEED - velocity);
                let force = (1.5 * aim(away) + 1.5 * aim(along) + 0.8 * aim(toward)).clamp_length_max(MAX_FORCE);
                let velocity = (velocity + force / 60.0).clamp_length_max(MAX_SPEED);
                let position =
                    (position + velocity / 60.0).map(|at| at + size * (f32::from(at < 0.0) - f32::from(at >= size)));
                *next = [position.x, position.y, velocity.x, velocity.y];
            });
        }
        Ok(())
    }
}
