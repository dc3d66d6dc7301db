//! The first agents of a flock, with what a plot needs to know of them.

use super::running::World;
use crate::error::Result;
use crate::math::ONE;
use crate::scene::Agent;
use crate::systems::flock::Member;

pub(crate) struct Traced {
    pub agent: Agent,
    /// Whether it has only now appeared, perhaps under the id of one that has only now died.
    pub is_new: bool,
    /// The share of its life that has passed, and its panic, from 0 to 1.
    pub lived: f64,
    pub panic: f64,
}

impl World {
    /// The living whose ids are under `ids`, in order.
    pub(crate) fn trace(&mut self, flock: usize, ids: u32) -> Result<Vec<Traced>> {
        let (units, directed, mut members) = (self.flocks[flock].units, self.scene.flocks[flock].directed, Vec::new());
        if directed {
            members = self.members(flock)?;
        } else {
            let first = |body: &&crate::systems::flock::Body| body.id < ids;
            self.backend.read(flock, |bodies| {
                members.extend(bodies.iter().filter(first).map(|&body| Member { body, ..Member::default() }))
            })?;
            members.sort_by_key(|member| member.body.id);
        }
        let traced = |Member { body, traits }: &Member| Traced {
            agent: units.agent(body),
            is_new: directed && traits.age == 0,
            lived: if traits.left == 0 {
                0.0
            } else {
                f64::from(traits.age) / (f64::from(traits.age) + f64::from(traits.left))
            },
            panic: f64::from(traits.panic) / f64::from(ONE),
        };
        Ok(members.iter().take_while(|member| member.body.id < ids).map(traced).collect())
    }
}
