"""Two machines, as network namespaces joined by a veth pair. scripts/check-ros runs these tests."""

import itertools
import os
import socket
import subprocess
import time

import pytest
import rclpy
from remote import RemoteNode

# Fast DDS would otherwise pass messages through shared memory, and not across the link.
os.environ["FASTDDS_BUILTIN_TRANSPORTS"] = "UDPv4"
_numbers = itertools.count()


@pytest.fixture(scope="session", autouse=True)
def other_machine():
    """Yields the start of a command line that runs a program at the far end of the link."""
    if [name for _, name in socket.if_nameindex() if _is_up(name)] != ["lo"]:
        pytest.exit("ROS 2 broadcasts, so run these tests through scripts/check-ros.", 1)
    with subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE) as holder:
        while os.readlink(f"/proc/{holder.pid}/ns/net") == os.readlink("/proc/self/ns/net"):
            time.sleep(0.01)
        there = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
        for where, command in [
            ([], f"link add near type veth peer name far netns {holder.pid}"),
            ([], "address add 192.0.2.1/24 dev near"),
            (there, "address add 192.0.2.2/24 dev far"),
            ([], "link set near up"),
            (there, "link set far up"),
            (there, "link set lo up"),
        ]:
            subprocess.run([*where, "ip", *command.split()], check=True)
        while "state UP" not in subprocess.check_output(["ip", "link", "show", "near"], text=True):
            time.sleep(0.05)
        yield there


def _is_up(interface):
    return bool(subprocess.check_output(["ip", "link", "show", "dev", interface, "up"]))


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUGRAB_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def _ros(other_machine):
    rclpy.init(args=[])
    yield
    rclpy.shutdown()


@pytest.fixture
def start(other_machine, _ros):
    """Starts the installed node on the other machine, with these parameters."""
    started = []

    def start_node(**parameters):
        started.append(RemoteNode(other_machine, f"camera{next(_numbers)}", parameters))
        return started[-1]

    yield start_node
    for node in started:
        node.close()
