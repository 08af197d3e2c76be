"""Follows docs/stereo.md on two simulators, which look at one point through a tilted rig."""

import os
import pathlib
import re
import shutil
import subprocess
import time

import numpy as np
import pytest

import cugrab

PAGE = pathlib.Path(__file__).resolve().parents[2] / "docs/stereo.md"
WIDTH, HEIGHT = 160, 120
LENS = np.array([[200, 0, 80], [0, 200, 60], [0, 0, 1.0]])
TILT = 0.06
ROTATION = np.array([[1, 0, 0], [0, np.cos(TILT), -np.sin(TILT)], [0, np.sin(TILT), np.cos(TILT)]])
SHIFT = np.array([-0.1, 0, 0])


def run(line):
    result = subprocess.run(["sh", "-ec", line], capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout


def picture_of(point):
    x, y, _ = LENS @ point / point[2]
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    return np.rint(250 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 8)).astype(np.uint8)


def write_calibration():
    entries = {"K1": LENS, "K2": LENS, "D1": np.zeros(5), "D2": np.zeros(5), "R": ROTATION}
    lines = [f"{name}: {value.ravel().tolist()}" for name, value in {**entries, "T": SHIFT}.items()]
    lines += [f"image_width: {WIDTH}", f"image_height: {HEIGHT}"]
    pathlib.Path("stereo.yml").write_text("\n".join(lines))


def row_of_point(path):
    weights = cugrab.read_image(path).numpy().sum(axis=1, dtype=float)
    return weights @ np.arange(HEIGHT) / weights.sum()


@pytest.fixture
def serials(_in_empty_folder):
    """Serves two cameras from link-local addresses, beyond a veth pair, as if they were new."""
    if os.geteuid() != 0 or not shutil.which("ip") or not PAGE.exists():
        pytest.skip("this needs root, iproute2 and the manual")
    point = np.array([0.1, 0.05, 2])
    processes = []
    run("ip link add rig type bridge && ip address add 192.168.1.2/24 dev rig")
    try:
        for i, seen in enumerate([point, ROTATION @ point + SHIFT]):
            cugrab.write_image(f"{i}.pgm", picture_of(seen))
            script = f"""
                ip link add camera type veth peer name port{i} netns {os.getpid()}
                ip address add 169.254.7.{i + 1}/16 dev camera
                ip address add 192.168.1.2{i}/24 dev camera  # The simulator can move only to this.
                ip link set camera up
                ip link set lo up
                nsenter --net --target {os.getpid()} ip link set port{i} master rig up
                exec cugrab simulate --address 169.254.7.{i + 1} --set SimImages={i}.pgm --json
            """
            command = ["unshare", "--net", "sh", "-ec", script]
            processes.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        run("ip link set rig up")
        deadline = time.monotonic() + 30
        while len(found := cugrab.list_cameras("gige")) < 2:
            assert time.monotonic() < deadline
            assert all(process.poll() is None for process in processes)
        yield [camera.serial for camera in sorted(found, key=lambda camera: camera.address)]
    finally:
        for process in processes:
            process.terminate()
            process.communicate()
        run("ip link delete rig")


def test_the_page_leads_to_rectified_pairs(serials):
    write_calibration()
    page = PAGE.read_text().replace("4001", serials[0]).replace("4002", serials[1])
    printed = [run(lines) for lines in re.findall(r"```sh\n(.*?)```", page, re.S)]
    assert [text.endswith("Sets     10 matched\n") for text in printed] == [False, True, True, True]
    (program,) = re.findall(r"```python\n(.*?)```", page, re.S)
    exec(program, {})

    def rows_apart(folder):
        return abs(row_of_point(f"{folder}/0-09.png") - row_of_point(f"{folder}/1-09.png"))

    assert rows_apart("pairs") > 10
    for folder in ("rectified", "replayed", "python"):
        assert rows_apart(folder) < 0.1
