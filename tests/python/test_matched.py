"""Matched sets from cameras, feeds, recordings and files, and a pipeline for each camera."""

import json
import pathlib
import shlex

import numpy as np
import pytest
from command import cugrab_command, refusal

import cugrab

pytestmark = pytest.mark.usefixtures("_in_empty_folder")

RELEASED = pathlib.Path(__file__).resolve().parents[1] / "released/0.1/files/recording"
SMALL = "--set Width=16 --set Height=8 --set Scene=FrameId"
TWO = f"-c sim -c sim {SMALL} -n 2"


def grab(line):
    return json.loads(cugrab_command("grab", *shlex.split(line), "--json").stdout)


def refused(line):
    return refusal("grab", *shlex.split(line))


def values(sets):
    return [tuple(int(frame.numpy()[0, 0]) for frame in frames) for frames in sets]


def tabled(name):
    """Returns the value of each frame in each set, from the cameras' tables."""
    tables = [pathlib.Path(f"{name}-cam{i}.jsonl").read_text().splitlines() for i in (0, 1)]
    return [
        tuple(round(json.loads(line)["stats"]["mean"]) for line in lines)
        for lines in zip(*tables, strict=True)
    ]


def folder(name, numbers):
    for number in numbers:
        cugrab.write_image(f"{name}/{number}.pgm", np.full((4, 6), number, np.uint8))
    return cugrab.Camera(f"file:{name}", device="cpu")


@pytest.mark.parametrize("way", ["time", "count", "time --synchronized-clocks"])
def test_a_replay_gives_the_sets_of_the_live_run(way):
    # The rates differ, so that many pairs lie near the tolerance.
    options = f"--match {way} --match-tolerance 2 -p stats"
    offset = 0 if "synchronized" in way else 50
    live = grab(
        f"-c sim -c sim {SMALL} --set 0:AcquisitionFrameRate=200 --set 1:AcquisitionFrameRate=190 "
        f"--set SimFrameLoss=0.1 --set 1:SimSeed=7 --set 1:SimClockOffset={offset} "
        f"{options} -n 40 -o live.jsonl --record run"
    )
    expected = tabled("live")
    assert len(expected) == 40
    replay = grab(f"-c file:run/cam0 -c file:run/cam1 {options} -o replay.jsonl")
    assert tabled("replay") == expected
    unmatched = tuple(camera["unmatched"] for camera in live["cameras"])
    assert tuple(camera["unmatched"] for camera in replay["cameras"]) == unmatched
    assert sum(unmatched) > 0

    cameras = [cugrab.Camera(f"file:run/cam{i}", device="cpu") for i in (0, 1)]
    same = {"by": way.split()[0], "tolerance": 0.002, "synchronized_clocks": offset == 0}
    sets = cugrab.matched(*cameras, **same)
    assert (values(sets), sets.unmatched) == (expected, unmatched)
    assert values(cugrab.matched(*cameras, count=100, **same)) == (expected * 3)[:100]


@pytest.mark.skipif(not RELEASED.exists(), reason="no source is here")
def test_a_released_recording_is_matched_by_its_recorded_times():
    # One side plays far more slowly than the other, which must not matter.
    both = f"-c file:{RELEASED} -c file:{RELEASED} --set 1:ReplaySpeed=0.3 -p none"
    assert grab(f"{both} --match time")["sets"] == 3


def test_recordings_that_cannot_be_compared_are_refused():
    for name, offset in [("a", 0), ("b", 3600)]:
        grab(f"-c sim {SMALL} --set SimClockOffset={offset} -n 3 --record {name}")
    grab("-c file:a --record copy")
    apart = "-c file:a -c file:b --match-tolerance 1 --match"
    assert "not recorded at the same time" in refused(f"{apart} time")
    assert grab(f"{apart} count")["sets"] == 3
    line = "-c file:a -c file:b --match time --synchronized-clocks -n 5"
    assert "none of the files' frames" in cugrab_command("grab", *line.split()).stderr
    assert "original recordings" in refused("-c file:a -c file:copy --match count")
    assert "live cameras" in refused("-c file:a -c sim --match time")


def test_folders_match_by_count_and_loop_together():
    a, b = folder("a", [1, 2, 3]), folder("b", [11, 12, 13, 14, 15])
    pairs = [(1, 11), (2, 12), (3, 13)]
    sets = cugrab.matched(a, b, by="count")
    assert (values(sets), sets.unmatched) == (pairs, (0, 2))
    with pytest.raises(cugrab.InputError, match="Match by count"):
        cugrab.matched(a, b)
    grab("-c file:b -c file:a --match count -n 7 -p stats -o loop.jsonl --record run")
    assert tabled("loop") == [(right, left) for left, right in pairs * 3][:7]
    assert "Match by count" in refused("-c file:run/cam0 -c file:run/cam1 --match time")


