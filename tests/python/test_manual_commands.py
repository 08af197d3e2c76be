"""Runs each page's shell commands in order, briefly, with simulators in place of cameras.

A command must succeed, unless the page shows its error. A command that is neither run nor listed
in NOT_RUN fails the test.
"""

import os
import pathlib
import re
import shlex
import shutil
import subprocess
import textwrap

import numpy as np
import pytest
from bead_scene import scene
from conftest import lack

import cugrab

ROOT = pathlib.Path(__file__).resolve().parents[2]
# test_stereo.py follows the stereo page, with two cameras on a network.
PAGES = [ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {ROOT / "docs/stereo.md"})]

RUN = r"cugrab |ffmpeg |head |cat |\w+="

# These start commands that this test does not run. Some have a check of their own.
NOT_RUN = [
    r"sudo |systemctl |journalctl ",  # They change or need the machine's own set-up.
    r"export ",  # The test has its own environment.
    r"scripts/(setup|test)\b|cmake |pip |python3 -m pip ",  # CI and scripts/check-install
    r"python3 tests/released/",  # It rewrites the record of a release.
    r"ln -s |cd |rosdep |colcon |source |ros2 ",  # scripts/check-ros builds and starts the node.
    r"gst-launch-1\.0 ",  # They open a window. tests/plugin runs the elements.
    r"arv-tool",  # test_network.py
    r"build/app",  # test_manual.py builds and runs the whole C++ programs.
    r"ls ",  # It lists files that only a longer run writes.
    r"kill ",  # The command that it signals has already ended here.
    r"cugrab bench",  # It takes minutes. tests/apps/programs_test.cpp runs some tables.
]

# These need a device or never end. They must get as far as the refusal, which follows the parsing.
ONLY_PARSED = [
    (r"/dev/video\d+", "/dev/video-absent", "no such device"),
    (r"(?<=^cugrab ip -c )\S+", "absent", "no GigE Vision camera"),
    (r"^cugrab simulate", "cugrab simulate --address 192.0.2.1", "192.0.2.1"),
]

MODELS = {
    "yolov8n.onnx": """(float[1, 3, 32, 32] x) => (float[1, 1, 6] found) {
        found = Constant<value = float[1, 1, 6] {4, 8, 20, 16, 0.75, 2}>() }""",
    "stereo.onnx": """(float[1, 3, 32, 32] a, float[1, 3, 32, 32] b) => (float[1, 3, 32, 32] d) {
        d = Sub(a, b) }""",
}


def is_whole(command):
    try:
        shlex.split(command, comments=True)
    except ValueError:  # A quotation is open, or the line ends in a backslash.
        return False
    return not command.endswith("|")


def commands_in(text):
    """Yields each command of the shell blocks, with the lines that are shown as its output."""
    for language, block in re.findall(r"^ *```(\w*)\n(.*?)^ *```", text, re.S | re.M):
        lines = textwrap.dedent(block).splitlines()
        prompt = "$ " if lines[0].startswith("$ ") else ""
        while lines and (prompt or language in ("sh", "bash", "console")):
            command = lines.pop(0).removeprefix(prompt)
            while not is_whole(command):
                command += "\n" + lines.pop(0)
            shown = []
            while prompt and lines and not lines[0].startswith(prompt):
                shown.append(lines.pop(0))
            if command := re.sub(r"(^|\s+)#.*|\s*&$", "", command):
                yield command, shown


def on_simulators(command):
    """Returns the command with a simulator for each real camera, and with an early end."""
    command = re.sub(r"^scripts/run$", "cugrab grab -c sim -o out/edges.png", command)
    command = re.sub(r"^scripts/run ", "cugrab ", command)
    if "--record" in command:  # The manual demosaics its real cameras' recordings.
        command = re.sub(r"-c \d+(?!\S)", r"\g<0> --set PixelFormat=BayerRG8", command, count=1)
    simulator = "sim-gige" if re.search("--ptp|Action|--receiver", command) else "sim"
    command = re.sub(r"-c [\d.]+(?!\S)", f"-c {simulator}", command)
    command = re.sub(r"--device (\d+:)?cuda\S*", r"--device \1cpu", command)
    command = re.sub(r"--trigger Line\d", r"\g<0> --set SimLineRate=30", command)
    command = re.sub(r"(?<= -n )\d\d+|(?<= -n )[4-9]", "3", command)
    command = re.sub(r"--seconds \S+", "-n 3", command)
    if " -c " not in command:
        command = re.sub(r"^cugrab (grab|view|snap|features)", r"\g<0> -c sim", command)
    if " -n " not in command and "file:" not in command:
        command = re.sub(r"^cugrab (grab|view|track|calibrate \w+)", r"\g<0> -n 3", command)
    return command


