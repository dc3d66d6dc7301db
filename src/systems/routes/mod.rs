//! A scene's routes: fields of shortest distances to goals, which flocks follow.

mod ground;
mod state;
mod system;

pub(crate) use state::RoutesState;
pub(crate) use system::Routes;
