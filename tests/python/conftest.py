import ctypes
import fcntl
import os
import pathlib
import signal
import socket
import struct

import pytest
from viewer import Viewer


def enter_private_network():
    """Returns whether this process now has a network of its own, with loopback alone.

    GigE discovery broadcasts on every interface. This runs before NumPy is imported, because a
    process with threads cannot enter a user namespace.
    """
    new_net, new_user, set_flags, up = 0x40000000, 0x10000000, 0x8914, 1
    libc = ctypes.CDLL(None)
    user, group = os.getuid(), os.getgid()
    try:
        if libc.unshare(new_net) != 0:
            if libc.unshare(new_user | new_net) != 0:
                return False
            pathlib.Path("/proc/self/setgroups").write_text("deny")
            pathlib.Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
            pathlib.Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
        with socket.socket(type=socket.SOCK_DGRAM) as control:
            fcntl.ioctl(control, set_flags, struct.pack("16sH22x", b"lo", up))
    except OSError:
        # Ubuntu 24.04 lets any user make the namespaces, and then denies every privilege in them.
        return False
    return True


IS_PRIVATE = enter_private_network()


def lack(what, required_by):
    (pytest.fail if required_by in os.environ else pytest.skip)(what)


@pytest.fixture(scope="session", autouse=True)
def _surroundings(tmp_path_factory):
    if not IS_PRIVATE:
        lack("cannot make a network namespace; run the tests as root", "CI")
    os.environ.setdefault("CUGRAB_CACHE", str(tmp_path_factory.mktemp("cache")))
    # A shell's background job ignores Ctrl-C, and so would the programs that the tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def gpu():
    import cugrab

    if cugrab.Camera("sim").device == "cpu":
        lack("there is no GPU", "CUGRAB_REQUIRE_GPU")
    return "cuda:0"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


@pytest.fixture
def counter():
    """Opens quick, small simulated cameras whose every sample is the frame's id."""
    import cugrab

    def open_camera(**options):
        camera = cugrab.Camera("sim", **options)
        camera.features.update(Width=64, Height=48, Scene="FrameId", AcquisitionFrameRate=1000)
        return camera

    return open_camera


@pytest.fixture
def view(tmp_path):
    """Starts `cugrab view` with the given arguments, and at the end expects it to stop cleanly."""
    viewers = []

    def start(*arguments):
        viewers.append(Viewer(tmp_path, *arguments))
        return viewers[-1]

    yield start
    for viewer in viewers:
        viewer.stop()


@pytest.fixture
def model_file(tmp_path):
    """Takes 1x3x32x32. Gives one box in YOLOv10's layout, and the channels' means."""
    import onnx

    import cugrab

    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 13]>
        tiny (float[1, 3, 32, 32] x) => (float[1, 1, 6] found, float[1, 3] means) {
            found = Constant<value = float[1, 1, 6] {4, 8, 20, 16, 0.75, 2}>()
            means = ReduceMean<axes = [2, 3], keepdims = 0>(x)
        }""")
    path = tmp_path / "it's a | model.onnx"
    onnx.save(model, path)
    try:
        cugrab.Model(path, device="cpu")
    except cugrab.InputError as error:
        if "scripts/setup" not in str(error):
            raise
        lack(str(error), "CI")
    return path
