import csv
import pathlib
import re

import numpy as np
import pytest

import cugrab

MANUAL = pathlib.Path(__file__).parents[2] / "docs" / "recording.md"


def record(camera, folder, count):
    with cugrab.Recorder(camera, folder, queue_frames=count) as recorder:
        frames = [(f.id, f.numpy().copy()) for f in camera.frames(count) if recorder.add(f)]
    assert recorder.counts == (count, 0, 0)
    return frames


def test_a_recording_replays(counter, tmp_path):
    with counter() as camera:
        frames = record(camera, tmp_path, 5)
        with pytest.raises(cugrab.InputError, match="has a recording"):
            cugrab.Recorder(camera, tmp_path)
    with cugrab.Camera(f"file:{tmp_path}") as replay:
        for frame, (number, pixels) in zip(replay.frames(), frames, strict=True):
            assert frame.id == number
            assert np.array_equal(frame, pixels)


@pytest.mark.skipif(not MANUAL.exists(), reason="the manual is not here")
def test_numpy_opens_it_as_the_manual_says(counter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with counter() as camera:
        camera.features.update(Scene="Conveyor", PixelFormat="Mono12")
        frames = record(camera, "run1", 3)
    names = {}
    exec(re.search(r"```python\n(import json.*?)```", MANUAL.read_text(), re.S)[1], names)
    assert np.array_equal(names["frames"], [pixels for _, pixels in frames])
    assert names["index"]["id"].tolist() == [number for number, _ in frames]


def test_a_ring_saves_its_last_frames(counter, tmp_path):
    with counter() as camera:
        ring = cugrab.RingRecorder(camera, 100, max_bytes=50_000, queue_frames=20)
        ids = [frame.id for frame in camera.frames(20) if ring.add(frame)]
    count = ring.save(tmp_path)
    with open(tmp_path / "index.csv") as index:
        assert [int(row["id"]) for row in csv.DictReader(index)] == ids[-count:]
    assert 2 <= count < 20
