//! The audit, against a fault planted in the WGSL.

use super::Export;
use crate::{Device, Error, Flock, Force, Scene, World};

#[test]
fn the_audit_stops_an_export_on_a_faulty_driver_and_names_it() {
    let (folder, flock) = (tempfile::tempdir().unwrap(), Flock::new(4000).separation(1.5).alignment(1.5).cohesion(0.8));
    let plain = Scene::new([160, 90]).flock("birds", flock);
    let faults = [
        ("sums.velocity += halves(coarse);", "sums.velocity += halves(coarse) / 2;", plain.clone()),
        (
            "steering.max_speed + accumulator.speed_bonus",
            "steering.max_speed - 99",
            plain.force("wind", Force::at([80, 45]).swirl(2.0)),
        ),
    ];
    for (right, wrong, scene) in faults {
        let (path, device) = (folder.path().join("film.y4m"), Device::named("gpu").unwrap());
        device.gpu().unwrap().fault.set((right, wrong)).unwrap();
        let world = || World::on(&scene, device.clone()).unwrap();
        let Err(Error::Device(message)) = Export::to(&path).frames(10).run(&mut world()) else {
            panic!("{wrong} passed")
        };
        for part in ["audit failed", &device.name(), &device.driver(), "flock `birds`", "tick 1"] {
            assert!(message.contains(part), "{message}");
        }
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);

        // The same fault is one that comparing with the CPU finds, and that only the audit stops an export for.
        let (mut faulty, mut reference) = (world(), World::on(&scene, Device::cpu()).unwrap());
        assert!(Export::to(&path).frames(3).audit(false).run(&mut faulty).unwrap().audit.is_none());
        reference.step(2).unwrap();
        assert!(faulty.difference(&mut reference).unwrap().is_some_and(|found| found.contains("flock `birds`, agent")));
        std::fs::remove_file(path).unwrap();
    }
}
