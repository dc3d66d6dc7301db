//! The CPU's point forces in SIMD. They give the same bits as `ForceTable::forcing`, which is their oracle.

use glam::IVec2;

use super::forces::{Force, ForceTable};
use super::steer::Mix;
use crate::math::Factor;
use crate::steering::columns::{BLOCK, Column, VectorColumn};

/// How many interactions are collected before their steering is computed.
const BATCH: usize = 256;

/// Pairs of an agent and a force that reaches it, as a structure of arrays.
struct Interactions {
    /// The agent's index in its block.
    agent: [usize; BATCH],
    offset_x: [i32; BATCH],
    offset_y: [i32; BATCH],
    range: [i32; BATCH],
    to_share: [Factor; BATCH],
    attract: [i32; BATCH],
    swirl: [i32; BATCH],
}

impl Interactions {
    /// Adds the steering of the first `length` interactions to their agents.
    #[inline(always)]
    fn add_to(&self, length: usize, pull: &mut VectorColumn, drag: &mut Column<i32>) {
        let length = length.min(BATCH);
        let [mut pull_x, mut pull_y, mut drags] = [[0; BATCH]; 3];
        for i in 0..length {
            let force = Force {
                position: IVec2::ZERO,
                range: self.range[i],
                to_share: self.to_share[i],
                attract: self.attract[i],
                swirl: self.swirl[i],
            };
            let mix = force.steering(IVec2::new(self.offset_x[i], self.offset_y[i]));
            pull_x[i] = mix.pull.x;
            pull_y[i] = mix.pull.y;
            drags[i] = mix.drag;
        }
        for (i, &agent) in self.agent[..length].iter().enumerate() {
            pull.set(agent, pull.get(agent) + IVec2::new(pull_x[i], pull_y[i]));
            drag[agent] += drags[i];
        }
    }
}

/// Adds the forces on the first `count` agents of a block to their `pull` and `drag`.
#[inline(always)]
pub(super) fn add_forces(
    table: &ForceTable,
    position: &VectorColumn,
    count: usize,
    pull: &mut VectorColumn,
    drag: &mut Column<i32>,
) {
    let space = table.space;
    if table.has_one_cell() {
        for &force in &table.forces {
            for (i, drag) in drag[..BLOCK].iter_mut().enumerate() {
                let offset = force.offset_from(&space, position.get(i));
                let in_range_mask = -i32::from(force.reaches(offset));
                let Mix { pull: more_pull, drag: more_drag } = force.steering(offset & in_range_mask);
                pull.set(i, pull.get(i) + more_pull);
                *drag += more_drag & in_range_mask;
            }
        }
    } else if !table.forces.is_empty() {
        let zeros = [0; BATCH];
        let mut interactions = Interactions {
            agent: [0; _],
            offset_x: zeros,
            offset_y: zeros,
            range: zeros,
            to_share: [Factor::default(); _],
            attract: zeros,
            swirl: zeros,
        };
        let mut length = 0;
        for agent in 0..count {
            for force in table.near(position.get(agent)) {
                let offset = force.offset_from(&space, position.get(agent));
                interactions.agent[length] = agent;
                interactions.offset_x[length] = offset.x;
                interactions.offset_y[length] = offset.y;
                interactions.range[length] = force.range;
                interactions.to_share[length] = force.to_share;
                interactions.attract[length] = force.attract;
                interactions.swirl[length] = force.swirl;
                // A force that does not reach is overwritten, which costs less than an unpredictable branch.
                length += usize::from(force.reaches(offset));
                if length == BATCH {
                    interactions.add_to(length, pull, drag);
                    length = 0;
                }
            }
        }
        interactions.add_to(length, pull, drag);
    }
}
