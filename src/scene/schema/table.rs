//! The identity of one table in a scene, and errors about it.

use std::fmt::Display;

use super::parameter::{Meaning, Parameter, Values};
use super::setting::suggest;
use crate::error::Diagnostic;
use crate::scene::resolve::limits::Checked;
use crate::scene::tables::kinds::Kind;

/// One table of a scene, such as `[flock.starlings]` or `[look]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Table {
    pub kind: Kind,
    /// Empty if a scene has only one table of this kind.
    pub name: String,
}

impl Table {
    /// Returns the table's own dotted path, such as `flock.starlings`.
    pub(crate) fn heading(&self) -> String {
        if self.kind.is_named() { format!("{}.{}", self.kind.word(), self.name) } else { self.kind.word().into() }
    }

    /// Returns the dotted path of one of the table's keys.
    pub(crate) fn path(&self, key: &str) -> String {
        if self.kind == Kind::Top { key.into() } else { format!("{}.{key}", self.heading()) }
    }

    /// Returns an error about one of the table's keys. In its message, `what` follows the key's path.
    pub(crate) fn mistake(&self, key: &str, what: impl Display) -> Diagnostic {
        Diagnostic::new(format!("`{}` {what}", self.path(key))).about(self.path(key))
    }

    /// Returns an error about the table as a whole. In its message, `what` follows the heading.
    pub(crate) fn mistake_in_whole(&self, what: impl Display) -> Diagnostic {
        Diagnostic::new(format!("`{}` {what}", self.heading())).about(self.heading())
    }

    /// Checks that `key` is among the values that were `given` for the table.
    pub(crate) fn require(&self, given: &Values, key: &str) -> Checked {
        if given.contains_key(key) { Ok(()) } else { Err(self.mistake_in_whole(format_args!("has no `{key}`"))) }
    }

    /// Whether the value of `key` can name a file.
    pub(crate) fn names_file_in(&self, key: &str) -> bool {
        self.parameter(key).is_ok_and(|parameter| parameter.meaning == Meaning::File)
    }

    /// Returns the declaration of `key`, or an error that suggests another key or another table.
    pub(crate) fn parameter(&self, key: &str) -> Result<&'static Parameter, Diagnostic> {
        let declared_in = |kind: Kind| kind.parameters().iter().find(|parameter| parameter.name == key);
        if let Some(parameter) = declared_in(self.kind) {
            return Ok(parameter);
        }
        let mut known: Vec<_> = self.kind.parameters().iter().map(|parameter| parameter.name).collect();
        if self.kind == Kind::Top {
            known.extend(Kind::with_headings().map(Kind::word));
            known.extend(["format", "event"]);
        }
        let help = match Kind::ALL.iter().find(|&&kind| declared_in(kind).is_some()) {
            Some(kind) => format!("did you mean `{}`?", kind.named("NAME").path(key)),
            None => suggest(key, &known),
        };
        Err(Diagnostic::new(format!("unknown key `{}`", self.path(key))).with_help(help))
    }
}
