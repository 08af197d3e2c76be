"""snap, info, --from, --stack, --quality, the summary, the progress bar and the help."""

import contextlib
import json
import os
import pathlib
import pty
import re
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
from command import cugrab_command, play, refusal
from conftest import lack

import cugrab

pytestmark = pytest.mark.usefixtures("_in_empty_folder")
ROOT = pathlib.Path(__file__).resolve().parents[2]
SIM = ["-c", "sim", "--set", "Width=64", "--set", "Height=48"]
DUMP = ["--set", "Width=64", "--set", "Height=48"]
FRAMES = (np.arange(10, dtype="u1") * 20).repeat(48 * 64).reshape(10, 48, 64)


def printed(*words, status=0):
    result = subprocess.run(["cugrab", *words], capture_output=True, text=True, timeout=60)
    assert result.returncode == status, result.stderr
    return result.stdout if status == 0 else result.stderr


def info(path):
    return json.loads(printed("info", path, "--json"))


def store(name):
    """Saves FRAMES in the form that the name asks for, and returns the options that play them."""
    np.save("frames.npy", FRAMES)
    if name.endswith(".mp4"):
        try:
            cugrab.VideoWriter("unwritten.mp4")
        except cugrab.InputError as error:
            lack(str(error), "CI")
    how = {
        "recording": ["--record", name],
        "folder": ["-o", "folder/%d.pgm"],
        "video.mp4": ["-o", name, "--video-rate", 20],
    }.get(name, ["-o", name, "--stack"])
    cugrab_command("grab", "-c", "file:frames.npy", "-p", "none", *how)
    return DUMP if name.endswith(".raw") else []


STORED = ["stack.tif", "stack.npy", "dump.raw", "folder", "recording", "video.mp4"]


@pytest.mark.parametrize("name", STORED)
def test_a_file_starts_at_any_frame_and_loops_to_its_first(name):
    settings = store(name)

    def numbers(*options):
        samples, _ = play(name, *settings, "--strict", *options)
        return np.rint(samples.reshape(4 if "-n" in options else 3, -1).mean(1) / 20).tolist()

    assert numbers("--from", 7) == [7, 8, 9]
    assert numbers("--from", 8, "-n", 4) == [8, 9, 0, 1]
    assert "from 0 to 9" in refusal("grab", "-c", f"file:{name}", *settings, "--from", 10)


@pytest.mark.parametrize("name", STORED)
def test_info_describes_frames(name):
    store(name)
    found = info(name)
    in_python = cugrab.describe_file(name)._asdict()
    assert in_python.pop("lost_frames") == 0
    stated = {key: value for key, value in in_python.items() if value not in (None, 0)}
    assert stated == {key: found[key] for key in in_python if found.get(key) not in (None, 0)}
    if name == "dump.raw":
        assert (found["kind"], found["bytes"]) == ("raw", FRAMES.size)
        return
    assert (found["kind"], found["frames"]) == (name.split(".")[0], 10)
    assert (found["width"], found["height"]) == (64, 48)
    assert "Size     64x48\n" in printed("info", name)
    if name == "video.mp4":
        assert found["seconds"] == pytest.approx(0.5, abs=0.01)


def test_info_describes_a_model():
    from yolo_models import save_model

    save_model([np.zeros((1, 6, 21))], 2, size=(32, 64), task="detect")
    result = subprocess.run(["cugrab", "info", "model.onnx"], capture_output=True, text=True)
    if "scripts/setup" in result.stderr:  # ONNX Runtime is not installed.
        lack(result.stderr, "CI")
    found = info("model.onnx")
    assert (found["task"], found["classes"]) == ("detect", ["a, 0", "a, 1"])
    assert (found["width"], found["height"], found["outputs"][0]["shape"]) == (64, 32, [1, 6, 21])
    model = cugrab.describe_model("model.onnx")
    assert (model.task, model.classes, model.batch) == (
        "detect",
        {0: "a, 0", 1: "a, 1"},
        found["batch"],
    )
    assert (model.input_shape, *model.output_shapes.values()) == ((1, 3, 32, 64), (1, 6, 21))


