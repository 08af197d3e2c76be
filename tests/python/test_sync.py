"""Action commands, PTP and camera events, on the simulator and against other people's programs."""

import contextlib
import itertools
import json
import subprocess
import sys
import time

import pytest
from command import cugrab_command, refusal
from packet_capture import capturing_loopback, needs_tshark
from test_makers_cameras import DESCRIPTIONS, SERVER, serve  # noqa: F401
from test_network import far_side, run, simulate  # noqa: F401

import cugrab

MS = 1_000_000
TWO = ["grab", "-c", "sim-gige", "-c", "sim-gige", "--set", "Height=8", "-p", "none"]


@pytest.fixture
def pair():
    with contextlib.ExitStack() as stack:
        cameras = [stack.enter_context(cugrab.Camera("sim-gige", device="cpu")) for _ in range(2)]
        for camera in cameras:
            camera.features.update(Width=64, Height=8, SimPtpLockTime=0)
        cameras[1].features.update(SimClockOffset=3600, SimClockDrift=500)
        yield cameras


def test_one_action_fires_its_own_cameras_once(pair):
    with cugrab.ActionTrigger(pair, timeout=30) as trigger:
        streams = [camera.frames(timeout=30) for camera in pair]
        assert cugrab.send_action(pair[0].info.address, (trigger.keys.device_key, 2, 1)) == {}
        assert cugrab.send_action(pair[0].info.address, (trigger.keys.device_key, 1, 2)) == {}
        assert trigger.fire() == ["accepted"] * 2
        assert [next(frames).id for frames in streams] == [1, 1]
        assert [camera.features["SimFrameCount"] for camera in pair] == [1, 1]
        with pytest.raises(cugrab.InputError, match="already has"):
            cugrab.ActionTrigger(pair)
        with pytest.raises(cugrab.InputError, match="Synchronize"):
            trigger.fire_at(1)
        assert cugrab.send_action(pair[0].info.address, trigger.keys, ticks=1, timeout=30) == {
            pair[0].info.address: "no_clock"
        }


def test_scheduled_actions_fire_in_the_order_of_their_times(pair):
    cugrab.synchronize_clocks(pair)
    with cugrab.ActionTrigger(pair, timeout=30) as trigger:
        streams = [camera.frames(timeout=30) for camera in pair]
        first = trigger.camera_time_ns() + 500 * MS
        assert trigger.fire_at(first + MS) == trigger.fire_at(first) == ["accepted"] * 2
        for due in (first, first + MS):
            assert all(abs(next(frames).camera_time_ns - due) < 10 for frames in streams)
        assert trigger.fire_at(first) == ["late"] * 2
        assert all(next(frames).id == 3 for frames in streams)
        answers = [trigger.fire_at(first + 10**12)[0] for _ in range(257)]
        assert answers == ["accepted"] * 256 + ["queue_full"]


@pytest.mark.parametrize(
    ("masters", "cause"),
    [
        (("External", "None"), "camera 1 .* is Listening. Not all are locked"),
        (("OwnClock", "OwnClock"), "different masters"),
        (("External", "OwnClock"), "different masters"),
    ],
)
def test_clocks_that_do_not_agree_are_an_error(pair, masters, cause):
    for camera, master in zip(pair, masters, strict=True):
        camera.features["SimPtpMaster"] = master
    with pytest.raises(cugrab.CameraError, match=cause):
        cugrab.synchronize_clocks(pair, timeout=0.05)


@pytest.mark.parametrize("extended", [False, True])
def test_each_event_arrives_once_over_a_lossy_link(pair, extended):
    camera = pair[1]
    camera.features.update(SimPacketLoss=0.1, SimExtendedIds=extended, ExposureTime=700)
    with cugrab.NotificationListener(camera, "ExposureStart", "ExposureEnd") as listener:
        taken = {frame.id: frame.camera_time_ns for frame in camera.frames(8, on_event=print)}
        events = [listener.get(30) for _ in range(16)]
    names = ["ExposureStart", "ExposureEnd"]
    assert [(e.frame_id, e.name) for e in events] == list(itertools.product(range(1, 9), names))
    delays = {(e.name, e.camera_time_ns - taken[e.frame_id]) for e in events if e.frame_id in taken}
    assert delays == {("ExposureStart", 0), ("ExposureEnd", 700_000)}
    assert camera.features["EventNotification"] == "Off"


