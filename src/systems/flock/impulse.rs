//! An impulse's kick to each agent. Twin of `shaders/flock/impulse.wgsl`.

use glam::IVec2;

use super::SHARED;
use super::body::Body;
use super::params::goal;
use super::steer::Space;
use super::system::Flocks;
use super::units::Units;
use crate::error::Result;
use crate::gpu::{OnDevice, Shader, shader, uniform};
use crate::math::{
    Factor, Key, ONE, Purpose, angle_from_degrees, direction, length, limit, mul_q15, random, rotate, round_shift2,
    scaled, unit,
};
use crate::scene::{FlockSettings, Impulse};
use crate::system::Context;

pub(super) const IMPULSE: Shader = shader!("impulse", Kick, ["flock/impulse"], uses: [SHARED]);

uniform! {
    /// An impulse on one flock, in fixed point. Speeds are in units of velocity.
    struct Kick {
        space: Space,
        /// The point that agents are thrown away from, in units of position.
        middle: IVec2,
        /// Converts a distance in half units of position to a Q15 share of the range. It is zero for no range.
        to_share: Factor,
        key: Key,
        /// In half units of position.
        range: i32,
        least_speed: i32,
        /// The most speed, less the least.
        speed_span: i32,
        /// The most that an agent's way differs from straight out, as an angle.
        half_scatter: i32,
        ceiling: i32,
        /// 1 if the scene loops.
        loops: u32,
    }
}

impl Kick {
    fn new(impulse: &Impulse, flock: &FlockSettings, units: &Units, key: Key, loops: bool) -> Self {
        let range = (impulse.range * units.per_point / 2.0).round().clamp(1.0, f64::from(1 << 30));
        let [least_speed, most_speed] = impulse.speed.map(|speed| units.speed(speed));
        Self {
            space: units.space(),
            middle: goal(impulse.from.xy, units),
            to_share: Factor::new(if impulse.range == 0.0 { 0.0 } else { f64::from(ONE) / range }),
            key,
            range: range as i32,
            least_speed,
            speed_span: most_speed - least_speed,
            half_scatter: angle_from_degrees(impulse.scatter / 2.0),
            ceiling: units.speed(flock.speed_ceiling),
            loops: loops.into(),
        }
    }

    /// Returns `body` after its kick.
    pub(super) fn apply(&self, body: &Body) -> Body {
        let speed_bits = random(self.key, body.counter(self.loops));
        let angle_bits = random(self.key, speed_bits);
        let offset = -round_shift2(self.space.offset(body.position, self.middle), 1);
        let outward = unit(offset);
        let distance = length(offset, outward).min(self.range);
        let strength = ONE - self.to_share.scale(distance as u32) as i32;
        let speed = self.least_speed + mul_q15(self.speed_span, (speed_bits >> 17) as i32);
        // The high bits are a Q15 share from -1 to 1.
        let turn = direction(mul_q15(self.half_scatter, angle_bits as i32 >> 16) as u32);
        let way = if offset == IVec2::ZERO { direction(angle_bits) } else { rotate(outward, turn) };
        let velocity = limit(body.velocity() + scaled(way, mul_q15(speed, strength)), 0, self.ceiling);
        Body::pack(body.id, body.position, velocity, unit(body.facing()), body.wander())
    }
}

impl Flocks {
    /// Kicks the agents of every flock that `impulse` acts on.
    pub(crate) fn kick(&mut self, context: &mut Context, impulse: &Impulse) -> Result<()> {
        let scene = context.scene;
        for (index, flock) in scene.flocks_2d().iter().enumerate().filter(|(_, flock)| impulse.acts_on(&flock.name)) {
            self.catch_up(context.backend, index);
            let key = Key::new(scene.top.seed, &flock.name, scene.repeating_tick(context.clock), Purpose::Impulse);
            let loops = scene.timing.loop_ticks.is_some();
            let kick = Kick::new(impulse, &flock.settings, &self.states[index].units, key, loops);
            match &mut self.arrays {
                OnDevice::Cpu(on) => on.flocks[index].kick(&kick),
                OnDevice::Gpu(on) => {
                    on.flocks[index].run_on_pages(context.backend.gpu_stream(), &IMPULSE, &[], &kick, &[])?
                }
            }
            if let Some(morph) = self.states[index].morph_mut() {
                morph.end_any_wait_to_leave();
            }
            // The agents' velocities no longer say where they have come from.
            self.states[index].last_top_speed = 0.0;
        }
        Ok(())
    }
}
