//! `[model.NAME]`: an OBJ or PLY model in a 3D world.

use std::sync::Arc;

use glam::DVec3;

use super::kinds::Kind;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::math::unit_at_degrees;
use crate::scene::assets;
use crate::scene::assets::surface::{Mesh, Surface};
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Resolved, ResolvedModel};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR, choice};
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Vector;

/// The default size of a model's box, as a share of the world's.
const SHARE_OF_WORLD: f64 = 0.8;
/// The shortest side of a model's box, in points.
const MIN_SIZE: f64 = 1e-4;

table! {
    /// A mesh or a point cloud in a 3D world: a place to spawn, or a form to take.
    #[doc(alias = "mesh", alias = "OBJ", alias = "PLY")]
    Model
}

impl Model {
    /// Creates a model from the OBJ or PLY file of this name.
    pub fn new(file: &str) -> Self {
        Self::default().file(file)
    }
}

choice! {
    /// Which axis of a model's file points up.
    UpAxis {
        /// y is up and z is toward the viewer, as in most OBJ files.
        Y = "y",
        /// z is up and y is away from the viewer, as in Blender's PLY files and in most scans.
        Z = "z",
    }
}

impl Scene {
    /// Adds a model, or replaces the one of that name.
    #[must_use]
    pub fn model(self, name: &str, model: Model) -> Self {
        self.with_table(Kind::Model.named(name), model.values)
    }
}

parameters! {
    ModelSettings for Model, |model| &mut model.values => {
        /// An OBJ or PLY file. Agents spread evenly over its faces, or over its points if it has none.
        fixed file(impl Into<String>): String as File where Only3d = Derived("required"), "", ANY;
        /// The middle of the box that it is fitted inside.
        fixed position(impl Into<Vector>): Vector where Only3d = Derived("the middle of the world"), "points", -FAR..=FAR;
        /// The size of that box. The model keeps its proportions.
        fixed size(impl Into<Vector>): Vector where Only3d = Derived("0.8 of the world's"), "points", MIN_SIZE..=FAR;
        /// Which of the file's axes points up.
        fixed up(UpAxis): UpAxis where Only3d = Is("\"y\""), "", ANY;
        /// How far it is turned about the upright before it is fitted, clockwise from above.
        fixed angle(f64): f64 where Only3d = Is("0"), "degrees", -1e6..=1e6;
    }
}

/// Reads every model and its file, and fills in its defaults.
pub(crate) fn resolve(resolver: &mut Resolver, world: &WorldSettings) -> Result<Vec<ResolvedModel>, Diagnostic> {
    resolver.each(Kind::Model, |resolver, table, given, mut model: ModelSettings| {
        table.require(given, "file")?;
        default!(model.position, given, world.size.halved());
        default!(model.size, given, (world.size.to_dvec3() * SHARE_OF_WORLD).into());
        let mesh = assets::read_model(&model.file, &mut resolver.loader);
        let mut mesh = mesh.map_err(|error| error.about(table.path("file")))?;
        model.place(&mut mesh);
        Ok(ResolvedModel { name: table.name.clone(), settings: model, surface: Arc::new(Surface::new(mesh)) })
    })
}

impl ModelSettings {
    /// Moves the vertices of `mesh` from the file's axes into this model's box.
    fn place(&self, mesh: &mut Mesh) {
        let turn = unit_at_degrees(self.angle);
        for vertex in &mut mesh.vertices {
            let DVec3 { x, y, z } = *vertex;
            let (down, away) = if self.up == UpAxis::Y { (-y, -z) } else { (-z, y) };
            *vertex = DVec3::new(x * turn.x + away * turn.y, down, away * turn.x - x * turn.y);
        }
        let low = mesh.vertices.iter().fold(DVec3::INFINITY, |low, &vertex| low.min(vertex));
        let high = mesh.vertices.iter().fold(DVec3::NEG_INFINITY, |high, &vertex| high.max(vertex));
        // A model that is one point has no size to fit.
        let scale = (self.size.to_dvec3() / (high - low)).min_element().min(f64::MAX);
        for vertex in &mut mesh.vertices {
            *vertex = self.position.to_dvec3() + (*vertex - (low + high) / 2.0) * scale;
        }
    }
}

impl Limits for ModelSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        if scene.mask(&table.name).is_some() {
            return Err(table.mistake_in_whole("has the name of a mask, so a `form` could mean either"));
        }
        scene.check_vector(table, "position", self.position)?;
        scene.check_vector(table, "size", self.size)
    }
}