def test_everything_survives_a_loss_of_power(pair):
    cugrab.synchronize_clocks(pair)
    pair[0].features["SimUnplugTime"] = 0.3
    with (
        cugrab.ActionTrigger(pair, timeout=0.05) as trigger,
        cugrab.NotificationListener(pair[0], "ExposureStart") as listener,
    ):
        frames = pair[0].frames(timeout=0.05, on_event=print)
        trigger.camera_time_ns()
        with contextlib.suppress(cugrab.CameraError):
            pair[0].execute("SimUnplug")
        give_up, frame, times = time.monotonic() + 60, None, []
        while frame is None:
            assert time.monotonic() < give_up
            times.append(trigger.camera_time_ns() + 200 * MS)
            trigger.fire_at(times[-1])
            with contextlib.suppress(TimeoutError):
                frame = next(frames)
        assert pair[0].counts.reconnects == 1
        assert frame.camera_time_ns >= times[0]
        assert listener.get(30).camera_time_ns == frame.camera_time_ns


@pytest.mark.parametrize("ptp", [[], ["--ptp", "--action-lead", 300]])
def test_the_command_fires_matches_and_logs(tmp_path, ptp):
    log = tmp_path / "events.jsonl"
    actions = ["--trigger", "Action", "--trigger-rate", 50, "--set", "1:SimClockOffset=99", *ptp]
    events = ["--event", "ExposureStart", "--event-log", log]
    result = cugrab_command(*TWO, *actions, *events, "--match", "time", "-n", 5, "--json")
    assert all(camera["delivered"] >= 5 for camera in json.loads(result.stdout)["cameras"])
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    first = {line["camera"]: line["camera_time_ns"] for line in lines if line["frame_id"] == 1}
    assert (abs(first[0] - first[1]) < 10) == bool(ptp)
    assert ("PTP: Slave, Slave" in result.stderr) == bool(ptp)


def test_bad_requests_name_their_cause(pair):
    assert "no action commands" in refusal("grab", "-c", "sim", "--trigger", "Action")
    assert "has no PTP" in refusal("grab", "-c", "sim", "--ptp")
    assert "GigE Vision" in refusal("grab", "-c", "sim", "--event", "ExposureEnd")
    assert "ExposureEnd" in refusal(*TWO, "--event", "Sunrise")
    assert "--trigger Action" in refusal(*TWO, "--ptp", "--action-lead", 5)
    never = ["--set", "SimPtpMaster=None", "--ptp", "--ptp-timeout", 0.1]
    assert "is Listening" in cugrab_command(*TWO, *never, status=1).stderr
    for call in [
        lambda: cugrab.ActionTrigger([]),
        lambda: cugrab.ActionTrigger([pair[0], pair[0]]),
        lambda: cugrab.ActionTrigger(pair, keys=(1, 1, 0)),
        lambda: cugrab.ActionTrigger(pair, keys=(1 << 32, 1, 1)),
        lambda: cugrab.send_action("camera", (1, 1, 1)),
        lambda: cugrab.synchronize_clocks(pair, timeout=float("nan")),
        lambda: cugrab.synchronize_clocks([pair[0], cugrab.Camera("sim", device="cpu")]),
        lambda: cugrab.NotificationListener(pair[0]),
    ]:
        with pytest.raises(cugrab.InputError):
            call()
    assert cugrab.ptp_state(pair[0]).status == "Disabled"


def makers(*cases):
    absent = not (SERVER.exists() and DESCRIPTIONS)
    skip = pytest.mark.skipif(absent, reason="CUGRAB_TEST_DATA has no makers' descriptions")
    return [pytest.param(*case, marks=skip) for case in cases]


