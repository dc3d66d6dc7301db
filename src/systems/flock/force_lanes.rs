//! Forces on the CPU's vector units: the same bits as `ForceTable::forcing`, which is their oracle.

use glam::IVec2;

use super::columns::{BLOCK, Column, Pairs};
use super::forces::{Force, ForceTable};
use super::steer::Mix;
use crate::math::Factor;

/// Meetings that are listed before their steering is worked out.
const LIST: usize = 256;

/// Agents and the forces that reach them, a column to each member.
struct Meetings {
    agent: [usize; LIST],
    offset_x: [i32; LIST],
    offset_y: [i32; LIST],
    range: [i32; LIST],
    to_share: [Factor; LIST],
    attract: [i32; LIST],
    swirl: [i32; LIST],
}

impl Meetings {
    /// Adds the steering of the first `length` meetings to their agents.
    #[inline(always)]
    fn add_to(&self, length: usize, pull: &mut Pairs, drag: &mut Column<i32>) {
        let length = length.min(LIST);
        let [mut pull_x, mut pull_y, mut drags] = [[0; LIST]; 3];
        for i in 0..length {
            let (range, to_share) = (self.range[i], self.to_share[i]);
            let force =
                Force { position: IVec2::ZERO, range, to_share, attract: self.attract[i], swirl: self.swirl[i] };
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
pub(super) fn add_forces(table: &ForceTable, position: &Pairs, count: usize, pull: &mut Pairs, drag: &mut Column<i32>) {
    let space = table.space;
    if table.has_one_cell() {
        for &force in &table.forces {
            for (i, drag) in drag[..BLOCK].iter_mut().enumerate() {
                let offset = force.offset_from(&space, position.get(i));
                let reached = -i32::from(force.reaches(offset));
                let Mix { pull: more_pull, drag: more_drag } = force.steering(offset & reached);
                pull.set(i, pull.get(i) + more_pull);
                *drag += more_drag & reached;
            }
        }
    } else if !table.forces.is_empty() {
        let zeros = [0; LIST];
        let mut meetings = Meetings {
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
                meetings.agent[length] = agent;
                meetings.offset_x[length] = offset.x;
                meetings.offset_y[length] = offset.y;
                meetings.range[length] = force.range;
                meetings.to_share[length] = force.to_share;
                meetings.attract[length] = force.attract;
                meetings.swirl[length] = force.swirl;
                // One that does not reach is written over, which costs less than a branch that cannot be predicted.
                length += usize::from(force.reaches(offset));
                if length == LIST {
                    meetings.add_to(std::mem::take(&mut length), pull, drag);
                }
            }
        }
        meetings.add_to(length, pull, drag);
    }
}
