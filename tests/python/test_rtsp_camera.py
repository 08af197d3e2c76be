"""RTSP streams as cameras. cugrab serves them, behind a relay that asks for a password."""

import base64
import contextlib
import json
import pathlib
import re
import socket
import threading

import numpy as np
import pytest
from command import cugrab_command, refusal
from test_rtsp_server import ADDRESS, SIM, serving
from videos import with_video_tools  # noqa: F401

import cugrab

PASSWORD = "s3cret/@word"
GUARDED = f"rtsp://me:{PASSWORD}@127.0.0.1:8555/camera"


class Relay:
    """Passes clients on to the server. It leaves out as many RTP packets as `to_lose` says."""

    def __init__(self):
        self.to_lose = 0
        self.listener = socket.create_server(("127.0.0.1", 8555))
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                threading.Thread(target=self._ask, args=[client], daemon=True).start()

    def _ask(self, client):
        proof = base64.b64encode(f"me:{PASSWORD}".encode())
        server = socket.create_connection(("127.0.0.1", 8554))
        with contextlib.suppress(OSError), client, server:
            threading.Thread(target=self._answer, args=[server, client], daemon=True).start()
            while request := client.recv(65536):
                number = re.search(rb"CSeq: \d+", request)
                if proof in request or not number:
                    server.sendall(request)
                    continue
                demand = b'WWW-Authenticate: Basic realm="camera"'
                client.sendall(
                    b"RTSP/1.0 401 Unauthorized\r\n%b\r\n%b\r\n\r\n" % (number[0], demand)
                )
            server.shutdown(socket.SHUT_RDWR)

    def _answer(self, server, client):
        with contextlib.suppress(OSError), server.makefile("rb") as answers:
            while message := answers.read(4):
                if message.startswith(b"$"):
                    message += answers.read(int.from_bytes(message[2:], "big"))
                else:
                    while not message.endswith(b"\r\n\r\n") and (line := answers.readline()):
                        message += line
                    length = re.search(rb"Content-Length: (\d+)", message)
                    message += answers.read(int(length[1]) if length else 0)
                if self.to_lose > 0 and message.startswith(b"$\0"):
                    self.to_lose -= 1
                else:
                    client.sendall(message)


@pytest.fixture
def relay():
    with serving(*SIM, "--set=Scene=FrameId", "-o", ADDRESS), contextlib.closing(Relay()) as relay:
        yield relay


@pytest.mark.usefixtures("relay")
def test_the_password_opens_the_stream_and_is_never_shown():
    run = cugrab_command("grab", "-c", GUARDED, "-p", "none", "-n", 5, "--record", "kept", "--json")
    assert json.loads(run.stdout)["cameras"][0]["delivered"] == 5
    wrong = refusal("grab", "-c", GUARDED.replace("word", "work"))
    assert "Unauthorized" in wrong
    shown = [run.stdout, run.stderr.encode(), wrong.encode()]
    shown += [path.read_bytes() for path in pathlib.Path("kept").iterdir()]
    assert b"rtsp://me:***@127.0.0.1" in run.stdout
    assert not any(b"s3cret" in text for text in shown)


def test_frames_after_a_lost_packet_are_counted_and_not_concealed(relay):
    events = []
    with cugrab.Camera(GUARDED, device="cpu", buffers=64) as camera:
        for frame in camera.frames(timeout=30, on_event=events.append):
            assert np.ptp(np.array(frame)) <= 4
            if camera.counts.delivered % 20 == 3:
                relay.to_lose = 2
            if events and camera.counts.lost > 0:
                break
            assert camera.counts.delivered < 300
    assert "lost or damaged" in events[0].message


def test_the_camera_reconnects_to_a_server_that_has_restarted():
    events = []
    with serving(*SIM, "--set=Scene=Dark", "-o", ADDRESS):
        camera = cugrab.Camera(ADDRESS, device="cpu")
        camera.features.PixelFormat = "Mono8"
        frames = camera.frames(timeout=30, on_event=events.append)
        assert np.array(next(frames)).mean() < 30
    with serving(*SIM, "--set=Scene=Flat", "-o", ADDRESS), camera:
        picture = next(np.array(frame) for frame in frames if np.array(frame).mean() > 30)
        assert picture.shape == (48, 64)
        assert camera.counts.reconnects == 1
    assert "disconnected" in [event.kind for event in events]


def test_an_absent_server_is_refused():
    assert "Failed to connect" in refusal("grab", "-c", ADDRESS)
