import _thread
import copy
import io
import json
import pickle
import re
import subprocess
import sys
import threading
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import throng

PACKAGE = Path(__file__).parents[1]
TANK = """
world = { size = [320, 180], edges = "bounce", preroll = 0.1 }
flock.fish = { count = 300, capacity = 400, separation = 1.5, alignment = 1, cohesion = 0.8, follow = 1 }
terrain.cells = [32, 18]
route.home.goal = [305, 95]
look.trail = 0.1
"""


def tank(device="cpu", **options):
    return throng.World(throng.Scene.parse(TANK), device, **options)


def table(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


@pytest.mark.parametrize("name", ["boids", "baitball", "mites"])
def test_the_wheel_gives_the_native_digests(name, native, command):
    world = throng.World(throng.Scene.built_in(name), device="cpu")
    world.step(5)
    theirs = json.loads(native(f"run {name} --ticks 5 --device cpu --json"))
    assert world.digest() == theirs["digest"]
    assert world.stats().items() <= theirs["stats"].items()
    assert theirs["digest"] in command(f"run {name} --ticks 5 --device cpu")


def test_a_file_a_text_and_a_dict_make_the_same_world_on_any_device():
    Path("tank.toml").write_text(TANK)
    fish = {"count": np.int64(300), "capacity": 400, "separation": 1.5, "alignment": 1, "cohesion": 0.8, "follow": 1}
    tables = {
        "world": {"size": np.array([320, 180]), "edges": "bounce", "preroll": 0.1},
        "flock": {"fish": fish},
        "terrain": {"cells": (32, 18)},
        "route": {"home": {"goal": [305, 95]}},
    }
    worlds = [tank("gpu"), throng.World(throng.Scene.load(Path("tank.toml"))), throng.World(throng.Scene(tables))]
    for world in worlds:
        world.step(20)
    assert len({world.digest() for world in worlds}) == 1
    assert worlds[0].device in throng.devices()[:-1]


def test_a_copy_of_a_scene_is_its_own():
    scene = throng.Scene.parse(TANK)
    other = copy.deepcopy(scene)
    other["seed"] = 5
    assert (scene["seed"], other["seed"], other["world.size"]) == (None, 5, [320, 180])


def test_arrays_equal_the_dump_and_the_frame_equals_the_png(native):
    Path("tank.toml").write_text(TANK)
    native("run tank.toml --ticks 9 --dump state")
    native("render tank.toml --frames 10 -o still.png")
    world = tank(trails=(320, 180))
    world.step(9)
    assert np.array_equal(np.column_stack(world.agents("fish")), table("state/flock.fish.csv"))
    assert np.array_equal(world.route("home"), np.loadtxt("state/route.home.csv", delimiter=","))
    still = np.asarray(Image.open("still.png").convert("RGBA"))
    assert np.array_equal(world.frame(320, 180), still)
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(world._repr_png_()))), still)


def test_colonies_equal_the_dump(native):
    Path("c.toml").write_text(
        "world.size = [64, 64]\nterrain.cells = [64, 64]\nants.red = { count = 50 }\nmites.grey = { count = 40 }"
    )
    native("run c.toml --ticks 30 --dump state")
    world = throng.World(throng.Scene.load("c.toml"))
    world.step(30)
    for kind, name in [("ants", "red"), ("mites", "grey")]:
        ours = getattr(world, kind)(name)
        theirs = np.genfromtxt(f"state/{kind}.{name}.csv", delimiter=",", names=True)
        assert len(ours) and all(np.array_equal(ours[column], theirs[column]) for column in ours.dtype.names)
    assert np.array_equal(world.pheromone("red"), np.loadtxt("state/pheromone.red.csv", delimiter=","))


def test_arrays_go_in_and_a_take_repeats_them(native):
    world = tank()
    cells = np.random.default_rng(1).choice(4, (18, 32), p=[0.85, 0.05, 0.05, 0.05])
    for wanted in (cells[::-1], cells):
        world.set_terrain(wanted)
        assert np.array_equal(world.terrain(), wanted)
    world.set_agents("fish", [[10.5, 20], [30, 40]], [3, -4], ids=[7, 399])
    ids, positions, velocities = world.agents("fish")
    assert (ids[-1], *positions[-1], *velocities[7]) == pytest.approx((399, 30, 40, 3, -4), abs=1e-3)
    world["flock.fish.cohesion"] = {"keys": [[0, 0], [1, 2]]}
    world.step(30)
    assert world["flock.fish.cohesion"] == pytest.approx(1)
    world.apply(spawn={"flock": "fish", "count": 9, "disc": [100, 100, 20]})
    assert world.count("fish") == 310
    world.step(5)

    Path("tank.toml").write_text(TANK)
    world.take().save("tank.take")
    assert world.digest() in native("run tank.toml --take tank.take")
    again = tank("gpu")
    again.play(pickle.loads(pickle.dumps(throng.Take.load("tank.take"))))
    assert again.export("again.y4m", size=(32, 18)).frames == 36
    assert again.digest() == world.digest()


def test_a_picture_goes_in_as_a_mask():
    picture = np.zeros((90, 160), bool)
    picture[10:30, 100:140] = True
    scene = throng.Scene.parse(
        "world.size = [160, 90]\nmask.m = { file = 'm.png', channel = 'light', size = [160, 90] }\n"
        "flock.a = { count = 500, spawn = { mask = 'm' } }"
    )
    scene.attach("m.png", picture)
    x, y = throng.World(scene).positions("a").T
    assert 99 < x.min() < x.max() < 141 and 9 < y.min() < y.max() < 31