@pytest.mark.parametrize("name", ["x.png", "x.onnx", "x.mp4"])
def test_info_names_what_it_cannot_read(name):
    assert name in printed("info", name, status=2)
    pathlib.Path(name).write_text("not that")
    printed("info", name, status=2)


def test_snap_saves_the_demosaiced_picture():
    np.save("mosaic.npy", np.tile(np.array([[200, 100], [100, 10]], "u1"), (4, 4)))
    cugrab_command("snap", "-c", "file:mosaic.npy", "--as", "BayerRG8", "colour.npy")
    assert np.array_equal(np.load("colour.npy")[2:6, 2:6], np.full((4, 4, 3), [200, 100, 10]))
    cugrab_command("snap", "-c", "file:mosaic.npy", "gray.npy")
    assert np.array_equal(np.load("gray.npy"), np.load("mosaic.npy"))


def test_the_summary_gives_a_rate_only_for_several_frames():
    assert b"fps" not in cugrab_command("snap", *SIM, "one.png").stdout
    assert b"fps" in cugrab_command("grab", *SIM, "-n", 2).stdout


def test_the_summary_says_how_to_get_the_picture():
    default = cugrab_command("grab", *SIM, "-n", 1).stdout.decode()
    assert re.search(r"^Pipeline sobel .*-p none.*cugrab snap", default, re.M)
    assert b"Pipeline sobel\n" in cugrab_command("grab", *SIM, "-n", 1, "-p", "sobel").stdout


def test_a_lower_quality_gives_a_smaller_file():
    for quality in (10, 100):
        cugrab_command("snap", *SIM, "--quality", quality, f"{quality}.jpg")
    assert 2 * os.path.getsize("10.jpg") < os.path.getsize("100.jpg")


def test_python_takes_a_quality_for_jpeg_alone():
    noise = np.random.default_rng(0).integers(0, 256, (48, 64), "u1")
    cugrab.write_image("low.jpg", noise, quality=20)
    cugrab.write_image("usual.jpg", noise)
    assert os.path.getsize("low.jpg") < os.path.getsize("usual.jpg") / 2
    for name, quality, cause in [("a.png", 80, "End the name with"), ("a.jpg", 0, "1 to 100")]:
        with pytest.raises(cugrab.InputError, match=cause):
            cugrab.write_image(name, noise, quality=quality)
        assert not os.path.exists(name)


def test_python_stacks_unpacked_frames_of_one_size_or_tensors():
    with cugrab.Camera("sim") as camera, cugrab.StackWriter("frames.npy") as stack:
        camera.features.update(Width=64, Height=48, PixelFormat="Mono12p")
        frames = [frame.copy() for frame in camera.frames(3)]
        for frame in frames:
            stack.add(frame)
        with pytest.raises(cugrab.InputError, match="64x48"):
            stack.add(FRAMES[0, :8])
    assert np.array_equal(np.load("frames.npy"), [cugrab.unpack(f).numpy() for f in frames])
    with pytest.raises(cugrab.InputError, match="closed"):
        stack.add(frames[0])

    tensors = cugrab.StackWriter("tensors.npy")
    for image in FRAMES[:2]:
        tensors.add(cugrab.tensor(image))
    assert np.load("tensors.npy").shape == (2, 1, 48, 64)


def test_tensors_stack_along_their_batch_axis():
    cugrab_command("grab", *SIM, "-n", 3, "-p", "tensor", "--stack", "-o", "t.npy")
    assert np.load("t.npy").shape[::2] == (3, 48)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stack_is_valid_however_the_run_ends(stop):
    command = ["cugrab", "grab", *SIM, "--device", "cpu", "--stack", "-o", "run.npy"]
    with subprocess.Popen(command) as run:
        while run.poll() is None and (
            not os.path.exists("run.npy") or os.path.getsize("run.npy") < 4 * 48 * 64
        ):
            time.sleep(0.01)
        run.send_signal(stop)
    assert len(np.load("run.npy")) >= 3


