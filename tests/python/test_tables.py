"""Statistics, blobs and boxes as .jsonl and .csv files."""

import csv
import json
import pathlib
import pickle

import numpy as np
import pytest
from command import cugrab_command, refusal
from part_scenes import COUNTS, FIND, blob, parts, write_parts
from PIL import Image

import cugrab

PLAY = ["grab", "-c", "file:parts.npy"]


@pytest.fixture(autouse=True)
def _parts(_in_empty_folder):
    write_parts()


def text(path):
    return pathlib.Path(path).read_text()


def lines(path):
    return [json.loads(line) for line in text(path).splitlines()]


def rows(path):
    table = csv.DictReader(text(path).splitlines(), strict=True)
    return [{key: float(cell) if cell else None for key, cell in row.items()} for row in table]


def test_blobs_get_a_line_for_each_frame_and_a_row_for_each_blob():
    printed = cugrab_command(
        *PLAY, "-p", FIND, "-o", "a.jsonl", "-o", "new/a.CSV", "-o", "-"
    ).stdout
    assert lines("a.jsonl") == [
        {"frame": frame, "blobs": [blob(i) for i in range(count)], "overflow": False}
        for frame, count in enumerate(COUNTS)
    ]
    assert text("a.jsonl").splitlines()[1] == '{"frame":1,"blobs":[],"overflow":false}'
    assert printed.decode() == text("a.jsonl")
    assert text("new/a.CSV").startswith("frame,area,x,y,x1,y1,x2,y2,angle,overflow\n")
    assert rows("new/a.CSV") == [
        {"frame": frame, **blob(i), "overflow": 0}
        for frame, count in enumerate(COUNTS)
        for i in range(count)
    ]


def test_a_passed_limit_shows_everywhere():
    np.save("many.npy", parts(3))
    grab = ["grab", "-c", "file:many.npy", "-p", f"{FIND} limit=2"]
    summary = cugrab_command(*grab, "-o", "a.jsonl", "-o", "a.csv").stdout.decode()
    expected = {"blobs": [blob(0), blob(1)], "overflow": True}
    assert lines("a.jsonl") == [{"frame": 0, **expected}]
    assert [row["overflow"] for row in rows("a.csv")] == [1, 1]
    assert "Blobs    3 in the last frame, which is past the limit of 2" in summary
    (camera,) = json.loads(cugrab_command(*grab, "--json").stdout)["cameras"]
    assert camera.items() >= {**expected, "blobs_by_name": {"blobs": expected}}.items()


def test_statistics_get_a_line_for_each_frame():
    outputs = ["-o", "a.jsonl", "-o", "a.csv", "-o", "last.png", "-o", "stats=-"]
    printed = cugrab_command(*PLAY, "-p", "stats", *outputs).stdout
    means = pytest.approx([parts(count).mean() for count in COUNTS])
    assert [line["stats"]["mean"] for line in lines("a.jsonl")] == means
    assert [row["mean"] for row in rows("a.csv")] == means
    assert text("a.csv").splitlines()[:3:2] == [
        "frame,minimum,maximum,mean,sharpness",
        "1,10,10,10,0",
    ]
    assert printed.decode() == text("a.jsonl")
    assert np.array_equal(Image.open("last.png"), parts(1))


def test_standard_output_still_takes_the_image_beside_statistics():
    printed = cugrab_command(*PLAY, "-n", 1, "-p", "stats", "-o", "-").stdout
    assert printed == parts(2).tobytes()


def test_colour_statistics_have_each_colours_mean():
    colour = np.broadcast_to(np.uint8([90, 50, 10]), (8, 8, 3)).copy()
    Image.fromarray(colour).save("colour.png")
    grab = ["grab", "-c", "file:colour.png", "-p", "stats", "-o", "a.jsonl", "-o", "a.csv"]
    (camera,) = json.loads(cugrab_command(*grab, "--json").stdout)["cameras"]
    assert lines("a.jsonl")[0]["stats"]["channels"] == camera["stats"]["channels"] == [90, 50, 10]
    assert rows("a.csv")[0].items() >= {"red": 90, "green": 50, "blue": 10}.items()

    stats = cugrab.stats(colour)
    assert stats.channels == pickle.loads(pickle.dumps(stats)).channels == (90, 50, 10)
    assert len(stats) == 5
    assert cugrab.stats(parts(1)).channels is None


def test_one_table_takes_statistics_and_blobs():
    outputs = ["-o", "a.jsonl", "-o", "a.csv", "-o", "blobs=b.jsonl", "-o", "stats=s.csv"]
    cugrab_command(*PLAY, "-p", f"stats | {FIND}", *outputs)
    for both, blobs, stats in zip(lines("a.jsonl"), lines("b.jsonl"), rows("s.csv"), strict=True):
        assert both.pop("stats")["mean"] == stats["mean"]
        assert both == blobs
    table = rows("a.csv")
    assert [row["frame"] for row in table] == [0, 0, 1, 2, 2, 2, 3, 3, 4]
    assert (table[2]["area"], table[2]["overflow"], table[2]["mean"]) == (None, None, 10)
    assert table[5].items() >= {**blob(2), "maximum": 200}.items()


