//! Opens a window; with `-o sketch.mp4` it exports the same sketch.
use throng::{Flock, Look, Scene};

fn main() -> throng::Result<()> {
    let birds = Flock::new(20_000).separation(1.5).alignment(1.5).cohesion(0.8).palette("aurora");
    let scene = Scene::new([1280, 720]).flock("birds", birds).flock("fox", Flock::new(1).wander(2.0).max_speed(240.0));
    throng::sketch(scene.look(Look::new().trail(0.08)), |world| {
        // The birds make for where the fox will be in half a second, more and less eagerly.
        let Some(fox) = world.agent("fox", 0)? else { return Ok(()) };
        let eagerness = 1.0 - (world.tick() as f64 / 90.0).cos();
        world.edit_flock("birds", |birds| birds.target(fox.position + fox.velocity / 2.0).seek(eagerness))
    })
}
