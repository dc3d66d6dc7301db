"""EXR files, as the OpenEXR library reads them."""

import subprocess
from pathlib import Path

import numpy as np
import OpenEXR
import pytest

SCENE = """
world = { size = [160, 90], preroll = 0.1 }
flock.glow = { count = 400, color = "#ff9040", size = 4, opacity = 0.9, alignment = 1 }
flock.ink = { count = 60, color = "#203060", size = 6, blend = "over" }
look = { background = "#101820", trail = 0.05, tone = "linear", exposure = 3 }
"""


def channels(path):
    with OpenEXR.File(path, separate_channels=True) as file:
        return {name: channel.pixels.astype(np.float64) for name, channel in file.channels().items()}


def rgb(exr, layer=""):
    return np.dstack([exr[layer + letter] for letter in "RGB"])


def linear_light(png):
    """Returns a 16-bit PNG's light, as ffmpeg decodes it."""
    arguments = ["ffmpeg", "-v", "error", "-i", png, "-f", "rawvideo", "-pix_fmt", "rgba64le", "-"]
    levels = np.frombuffer(subprocess.run(arguments, capture_output=True, check=True).stdout, "<u2") / 65535
    levels = levels.reshape(90, 160, 4)[..., :3]
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def render(command, scene, flags):
    Path("s.toml").write_text(scene)
    command(f"render s.toml -o a.exr --depth 32 {flags}")
    return channels("a.exr")


FRONT = "layer.veil = { gradient = ['#ff000080', '#0000ff20'], front = true }"


def test_an_exr_is_the_16_bit_png_up_to_white_and_goes_on_above(command):
    light = rgb(render(command, SCENE, "--frames 9"))
    command("render s.toml -o a.png --depth 16 --frames 9")
    assert light.max() > 2
    assert np.allclose(light.clip(max=1), linear_light("a.png"), atol=1e-4)
    command("render s.toml -o half.exr --frames 9")
    assert np.array_equal(rgb(channels("half.exr")), light.astype(np.float16))


@pytest.mark.parametrize(
    ("more", "flags"),
    [
        (FRONT, "--frames 9"),
        ("", "--frames 9 --fps 24 --shutter 180"),
        ("", "--frames 20 --loop 0.2 --range 15..16"),
        ("", "--set world.loop=1.5 --range 10..11"),
    ],
)
def test_dim_light_equals_the_png_with_layers_blur_and_loops(more, flags, command):
    flags += " --set look.exposure=0.05"
    light = rgb(render(command, SCENE + more, flags))
    command(f"render s.toml -o a.png --depth 16 {flags}")
    assert light.std() > 0.005 and np.allclose(light, linear_light("a.png"), atol=1e-4)


def test_the_tone_curve_comes_after_it(command):
    light = rgb(
        render(command, SCENE, "--frames 9 --set look.tone=film --set look.background=#000 --set flock.ink.count=0")
    )
    command("render a.exr -o a.png --depth 16")
    assert np.allclose(1 - np.exp(-light), linear_light("a.png"), atol=2e-4)


@pytest.mark.parametrize("size", ["", "--set world.size=[160,90,90] --size 160x90"])
def test_the_layers_of_flocks_composite_to_the_picture(size, command):
    flags = f"--frames 9 --fps 24 --shutter 90 {size}"
    opaque = render(command, SCENE, flags)
    exr = render(command, SCENE, f"{flags} --transparent --aov flocks")
    assert exr["ink.A"].max() > 0.3 and not exr["glow.A"].any() and np.array_equal(exr["A"], exr["ink.A"])
    assert np.allclose(rgb(exr, "ink.") + rgb(exr, "glow."), rgb(exr), atol=1e-5)
    background = ((np.array([0x10, 0x18, 0x20]) / 255 + 0.055) / 1.055) ** 2.4
    assert np.allclose(rgb(exr) + background * (1 - exr["A"][..., None]), rgb(opaque), atol=1e-4)
    assert opaque["A"].min() > 0.9999


def test_motion_is_in_pixels_a_frame_and_counts_the_camera(command):
    Path("one.csv").write_text("x,y,vx,vy\n40,60,48,-24\n")
    scene = """
        world.size = [160, 90]
        flock.a = { spawn = { file = "one.csv" }, size = 6, max_speed = 100, min_speed = 0 }
        camera.position = { keys = [[0, [80, 45]], [1, [92, 45]]] }
        look = { background = "#000", trail = 0, bloom = 0 }
    """
    exr = render(command, scene, "--fps 24 --frames 4 --size 320x180 --aov motion")
    is_lit = rgb(exr).sum(axis=2) > 0
    assert is_lit.sum() > 100
    assert np.allclose(exr["forward.u"][is_lit], 2 * (48 - 12) / 24, atol=0.01)
    assert np.allclose(exr["forward.v"][is_lit], 2 * 24 / 24, atol=0.01)
    assert np.count_nonzero(exr["forward.u"]) < 1.3 * is_lit.sum()


def test_depth_is_that_of_the_nearest_agent(command):
    Path("two.csv").write_text("x,y,z\n20,20,10\n24,20,30\n")
    scene = """
        world.size = [40, 40, 40]
        flock.a = { spawn = { file = "two.csv" }, size = 4, min_speed = 0 }
        camera = { position = [20, 20, -30], look_at = [20, 20, 20] }
    """
    depth = render(command, scene, "--frames 1 --size 640x360 --aov depth")["Z"]
    assert set(np.unique(depth.round(2))) == {40, 60, 1e10}
    focal_length = 180 / np.tan(np.radians(20))
    assert np.sqrt(np.count_nonzero(depth < 50) / np.pi) == pytest.approx(2 * focal_length / 40, abs=1)


@pytest.mark.parametrize("flags", ["--frames 9", "--set world.loop=1 --range 0..1", "--frames 30 --loop 0.4"])
def test_motion_covers_what_is_lit_across_seams_and_loops_and_stays_out_of_the_bars(flags, command):
    scene = """
        world.size = [64, 36]
        flock.a = { count = 25, size = 5, min_speed = 20, max_speed = 40 }
        look = { background = "#000", trail = 0, bloom = 0 }
    """
    exr = render(command, scene, f"{flags} --size 256x72 --aov motion")
    is_lit = rgb(exr).sum(axis=2) > 0
    moves = np.hypot(exr["forward.u"], exr["forward.v"]) > 0
    assert is_lit.sum() > 500 and moves[is_lit].mean() > 0.99
    assert not moves[:, :64].any() and not moves[:, 192:].any()
