//! The constructors of commands, shapes and vectors, against the text of takes.

use std::fmt::Debug;

use throng::glam::DVec2;
use throng::{Agent, Command, Facing, Material, Scene, Shape, Spawn, Take, Value, Vector};

use crate::support::{assert_says, refusal};

/// Checks that `command` is what `entry` means in a take, and that it is written back as the same command.
fn assert_means(entry: &str, command: Command) {
    let expected = [(7, command)];
    let take = Take::parse(&format!("take = 1\n{{ {entry}, tick = 7 }}\n")).unwrap();
    assert_eq!(take.commands(), expected, "{entry}");
    let written = Take::from_iter(expected.clone()).to_text();
    assert_eq!(Take::parse(&written).unwrap().commands(), expected, "{written}");
}

#[test]
fn each_constructor_makes_the_command_that_a_take_spells_out() {
    let disc = || Shape::disc([1, 2], 3.0);
    let agent = Agent::new(4, [1, 2], [3, 5]);
    assert_means("set = { 'flock.a.seek' = 2.5 }", Command::set("flock.a.seek", 2.5));
    assert_means("place = { flock = 'a', agents = [[4, 1, 2, 3, 5]] }", Command::set_agents("a", [agent]));
    assert_means(
        "spawn = { flock = 'a', count = 9, disc = [1, 2, 3] }",
        Command::spawn("a", Spawn::Disc([1.0, 2.0, 3.0]), 9),
    );
    assert_means("remove = { flock = 'a', nearest = [1, 2] }", Command::remove_nearest("a", [1, 2]));
    assert_means("remove = { flock = 'a', rect = [1, 2, 3, 4] }", Command::remove_in("a", [1, 2], [3, 4]));
    assert_means("paint = { material = 'sand', disc = [1, 2, 3] }", Command::paint(Material::Sand, disc()));
    assert_means("erase = { disc = [1, 2, 3] }", Command::erase(disc()));
    assert_means("erase = { material = 'water', disc = [1, 2, 3] }", Command::erase_only(Material::Water, disc()));
    assert_means("feed = { ants = 'a', disc = [1, 2, 3], amount = 200 }", Command::feed("a", disc(), 200));
    assert_means("found = { ants = 'a', at = [1, 2] }", Command::found_nest("a", [1, 2]));
    assert_means("abandon = { ants = 'a', at = [1, 2] }", Command::abandon_nest("a", [1, 2]));
    assert_means("build = { depot = 'a', at = [1, 2], facing = 'up' }", Command::build("a", [1, 2], Facing::Up));
    assert_means("demolish = [1, 2]", Command::demolish([1, 2]));
    assert_means("turn = [1, 2]", Command::turn((1.0, 2.0)));
    assert_means("block = { at = [1, 2], slots = [0, 3] }", Command::block([1, 2], [0, 3]));
}

#[test]
fn each_constructor_makes_the_shape_that_a_take_spells_out() {
    for (text, shape) in [
        ("disc = [1, 2, 3]", Shape::disc([1, 2], 3.0)),
        ("line = [1, 2, 3, 4, 5]", Shape::line([1, 2], [3, 4], 5.0)),
        ("rect = [1, 2, 3, 4]", Shape::rect([1, 2], [3, 4])),
        ("mask = 'logo'", Shape::mask("logo")),
    ] {
        assert_means(&format!("erase = {{ {text} }}"), Command::erase(shape));
    }
}

#[test]
fn a_vector_gives_back_what_it_was_made_from() {
    for vector in [Vector::from([3, 4]), Vector::from((3.0, 4.0)), Vector::from(DVec2::new(3.0, 4.0))] {
        assert_eq!(vector.x(), 3.0);
        assert_eq!(vector.y(), 4.0);
        assert_eq!(vector.to_array(), [3.0, 4.0]);
        assert_eq!(vector.to_dvec2(), DVec2::new(3.0, 4.0));
    }
}

#[test]
fn an_item_may_have_the_name_of_a_kind_of_curve() {
    for item in ["keys", "wave", "audio", "range"] {
        let text = format!(
            "depot.forge = {{ inputs = {{ ore = 1 }}, outputs = {{ {item} = 2 }}, at = [9, 9] }}
             goods.colors = {{ {item} = 'red' }}
             event = [{{ at = 1, set.goods.colors = {{ {item} = 'blue' }} }}]"
        );
        let frozen = Scene::parse(&text).unwrap().freeze().unwrap();
        assert_eq!(frozen.get(&format!("depot.forge.outputs.{item}")), Some(Value::from(2)));
        assert_eq!(frozen.get(&format!("goods.colors.{item}")), Some(Value::from("#ff0000")));
    }
}

#[test]
fn every_public_type_of_a_scene_can_be_debugged() {
    use throng::*;

    fn is_debug<T: Debug>() {}
    is_debug::<(Scene, Parameter, Value, Vector, Points, Sites, Palette, Curve, Take, Command, Agent, Stop)>();
    is_debug::<(Flock, Relation, Force, Emitter, Mask, Scent, Terrain, Route, Audio, Camera, Look, Goal)>();
    is_debug::<(Mites, Tank, Ants, Depot, Carriers, Goods, Shape, Spawn, Material, Edges, Blend, ColorBy)>();
    is_debug::<(Habitat, Sprite, Channel, Fit, Tone, Ease, Wave, MiteOverlay, Drive, Role, Facing, Wait)>();
}

#[test]
fn a_curve_of_colours_that_names_no_kind_is_refused() {
    let scene = Scene::parse("goods.colors = { range = [{ ore = 'red' }, { ore = 'blue' }] }").unwrap();
    assert_says(&refusal(scene.freeze()), &["the curve of `goods.colors`", "`keys`, `wave` or `audio`"]);
}