@pytest.mark.parametrize(
    ("name", "switch", "on", "status", "source"),
    makers(
        ("AVT_GC1380CH", "PtpMode", "Auto", "PtpStatus", None),
        ("AVT_Manta_G235C", "PtpMode", "Auto", "PtpStatus", "Action0"),
        ("Basler-a2A2600-20gmBAS", "PtpEnable", True, "PtpStatus", "Action1"),
        ("Basler-acA1920-25gm", None, None, None, "Action1"),
        ("FLIR-BFS-PGE-23S6C", "GevIEEE1588", True, "GevIEEE1588StatusLatched", "Action0"),
        ("FLIR_ORX_10G_51S5M", "GevIEEE1588", True, "GevIEEE1588Status", None),
    ),
)
def test_each_makers_names(serve, name, switch, on, status, source):  # noqa: F811
    with serve(name) as served, cugrab.Camera("127.0.0.1", device="cpu") as camera:
        # The descriptions ask this register whether the camera has events, actions and PTP.
        served.registers.write(0x934, (0xC00A005B).to_bytes(4, "big"))
        if switch:
            served.set(switch, "Off" if on == "Auto" else False)
            served.set(status, "Syncing" if name == "AVT_GC1380CH" else "Listening")
            with pytest.raises(cugrab.CameraError, match=r"is (Syncing|Listening)"):
                cugrab.synchronize_clocks([camera], timeout=0)
            assert served.value(switch) == on
            served.set(status, "Master")
            cugrab.synchronize_clocks([camera], timeout=0)
        else:
            with pytest.raises(cugrab.InputError, match="has no PTP"):
                cugrab.synchronize_clocks([camera])
        if source:
            with cugrab.ActionTrigger([camera], keys=(7, 8, 9)):
                keys = ["ActionDeviceKey", "ActionGroupKey", "ActionGroupMask", "TriggerSource"]
                assert [served.value(key) for key in keys] == [7, 8, 9, source]
        else:
            with pytest.raises(cugrab.InputError, match="no action commands"):
                cugrab.ActionTrigger([camera])
        with cugrab.NotificationListener(camera, "ExposureEnd"):
            assert camera.features["EventNotification"] in ("On", "GenICamEvent")


def test_viva_genicams_camera_takes_actions_and_sends_events():
    testing = pytest.importorskip("viva_genicam.testing")
    with testing.FakeGigeCamera(64, 48, 50) as fake:
        assert cugrab.send_action("127.0.0.1", (0x42, 1, 1), timeout=30) == {
            "127.0.0.1": "accepted"
        }
        assert cugrab.send_action("127.0.0.1", (0x43, 1, 1)) == {}
        assert fake.actions() == 1
        with (
            cugrab.Camera("127.0.0.1", device="cpu") as camera,
            cugrab.NotificationListener(camera, "ExposureEnd") as listener,
        ):
            times = {frame.id: frame.camera_time_ns for frame in camera.frames(3, timeout=30)}
            event = listener.get(30)
            assert event.name == "ExposureEnd"
            assert abs(event.camera_time_ns - times[event.frame_id]) < 1000 * MS


def test_viva_genicam_fires_the_simulator(pair):
    viva = pytest.importorskip("viva_genicam")
    cugrab.synchronize_clocks(pair)
    with cugrab.ActionTrigger(pair) as trigger:
        frames = pair[0].frames(timeout=30)
        due = trigger.camera_time_ns() + 500 * MS
        assert viva.send_action(*trigger.keys, due, pair[0].info.address, 400).acks == 1
        assert abs(next(frames).camera_time_ns - due) < 10


@needs_tshark
def test_tshark_reads_the_actions_and_the_events(pair, tmp_path):
    capture = tmp_path / "sync.pcapng"
    cugrab.synchronize_clocks(pair)
    pair[1].features["SimExtendedIds"] = True
    with capturing_loopback(capture):
        trigger = cugrab.ActionTrigger(pair, keys=(7, 8, 9), timeout=30)
        listeners = [cugrab.NotificationListener(camera, "ExposureEnd") for camera in pair]
        with contextlib.closing(pair[0].frames()), contextlib.closing(pair[1].frames()):
            trigger.fire()
            trigger.fire_at(12345)
            events = [listener.get(30) for listener in listeners for _ in range(2)]

    # Events use ports of their own, which tshark must be told.
    read = ["tshark", "-r", capture, "-d", "udp.port==1024-65535,gvcp", "-T", "json"]
    read += ["-Y", "gvcp.cmd.command in {0x100, 0xc0} || gvcp.ack in {0x101, 0xc1}"]
    text = subprocess.run(read, capture_output=True, text=True, check=True).stdout
    fields = []
    json.loads(text, object_pairs_hook=fields.extend)

    def values(name):
        return {int(value, 0) for key, value in fields if key == f"gvcp.cmd.{name}"}

    assert "_ws.malformed" not in text
    keys = [values(f"action.{name}") for name in ("devicekey", "groupkey", "groupmask", "time")]
    assert keys == [{7}, {8}, {9}, {12345}]
    assert values("status") == {0, 0x8016}
    assert values("event.timestamp") == {event.camera_time_ns for event in events}


