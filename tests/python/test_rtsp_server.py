"""RTSP streams from the command and from Python, as FFmpeg receives them."""

import contextlib
import json
import re
import signal
import socket
import subprocess

import numpy as np
import pytest
from command import cugrab_command, refusal
from videos import watch, with_video_tools  # noqa: F401

import cugrab

ADDRESS = "rtsp://127.0.0.1:8554/camera"
SIM = ["grab", "-c", "sim", "-p", "none", "--set=Width=64", "--set=Height=48"]


@contextlib.contextmanager
def serving(*words):
    """Runs the command meanwhile, and then puts its cameras' reports into the list."""
    command = ["cugrab", *words, "--device=cpu", "--json"]
    reports = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert any(b"serving rtsp://" in line for line in process.stderr)
            yield reports
            process.send_signal(signal.SIGINT)
            reports += json.loads(process.communicate(timeout=30)[0])["cameras"]
            assert process.returncode == 0
        finally:
            process.kill()


@contextlib.contextmanager
def playing(transport):
    """Starts the stream as a client would, and then reads nothing."""
    with socket.socket() as client:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.settimeout(30)
        client.connect(("127.0.0.1", 8554))

        def ask(request, header):
            client.sendall(f"{request} RTSP/1.0\r\nCSeq: 1\r\n{header}\r\n\r\n".encode())
            answer = client.recv(2000).decode("latin-1")
            assert "200 OK" in answer
            return answer

        answer = ask(f"SETUP {ADDRESS}/stream=0", f"Transport: {transport}")
        ask(f"PLAY {ADDRESS}", re.search(r"Session: [^;\r]*", answer)[0])
        yield


@pytest.mark.parametrize("transport", ["tcp", "udp"])
def test_each_camera_has_its_stream_on_one_port(transport):
    cameras = ["-c", "sim", "--set=0:Scene=Dark", "--set=1:Scene=Flat"]
    with serving(*SIM, *cameras, "-o", ADDRESS, "-o", "v.mp4") as reports:
        assert watch(f"{ADDRESS}-cam0", 5, transport).mean() < 30
        assert watch(f"{ADDRESS}-cam1", 5, transport).mean() == pytest.approx(0.6 * 255, abs=10)
    assert [video["output"] for video in reports[1]["videos"]] == [f"{ADDRESS}-cam1", "v-cam1.mp4"]


def test_every_socket_listens_only_at_the_address():
    def listeners():
        lines = subprocess.check_output(["ss", "-Hlntu"], text=True).splitlines()
        return {(line.split()[0], line.split()[4]) for line in lines}

    before = listeners()
    with serving(*SIM, "-o", ADDRESS), playing("RTP/AVP;unicast;client_port=5000-5001"):
        new = listeners() - before
    assert {(kind, where.rsplit(":", 1)[0]) for kind, where in new} == {
        ("tcp", "127.0.0.1"),
        ("udp", "127.0.0.1"),
    }


def test_a_stalled_client_holds_up_nobody():
    noise = np.random.default_rng(1).integers(0, 256, (8, 480, 640), "u1")
    with cugrab.VideoWriter(ADDRESS) as video:
        video.add(noise[0])
        with playing("RTP/AVP/TCP;unicast;interleaved=0-1"):
            # This is over 10 MB, which is more than the socket and the client's queue hold.
            for i in range(80):
                video.add(noise[i % 8])
            video.add(np.full((480, 640), 77, "u1"))
            assert np.abs(watch(ADDRESS, 1) - 77).max() <= 3


def test_a_file_is_served_at_its_own_speed():
    cugrab.write_image("in.pgm", np.zeros((16, 16), "u1"))
    result = cugrab_command("grab", "-c", "file:in.pgm", "-n", 16, "-o", ADDRESS, "--json")
    assert json.loads(result.stdout)["cameras"][0]["fps"] < 35


def test_a_port_and_a_name_are_free_again_after_closing():
    with cugrab.VideoWriter(ADDRESS):
        assert "Address already in use" in refusal(*SIM, "-o", "rtsp://localhost:8554/other")
        with pytest.raises(cugrab.InputError, match="two streams"):
            cugrab.VideoWriter(ADDRESS)
    cugrab_command(*SIM, "-n", 1, "-o", ADDRESS)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("127.0.0.1/a", "needs a port"),
        ("127.0.0.1:0/a", "needs a port"),
        ("127.0.0.1:65536/a", "needs a port"),
        ("127.0.0.1:8554", "needs a name"),
        ("127.0.0.1:8554/a ! b", "needs a name"),
        (":8554/a", "needs a host"),
        ("me:word@127.0.0.1:8554/a", "no user or password"),
    ],
)
def test_a_bad_address_is_refused(address, cause):
    assert cause in refusal(*SIM, "-o", f"rtsp://{address}")
