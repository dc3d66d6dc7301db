//! The user's closure that runs before each tick.

use crate::{Error, Result, World};

pub(super) type EachTick = Box<dyn FnMut(&mut World) -> Result<()> + Send>;

/// Calls the closure, and fails if it has stepped the world.
pub(super) fn call_each_tick(each_tick: &mut dyn FnMut(&mut World) -> Result<()>, world: &mut World) -> Result<()> {
    let tick = world.tick();
    each_tick(world)?;
    if world.tick() != tick {
        return Err(Error::Window("a sketch's closure must not step the world; that is done for it".into()));
    }
    Ok(())
}
