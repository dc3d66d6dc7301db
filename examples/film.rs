//! A flock that forms, is drawn to a point, and is let go: `cargo run --release --example film`.

use throng::{Export, Flock, Look, Scene, World};

fn main() -> throng::Result<()> {
    let starlings = Flock::new(20_000).separation(1.5).alignment(1.5).cohesion(0.8).palette("ice");
    let mut world = World::new(&Scene::new([960, 540]).flock("starlings", starlings).look(Look::new().trail(0.05)))?;
    world.edit_flock("starlings", |flock| flock.seek(2.0))?;
    world.step(120)?;
    world.edit_flock("starlings", |flock| flock.seek(0.0).flow(1.0))?;
    let film = Export::to("film.mp4").seconds(3.0).run(&mut world)?;
    println!("wrote {} frames to film.mp4; digest {}", film.frames, world.digest()?);
    Ok(())
}
