"""Configuration files, waiting, time-outs, names across restarts, the log and the systemd unit."""

import contextlib
import datetime
import json
import os
import pathlib
import pty
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from command import cugrab_command, refusal

import cugrab

ROOT = pathlib.Path(__file__).resolve().parents[2]
UNIT = ROOT / "packaging/cugrab@.service"
STAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z "
# Every sample of this simulator is the frame's id.
SIM = "-c sim --set Width=8 --set Height=4 --set Scene=FrameId --set AcquisitionFrameRate=200"
SILENT = f"{SIM} --trigger Line1"

pytestmark = pytest.mark.usefixtures("_in_empty_folder")
needs_source = pytest.mark.skipif(not UNIT.exists(), reason="no source is here")


def grab(line, status=0):
    return cugrab_command("grab", *shlex.split(line), status=status)


def names(pattern="*"):
    return sorted(path.name for path in pathlib.Path().glob(pattern))


def write(name, text):
    pathlib.Path(name).write_text(text)


def read(name):
    return pathlib.Path(name).read_text()


@contextlib.contextmanager
def started(line):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(shlex.split(line), text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def await_line(process, phrase):
    return next(line for line in process.stderr if phrase in line)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_configuration_keeps_its_text_whole(encoding):
    text = r'''# Größe
camera = "sim"
set = [
  "Width=8",  # A comment, with a comma and a ] in it
  'Height=4',
]
frames = 2
overwrite = false
pipeline = """a: crop x=0 y=0 width=4 height=2
  | warp matrix=1,0,0,0,1,0; b: none"""
output = ['a=x, #1 \t "é".pgm', "b=it's \"#2\" \\.pgm"]
[view]
port = 0
'''
    pathlib.Path("c.toml").write_text(text, encoding, newline="\r\n")
    grab("--config c.toml")
    assert names("*.pgm") == ['it\'s "#2" \\.pgm', 'x, #1 \\t "é".pgm']
    assert pathlib.Path(names("x*")[0]).read_bytes().split()[1:3] == [b"4", b"2"]


def test_the_command_line_wins():
    write(
        "c.toml",
        'camera = "sim"\nset = ["Width=64", "Height=8"]\nframes = 9\njson = true\n'
        'output = "file.pgm"\n[grab]\nframes = 3',
    )
    camera = json.loads(grab("--config c.toml").stdout)["cameras"][0]
    assert (camera["width"], camera["height"], camera["delivered"]) == (64, 8, 3)
    os.remove("file.pgm")
    result = grab("--set Width=32 --config c.toml -n 2 -o line.pgm")
    camera = json.loads(result.stdout)["cameras"][0]
    assert (camera["width"], camera["height"], camera["delivered"]) == (32, 8, 2)
    assert names("*.pgm") == ["line.pgm"]
    assert grab("--config c.toml --json=false").stdout.startswith(b"Camera")


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("save_if = 'a'", "'save_if' is no option of grab. Did you mean 'save-if'?"),
        ("[view]\nprot = 1", "'prot' is no option of view"),
        ("port = 1", "'port' is no option of grab, but of view. Move it into a section [view]."),
        ("[snap]\nframes = 1", "'frames' is no option of snap, but of grab."),
        ("[grap]\nframes = 1", "[grap]"),
        ("config = 'c.toml'", "'config' is no option"),
        ("frames = 1\ncamera = sim", "line 2 is not valid TOML"),
        ("frames = 1\n\nframes = 2", "line 3 is not valid TOML"),
        ("frames = 1\nn = 2", "are the same option"),
        ("frames = [1, 2]", "'frames' takes one value"),
        ("frames = -1", "--frames takes a whole number"),
        ("buffers = 99999999999999999999", "'buffers' is too large"),
        ("timeout = nan", "--timeout takes a number"),
        ("strict = 'no'", "'strict' takes true or false"),
        ("output = true", "'output' takes a value"),
        ('output = "a\\u0000.png"', "'output' must be text"),
        pytest.param("set = " + "[" * 200, "not valid TOML", id="deep"),
        pytest.param("set = " + "[" * 60000, "too many", id="too deep"),
    ],
)
def test_a_wrong_configuration_is_refused(text, phrase):
    write("c.toml", text)
    message = refusal("grab", "-c", "sim", "--seconds", "1", "--config", "c.toml")
    assert message.startswith("cugrab: 'c.toml'")
    assert phrase in message


def test_wait_ends_with_the_camera_or_the_time_or_a_signal():
    line = "-c file:late.pgm -p none --json"
    assert "late.pgm" in grab(f"{line} --wait 0.1", status=2).stderr.splitlines()[-1]
    with started(f"cugrab grab {line} --device cpu --wait 100") as process:
        await_line(process, "waiting up to 100 s")
        process.terminate()
        assert process.wait(20) == 0
    with started(f"cugrab grab {line} --device cpu --wait 100") as process:
        await_line(process, "waiting up to 100 s")
        cugrab.write_image("late.pgm", np.zeros((4, 8), np.uint8))
        assert json.loads(process.communicate(timeout=20)[0])["cameras"][0]["delivered"] == 1
    write("late.pgm", "damaged")
    assert "waiting" not in grab(f"{line} --wait 100", status=2).stderr


