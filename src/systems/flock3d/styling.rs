//! From a 3D flock's settings and the camera to all that a device needs to draw it.

use glam::{BVec3, DVec3, IVec2, UVec4};

use super::style::{Segment, Style};
use super::trail::strength_after;
use super::units::Units;
use crate::appearance::frames_played;
use crate::appearance::palette::ColorTable;
use crate::appearance::presence::{HandedOver, Presence};
use crate::appearance::ramps::{Ramps, UNIT_GROWTH};
use crate::appearance::sources::palette_source;
use crate::appearance::variation::Variation;
use crate::math::{Factor, ONE, direction_at_degrees, to_q15};
use crate::raster::splat::{BEAT_FRAMES, DISC, Mesh, PICTURE, RIBBON, SILHOUETTE, SplatArt};
use crate::raster::{Eye, FULL_LIGHT_BITS, Perspective, Stage, linear};
use crate::scene::{Blend, FlockSettings, Resolved, ResolvedFlock};
use crate::steering::speed_range;

/// The largest radius of a mark of plain size, in view units, so that any growth of it fits.
const MAX_PLAIN_RADIUS: f64 = (1 << 22) as f64;
/// The times that fog must halve a mark for nothing to be left.
const FOG_HALVINGS: f64 = 16.0;
/// The greatest depth that is told apart from any greater one, in view units.
const MAX_DEPTH: f64 = (1 << 29) as f64;
/// The beats after which all of a flock's own rates are in step again. See `tail_beat`.
const BEATS_IN_CYCLE: u32 = 16;

/// The arrays that styling a flock reads. They change only when its parameters do.
pub(super) struct Tables {
    pub colors: ColorTable,
    pub ramps: Ramps,
    /// The areas of the flock's mesh, if it has one.
    pub areas: [UVec4; BEAT_FRAMES],
}

impl Tables {
    pub(super) fn new(flock: &FlockSettings) -> Self {
        let areas = Mesh::of(&flock.sprite).map_or([UVec4::ZERO; _], |mesh| mesh.areas);
        Self { colors: ColorTable::new(flock), ramps: Ramps::new(flock), areas }
    }
}

/// Returns the pictures that a flock's splats show. A mesh takes the place of a built-in sprite.
pub(super) fn art_of(flock: &ResolvedFlock) -> SplatArt<'_> {
    let mesh = Mesh::of(&flock.settings.sprite);
    SplatArt { mesh, sprite: flock.sprite.as_deref().filter(|_| mesh.is_none()) }
}

/// One drawing of one flock.
#[derive(Clone, Copy)]
pub(crate) struct Drawing<'a> {
    pub scene: &'a Resolved,
    /// The flock's index in the scene.
    pub flock: usize,
    /// The revision of the scene's parameters.
    pub revision: u64,
    pub eye: &'a Eye,
    /// The row of the frame at which the canvas starts.
    pub first_row: u32,
    /// The world's clock.
    pub clock: u64,
    /// How far through the last tick the agents are shown, from 0 to 1.
    pub until: f64,
    pub handed_over: Option<HandedOver>,
}

