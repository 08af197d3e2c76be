"""Reads videos and streams with FFmpeg's programs, which know nothing of how they were written."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from conftest import lack

import cugrab


@pytest.fixture(autouse=True)
def with_video_tools(_in_empty_folder):
    """A module that imports this fixture runs its tests only where videos can be checked."""
    if not shutil.which("ffprobe"):
        lack("ffprobe is not installed", "CI")
    try:
        cugrab.VideoWriter("unwritten.mp4")
    except cugrab.InputError as error:
        lack(str(error), "CI")


def probe(path):
    """Returns the stream's description, and the time of each frame that can be decoded."""
    command = ["ffprobe", "-v", "quiet", "-of", "json", "-show_entries", "stream:frame=pts_time"]
    found = json.loads(subprocess.check_output([*command, f"file:{path}"], timeout=60))
    return found["streams"][0], np.array([float(frame["pts_time"]) for frame in found["frames"]])


def decoder(source, *options):
    """Returns the command that prints RGB frames, and fails at a damaged one."""
    exact = ["-sws_flags", "accurate_rnd+full_chroma_int", "-vsync", "passthrough"]
    output = [*options, *exact, "-pix_fmt", "rgb24", "-f", "rawvideo", "-"]
    return ["ffmpeg", "-nostdin", "-v", "error", "-xerror", *source, *output]


def pictures(path):
    stream, _ = probe(path)
    pixels = subprocess.check_output(decoder(["-i", f"file:{path}"]), timeout=60)
    shape = (-1, stream["height"], stream["width"], 3)
    return np.frombuffer(pixels, np.uint8).reshape(shape).astype(int)


def watch(address, count, transport="tcp"):
    """Returns the samples of a stream's next frames, a row for each frame."""
    source = ["-rtsp_transport", transport, "-probesize", "32", "-threads", "1", "-i", address]
    pixels = subprocess.check_output(decoder(source, "-frames:v", str(count)), timeout=60)
    return np.frombuffer(pixels, np.uint8).reshape(count, -1).astype(int)
