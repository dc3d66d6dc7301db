//! What a 2D world and a 3D one each allow. What has no meaning in a world is refused by name.

use std::fmt::Display;

use super::limits::Checked;
use super::resolved::{Resolved, ResolvedFlock};
use crate::error::Diagnostic;
use crate::scene::schema::parameter::{Parameter, Values};
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::{Value, Vector};
use crate::scene::tables::kinds::Kind;
use crate::scene::tables::world::{Edges, WorldSettings};

/// The shortest side of a 3D world, as a share of its longest: about a thousand units of position.
const MIN_SIDE: f64 = 4e-6;

impl WorldSettings {
    /// Whether this world can have something that needs so many `dimensions`. `None` suits any world.
    fn allows(&self, dimensions: Option<u32>) -> bool {
        dimensions.is_none_or(|dimensions| dimensions == self.dimensions())
    }

    /// Refuses `what` if it is for a world of other `dimensions` than this one's.
    pub(crate) fn check_dimensions(&self, what: impl Display, dimensions: Option<u32>) -> Checked {
        if self.allows(dimensions) {
            return Ok(());
        }
        let (ours, theirs) = if self.is_3d() { (3, 2) } else { (2, 3) };
        let refusal = Diagnostic::new(format!("{what} is for {theirs}D worlds, and this one is {ours}D"));
        Err(refusal.with_help("a world is 3D if `world.size` has three numbers"))
    }

    /// Refuses a `point` that has not a number for each of the world's dimensions.
    pub(crate) fn check_point(&self, point: Vector) -> Checked {
        let dimensions = if point.z.is_some() { 3 } else { 2 };
        self.check_dimensions(format_args!("the point {}", Value::from(point)), Some(dimensions))
    }

    /// Refuses a `parameter` of `table` that this world lacks.
    pub(super) fn check_parameter(&self, table: &Table, parameter: &Parameter) -> Checked {
        if self.allows(parameter.dimensions) {
            return Ok(());
        }
        let path = table.path(parameter.name);
        self.check_dimensions(format_args!("`{path}`"), parameter.dimensions).map_err(|error| error.about(path))
    }

    /// Refuses a `table` that this world cannot have, or one of the keys that were `given` for it.
    pub(super) fn check_table(&self, table: &Table, given: &Values) -> Checked {
        let heading = table.heading();
        if self.size.z.is_some() && !self.is_3d() {
            return Err(Diagnostic::new("a 3D world needs the feature `3d`, which this build of throng lacks"));
        }
        self.check_dimensions(format_args!("[{heading}]"), table.kind.dimensions())
            .map_err(|error| error.about(&heading))?;
        for key in given.keys() {
            self.check_parameter(table, table.parameter(key)?)?;
        }
        let size = self.size.to_dvec3();
        let min_side = size.max_element() * MIN_SIDE;
        if table.kind == Kind::World && self.is_3d() && size.min_element() < min_side {
            let what = format_args!("has a side of {}, under the limit of {min_side}", size.min_element());
            return Err(table.mistake("size", what));
        }
        Ok(())
    }
}

impl Resolved {
    /// Returns the flocks of a 2D world; none if it is 3D.
    pub(crate) fn flocks_2d(&self) -> &[ResolvedFlock] {
        if self.world.is_3d() { &[] } else { &self.flocks }
    }

    /// Returns the flocks of a 3D world; none if it is 2D.
    pub(crate) fn flocks_3d(&self) -> &[ResolvedFlock] {
        if self.world.is_3d() { &self.flocks } else { &[] }
    }

    /// Returns the parameters that a table of `kind` has in this world.
    pub(crate) fn parameters_of(&self, kind: Kind) -> impl Iterator<Item = &'static Parameter> {
        kind.parameters().iter().filter(|parameter| self.world.allows(parameter.dimensions))
    }

    /// Checks that `vector`, which is the value of `key` in `table`, has a number for each of the world's dimensions.
    pub(crate) fn check_vector(&self, table: &Table, key: &str, vector: Vector) -> Checked {
        if vector.z.is_some() == self.world.is_3d() {
            return Ok(());
        }
        let form = if self.world.is_3d() { "[x, y, z] in a 3D world" } else { "[x, y] in a 2D world" };
        Err(table.mistake(key, format_args!("is {}, but must be {form}", Value::from(vector))))
    }

    /// Refuses a `choice` for `key` of `table` that is for a world of other `dimensions`.
    pub(crate) fn check_choice(
        &self,
        table: &Table,
        key: &str,
        choice: impl Into<Value>,
        dimensions: Option<u32>,
    ) -> Checked {
        if self.world.allows(dimensions) {
            return Ok(());
        }
        let path = table.path(key);
        let checked = self.world.check_dimensions(format_args!("`{path} = {}`", choice.into()), dimensions);
        checked.map_err(|error| error.about(path))
    }

    /// Refuses an `area` whose shape is for the other kind of world.
    pub(super) fn check_area_dimensions(&self, area: &Spawn) -> Checked {
        if self.world.allows(area.dimensions()) {
            return Ok(());
        }
        let shapes = if self.world.is_3d() { "`ball`, `shell`, `box`" } else { "`disc`, `ring`, `rect`" };
        let checked =
            self.world.check_dimensions(format_args!("the area {}", Value::from(area.clone())), area.dimensions());
        checked.map_err(|error| error.with_help(format!("use {shapes} or `mask`")))
    }

    /// Checks that in a 3D world that wraps, a `radius` of sight cannot reach an agent by both ways round.
    pub(crate) fn check_sight(&self, table: &Table, key: &str, radius: f64) -> Checked {
        let max_radius = self.world.size.to_dvec3().min_element() / 2.0;
        if !self.world.is_3d() || self.world.edges != Edges::Wrap || radius <= max_radius {
            return Ok(());
        }
        let what = format_args!("is {radius}, but in a 3D world that wraps it can be {max_radius} at most");
        Err(table.mistake(key, what).with_help("that is half of the shortest side; other `edges` have no such limit"))
    }
}
