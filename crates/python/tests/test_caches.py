"""Particle caches, as independent readers see them."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from plyfile import PlyData, PlyElement
from pxr import Gf, Usd, UsdGeom

import throng

FLOCKS = """
emitter.e = { flock = "2-sparks", rate = 600 }
[flock.birds]
count = 200
alignment = 1
color = "#ff8000"
opacity = 0.5
[flock.2-sparks]
capacity = 300
lifetime = 0.2
size = 4
size_by = "age"
size_ramp = [1, 0]
"""
FLAT = "world.size = [320, 180]" + FLOCKS
DEEP = "world = { size = [40, 30, 40], edges = 'bounce' }" + FLOCKS


def dumped(flock):
    return np.genfromtxt(f"state/flock.{flock}.csv", delimiter=",", names=True)


def vectors(rows, prefix=""):
    columns = [rows[prefix + axis] if prefix + axis in rows.dtype.names else np.zeros(len(rows)) for axis in "xyz"]
    return np.column_stack(columns).astype(np.float32)


@pytest.mark.parametrize("scene", [FLAT, DEEP], ids=["2D", "3D"])
def test_ply_csv_and_usd_hold_the_dump(scene, command):
    Path("s.toml").write_text(scene)
    command("run s.toml --ticks 20 --dump state")
    for output in ("c/%05d.ply", "c/%05d.csv", "c.usda"):
        command(f"render s.toml -o {output} --fps 30 --frames 11")
    ply = PlyData.read("c/00010.ply")
    rows = ply["vertex"].data
    assert " ".join(rows.dtype.names) == "x y z vx vy vz red green blue alpha id age size flock"
    assert {"flock 0 2-sparks", "flock 1 birds"} <= set(ply.comments)
    assert np.array_equal(np.loadtxt("c/00010.csv", rows.dtype, delimiter=",", skiprows=1), rows)

    stage = Usd.Stage.Open("c.usda")
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode(), stage.GetTimeCodesPerSecond()) == (0, 10, 30)
    for number, (flock, prim) in enumerate([("2-sparks", "_2_sparks"), ("birds", "birds")]):
        own, dump = rows[rows["flock"] == number], dumped(flock)
        points = UsdGeom.Points.Get(stage, f"/throng/{prim}")
        for ours, theirs, expected in [
            (own["id"], points.GetIdsAttr(), dump["id"]),
            (vectors(own), points.GetPointsAttr(), vectors(dump)),
            (vectors(own, "v"), points.GetVelocitiesAttr(), vectors(dump, "v")),
            (own["size"], points.GetWidthsAttr(), own["size"]),
            (own["age"], UsdGeom.PrimvarsAPI(points).GetPrimvar("age"), own["age"]),
        ]:
            assert len(expected) > 50 and np.array_equal(ours, expected) and np.array_equal(theirs.Get(10), expected)
        assert points.GetDisplayColorPrimvar().GetInterpolation() == points.GetWidthsInterpolation() == "vertex"
        extent = UsdGeom.Boundable.ComputeExtentFromPlugins(points, 10)
        assert np.allclose(points.GetExtentAttr().Get(10), extent, atol=1e-4)

    sparks, birds = (rows[rows["flock"] == number] for number in (0, 1))
    assert set(birds[["red", "green", "blue", "alpha"]].tolist()) == {(255, 128, 0, 128)}
    assert np.allclose(points.GetDisplayColorAttr().Get(10), [1, 0.21586, 0], atol=1e-4)
    assert np.allclose(birds["age"], 20 / 60)
    assert np.allclose(sparks["size"], 4 * (1 - sparks["age"] / 0.2), atol=0.05) and np.ptp(sparks["age"]) > 0.15


def test_a_frame_between_ticks_is_between_them(command):
    Path("s.toml").write_text(FLAT)
    command("render s.toml -o %d.ply --fps 240 --frames 9")
    before, between, after = (vectors(PlyData.read(f"{frame}.ply")["vertex"].data[-200:]) for frame in (4, 5, 8))
    size = np.array([320, 180, 1])
    step = (after - before + size / 2) % size - size / 2
    assert np.abs(step).max() > 0.1
    assert np.allclose((before + step / 4 - between + size / 2) % size, size / 2, atol=1e-3)


def test_the_usd_is_upright_and_its_camera_sees_what_throng_draws(command):
    Path("one.csv").write_text("x,y,z\n26,9,14\n")
    Path("s.toml").write_text("""
        world.size = [40, 30, 40]
        flock.a = { spawn = { file = "one.csv" }, min_speed = 0, size = 0.6, color = "#ffffff" }
        look = { background = "#000000", bloom = 0, trail = 0 }
        camera = { position = [5, 2, -30], look_at = [20, 15, 20], angle = 20, orbit = { keys = [[0, 0], [1, 90]] } }
    """)
    flags = "--size 400x300 --fps 24 --frames 8"
    command(f"render s.toml -o c.usda {flags}")
    command(f"render s.toml -o %d.png {flags}")
    stage = Usd.Stage.Open("c.usda")
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Y", 1)
    points = UsdGeom.Points.Get(stage, "/throng/a")
    for frame in (0, 3, 7):
        point = points.ComputeLocalToWorldTransform(frame).Transform(Gf.Vec3d(points.GetPointsAttr().Get(frame)[0]))
        assert np.allclose(point, [26, 30 - 9, -14], atol=1e-4)
        frustum = UsdGeom.Camera.Get(stage, "/throng/camera").GetCamera(frame).frustum
        x, y, _ = (frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix()).Transform(point)
        light = (np.asarray(Image.open(f"{frame}.png").convert("L")) / 255) ** 2.2
        middle = [np.average(axis + 0.5, weights=light) for axis in np.indices(light.shape)]
        assert np.allclose(middle, [150 * (1 - y), 200 * (1 + x)], atol=0.2)


def test_colonies_are_in_their_cells(command):
    Path("s.toml").write_text("""
        world.size = [128, 128]
        terrain.cells = [64, 64]
        ants.red = { count = 50 }
        mites.grey = { count = 40 }
        tank.t = { mites = "grey" }
    """)
    command("run s.toml --ticks 30 --dump state")
    command("render s.toml -o %d.ply --frames 31")
    ply = PlyData.read("30.ply")
    assert {"flock 0 mites.grey", "flock 1 ants.red", "flock 2 tank.t"} <= set(ply.comments)
    rows, before = ply["vertex"].data, PlyData.read("29.ply")["vertex"].data
    ants = rows[rows["flock"] == 1]
    dump = np.genfromtxt("state/ants.red.csv", delimiter=",", names=True)
    assert np.array_equal([ants["id"], ants["x"] // 2, ants["y"] // 2], [dump["id"], dump["cell_x"], dump["cell_y"]])
    moved = (vectors(ants) - vectors(before[before["flock"] == 1]) + 64) % 128 - 64
    assert np.abs(moved).max() > 0 and np.allclose(moved * 60, vectors(ants, "v"), atol=1e-2)
    mites = rows[rows["flock"] == 0]
    dump = np.genfromtxt("state/mites.grey.csv", delimiter=",", names=True)
    dump = dump[dump["alive"] == 1]
    assert np.array_equal(mites["id"], dump["id"])
    assert np.abs((mites["x"] / 2 - dump["cell_x"] - 0.5 + 32) % 64 - 32).max() <= 1.5


@pytest.mark.parametrize("form", [{"text": True}, {"byte_order": ">"}, {"byte_order": "<"}])
def test_another_programs_ply_is_a_spawn_file(form):
    rows = np.array(
        [(1.5, 2, 3, 7, 0.5), (4, 5, 6.25, 3, 0.5)], [*((axis, "f8") for axis in "xyz"), ("id", "u2"), ("nx", "f4")]
    )
    PlyData([PlyElement.describe(rows, "vertex")], **form).write("start.ply")
    scene = throng.Scene({"world": {"size": [9, 9, 9]}, "flock": {"a": {"spawn": {"file": Path("start.ply")}}}})
    with pytest.warns(throng.ThrongWarning, match="ignored: `nx`"):
        assert throng.World(scene).positions("a").tolist() == [[4, 5, 6.25], [1.5, 2, 3]]
