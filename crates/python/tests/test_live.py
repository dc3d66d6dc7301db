import numpy as np
import pytest

import throng

SCENE = """
world.size = [160, 90]
audio.live = true
mask.camera = { live = true, threshold = 0.5, resolution = 160 }
flock.dust = { count = 500, form = "camera", gather = 1, size = { audio = "bass", range = [1, 5] } }
"""


def piece():
    return throng.World(throng.Scene.parse(SCENE), "cpu")


def test_a_picture_of_any_kind_gathers_the_flock_and_its_take_replays():
    lit = np.zeros((90, 160), bool)
    lit[10:30, 100:150] = True
    rgb = np.dstack([lit] * 3).astype(np.uint8) * 255
    digests = set()
    for picture in (lit, lit.astype(float), np.asfortranarray(rgb), rgb.astype(int), rgb[:, ::-1][:, ::-1]):
        world = piece()
        world.show("camera", picture)
        world.step(2)
        x, y = world.positions("dust").T
        assert lit[y.astype(int), x.astype(int)].all()
        digests.add(world.digest())
    again = piece()
    again.play(world.take())
    again.step(2)
    assert digests == {again.digest()}


def test_a_low_tone_drives_the_bass_curve():
    tone = np.sin(np.arange(8000) / 48000 * 2 * np.pi * 80) / 2
    for samples in (tone, np.column_stack([tone, tone]), (tone * 2**15).astype(np.int16)):
        world = piece()
        world.hear(samples, 48000)
        world.step()
        assert world["flock.dust.size"] > 4.5


def test_mistakes_are_named():
    world = piece()
    for call, cause in [
        (lambda: world.show("camera", np.zeros(9)), "shape"),
        (lambda: world.show("camera", np.full((2, 2), 200.0)), "from 0 to 1"),
        (lambda: world.show("camera", np.zeros((0, 4), np.uint8)), "a side"),
        (lambda: world.show("camara", np.zeros((2, 2))), "did you mean"),
        (lambda: world.hear(np.zeros(9), 0), "sample rate"),
        (lambda: (world.stop_recording(), world.take()), "stopped recording"),
    ]:
        with pytest.raises(throng.InputError, match=cause):
            call()
