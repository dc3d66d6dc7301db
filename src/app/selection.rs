//! What the user has chosen to inspect and to act on.

/// Which overlay is drawn over the picture.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Layer {
    #[default]
    None,
    /// How many agents are in each cell of a flock's spatial hash.
    Cells,
    /// A route's distance field.
    Route,
    /// One agent's field of view, and the neighbours in it.
    Sight,
}

/// The choices made in the controls. The engine gets a copy, so that it computes overlays and stats only while they
/// show. A name is empty if the scene has nothing of that kind.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Selection {
    pub layer: Layer,
    pub flock: String,
    pub route: String,
    pub tank: String,
    pub ants: String,
    pub depot: String,
    /// Whether the telemetry is open.
    pub stats: bool,
}
