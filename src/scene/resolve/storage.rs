//! One view of the fields of a resolved scene, whether they hold one table, perhaps one, or a list.

use super::resolved::{Named, ResolvedField, ResolvedFlock, ResolvedMask, ResolvedModel, ResolvedTerrain};
use crate::scene::schema::parameter::Settings;

/// A field of a resolved scene that holds the tables of one kind.
pub(crate) trait Storage {
    /// Returns the tables' names in order; none for a kind without names.
    fn names(&self) -> Vec<&String> {
        Vec::new()
    }

    /// Returns the index of the table called `name`. A kind without names has its table at 0.
    fn position(&self, _name: &str) -> Option<usize> {
        Some(0)
    }

    /// Returns the settings of the table at `index`, if there is one.
    fn settings(&self, index: usize) -> Option<&dyn Settings>;

    /// Returns the settings of the table at `index`, to change them.
    fn settings_mut(&mut self, index: usize) -> Option<&mut dyn Settings>;
}

impl<S: Settings> Storage for S {
    fn settings(&self, _: usize) -> Option<&dyn Settings> {
        Some(self)
    }

    fn settings_mut(&mut self, _: usize) -> Option<&mut dyn Settings> {
        Some(self)
    }
}

impl Storage for Option<ResolvedTerrain> {
    fn settings(&self, _: usize) -> Option<&dyn Settings> {
        Some(&self.as_ref()?.settings)
    }

    fn settings_mut(&mut self, _: usize) -> Option<&mut dyn Settings> {
        Some(&mut self.as_mut()?.settings)
    }
}

/// Implements `Storage` for a list of structs that have a `name` and `settings`, in order of name.
macro_rules! list_storage {
    ($entry:ident $(<$settings:ident>)?) => {
        impl$(<$settings: Settings>)? Storage for Vec<$entry$(<$settings>)?> {
            fn names(&self) -> Vec<&String> {
                self.iter().map(|entry| &entry.name).collect()
            }

            fn position(&self, name: &str) -> Option<usize> {
                // There can be thousands of forces, each with curves to set on every tick.
                self.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok()
            }

            fn settings(&self, index: usize) -> Option<&dyn Settings> {
                Some(&self.get(index)?.settings)
            }

            fn settings_mut(&mut self, index: usize) -> Option<&mut dyn Settings> {
                Some(&mut self.get_mut(index)?.settings)
            }
        }
    };
}

list_storage!(Named<S>);
list_storage!(ResolvedFlock);
list_storage!(ResolvedMask);
list_storage!(ResolvedField);
list_storage!(ResolvedModel);