PYLON = """
import sys
from pypylon import pylon
layer = pylon.TlFactory.GetInstance().CreateTl("BaslerGigE")
print(flush=True)
for line in sys.stdin:
    if int(line):
        print(layer.IssueScheduledActionCommandWait(7, 8, 9, int(line), "10.9.0.255", 5000, 1))
    else:
        print(layer.IssueActionCommandWait(7, 8, 9, "10.9.0.255", 5000, 1))
    sys.stdout.flush()
"""


@pytest.fixture
def served_on_veth(far_side):  # noqa: F811
    run("ip address add 10.9.0.1/24 brd + dev near")
    run(f"{far_side} ip address add 10.9.0.2/24 brd + dev far")
    with (
        simulate("--address 10.9.0.2 --set Height=8", far_side),
        cugrab.Camera("10.9.0.2", device="cpu") as camera,
    ):
        yield camera


def test_a_broadcast_reaches_a_camera_on_a_real_interface(served_on_veth):
    with cugrab.ActionTrigger([served_on_veth], timeout=30) as trigger:
        frames = served_on_veth.frames(timeout=30)
        assert trigger.fire() == ["accepted"]
        assert next(frames).id == 1


def test_pypylon_fires_the_simulator(request):
    if subprocess.run([sys.executable, "-c", "import pypylon"], capture_output=True).returncode:
        pytest.skip("pypylon is not installed")
    camera = request.getfixturevalue("served_on_veth")
    cugrab.synchronize_clocks([camera])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        cugrab.ActionTrigger([camera], keys=(7, 8, 9)) as trigger,
        subprocess.Popen([sys.executable, "-c", PYLON], **pipes) as pylon,
    ):
        frames = camera.frames(timeout=30)
        pylon.stdout.readline()
        for is_scheduled in (False, True):
            due = trigger.camera_time_ns() + 500 * MS if is_scheduled else 0
            print(due, file=pylon.stdin, flush=True)
            answer = pylon.stdout.readline()
            assert "True" in answer
            assert "10.9.0.2" in answer
            frame = next(frames)
        assert (frame.id, abs(frame.camera_time_ns - due) < 10) == (2, True)


@pytest.mark.parametrize("has_ptp", [False, True])
def test_a_started_trigger_fires_until_it_stops(pair, has_ptp):
    if has_ptp:
        cugrab.synchronize_clocks(pair)
    with cugrab.ActionTrigger(pair, timeout=30) as trigger:
        with pytest.raises(cugrab.InputError, match="rate_hz"):
            trigger.start(0)
        streams = [camera.frames(5, timeout=30) for camera in pair]
        trigger.start(rate_hz=20)
        assert "firing at 20 Hz" in repr(trigger)
        assert [[frame.id for frame in frames] for frames in streams] == [[1, 2, 3, 4, 5]] * 2
        trigger.stop()
        time.sleep(0.1)  # The last action may have been scheduled.
        with pytest.raises(TimeoutError):
            next(pair[0].frames(timeout=0.2))


def test_matching_knows_that_the_clocks_are_synchronized(pair, monkeypatch):
    matcher, chosen = cugrab._core.Matcher, []
    monkeypatch.setattr(cugrab._core, "Matcher", lambda *a: chosen.append(a[3]) or matcher(*a))
    cugrab.matched(*pair).close()
    cugrab.synchronize_clocks(pair)
    cugrab.matched(*pair).close()
    cugrab.matched(*pair, synchronized_clocks=False).close()
    pair[1].features.PtpEnable = False
    cugrab.matched(*pair).close()
    assert chosen == [False, True, False, False]