def test_a_checkpoint_goes_on_as_the_run_did():
    world, other = tank(trails=(64, 36)), tank("gpu", trails=(64, 36))
    world.step(10)
    world.checkpoint().save("c.check")
    other.restore(pickle.loads(pickle.dumps(throng.Checkpoint.load("c.check"))))
    world.step(3)
    other.step(3)
    assert (other.tick, other.digest()) == (13, world.digest())
    assert np.array_equal(other.frame(64, 36), world.frame(64, 36))


def test_an_export_equals_the_native_one_and_reports_progress(native, command):
    Path("tank.toml").write_text(TANK)
    flags = "--frames 12 --fps 30000/1001 --size 160x90 --shutter 180"
    native(f"render tank.toml -o native.mp4 {flags}")
    command(f"render tank.toml -o command.mp4 {flags}")
    seen = []
    options = {"frames": 12, "fps": Fraction(30000, 1001), "size": (160, 90), "shutter": 180}
    assert tank().export("ours.mp4", progress=seen.append, **options) == throng.Exported(12, (160, 90))
    assert len({Path(f"{name}.mp4").read_bytes() for name in ("native", "command", "ours")}) == 1
    fractions = [progress.fraction for progress in seen]
    assert fractions == sorted(fractions) and fractions[-1] == 1
    assert {progress.frames for progress in seen} == set(range(13))


def test_an_export_that_is_stopped_can_resume():
    def stop(progress):
        if progress.frames == 5:
            raise LookupError("enough")

    options = {"frames": 9, "size": (64, 36), "checkpoint_every": 0}
    with pytest.raises(LookupError, match="enough"):
        tank().export("a.y4m", progress=stop, **options)
    with pytest.warns(throng.ThrongWarning, match="resuming at frame"):
        tank().export("a.y4m", resume=True, **options)
    tank().export("b.y4m", **options)
    assert Path("a.y4m").read_bytes() == Path("b.y4m").read_bytes()


@pytest.mark.parametrize("preroll", [0, 3600])
@pytest.mark.parametrize("call", [lambda world: world.step(10**9), lambda world: world.export("a.mp4", seconds=1e6)])
def test_a_long_call_lets_other_threads_run_and_stops_on_ctrl_c(call, preroll):
    scene = throng.Scene.parse(TANK)
    scene["world.preroll"] = preroll
    world = throng.World(scene, "cpu")
    # The timer's thread can run only if the call has released the GIL.
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        call(world)
    assert (world.tick > 0) == (preroll == 0)


def test_errors_have_the_commands_messages(native):
    Path("bad.toml").write_text("world.size = [9, 9]\nflock.a = { count = 5, cohesoin = 1 }")
    with pytest.raises(throng.InputError, match=r"bad.toml:2: .*cohesoin.*; .*cohesion") as caught:
        throng.Scene.load("bad.toml")
    assert re.split(": |; ", str(caught.value))[1] in native("check bad.toml", status=2)


def nested():
    itself = []
    itself.append(itself)
    return itself


@pytest.mark.parametrize(
    ("call", "error", "says"),
    [
        (lambda world: world.positions("fihs"), throng.InputError, "fihs"),
        (lambda world: world.step(-1), throng.InputError, "`ticks` is -1"),
        (lambda world: world.frame(0, 10), throng.InputError, "0x10"),
        (lambda world: world.__setitem__("flock.fish.cohesion", None), throng.InputError, "NoneType"),
        (lambda world: world.__setitem__("flock.fish.cohesion", float("nan")), throng.InputError, "cohesion"),
        (lambda world: world.__setitem__("flock.fish.cohesion", nested()), throng.InputError, "nests"),
        (lambda world: world.apply(spwan={}), throng.InputError, "spawn"),
        (lambda world: world.set_agents("fish", [[1, 2, 3]]), throng.InputError, "shape"),
        (lambda world: world.set_agents("fish", [[1, 2]], ids=[-1]), throng.InputError, "ids"),
        (lambda world: world.set_agents("fish", [[1, 2], [1e9, 0]]), throng.InputError, "outside"),
        (lambda world: world.set_terrain(np.ones((32, 18))), throng.InputError, r"\(18, 32\)"),
        (lambda world: world.set_terrain(np.full((18, 32), 260)), throng.InputError, "0 to 3"),
        (lambda world: world.export("a.mp4", frames=-1), throng.InputError, "`frames` is -1"),
        (lambda world: world.export("a.xyz"), throng.InputError, "no known format"),
        (lambda world: world.export("a.mp4", second=1), TypeError, "`second`"),
        (lambda world: world.export("/dev/null/a.mp4"), throng.WriteError, "cannot write"),
        (lambda world: world.export("a.mp4", progress=lambda _: world.tick), throng.InputError, "callback"),
        (lambda world: throng.Checkpoint.from_bytes(b"nonsense"), throng.InputError, "checkpoint"),
        (lambda world: tank("no such device"), throng.Error, "no such device"),
    ],
)
def test_bad_input_is_an_exception_and_changes_nothing(call, error, says):
    world = tank()
    before = world.digest()
    with pytest.raises(error, match=says):
        call(world)
    assert world.digest() == before


def test_what_is_ignored_is_a_warning():
    with pytest.warns(throng.ThrongWarning, match="quality") as caught:
        tank().export("a.png", frames=1, quality=5)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("page", [PACKAGE / "README.md", PACKAGE.parents[1] / "docs/python.md"])
def test_the_manuals_code_runs(page):
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_the_study_plots_the_onset_of_order():
    subprocess.run([sys.executable, PACKAGE / "examples/order_study.py"], check=True)
    assert Image.open("order.png").size == (900, 600)
