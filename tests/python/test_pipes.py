"""The command reads raw frames from standard input and from FIFOs."""

import json
import os
import pathlib
import pty
import signal
import subprocess

import numpy as np
import pytest

import cugrab

pytestmark = pytest.mark.usefixtures("_in_empty_folder")

GRAB = "cugrab grab --device cpu -p none --set Width=320 --set Height=240"
FRAME_BYTES = 320 * 240


@pytest.fixture
def frames(_in_empty_folder):
    data = np.random.default_rng(1).bytes(20 * FRAME_BYTES)
    pathlib.Path("in.raw").write_bytes(data)
    return data


def shell(line, status=0, **arguments):
    command = ["bash", "-o", "pipefail", "-c", line]
    result = subprocess.run(command, capture_output=True, timeout=60, **arguments)
    assert result.returncode == status, result.stderr
    return result.stdout, result.stderr.decode()


@pytest.mark.parametrize(
    "line",
    [
        "cat in.raw | {grab} -c file:-",
        "cat in.raw | {grab} -c file:/dev/stdin",
        "{grab} -c file:- < in.raw",
        "{grab} -c file:/dev/stdin < in.raw",
        "{grab} -c file:<(cat in.raw)",
        "mkfifo fifo; cat in.raw > fifo & {grab} -c file:fifo",
        "mkfifo fifo; (sleep 0.3; cat in.raw > fifo) & {grab} -c file:fifo",
        "{grab} -c file:in.raw -o - | {grab} -c file:- --buffers 1",
        "cat in.raw | {grab} -c file:- -n 50",
    ],
)
def test_every_frame_comes_through(line, frames):
    assert shell(line.format(grab=GRAB) + " -o -")[0] == frames


def test_a_limit_leaves_the_rest_for_the_next_reader(frames):
    out, _ = shell(f"cat in.raw | ({GRAB} -c file:- -n 3 > /dev/null; cat)")
    assert out == frames[3 * FRAME_BYTES :]


def test_a_cut_frame_is_an_error_after_the_whole_ones_are_saved(frames):
    line = f"head -c {17 * FRAME_BYTES + 5} in.raw | {GRAB} -c file:- -o %02d.raw --record run"
    _, err = shell(line, status=2)
    assert "17 whole frames" in err
    assert f"5 of the {FRAME_BYTES} bytes" in err
    saved = b"".join(path.read_bytes() for path in sorted(pathlib.Path().glob("[0-9]*.raw")))
    assert saved == frames[: 17 * FRAME_BYTES]
    with cugrab.Camera("file:run") as camera:
        assert b"".join(frame.numpy().tobytes() for frame in camera.frames()) == saved


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        (f"true | {GRAB} -c file:-", "without any data"),
        (f"{GRAB} -c file:- < /dev/null", "without any data"),
        (f"{GRAB} -c file:- < .", "Is a directory"),
        (f"{GRAB} -c file:- 0> other", "cannot read standard input"),
        (f"{GRAB} -c file:- <&-", "standard input"),
        (f"{GRAB} -c file:- -c file:/dev/stdin < in.raw", "already"),
        (f"{GRAB} -c file:- -n 1 -o in.raw < in.raw", "an input too"),
        ("cugrab grab -c file:- < in.raw", "--set Width="),
    ],
)
def test_bad_input_is_named(line, phrase, frames):
    assert phrase in shell(line, status=2)[1]
    assert pathlib.Path("in.raw").read_bytes() == frames


def test_a_terminal_is_refused():
    ends = pty.openpty()
    assert "is a terminal" in shell(f"{GRAB} -c file:-", status=2, stdin=ends[1])[1]
    for end in ends:
        os.close(end)


def test_an_image_on_standard_input_is_still_an_image():
    cugrab.write_image("a.png", np.full((2, 3), 7, np.uint8))
    assert shell("cugrab grab -c file:/dev/stdin -p none -o - < a.png")[0] == bytes([7] * 6)


def test_a_fifo_without_a_writer_ends_by_time_or_by_ctrl_c():
    os.mkfifo("fifo")
    assert (
        json.loads(shell(f"{GRAB} -c file:fifo --seconds 0.2 --json")[0])["cameras"][0]["sent"] == 0
    )
    with subprocess.Popen([*GRAB.split(), "-c", "file:fifo"], stderr=subprocess.PIPE) as process:
        assert any(b"Nothing has been written" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
