//! The order in which a scene's limits are checked, and the checks that several tables share.

use glam::{DVec2, UVec2};

use super::resolved::Resolved;
use crate::error::Diagnostic;
use crate::scene::assets::map_file::check_size;
use crate::scene::schema::setting::{ANY, Rect, Setting};
use crate::scene::schema::shape::Shape;
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::table::Table;
use crate::scene::tables::kinds::Kind;

/// The shortest side of a cell, as a share of the world's longer side: about fifty units of position.
const MIN_CELL: f64 = 1e-7;

/// The result of a check.
pub(crate) type Checked = Result<(), Diagnostic>;

/// The limits on one table's values beyond each parameter's own range. In each method, `table` identifies these
/// settings in `scene`.
pub(crate) trait Limits {
    /// Checks the values that are fixed when the world is built.
    fn check_fixed(&self, _scene: &Resolved, _table: &Table) -> Checked {
        Ok(())
    }

    /// Checks the live values. It must not depend on a live value of another table, since a change checks only the
    /// tables that it touches.
    fn check_live(&self, _scene: &Resolved, _table: &Table) -> Checked {
        Ok(())
    }

    /// Checks the part of `check_live` that a tick relies on. Curves together can lead where no command may, such as to
    /// a `gather` with no `form`, which then does nothing.
    fn check_can_step(&self, _scene: &Resolved, _table: &Table) -> Checked {
        Ok(())
    }
}

/// Checks that the scene has no more than `limit` of `what`.
pub(crate) fn check_total(what: &str, count: u64, limit: u64) -> Checked {
    if count > limit {
        return Err(Diagnostic::new(format!("the scene has {count} {what}, and the limit is {limit}")));
    }
    Ok(())
}

impl Resolved {
    /// Checks every table's fixed values, and then every table's live ones.
    pub(crate) fn check(&self) -> Checked {
        let tables = self.tables();
        for table in &tables {
            self.settings(table)?.check_fixed(self, table)?;
        }
        // A scene with no depots does not list its table of goods, but may have been given colours for some.
        self.check_live(&Kind::Goods.table())?;
        for table in &tables {
            self.check_live(table)?;
        }
        Ok(())
    }

    /// Checks the live values of one table.
    pub(crate) fn check_live(&self, table: &Table) -> Checked {
        self.settings(table)?.check_live(self, table)
    }

    /// Checks only those live values of one table that a tick relies on.
    pub(crate) fn check_can_step(&self, table: &Table) -> Checked {
        self.settings(table)?.check_can_step(self, table)
    }

    /// Checks that the scene has a table of `kind` that is called `name`.
    pub(crate) fn check_exists(&self, kind: Kind, name: &str) -> Checked {
        self.index(kind, name)?;
        Ok(())
    }

    /// Checks that `name`, which is the value of `key` in `table`, is empty or names a table of `kind`.
    pub(crate) fn check_reference(&self, table: &Table, key: &str, kind: Kind, name: &str) -> Checked {
        if name.is_empty() {
            return Ok(());
        }
        self.check_exists(kind, name).map_err(|error| error.about(table.path(key)))
    }

    /// Checks that `points`, which are the value of `key` in `table`, are inside the world.
    pub(crate) fn check_points(&self, table: &Table, key: &str, points: &[DVec2]) -> Checked {
        let world = self.world.size.xy;
        match points.iter().find(|&&point| !Rect::from(world).contains(point)) {
            Some(point) => Err(table.mistake(key, format_args!("has the point {point}, outside the world of {world}"))),
            None => Ok(()),
        }
    }

    /// Checks a shape's numbers, or that the mask that it names exists.
    pub(crate) fn check_shape(&self, shape: &Shape) -> Checked {
        match shape {
            Shape::Mask(name) => self.check_exists(Kind::Mask, name),
            Shape::Disc(_) | Shape::Line(_) | Shape::Rect(_) => shape.check().map_err(Diagnostic::new),
        }
    }

    /// Checks an area that agents appear in while the world runs.
    pub(crate) fn check_area(&self, area: &Spawn) -> Checked {
        self.check_area_dimensions(area)?;
        match area {
            Spawn::Model(name) => self.check_exists(Kind::Model, name),
            Spawn::File(_) => Err(Diagnostic::new("a spawn file can place only the agents that a flock starts with")),
            Spawn::Mask(name) => self.check_exists(Kind::Mask, name),
            _ => {
                // An area is good if a scene file could hold it.
                let written = area.write();
                match Spawn::read(&written, &ANY) {
                    Ok(_) => Ok(()),
                    Err(_) => Err(Diagnostic::new(format!("the area {written} must be {}", Spawn::accepts(&ANY)))),
                }
            }
        }
    }

    /// Checks that the `cells` of `table` fit a texture, and are not too thin.
    pub(crate) fn check_grid(&self, table: &Table, cells: UVec2) -> Checked {
        check_size(cells).map_err(|limit| table.mistake("cells", format_args!("asks for {limit}")))?;
        self.check_cell_size(table, cells)
    }

    /// Checks that the `cells` of `table` are wide enough for positions to tell them apart.
    pub(crate) fn check_cell_size(&self, table: &Table, cells: UVec2) -> Checked {
        let cell = self.world.size.xy / cells.as_dvec2();
        if cell.min_element() < MIN_CELL * self.world.size.xy.max_element() {
            let what = format_args!("makes cells of {cell} points, thinner than {MIN_CELL:e} of the world");
            return Err(table.mistake("cells", what));
        }
        Ok(())
    }
}
