//! The limits that the values of colonies put on each other, and on commands.

use super::limits::{Checked, check_finite};
use super::resolved::{Named, Resolved};
use crate::error::Diagnostic;
use crate::scene::schema::setting::suggest;
use crate::scene::schema::table::{Kind, Table};
use crate::scene::tables::ants::{AntSettings, MAX_FOOD};
use crate::scene::tables::depots::{DepotSettings, MAX_ITEMS, MAX_SLOTS, Role, Slots};
use crate::scene::tables::mites::MAX_BODIES;
use crate::scene::timeline::command::Command;

/// Depots of all kinds; and the stops of all carriers, which have a field each.
const MAX_DEPOTS: u64 = 4_000_000;
const MAX_STOPS: usize = 4096;

fn within(what: &str, count: u64, most: u64) -> Checked {
    if count <= most {
        Ok(())
    } else {
        Err(Diagnostic::new(format!("the scene has {count} {what}, and the limit is {most}")))
    }
}

impl DepotSettings {
    fn check(&self, table: &Table) -> Checked {
        let (slots, placed) = (self.slots(), self.at.0.len());
        let whole = |what: String| Err(Diagnostic::new(format!("`{}` {what}", table.heading())).about(table.heading()));
        let largest = slots.iter().map(|(_, amount, _)| *amount).fold(self.stock, u32::max);
        match self.role {
            Role::Forge if !self.items.is_empty() => {
                Err(table.mistake("items", "is not for a forge, which has `inputs` and `outputs`"))
            }
            Role::Forge => Ok(()),
            _ if !self.inputs.is_empty() => Err(table.mistake("inputs", "is only for a forge")),
            _ if !self.outputs.is_empty() => Err(table.mistake("outputs", "is only for a forge")),
            _ => Ok(()),
        }?;
        if slots.is_empty() {
            whole("has no slots; give it `items`, or `inputs` and `outputs`".into())
        } else if slots.len() > MAX_SLOTS {
            whole(format!("has {} slots, and the limit is {MAX_SLOTS}", slots.len()))
        } else if self.blocked.0 >> slots.len() != 0 {
            Err(table.mistake("blocked", format_args!("names a slot past the last, which is {}", slots.len() - 1)))
        } else if largest > self.stack {
            Err(table.mistake("stack", format_args!("is {}, but its `stock` or recipe needs {largest}", self.stack)))
        } else if placed > self.capacity as usize {
            Err(table.mistake("capacity", format_args!("is {}, under the {placed} in `at`", self.capacity)))
        } else {
            Ok(())
        }
    }
}

impl Resolved {
    pub(super) fn check_colonies(&self) -> Checked {
        for Named { name, settings } in &self.colonies.mites {
            self.check_points(&Kind::Mites.named(name), "nests", settings.nests.points())?;
        }
        for Named { name, settings } in &self.colonies.tanks {
            let table = Kind::Tank.named(name);
            self.check_reference(&table, "mites", Kind::Mites, &settings.mites)?;
            self.check_points(&table, "position", &[settings.position])?;
            self.check_points(&table, "patrol", &settings.patrol.0)?;
        }
        self.colonies
            .ants
            .iter()
            .try_for_each(|ants| self.check_ants(&Kind::Ants.named(&ants.name), &ants.settings))?;
        self.check_goods()
    }

    fn check_ants(&self, table: &Table, ants: &AntSettings) -> Checked {
        self.check_points(table, "nests", ants.nests.points())?;
        ants.food
            .iter()
            .try_for_each(|food| self.check_shape(&food.shape))
            .map_err(|error| error.about(table.path("food")))?;
        let (nests, pool) = (ants.nests.count(), u64::from(ants.capacity) * u64::from(ants.brood()));
        match self.terrain.as_ref().map(|terrain| terrain.settings.cells) {
            Some(cells) if cells != ants.cells => {
                Err(table
                    .mistake("cells", format_args!("is {}, but the terrain has {cells}; leave it out", ants.cells)))
            }
            _ if ants.capacity < nests => {
                Err(table.mistake("capacity", format_args!("is {}, under its {nests} nests", ants.capacity)))
            }
            _ if pool > MAX_BODIES.into() => {
                Err(table
                    .mistake("capacity", format_args!("makes a pool of {pool} ants, and the limit is {MAX_BODIES}")))
            }
            _ => self.check_cell_size(table, ants.cells),
        }
    }

    /// That `item`, which `key` of `table` names, is one that depots hold.
    pub(super) fn check_item(&self, table: &Table, key: &str, item: &str) -> Checked {
        let items = self.colonies.items();
        if items.contains(&item) {
            return Ok(());
        }
        let unknown = table.mistake(key, format_args!("names `{item}`, which no depot has a slot for"));
        Err(unknown.with_help(suggest(item, &items)))
    }

    fn check_goods(&self) -> Checked {
        let tables = &self.colonies;
        let (mut depots, mut movers) = (0, 0);
        for Named { name, settings } in &tables.depots {
            settings.check(&Kind::Depot.named(name))?;
            self.check_points(&Kind::Depot.named(name), "at", &settings.at.0)?;
            depots += u64::from(settings.capacity);
            movers += u64::from(settings.capacity) * settings.snatchers().len() as u64;
        }
        for Named { name, settings } in &tables.carriers {
            movers += u64::from(settings.count);
            for stop in &settings.stops {
                self.check_points(&Kind::Carriers.named(name), "stops", &[stop.at])?;
                stop.cargo
                    .iter()
                    .try_for_each(|(item, _)| self.check_item(&Kind::Carriers.named(name), "stops", item))?;
            }
        }
        within("kinds of item", tables.items().len() as u64, MAX_ITEMS as u64)?;
        within("stops", tables.carriers.iter().map(|line| line.settings.stops.len() as u64).sum(), MAX_STOPS as u64)?;
        within("depots' worth of capacity", depots, MAX_DEPOTS).and(within(
            "snatchers and carriers",
            movers,
            MAX_BODIES.into(),
        ))
    }

    pub(super) fn check_colony_command(&self, command: &Command) -> Checked {
        match command {
            Command::Feed(_, _, amount) if *amount > MAX_FOOD => {
                Err(Diagnostic::new(format!("the amount of food is {amount}, and a cell holds {MAX_FOOD} at most")))
            }
            Command::Feed(ants, shape, _) => self.index(Kind::Ants, ants).and_then(|_| self.check_shape(shape)),
            Command::FoundNest(ants, point) | Command::AbandonNest(ants, point) => {
                self.index(Kind::Ants, ants).and_then(|_| check_finite(point))
            }
            Command::Build(depot, point, _) => self.index(Kind::Depot, depot).and_then(|_| check_finite(point)),
            _ if self.colonies.depots.is_empty() => {
                Err(Diagnostic::new("the scene has no depots").with_help("add a [depot.NAME]"))
            }
            Command::Block(_, slots) if Slots::of(slots).is_none() => {
                Err(Diagnostic::new(format!("the slots {slots:?} must each be under {MAX_SLOTS}")))
            }
            Command::Demolish(point) | Command::Turn(point) | Command::Block(point, _) => check_finite(point),
            _ => Ok(()),
        }
    }
}