def test_python_waits_for_a_camera(caplog):
    with pytest.raises(cugrab.InputError, match=r"late\.pgm"):
        cugrab.Camera("file:late.pgm", device="cpu", wait=0.6)
    assert caplog.text.count("waiting up to 0.6 s") == 1
    with pytest.raises(cugrab.InputError, match="wait cannot be"):
        cugrab.Camera("sim", wait=-1)

    script = "import cugrab; print(cugrab.Camera('file:late.pgm', wait=100).snap().shape)"
    with started(shlex.join([sys.executable, "-c", script])) as process:
        await_line(process, "waiting up to 100 s")
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate(timeout=20)[1]
    with started(shlex.join([sys.executable, "-c", script])) as process:
        await_line(process, "waiting up to 100 s")
        cugrab.write_image("late.pgm", np.zeros((4, 8), np.uint8))
        assert process.communicate(timeout=20)[0] == "(4, 8)\n"


def test_timeout_counts_from_each_cameras_last_frame():
    assert "within 0.2 s" in grab(f"{SILENT} --timeout 0.2", status=1).stderr
    assert "within 0.2 s" in grab(f"{SIM} -c sim --trigger 1:Line1 --timeout 0.2", status=1).stderr
    unplugged = f"{SIM} --set SimUnplugEvery=3 --set SimUnplugTime=50 -o %d.pgm --timeout 0.5"
    assert "within 0.5 s" in grab(unplugged, status=1).stderr
    assert names("*.pgm")[0] == "0.pgm"
    # The first camera has its frames long before the second, and the run outlasts the timeout.
    grab(f"{SIM} -c sim --set 1:AcquisitionFrameRate=10 -n 16 --timeout 1")


def test_continue_numbers_all_outputs_from_the_highest():
    for other in ("a/007.pgm", "a/0099.pgm", "a/099.png", "a/x099.pgm"):
        os.makedirs("a", exist_ok=True)
        write(other, "kept")
    line = f"{SIM} -n 2 --continue -p 'a: none; b: none; stats' -o a=a//%03d.pgm -o b=last.pgm"
    grab(f"{line} -o t.csv -o t.jsonl")
    assert names("a/0[01]?.pgm") == ["007.pgm", "008.pgm", "009.pgm"]
    os.remove("a/009.pgm")  # The tables still have frame 9.
    assert "warning" not in grab(f"{line} -o t.csv -o t.jsonl").stderr
    assert names("a/0[01]?.pgm") == ["007.pgm", "008.pgm", "010.pgm", "011.pgm"]
    assert read("a/007.pgm") == "kept"
    assert [row.split(",")[0] for row in read("t.csv").split()] == ["frame", "8", "9", "10", "11"]
    assert [json.loads(row)["frame"] for row in read("t.jsonl").split()] == [8, 9, 10, 11]
    assert names("last*") == ["last.pgm", "last_1.pgm"]


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_python_continues_the_commands_table(name):
    grab(f"{SIM} -n 2 -p stats -o {name}")
    before = pathlib.Path(name).read_text()
    pipeline = cugrab.Pipeline("stats")
    with cugrab.TableWriter(name, pipeline, append=True) as table:
        assert table.add(pipeline(np.zeros((4, 8), np.uint8))) == 2
    after = pathlib.Path(name).read_text()
    assert after.startswith(before)
    assert after.count("\n") == before.count("\n") + 1


def quoted(text):
    return "".join('"' + row.replace(",", '","') + '"\n' for row in text.splitlines())


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.csv", lambda text: "\ufeff" + text.replace("\n", "\r\n")),
        ("t.csv", quoted),
        ("t.jsonl", lambda text: "\ufeff" + text.replace("\n", "\r\n")),
    ],
)
def test_continue_extends_a_table_that_another_program_has_saved(name, save):
    line = f"{SIM} --continue -p stats -o {name}"
    grab(f"{line} -n 1")
    before = save(read(name)).encode()
    pathlib.Path(name).write_bytes(before)
    assert "warning" not in grab(f"{line} -n 2").stderr
    after = pathlib.Path(name).read_bytes()
    assert after.startswith(before)
    added = after[len(before) :].splitlines(keepends=True)
    assert [re.search(rb"\d+", row)[0] for row in added] == [b"1", b"2"]
    assert {row.endswith(b"\r\n") for row in added} == {b"\r" in before}


@pytest.mark.parametrize(("separator", "encoding"), [(";", "utf-8"), (",", "utf-16")])
def test_continue_refuses_a_table_that_new_rows_would_not_match(separator, encoding):
    line = f"{SIM} -n 1 --continue -p stats -o t.csv"
    grab(line)
    before = read("t.csv").replace(",", separator).encode(encoding)
    pathlib.Path("t.csv").write_bytes(before)
    assert "cannot continue" in grab(line, status=2).stderr
    assert pathlib.Path("t.csv").read_bytes() == before