@pytest.mark.parametrize("name", ["run.tif", "run.npy", "run.raw"])
def test_a_full_disk_keeps_the_whole_frames(name):
    np.save("frames.npy", FRAMES)
    result = subprocess.run(
        [
            "cugrab",
            "grab",
            "-c",
            "file:frames.npy",
            "--device=cpu",
            "-pnone",
            "--stack",
            "-o",
            name,
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (11000, 11000)),
    )
    assert result.returncode == 1
    assert np.array_equal(play(name, *(DUMP if "raw" in name else []))[0], FRAMES[:3].ravel())


def test_a_stack_ends_where_the_size_changes():
    for number, width in enumerate([8, 8, 6]):
        cugrab.write_image(f"in/{number}.pgm", np.zeros((5, width), "u1"))
    message = refusal("grab", "-c", "file:in", "--stack", "-o", "run.npy")
    assert re.search("8x5.*frame 2.*6x5", message)
    assert np.load("run.npy").shape == (2, 5, 8)
    assert info("in")["differing_frames"] == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("grab --stack -o a.png", "--stack needs"),
        ("grab --stack -o %d.tif", "--stack needs"),
        ("grab --quality 50 -o a.png", "--quality needs"),
        ("grab --quality 101 -o a.jpg", "1 to 100"),
        ("grab --from 1", "is live"),
        ("grab --from=-1", "from 0 up"),
        ("snap a.mp4", "one picture"),
    ],
)
def test_options_that_cannot_apply_are_refused(line, cause):
    assert cause in refusal(*line.split(), *SIM)
    assert not os.listdir()


def on_terminal(*words):
    ours, theirs = pty.openpty()
    text = b""
    with subprocess.Popen(["cugrab", *words, "--device", "cpu"], stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # Reading fails when the command has ended.
            while chunk := os.read(ours, 4096):
                text += chunk
    os.close(ours)
    return text.decode()


@pytest.mark.parametrize("end", ["-c sim -n 12", "-c sim --seconds 0.6", "-c file:frames.npy"])
def test_a_bar_shows_the_time_left(end):
    np.save("frames.npy", FRAMES)
    text = on_terminal("grab", *end.split(), "-p", "none", "--set", "AcquisitionFrameRate=15")
    assert re.search(r"\[[#-]{20}\] +\d+%  0:\d\d left", text)


def completions(*words):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _cugrab cugrab; '
    script += 'echo "${COMPREPLY[@]}"'
    command = ["bash", "-c", script, ROOT / "packaging/completion.bash", "cugrab", *words]
    return set(subprocess.check_output(command, text=True).split())


@pytest.mark.skipif(not (ROOT / "apps").exists(), reason="no source is here")
def test_every_command_and_option_completes():
    """Completion reads the help, so the names that it must offer are taken from the source."""
    source = "".join(path.read_text() for path in ROOT.glob("apps/src/options/*.?pp"))
    commands = set(re.findall(r'add_subcommand\(\s*"(\w+)"', source))
    assert {"snap", "info", "grab"} < commands
    assert completions("") == commands | {"--help", "--version"}
    lists = re.findall(r'add_\w+\(\s*(?:\*?\w+,\s*)?"(-[-\w,!]+)"', source)
    options = set(re.findall(r"--[\w-]+", " ".join(lists)))
    offered = {command: completions(command, "--") for command in commands}
    assert set().union(*offered.values()) == options | {"--help"}
    assert "--stack" in offered["grab"] - offered["snap"]


def test_the_help_of_grab_has_topics():
    topics = re.findall(r"^(\w[\w ]*):\n((?: .*\n)+)", printed("grab", "--help"), re.M)
    counts = {topic: len(re.findall(r"^ {2,6}-", lines, re.M)) for topic, lines in topics}
    assert {"Camera", "Pipeline", "Output", "Recording"} < set(counts)
    assert max(counts.values()) <= 10
