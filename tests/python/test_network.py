"""`cugrab simulate` and `cugrab ip`, on loopback and across a veth pair."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import struct
import subprocess
import time

import numpy as np
import pytest

import cugrab

SMALL = {"Width": 64, "Height": 48, "Scene": "FrameId", "AcquisitionFrameRate": 200}
FAR = "SIM-A9FE0709"  # The simulator at 169.254.7.9.


def run(line, status=0):
    result = subprocess.run(line.split(), capture_output=True, text=True, timeout=60)
    assert result.returncode == status, result.stderr
    return result.stdout if status == 0 else result.stderr


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def listed():
    return {camera.serial: camera for camera in cugrab.list_cameras("gige")}


def takes_frames(name):
    with cugrab.Camera(name, device="cpu") as camera:
        camera.features.update(SMALL)
        whole = [np.all(f.numpy() == f.id % 256) for f in camera.frames(3, timeout=30)]
    return whole == [True] * 3


@contextlib.contextmanager
def simulate(options, prefix=""):
    command = f"{prefix} cugrab simulate --json {options}".split()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield json.loads("".join(iter(server.stdout.readline, "}\n")) + "}")
        finally:
            server.terminate()
    assert server.returncode == 0


class Client:
    """Speaks the control protocol, and sends no heartbeat."""

    def __init__(self, address):
        self.camera = (address, 3956)
        self.id = 0
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.settimeout(10)

    def ask(self, command, *words):
        self.id += 1
        header = struct.pack(">4H", 0x4201, command, 4 * len(words), self.id)
        self.socket.sendto(header + struct.pack(f">{len(words)}I", *words), self.camera)
        answer = self.socket.recv(576)
        status = int.from_bytes(answer[:2], "big")
        return status, *(word for (word,) in struct.iter_unpack(">I", answer[8:]))

    def close(self):
        self.socket.close()


@pytest.fixture
def far_side():
    """Returns the words that run a command at 169.254.7.9. This side is at 192.168.1.2/24."""
    if os.geteuid() != 0 or not shutil.which("ip"):
        pytest.skip("a veth pair needs root and iproute2")
    holder = ["unshare", "--net", "sh", "-c", "echo; read line"]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as far:
        far.stdout.readline()
        there = f"nsenter --net --target {far.pid}"
        run(f"ip link add near type veth peer name far netns {far.pid}")
        try:
            for address in ("169.254.7.9/16", "169.254.7.10/16"):
                run(f"{there} ip address add {address} dev far")
            run("ip address add 192.168.1.2/24 dev near")
            run(f"{there} ip link set far up")
            run("ip link set near up")
            while "state UP" not in run("ip link show near"):
                time.sleep(0.05)
            yield there
        finally:
            run("ip link delete near")


def test_simulators_run_side_by_side_and_serve_one_client_after_another():
    with simulate("--set Gain=3") as first, cugrab.SimulatorServer("127.0.0.9") as second:
        assert listed() == {
            "SIM-7F000001": cugrab.CameraInfo(**first),
            "SIM-7F000009": second.info,
        }
        assert [takes_frames(name) for name in ("127.0.0.1", "127.0.0.9", "127.0.0.1")] == [1] * 3
        with cugrab.Camera("02:00:7f:00:00:01", device="cpu") as camera:
            assert camera.features.Gain == 3
        assert "cannot have port 3956 at 127.0.0.1" in run("cugrab simulate", 2)
    cugrab.SimulatorServer("127.0.0.9").close()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--address 0.0.0.0", "Choose from: 127.0.0.1 (lo)"),
        ("--address 127.255.255.255", "is none"),
        ("--address 192.0.2.1", "is none"),
        ("--set Wdth=3", "Did you mean Width"),
        ("--set Width", "NAME=VALUE"),
        ("--set DeviceReset=1", "is a command"),
        ("--set SimImages=absent.png", "absent.png"),
        ("--set Scene=Images", "Set SimImages"),
    ],
)
def test_simulate_refuses_bad_input_at_once(options, cause):
    assert cause in run(f"cugrab simulate {options}", 2)


def test_the_served_images_are_back_after_a_power_cut(tmp_path):
    picture = np.arange(48 * 64, dtype="u1").reshape(48, 64)
    cugrab.write_image(tmp_path / "a.png", picture)
    with cugrab.SimulatorServer(features={"SimImages": tmp_path / "a.png", "SimUnplugTime": 0.1}):
        for _ in range(2):
            with cugrab.Camera("127.0.0.1", device="cpu") as camera:
                assert np.array_equal(next(camera.frames(1, timeout=30)).numpy(), picture)
            cugrab.reset_camera("127.0.0.1")


def test_a_silent_clients_control_and_stream_end_at_the_heartbeat_timeout():
    read, write, privilege, heartbeat, port, denied = 0x80, 0x82, 0xA00, 0x938, 0xD00, 0x8006
    with (
        cugrab.SimulatorServer(),
        contextlib.closing(Client("127.0.0.1")) as crashed,
        contextlib.closing(Client("127.0.0.1")) as other,
    ):
        assert crashed.ask(write, privilege, 2, port, 5000, heartbeat, 60_000) == (0, 3)
        assert crashed.ask(write, 0x24, 1) == (0x8004,)
        assert other.ask(read, privilege, port) == (0, 2, 5000)
        assert other.ask(write, privilege, 2) == (denied,)
        assert "in use" in run("cugrab ip 192.168.1.9/24", 2)
        assert crashed.ask(write, heartbeat, 500) == (0, 1)
        time.sleep(0.6)
        assert other.ask(read, privilege, port) == (0, 0, 0)
        assert other.ask(write, privilege, 1, heartbeat, 60_000) == (0, 2)
        assert crashed.ask(read, privilege) == (denied,)


@needs("arv-tool-0.8")
@needs("arv-camera-test-0.8")
def test_araviss_tools_find_the_simulator_and_stream_from_it():
    with cugrab.SimulatorServer(features=SMALL) as server:
        assert f"{server.info.id} (127.0.0.1)" in run("arv-tool-0.8")
        assert "Width = 80" in run("arv-tool-0.8 --address 127.0.0.1 control Width=80")
        report = run("arv-camera-test-0.8 --name 127.0.0.1 --duration 1 --no-packet-socket")
    assert re.search(r"image width += 80\n", report)
    assert re.search(r"n_completed_buffers += [1-9]", report)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("10.0.0.5", "with a prefix length"),
        ("10.0.0.256/24", "no IPv4 address"),
        *((f"10.0.0.5/{prefix}", "from 1 to 30") for prefix in ("", 0, 31, -1, "24x", 2**32 + 24)),
        ("10.0.0.64/26", "network address of 10.0.0.64/26"),
        ("10.0.0.63/26", "broadcast address of 10.0.0.0/26"),
        ("224.0.0.5/24", "multicast"),
        ("127.0.0.5/8", "loopback"),
        ("0.0.0.5/24", "reserved"),
        ("240.0.0.5/24", "reserved"),
    ],
)
def test_an_invalid_address_is_refused(address, cause):
    with pytest.raises(cugrab.InputError, match=cause):
        cugrab.set_camera_address("", address)


def test_the_suggested_address_reaches_a_camera_on_the_wrong_subnet(far_side):
    with simulate("--address 169.254.7.9", far_side), simulate("--address 169.254.7.10", far_side):
        commands = [re.search("`(.*)`", camera.problem)[1] for camera in listed().values()]
        assert commands == [
            f"cugrab ip -c {FAR} 192.168.1.3/24",
            "cugrab ip -c SIM-A9FE070A 192.168.1.4/24",
        ]
        run(f"{far_side} ip address add 192.168.1.3/24 dev far")
        assert "until it restarts" in run(commands[0])
        assert takes_frames("192.168.1.3")
        with cugrab.Camera("192.168.1.3", device="cpu") as camera, pytest.raises(cugrab.InputError):
            camera.features.SimImages = os.path.dirname(__file__)

        for address, cause in [
            ("192.168.1.3/24", FAR),
            ("192.168.1.2/24", "this machine's own address on near"),
            ("192.168.1.255/16", "broadcast address of 192.168.1.0/24"),
        ]:
            assert cause in run(f"cugrab ip -c 169.254.7.10 {address}", 2)
        cugrab.reset_camera("192.168.1.3")
        assert listed()[FAR].address == "169.254.7.9"


def test_a_persistent_address_lasts_through_a_restart(far_side):
    run(f"{far_side} ip address add 192.168.1.20/24 dev far")
    with simulate("--address 169.254.7.9", far_side):
        assert "reaches neither" in run("cugrab ip 10.0.0.5/24 --persistent", 2)
        moved = cugrab.set_camera_address("169.254.7.9", "192.168.1.20/24", persistent=True)
        assert (moved.serial, moved.address, moved.problem) == (FAR, "192.168.1.20", "")
        cugrab.reset_camera("192.168.1.20")
        assert takes_frames("192.168.1.20")


def test_a_simulator_answers_only_on_the_interface_of_its_address(far_side):
    run(f"{far_side} ip address add 192.168.1.20/24 dev far")
    with cugrab.SimulatorServer("127.0.0.1"), cugrab.SimulatorServer("192.168.1.2"):
        seen = json.loads(run(f"{far_side} cugrab list --json"))
        assert [c["address"] for c in seen if c["transport"] == "gige"] == ["192.168.1.2"]
        assert takes_frames("192.168.1.2")


@needs("tshark")
def test_tshark_reads_forceip(far_side):
    fields = ["macaddress", "ip", "subnetmask", "defaultgateway"]
    command = ["tshark", "-i", "near", "-l", "-a", "duration:30", "-T", "fields"]
    command += ["-Y", "gvcp.cmd.command == 4", *(f"-egvcp.cmd.forceip.{name}" for name in fields)]
    with (
        simulate("--address 169.254.7.9", far_side),
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tshark,
    ):
        try:
            if not any(b"Capture started" in line for line in tshark.stderr):
                pytest.skip("tshark may not capture")
            assert "no address in that subnet" in run("cugrab ip 10.1.2.3/20 --json")
            seen = tshark.stdout.readline().decode().split()
        finally:
            tshark.send_signal(signal.SIGINT)
    assert seen == ["02:00:a9:fe:07:09", "10.1.2.3", "255.255.240.0", "0.0.0.0"]


def test_a_camera_that_acknowledges_forceip_but_stays_is_a_failure():
    testing = pytest.importorskip("viva_genicam.testing")
    with testing.FakeGigeCamera(64, 48, 5):
        message = run("cugrab ip -c 127.0.0.1 192.168.1.9/24", 1)
    assert "acknowledged but did not take the address 192.168.1.9/24" in message