def test_continue_refuses_a_table_whose_frame_numbers_it_cannot_read():
    line = f"{SIM} -n 1 --continue -p stats -o t.csv"
    grab(line)
    write("t.csv", read("t.csv").replace("\n0,", "\n0.0,"))
    assert "no whole frame number" in grab(line, status=2).stderr
    write("t.csv", read("t.csv").splitlines(keepends=True)[0])
    grab(line)
    assert [row.split(",")[0] for row in read("t.csv").split()] == ["frame", "0"]


def test_continue_spoils_no_table():
    line = f"{SIM} -n 1 --continue -p stats -o"
    for name, text in [("a.csv", "frame,area\n4,5\n"), ("b.csv", "x,y\n"), ("c.jsonl", "[]\n")]:
        write(name, text)
        assert "cannot continue" in grab(f"{line} {name}", status=2).stderr
        assert read(name) == text
    write("cut.jsonl", f'{{"frame":41,"long":"{"x" * 100000}"}}\n{{"frame":4')
    assert "unfinished line" in grab(f"{line} cut.jsonl").stderr
    assert json.loads(read("cut.jsonl").split()[2])["frame"] == 42


def test_ids_name_the_files_and_never_replace_one():
    grab(f"{SIM} -n 3 -p none -o %03{{id}}.raw")
    first = {name: pathlib.Path(name).read_bytes()[0] for name in names()}
    assert [int(name[:3]) for name in first] == list(first.values())
    assert len(first) == 3
    for name in first:
        write(name, "kept")
    assert grab(f"{SIM} -n 3 -p none -o %03{{id}}.raw").stderr.count("is taken") == 1
    assert len(names()) == 6
    assert {read(name) for name in first} == {"kept"}
    # This camera's ids start again after each two frames.
    restarts = "--set SimUnplugEvery=2 --set SimUnplugTime=0.01"
    grab(f"{SIM} {restarts} -n 5 -p 'none; stats' -o r/%{{id}}.raw -o r/%{{id}}.jsonl")
    assert (len(names("r/*.raw")), len(names("r/*.jsonl"))) == (5, 5)
    assert names("r/*_1.raw")


def test_time_is_the_arrival_in_utc(monkeypatch):
    monkeypatch.setenv("TZ", "XXX-9")
    start = time.time()
    for _ in range(2):
        grab(f"{SIM} -n 2 --continue -o %{{time}}-%d.pgm")
    assert [name[-5] for name in names()] == list("0123")
    for name in names():
        arrival = datetime.datetime.strptime(name[:23], "%Y%m%dT%H%M%S.%f%z")
        assert start < arrival.timestamp() < time.time()
    assert "unknown field" in grab(f"{SIM} -n 1 -o %{{tiem}}.pgm", status=2).stderr


def test_only_a_log_has_times_and_status_lines():
    write("a.pgm", "")
    line = f"{SIM} --seconds 0.4 --status-interval 0.1 -o a.pgm"
    log = grab(line).stderr
    assert all(re.match(STAMP + "cugrab: ", row) for row in log.splitlines())
    assert re.search(r"status: .* [1-9]\d* frames", log)
    screen, terminal = pty.openpty()
    subprocess.run(
        ["cugrab", "grab", "--device", "cpu", *line.split()], stderr=terminal, check=True
    )
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert shown.startswith("cugrab: warning")
    assert "status:" not in shown


@needs_source
@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit():
    # systemd looks for the program only where packages install it.
    unit = UNIT.read_text().replace("ExecStart=cugrab ", f"ExecStart={shutil.which('cugrab')} ")

    def verify(text):
        write("cugrab@belt.service", text)
        command = ["systemd-analyze", "verify", "--man=no", "./cugrab@belt.service"]
        result = subprocess.run(command, capture_output=True, text=True)
        return result.returncode, [row for row in result.stderr.splitlines() if "cugrab" in row]

    assert verify(unit) == (0, [])
    assert verify(unit.replace("RestartSec", "RestartSecs"))[1]


@needs_source
def test_the_manuals_service_survives_a_restart():
    page = (ROOT / "docs/service.md").read_text()
    write("belt.toml", re.search(r"```toml\n(.*?)```", page, re.S)[1])
    for line in re.findall(r"^\$ cugrab grab (.*)", page, re.M):
        # A smaller count, and a condition that holds at once, keep the test short.
        grab(line.replace("-n 80", "-n 2 --save-if blobs.count"))
    assert names("rejects/*")[1].startswith("000001-")
    command = re.search(r"^ExecStart=(.*)", UNIT.read_text(), re.M)[1].replace("%i", "belt")
    assert f"`{command}`" in page
    with started(command.replace("/etc/cugrab/", "") + " --status-interval 0.1 --json") as process:
        await_line(process, "continuing from frame number 4.")
        while " 0 frames" in await_line(process, " selected"):
            pass
        process.send_signal(signal.SIGTERM)
        delivered = json.loads(process.communicate(timeout=60)[0])["cameras"][0]["delivered"]
        assert process.returncode == 0
    frames = {row.split(",")[0] for row in read("parts.csv").split()[1:]}
    assert delivered > 0
    assert frames == {str(number) for number in range(4 + delivered)}