impl Drawing<'_> {
    /// Returns about how many pixels across a mark is, with its blur, when it is halfway to the camera's subject.
    pub(super) fn near_mark_pixels(&self) -> f64 {
        let points = 2.0 * self.scene.flocks[self.flock].settings.size + self.scene.camera.aperture;
        points * self.eye.focal_length / self.eye.distance()
    }

    /// Returns the style of the agents themselves.
    pub(super) fn heads(&self, units: &Units) -> Style {
        let flock = &self.scene.flocks[self.flock];
        let settings = &flock.settings;
        let style = self.style(units, settings.size, 1.0);
        let played = |fps: f64, frames: u32| frames_played(self.scene, fps, frames, self.clock, self.until);
        match art_of(flock) {
            SplatArt { mesh: Some(_), .. } => {
                Style { shape: SILHOUETTE, played: played(256.0 * settings.beat_rate, 256 * BEATS_IN_CYCLE), ..style }
            }
            SplatArt { sprite: Some(sprite), .. } => Style {
                shape: PICTURE,
                frames: sprite.frames,
                played: played(settings.sprite.fps(), sprite.frames),
                ..style
            },
            _ => style,
        }
    }

    /// Returns the style of the piece of trail from the knot of the clock `newer`, or else from the head, back to that of
    /// the clock `older`. It is `None` if that would not show.
    pub(super) fn ribbons(&self, units: &Units, newer: Option<u64>, older: u64) -> Option<Style> {
        let settings = &self.scene.flocks[self.flock].settings;
        let age_of = |kept: u64| ((self.clock - kept) as f64 - (1.0 - self.until)).max(0.0);
        let [start, end] = [newer.map_or(0.0, age_of), age_of(older)].map(|age| strength_after(self.scene, age));
        let segment = Segment {
            starts_at_head: newer.is_none().into(),
            age: (self.clock - older).try_into().unwrap_or(u32::MAX),
            fall: to_q15(1.0 - end / start),
            _pad: [0],
        };
        let shows = self.scene.look.trail > 0.0 && settings.trail_width > 0.0 && start > end;
        shows.then(|| Style {
            shape: RIBBON,
            segment,
            ..self.style(units, settings.size * settings.trail_width, start)
        })
    }

    /// Returns the style of discs of this `diameter`, in points, that have this share of the flock's `strength`.
    fn style(&self, units: &Units, diameter: f64, strength: f64) -> Style {
        let Self { scene, eye, .. } = *self;
        let flock = &scene.flocks[self.flock];
        let settings = &flock.settings;
        let camera = &scene.camera;
        let middle = units.space.size / 2;
        let stage = Stage { middle, middle_point: units.point(middle.as_dvec3()), per_point: units.per_point };
        let focus = if camera.focus > 0.0 { camera.focus } else { eye.distance() };
        let (perspective, per_point) = Perspective::new(eye, &stage, self.first_row, camera.aperture, focus);

        let size = scene.world.size.to_dvec3();
        let depth_of = |corner: u32| {
            let corner =
                DVec3::select(BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0), size, DVec3::ZERO);
            (eye.in_view(corner).z * per_point).clamp(0.0, MAX_DEPTH) as i32
        };
        let depths: [i32; 8] = std::array::from_fn(|corner| depth_of(corner as u32));
        let fog = (camera.fog * per_point).max(1.0);
        let is_ink = settings.blend == Blend::Over;
        let strength = strength * settings.opacity * if is_ink { 1.0 } else { scene.look.exposure };
        let [slowest, fastest] = speed_range(settings, |speed| units.speed(speed));
        Style {
            perspective,
            variation: Variation::new(scene, flock),
            presence: Presence::new(settings.fade * units.tick_rate, self.handed_over),
            space: units.space,
            by: UVec4::new(settings.size_by as u32, settings.opacity_by as u32, 0, palette_source(settings)),
            homeless_color: linear(settings.color),
            fog_color: linear(camera.fog_color),
            step_shift: units.step_shift,
            turn: direction_at_degrees(settings.angle + if settings.faces_heading { 0.0 } else { eye.angle }),
            to_radius: Factor::new((diameter / 2.0 * per_point).min(MAX_PLAIN_RADIUS) / f64::from(UNIT_GROWTH)),
            to_speed_share: Factor::new(f64::from(ONE) / f64::from(fastest - slowest)),
            to_id_share: Factor::new(f64::from(ONE) / f64::from(units.capacity.max(2) - 1)),
            to_fog: Factor::new(if camera.fog > 0.0 { f64::from(ONE) / fog } else { 0.0 }),
            // A channel has 16 bits, and a splat holds half of its light.
            to_light: Factor::new(libm::ldexp(strength, FULL_LIGHT_BITS as i32 - 17)),
            depths: depths
                .into_iter()
                .fold(IVec2::new(i32::MAX, 0), |range, depth| IVec2::new(range.x.min(depth), range.y.max(depth))),
            slowest,
            fastest,
            fog_depth: (FOG_HALVINGS * fog).min(2.0 * MAX_DEPTH) as i32,
            color_by: settings.color_by as u32,
            size_spread: to_q15(settings.size_spread),
            lag: if self.clock > 0 { to_q15(1.0 - self.until) } else { 0 },
            shape: DISC,
            is_ink: is_ink.into(),
            is_directed: flock.directed.into(),
            has_homes: (!settings.form.is_empty()).into(),
            faces_heading: settings.faces_heading.into(),
            ..Style::default()
        }
    }
}
