//! The 3D baseline on the CPU: `f32`, a serial counting sort, 27 cells, and rayon over the agents.

use rayon::prelude::*;
use throng::glam::{IVec3, Vec3, Vec4};

use super::workload::{MAX_FORCE, MAX_SPEED, RADIUS, cells_across_3d};
use crate::cli::failure::Outcome;

/// Returns the job of stepping these agents. Each is its position and then its velocity.
pub fn flock(agents: Vec<[Vec4; 2]>) -> impl FnMut(u64) -> Outcome {
    let mut agents: Vec<[Vec3; 2]> = agents.into_iter().map(|agent| agent.map(Vec4::truncate)).collect();
    let side = cells_across_3d(agents.len() as u32) as i32;
    let size = side as f32 * RADIUS;
    let mut sorted = agents.clone();
    let mut starts = vec![0; side.pow(3) as usize + 1];
    let cell_of = move |position: Vec3| (position / RADIUS).as_ivec3().min(IVec3::splat(side - 1));
    let index = move |cell: IVec3| ((cell.z * side + cell.y) * side + cell.x) as usize;
    move |ticks| {
        for _ in 0..ticks {
            starts.fill(0u32);
            for [position, _] in &agents {
                starts[index(cell_of(*position))] += 1;
            }
            for cell in 1..starts.len() {
                starts[cell] += starts[cell - 1];
            }
            for agent in &agents {
                let start = &mut starts[index(cell_of(agent[0]))];
                *start -= 1;
                sorted[*start as usize] = *agent;
            }
            agents.par_iter_mut().zip(&sorted).for_each(|(next, &[position, velocity])| {
                // The sums for separation, alignment and cohesion.
                let [mut away, mut along, mut toward] = [Vec3::ZERO; 3];
                for step in 0..27 {
                    let unwrapped = cell_of(position) + IVec3::new(step % 3, step / 3 % 3, step / 9) - 1;
                    let cell = unwrapped.map(|at| at + side * (i32::from(at < 0) - i32::from(at >= side)));
                    let from = position + (cell - unwrapped).as_vec3() * RADIUS;
                    for other in &sorted[starts[index(cell)] as usize..starts[index(cell) + 1] as usize] {
                        let offset = other[0] - from;
                        let share = offset.length_squared() / (RADIUS * RADIUS);
                        let seen = f32::from((share < 1.0) & (share > 0.0));
                        away -= offset * (1.0 - 4.0 * share).max(0.0).powi(2);
                        along += other[1] * seen;
                        toward += offset * seen;
                    }
                }
                let aim = |d: Vec3| d.try_normalize().map_or(Vec3::ZERO, |d| d * MAX_SPEED - velocity);
                let force = (1.5 * aim(away) + 1.5 * aim(along) + 0.8 * aim(toward)).clamp_length_max(MAX_FORCE);
                let velocity = (velocity + force / 60.0).clamp_length_max(MAX_SPEED);
                let wrapped = |at: f32| at + size * (f32::from(at < 0.0) - f32::from(at >= size));
                *next = [(position + velocity / 60.0).map(wrapped), velocity];
            });
        }
        Ok(())
    }
}
