//! Layers, masks that move, and fonts by family.

use throng::Scene;

use crate::support::*;

fn scene(text: &str) -> Scene {
    Scene::parse(&format!("world.size = [100, 100]\nlook.background = 'black'\nlook.dither = false\n{text}")).unwrap()
}

#[test]
fn a_gradient_runs_smoothly_from_top_to_bottom_or_out_in_rings() {
    let frame = frame_of(&scene("layer.sky.gradient = ['#204080', '#f0c090']"), 0);
    let is_near = |found: [u8; 4], expected: [u8; 3]| found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2);
    assert!(
        is_near(pixel_at(&frame, 3, 0), [0x20, 0x40, 0x80]) && is_near(pixel_at(&frame, 90, 99), [0xf0, 0xc0, 0x90])
    );
    assert!((1..100).all(|y| (1..=4).contains(&(pixel_at(&frame, 50, y)[0] - pixel_at(&frame, 9, y - 1)[0]))));
    let rings = frame_of(&scene("layer.a = { gradient = ['white', 'black'], radial = true }"), 0);
    let [middle, left, top, corner] = [[50, 50], [20, 50], [50, 20], [0, 0]].map(|[x, y]| pixel_at(&rings, x, y)[0]);
    assert!(middle > 250 && left == top && (100..180).contains(&left) && corner < 3);
}

#[test]
fn each_blend_is_its_formula_in_linear_light_and_opacity_is_live() {
    // These are 0.2 and 0.5 in linear light.
    let (under, over) = (0.2016, 0.5029);
    let blends =
        [("over", over), ("add", under + over), ("multiply", under * over), ("screen", under + over - under * over)];
    for (blend, full) in blends {
        let text = format!(
            "layer.a.gradient = ['#7c7c7c']\nlayer.b = {{ gradient = ['#bcbcbc'], blend = '{blend}', opacity = {{ keys = [[0, 0], [1, 1]] }} }}"
        );
        for ticks in [0, 15, 60] {
            let expected = under + (full - under) * ticks as f64 / 60.0;
            let found = light_of(&frame_of(&scene(&text), ticks))[55].x;
            assert!((found - expected).abs() < 0.005, "{blend} after {ticks} ticks: {found}, and not {expected}");
        }
    }
}

#[test]
fn layers_lie_behind_or_in_front_and_keep_their_alpha() {
    let keys = "world.size = [100, 100]\nflock.a = { size = 30, blend = 'over', color = 'lime', spawn = { disc = [50, 50, 0] }, count = 1 }\n\
                look = { background = 'transparent', dither = false }\n\
                mask.back = { shape = { rect = [0, 0, 50, 100] }, color = 'red' }\nlayer.back.mask = 'back'\n\
                mask.front = { shape = { rect = [0, 0, 100, 45] }, color = 'blue' }\nlayer.front = { mask = 'front', front = true }";
    let frame = frame_of(&Scene::parse(keys).unwrap(), 0);
    let found = [[10, 80], [45, 55], [45, 42], [90, 90]].map(|[x, y]| pixel_at(&frame, x, y));
    assert_eq!(found, [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]]);
}

#[test]
fn a_photograph_at_its_own_size_keeps_its_pixels() {
    let folder = tempfile::tempdir().unwrap();
    ffmpeg(folder.path(), "-f lavfi -i testsrc=size=100x100 -frames:v 1 photo.png");
    let path = folder.path().join("photo.png");
    let photo = scene("mask.photo.file = 'photo.png'\nlayer.photo.mask = 'photo'")
        .attach("photo.png", std::fs::read(&path).unwrap());
    assert!(
        frame_of(&photo, 0)
            .rgba()
            .iter()
            .zip(decoded(&path, "rgba"))
            .all(|(found, expected)| found.abs_diff(expected) <= 1)
    );
}

#[test]
fn a_form_and_its_artwork_move_scale_and_turn_together() {
    let moving = scene(
        "[mask.bar]\nshape = { rect = [10, 18, 20, 4] }\ncolor = 'red'\nposition = { keys = [[0, [20, 20]], [1, [60, 50]]] }\n\
         scale = { keys = [[0, 1], [1, 3]] }\nangle = { keys = [[0, 0], [1, 90]] }\n[layer.bar]\nmask = 'bar'\n\
         [flock.a]\ncount = 500\nform = 'bar'\ngather = 1\nopacity = 0",
    );
    let agents = agents_after(&moving, 62);
    let [low, high] = [f64::min, f64::max]
        .map(|pick| [0, 1].map(|axis| agents.iter().map(|agent| agent.position[axis]).reduce(pick).unwrap().round()));
    assert_eq!([low, high], [[54.0, 20.0], [66.0, 80.0]]);
    let frame = frame_of(&moving, 62);
    assert_eq!([[55, 21], [64, 78], [52, 50], [60, 82]].map(|[x, y]| pixel_at(&frame, x, y)[0]), [255, 255, 0, 0]);
}

/// `scripts/test` installs Inter, which is a variable font.
#[test]
#[cfg(target_os = "linux")]
fn a_family_is_found_by_name_and_a_variable_font_has_every_weight() {
    let lettered = |keys: &str| scene(&format!("layer.a.mask = 'a'\n[mask.a]\ntext = 'HOH'\ncolor = 'lime'\n{keys}"));
    let ink = |weight: u32| {
        light_of(&frame_of(&lettered(&format!("font = 'inter'\nweight = {weight}")), 0))
            .iter()
            .map(|light| light.y)
            .sum::<f64>()
    };
    let inks = [200, 430, 470, 900].map(ink);
    assert!(inks.windows(2).all(|pair| pair[1] > 1.02 * pair[0]), "{inks:?}");
    assert_says(&refusal(lettered("font = 'Intre'").check()), &["not installed", "did you mean \"Inter\""]);
    assert_says(&lettered("font = 'serif'\nweight = 900").check().unwrap().warnings.concat(), &["no weight 900"]);
}

#[test]
fn a_layer_with_nothing_to_draw_is_refused() {
    assert_says(&refusal(scene("layer.a.opacity = 1").check()), &["layer.a", "`gradient` or a `mask`"]);
    assert_says(&refusal(scene("layer.a.mask = 'logo'").check()), &["logo"]);
}

#[test]
fn an_inverted_mask_is_drawn_as_a_cut_out() {
    let frame =
        frame_of(&scene("mask.m = { shape.disc = [50, 50, 20], invert = true, color = 'red' }\nlayer.l.mask = 'm'"), 0);
    assert_eq!([[50, 50], [32, 32], [5, 5]].map(|[x, y]| pixel_at(&frame, x, y)[0]), [0, 255, 255]);
}

#[test]
fn a_fade_to_transparent_keeps_its_colour() {
    let frame = frame_of(&scene("layer.a.gradient = ['white']\nlayer.b.gradient = ['white', 'transparent']"), 0);
    assert!(frame.rgba().iter().all(|&byte| byte >= 254));
}

#[test]
fn inverted_text_has_one_colour() {
    let text = "mask.m = { text = 'I I', invert = true, color = 'red', size = [60, 60] }\nlayer.a.gradient = ['red']\n\
        flock.a = { count = 3000, form = 'm', color_by = 'home', blend = 'over', size = 3 }";
    assert!(frame_of(&scene(text), 1).rgba().chunks(4).all(|pixel| pixel[0] > 250));
}
