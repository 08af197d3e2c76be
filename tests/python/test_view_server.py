import contextlib
import io
import re
import socket
import subprocess
import types

import numpy as np
import pytest
from conftest import enter_private_network
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families
from viewer import SMALL, eventually


def decoded(response):
    return np.asarray(Image.open(io.BytesIO(response.body)))


@pytest.fixture
def still(tmp_path):
    pixels = np.random.default_rng(1).integers(0, 256, (300, 400, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "still.png")
    return pixels


def test_the_picture_is_scaled_cropped_and_exact_where_pixels_show(view, still, device):
    viewer = view("-c", "file:still.png", "-p", "flip axis=x", "--device", device)
    small = viewer.picture("max_width=100&max_height=100")
    assert (small.headers["Content-Type"], decoded(small).shape) == ("image/jpeg", (75, 100, 3))
    assert decoded(small).mean() == pytest.approx(still.mean(), abs=2)
    assert sum(small.about["stats"]["histogram"]) == 300 * 400

    close = viewer.picture("x=395&y=7&width=20&height=10")
    assert close.about["part"] == {"x": 380, "y": 7, "width": 20, "height": 10}
    assert np.array_equal(decoded(close), still[7:17, ::-1][:, 380:])
    assert np.array_equal(decoded(viewer.ask("/cameras/0/snapshot.png")), still[:, ::-1])


@pytest.mark.parametrize(
    ("pixel_format", "pipeline", "shape"),
    [
        ("BayerRG12p", "none", (480, 640, 3)),
        ("YUV422_8", "stats", (480, 640, 3)),
        ("Mono10p", "convert bits=f32", (480, 640)),
        ("Mono8", "resize width=64 height=32 | tensor", (32, 64)),
        ("BayerBG8", "a: stats; b: tensor", (480, 640, 3)),
    ],
)
def test_any_pipeline_has_a_picture(view, device, pixel_format, pipeline, shape):
    viewer = view(*SMALL, f"--set=PixelFormat={pixel_format}", "-p", pipeline, "--device", device)
    first = viewer.picture()
    assert decoded(first).shape == shape
    assert decoded(first).std() > 10
    eventually(lambda: viewer.picture(f"after={first.about['number']}").body != first.body)
    assert decoded(viewer.ask("/cameras/0/snapshot.png")).shape == shape


def test_a_detector_runs_and_is_recorded_behind_the_page(view, model_file, tmp_path):
    (tmp_path / "m.onnx").symlink_to(model_file)
    viewer = view(*SMALL, "-p", "detect model=m.onnx", "-o", "boxes.jsonl", "--record", "r")
    assert [box["class"] for box in viewer.picture().about["boxes"]] == [2]
    camera = viewer.stop()["cameras"][0]
    assert camera["recorded"] + camera["unrecorded"] == camera["delivered"] > 0


@pytest.mark.parametrize("first", ["", "raw: none; "])
def test_the_largest_blobs_come_with_the_cameras_frame(view, tmp_path, first):
    dots = np.full((40, 40), 30, np.uint8)
    dots[::4, ::4] = 200
    dots[36:39, 36:39] = 200
    np.save(tmp_path / "dots.npy", dots)
    picture = view("-c", "file:dots.npy", "-p", f"{first}threshold value=99 | blobs").picture()
    about = picture.about
    assert (about["blob_count"], len(about["blobs"]), about["overflow"]) == (100, 64, False)
    assert about["blobs"][0].items() >= {"area": 9, "x1": 36, "y2": 39}.items()
    assert about["stats"]["minimum"] == 30


def test_features_are_set_and_downloaded_but_name_no_file(view, still):
    viewer = view(*SMALL)
    assert viewer.set("Gain", 6.5).status == 204
    assert b"\t6.5\n" in viewer.ask("/cameras/0/settings.pfs").body.replace(b"\r", b"")
    wrong = viewer.set("Gain", 1e9)
    assert (wrong.status, viewer.feature("Gain")) == (400, 6.5)
    assert b"Gain" in wrong.body
    for name in ("SimImages", " SimImages ", "simimages"):
        assert viewer.set(name, "still.png").status in (400, 403)
    assert viewer.set("SimImages", "still.png").status == 403
    assert viewer.feature("SimImages") == ""
    for path in ("/still.png", "/../still.png", "/cameras/0/../../still.png", "/cameras/1/picture"):
        assert viewer.ask(path).status == 404
    for body in ("", "[]", '{"name": 3}', '{"name": "Gain", "value": []}', "[" * 4000):
        assert (
            viewer.ask("/cameras/0/features", body, Content_Type="application/json").status == 400
        )
    for query in ("max_width=0", "width=5", "after=x", "x=-1&width=1&height=1"):
        assert viewer.ask(f"/cameras/0/picture?{query}").status == 400


def test_metrics_are_prometheus_text(view, still, tmp_path):
    name = 'a"b\\c\n.png'
    (tmp_path / "still.png").rename(tmp_path / name)
    viewer = view("-c", "sim", "-c", f"file:{name}", "--set", "0:SimFrameLoss=0.5")
    eventually(lambda: viewer.camera()["lost"] > 0)
    viewer.picture()  # A loss can be counted before the first frame's latency is.
    families = text_string_to_metric_families(viewer.ask("/metrics").body.decode())
    samples = {(s.name, s.labels["id"]): s.value for family in families for s in family.samples}
    assert samples["cugrab_frames_lost_total", "sim"] > 0
    assert samples["cugrab_frames_lost_total", 'file:a"b\\c?.png'] == 0
    assert samples["cugrab_latency_seconds_count", "sim"] > 0
    assert samples["cugrab_camera_connected", "sim"] == 1


def test_other_sites_and_hosts_are_refused(view):
    viewer = view(*SMALL)
    own = f"127.0.0.1:{viewer.port}"
    assert viewer.url == f"http://{own}/"
    for headers in [{"Host": "localhost:1"}, {"Host": "[::1]"}, {"Origin": f"http://{own}"}]:
        assert viewer.ask("/state", **headers).status == 200
    for headers in [
        {"Host": "other.test"},
        {"Host": "localhost.other.test"},
        {"Host": "localhost:1@other.test"},
        {"Host": "127.0.0.1.other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ]:
        assert viewer.ask("/state", **headers).status == 403, headers
    body = '{"name": "Gain", "value": 3}'
    assert viewer.ask("/cameras/0/features", body, Content_Type="text/plain").status == 415
    assert viewer.feature("Gain") == 0


def test_any_other_address_needs_the_token(view):
    viewer = view(*SMALL, "--listen", "0.0.0.0", "--allow-host", "board.test")
    assert re.fullmatch("[0-9a-f]{32}", viewer.token)
    for path in ("/", "/state", "/metrics", "/cameras/0/picture", "/cameras/0/settings.pfs"):
        assert viewer.ask(path).status == 401
        assert viewer.ask(f"{path}?token={viewer.token[:-1]}").status == 401
    assert viewer.set("Gain", 3).status == 401
    assert viewer.ask(f"/?token={viewer.token}", Host="board.test:80").status == 200
    assert viewer.ask("/metrics", Authorization=f"Bearer {viewer.token}").status == 200
    assert viewer.ask(f"/?token={viewer.token}", Host="192.0.2.1").status == 403


def answer_to(viewer, request):
    with socket.create_connection(("127.0.0.1", viewer.port), 30) as connection:
        try:
            connection.sendall(request)
            return connection.recv(12)
        except ConnectionError:
            return b""


def test_a_request_is_limited_in_size(view):
    viewer = view(*SMALL)
    post = b"POST /cameras/0/features HTTP/1.1\r\nHost: localhost\r\n"
    assert answer_to(viewer, post + b"Content-Length: 99999999\r\n\r\n") == b"HTTP/1.1 413"
    assert answer_to(viewer, post + b"A: b\r\n" * 9000 + b"\r\n") in (b"HTTP/1.1 431", b"")
    chunks = b"Transfer-Encoding: chunked\r\n\r\n" + b"8\r\n12345678\r\n" * 900 + b"0\r\n\r\n"
    assert answer_to(viewer, post + chunks) in (b"HTTP/1.1 500", b"")


def test_clients_are_limited(view):
    """No request comes first, because a connection that is still closing would free a place."""
    viewer = view(*SMALL)
    get = b"GET /state HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with contextlib.ExitStack() as crowd:
        for _ in range(40):
            crowd.enter_context(socket.create_connection(("127.0.0.1", viewer.port)))
        assert answer_to(viewer, get) == b""
    eventually(lambda: answer_to(viewer, get) == b"HTTP/1.1 200")


def test_stalled_browsers_cost_no_frame(view):
    """Each frame is triggered when the last has come, so any wait for a browser would hang this."""
    large = ["--set=Width=2048", "--set=Height=1536", "--set=TriggerMode=On", "--buffers=2"]
    viewer = view("-c", "sim", *large)

    def take_frame():
        before = viewer.camera()["delivered"]
        viewer.set("TriggerSoftware")
        eventually(lambda: viewer.camera()["delivered"] > before)

    eventually(lambda: viewer.camera()["started"])  # A camera ignores triggers until then.
    take_frame()
    viewer.picture()
    with contextlib.ExitStack() as stalled:
        for path in [b"snapshot.png", b"picture?max_width=4096&max_height=4096"] * 4:
            connection = stalled.enter_context(socket.socket())
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            connection.connect(("127.0.0.1", viewer.port))
            connection.sendall(b"GET /cameras/0/%s HTTP/1.1\r\nHost: localhost\r\n\r\n" % path * 40)
        for _ in range(30):
            take_frame()
        camera = viewer.stop()["cameras"][0]
    assert (camera["sent"], camera["delivered"]) == (31, 31)


def test_a_port_in_use_is_named_before_anything_is_recorded(view, tmp_path):
    command = ["cugrab", "view", *SMALL, "--record", "r", "--port", str(view(*SMALL).port)]
    outcome = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (outcome.returncode, (tmp_path / "r").exists()) == (2, False)
    assert "already in use" in outcome.stderr


@pytest.mark.parametrize("denied", ["pathlib.Path.write_text", "fcntl.ioctl"])
def test_a_network_without_privileges_is_reported_as_missing(monkeypatch, denied):
    """A user of Ubuntu 24.04 can make namespaces, but can do nothing in them."""

    def deny(*_):
        raise PermissionError

    results = iter([-1, 0])  # The network namespace alone, and then with a user namespace.
    libc = types.SimpleNamespace(unshare=lambda _: next(results))
    with monkeypatch.context() as patch:
        patch.setattr("ctypes.CDLL", lambda _: libc)
        patch.setattr("pathlib.Path.write_text", lambda *_: None)
        patch.setattr(denied, deny)
        assert enter_private_network() is False