def test_cameras_start_together():
    cameras = [cugrab.Camera(name, device="cpu") for name in ("sim", "sim-gige")]
    for camera in cameras:
        camera.features.update(Width=16, Height=8, AcquisitionFrameRate=10)
    first = next(cugrab.matched(*cameras, tolerance=0.049, timeout=10))
    assert [frame.sequence for frame in first] == [0, 0]
    report = grab(
        f"-c sim -c sim-gige {SMALL} --set AcquisitionFrameRate=10 -n 1 --match time "
        "--match-tolerance 49"
    )
    assert [camera["unmatched"] for camera in report["cameras"]] == [0, 0]


def test_software_triggers_and_a_lost_frame(counter):
    a, b = counter(), counter()
    for camera in (a, b):
        camera.set_trigger("Software")
    seen = []
    with cugrab.matched(
        a, b, tolerance=0.2, timeout=0.5, on_frame=lambda i, frame: seen.append((i, frame.id))
    ) as sets:
        sets.trigger()
        assert values([next(sets)]) == [(1, 1)]
        b.execute("SimLoseFrame")
        sets.trigger()
        with pytest.raises(TimeoutError, match="no set came"):
            next(sets)
        sets.trigger()
        assert values([next(sets)]) == [(3, 3)]
    assert sets.unmatched == (1, 0)
    assert sorted(seen) == [(0, 1), (0, 2), (0, 3), (1, 1), (1, 3)]
    assert list(sets) == []
    assert b.counts.lost == 1


def test_feeds_are_matched():
    feeds = [cugrab.FrameFeed(2, 2, device="cpu") for _ in range(2)]
    sets = cugrab.matched(*feeds, synchronized_clocks=True)
    for feed, moments in zip(feeds, [(1, 2, 4), (1, 3, 4)], strict=True):
        for moment in moments:
            feed.push(np.full((2, 2), moment, np.uint8), time_ns=moment * 40_000_000)
        feed.close()
    assert (values(sets), sets.unmatched) == ([(1, 1), (4, 4)], (1, 1))


def test_mistakes_in_python_are_named(counter):
    a, b = counter(), counter()
    for cameras, options, words in [
        ((a,), {}, "two or more"),
        ((a, b, a), {}, "each once"),
        ((a, b), {"by": "id"}, "'time' or 'count'"),
        ((a, b), {"tolerance": float("nan")}, "tolerance"),
        ((a, folder("f", [1])), {"by": "count"}, "live cameras"),
    ]:
        with pytest.raises(cugrab.InputError, match=words):
            cugrab.matched(*cameras, **options)
    with pytest.raises(cugrab.InputError, match="every buffer"):
        list(cugrab.matched(a, b, tolerance=10))
    sets = cugrab.matched(a, b)
    a.close()
    assert list(sets) == []


def test_each_camera_has_its_own_pipeline_outputs_and_condition():
    line = (
        f"{TWO} -p '1:small: resize width=4 height=2 | stats' -p 'big: gray' "
        "--save-if '1:stats.mean > 1' -o small=s%c-%d.npy -o big=b%c-%d.npy -o t%c.csv"
    )
    report = grab(line)
    assert [camera["pipeline"][:3] for camera in report["cameras"]] == ["big", "sma"]
    names = sorted(path.name for path in pathlib.Path().iterdir())
    assert names == ["b0-0.npy", "b0-1.npy", "s1-1.npy", "t1.csv"]
    assert np.load("s1-1.npy").shape == (2, 4)
    text = cugrab_command("grab", *shlex.split(line), "--explain").stdout.decode()
    assert "Camera 0: big: gray\n" in text
    assert "Pipeline big: gray\n" in text
    assert [camera["pipeline"] for camera in grab(f"{TWO} -p 1:gray")["cameras"]] == [
        "sobel",
        "gray",
    ]


@pytest.mark.parametrize(
    "options", ["'1: gray'", "'0:gray;1:sobel'", "640:gray", "1:gray -o 1=one.npy", "a:gray"]
)
def test_a_branch_may_still_be_named_by_a_number(options):
    assert not any("pipeline" in camera for camera in grab(f"{TWO} -p {options}")["cameras"])


def test_mistakes_in_pipelines_name_the_camera():
    assert "0 to 1" in refused(f"{TWO} -p 2:gray")
    assert "twice" in refused(f"{TWO} -p 1:gray -p 1:sobel")
    assert "twice" in refused(f"{TWO} -p gray -p sobel")
    assert "camera 1: " in refused(f"{TWO} -p 0:gray -p 1:grey_")
    assert "--save-if: camera 0: " in refused(f"{TWO} -p 1:stats --save-if 'stats.mean > 1'")