def test_outputs_of_one_kind_go_by_their_names():
    stats = "-a: stats; b: map expr=7 | stats"
    cugrab_command(*PLAY, f"--pipeline={stats}", "-o", "s.csv")
    assert rows("s.csv")[1].items() >= {"'-a.mean": 10, "b.mean": 7}.items()
    pipeline = f"big: {FIND} min_area=11; all: {FIND}; {stats}"
    cugrab_command(*PLAY, "-p", pipeline, "-o", "a.jsonl")
    line = lines("a.jsonl")[2]
    assert line["blobs"] == line["blobs_by_name"]["big"]["blobs"] == [blob(2)]
    assert len(line["blobs_by_name"]["all"]["blobs"]) == 3
    assert line["stats_by_name"]["b"]["mean"] == 7
    assert "'big' and 'all'" in refusal(*PLAY, "-p", pipeline, "-o", "a.csv")
    assert "'big'" in refusal(*PLAY, "-p", pipeline, "-o", "bigg=a.csv")


def test_numbered_tables_each_have_a_header():
    cugrab_command(*PLAY, "-p", FIND, "-o", "%d.csv")
    assert [len(rows(f"{frame}.csv")) for frame in range(5)] == COUNTS


def test_boxes_get_a_row_each(model_file):
    pathlib.Path("m.onnx").symlink_to(model_file)
    cugrab_command(*PLAY, "-p", "detect model=m.onnx", "-o", "a.csv", "-o", "a.jsonl")
    boxes = [{"frame": line["frame"], **box} for line in lines("a.jsonl") for box in line["boxes"]]
    assert rows("a.csv") == boxes
    assert len(boxes) == 5
    assert ".jsonl" in refusal(*PLAY, "-p", "infer model=m.onnx", "-o", "a.csv")
    cugrab_command(*PLAY, "-p", "infer model=m.onnx", "-o", "b.jsonl", "-o", "%d.raw")
    assert (
        lines("b.jsonl")[4]["outputs"]["found"]["values"][:6]
        == np.fromfile("4.raw", "f4")[:6].tolist()
    )


@pytest.mark.parametrize(
    ("pipeline", "output", "phrase"),
    [
        ("sobel", "a.csv", "stats, blobs, detect or infer"),
        ("stats", "image=a.csv", "'image'"),
        ("stats", "stats=a.png", ".csv"),
        ("a: stats; b: stats", "a.png", "only statistics"),
        (FIND, "a.json", ".jsonl"),
        (FIND, "parts.npy/a.csv", "parts.npy"),
    ],
)
def test_a_wrong_table_is_refused(pipeline, output, phrase):
    assert phrase in refusal(*PLAY, "-p", pipeline, "-o", output)
    assert [path.name for path in pathlib.Path().iterdir()] == ["parts.npy"]


def test_blobs_are_drawn_around_their_places_on_the_frame():
    cugrab_command(*PLAY, "-p", f"flip axis=x | {FIND}", "-o", "%d.png")
    expected = np.dstack([parts(1)] * 3)
    expected[4:10, 2:10] = (0, 255, 0)
    expected[6:8, 4:8] = 200
    assert np.array_equal(Image.open("4.png"), expected)

    picture = cugrab.from_numpy(np.dstack([parts(1)] * 3))
    cugrab.draw_blobs(picture, cugrab.Pipeline(FIND)(parts(1)).blobs)
    assert np.array_equal(picture, expected)


def test_python_lists_blobs():
    found = cugrab.blobs(parts(3) & 128, limit=2)
    assert [each._asdict() for each in found] == [blob(0), blob(1)]
    assert (len(found), found[1].area, found.count, found.overflow) == (2, 10, 3, True)
    assert [each.area for each in cugrab.blobs(parts(3) & 128, min_area=9, max_area=11)] == [10]
    diagonal = np.eye(4, dtype=np.uint8)
    assert (cugrab.blobs(diagonal).count, cugrab.blobs(diagonal, connectivity=4).count) == (1, 4)


@pytest.mark.parametrize("extension", ["jsonl", "csv"])
def test_python_writes_the_commands_tables(extension):
    cugrab_command(*PLAY, "-p", f"stats | {FIND}", "-o", f"command.{extension}")
    pipeline = cugrab.Pipeline(f"stats | {FIND}")
    with cugrab.TableWriter(f"python.{extension}", pipeline) as table:
        assert [table.add(pipeline(parts(count))) for count in COUNTS] == [0, 1, 2, 3, 4]
    assert text(f"python.{extension}") == text(f"command.{extension}")
    with pytest.raises(cugrab.InputError, match="closed"):
        table.add(pipeline(parts(1)))


def test_python_numbers_frames_as_told_and_writes_only_tables():
    pipeline = cugrab.Pipeline(f"stats | {FIND}")
    table = cugrab.TableWriter("5%d.csv", pipeline, output="stats")
    table.add(pipeline(parts(0)), frame=7)
    table.add(pipeline(parts(0)))
    assert [row["frame"] for row in rows("5%d.csv")] == [7, 8]
    with pytest.raises(cugrab.InputError, match="no table"):
        cugrab.TableWriter("a.png", pipeline)