def provide_inputs(command):
    """Makes the files that the command reads, if the manual takes them as given."""

    def is_wanted(name):
        return name in command and not os.path.exists(name)

    for name in re.findall(r"--load (\S+)", command):
        if is_wanted(name):
            pathlib.Path(name).write_text("Width\t320\nHeight\t240\n")
    if "SimImages=parts" in command and is_wanted("parts"):
        os.mkdir("parts")
        cugrab.write_image("parts/0.png", np.full((240, 320), 99, np.uint8))
    if "file:stack" in command and is_wanted("stack"):
        os.mkdir("stack")
        for z in range(20):
            cugrab.write_image(f"stack/{z}.pgm", np.tile(scene(80, 39, z), (2, 4)))
    if re.search(r"\.mp4|\.mkv|rtsp:|gst:", command):
        if not shutil.which("ffmpeg"):
            lack("ffmpeg is not installed", "CI")
        try:
            cugrab.VideoWriter("unwritten.mp4")
        except cugrab.InputError as error:
            lack(str(error), "CI")
    if command.startswith("ffmpeg") and is_wanted("clip.mp4"):
        with cugrab.VideoWriter("clip.mp4") as video:
            video.add(np.zeros((720, 1280), np.uint8))
    for name in filter(is_wanted, MODELS):
        import onnx

        text = f'<ir_version: 8, opset_import: ["": 13]> tiny {MODELS[name]}'
        onnx.save(onnx.parser.parse_model(text), name)


def check(command, shown, variables=""):
    provide_inputs(command)
    refusal = None
    for pattern, replacement, message in ONLY_PARSED:
        command, count = re.subn(pattern, replacement, command)
        refusal = message if count else refusal
    environment = {**os.environ, "GENICAM_GENTL64_PATH": ""}
    if "gentl:" in command:
        if not os.path.isdir(producers := os.getenv("CUGRAB_TEST_PRODUCERS", "")):
            lack("EMVA's producers are not installed", "CI")
        environment["GENICAM_GENTL64_PATH"] = producers
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", variables + command],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )
    report = f"{command}\n{result.stdout}{result.stderr}"
    if "scripts/setup" in result.stderr:  # ONNX Runtime is not installed.
        lack(report, "CI")
    if refusal:
        assert result.returncode == 2, report
        assert refusal in result.stderr, report
    elif command == "cugrab doctor":  # Its status depends on the machine.
        assert re.search(r"^ok +kernel", result.stdout, re.M), report
    elif len(shown) == 1 and re.match("cugrab: (?!warning)", shown[0]):
        assert result.returncode != 0, report
        assert shown[0] in result.stderr, report
    else:
        assert result.returncode == 0, report


@pytest.mark.usefixtures("_in_empty_folder")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(commands_in(page.read_text()))], ids=lambda p: p.stem
)
def test_the_commands_run(page):
    variables = ""
    for name, text in re.findall(r"`(\w+\.toml)`[^`]*```toml\n(.*?)```", page.read_text(), re.S):
        pathlib.Path(name).write_text(text)
    for written, shown in commands_in(page.read_text()):
        command = on_simulators(written)
        if re.match("|".join(NOT_RUN), command):
            continue
        assert re.match(RUN, command), f"add this to RUN or to NOT_RUN: {command}"
        if re.match(r"\w+=", command):
            variables += command + "\n"
        else:
            check(command, shown, variables)


@pytest.mark.usefixtures("_in_empty_folder")
@pytest.mark.parametrize(
    "block",
    [
        "```sh\ncugrab grab -c 4001 \\\n  --no-such-option\n```",
        "```console\n$ cugrab grab -c sim -p 'sobel |\n  nothing'\nSaved 1 frame\n```",
        "```sh\ncugrab grab -c /dev/video0 --no-such-option\n```",
        "```console\n$ cugrab features -c sim Gain\ncugrab: nothing is wrong.\n```",
    ],
    ids=["option", "stage", "parsed", "no-error"],
)
def test_a_wrong_command_is_noticed(block):
    ((command, shown),) = commands_in(block)
    with pytest.raises(AssertionError, match=r"no-such-option|nothing|Gain = 0"):
        check(on_simulators(command), shown)
