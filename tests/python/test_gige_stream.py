"""The direct receiver from Python and the command, and against other people's programs."""

import ctypes
import json
import subprocess

import numpy as np
import pytest
from command import cugrab_command, refusal
from packet_capture import capturing_loopback, needs_tshark

import cugrab


def id_pattern(frame_id, shape):
    places = np.arange(shape[0] * shape[1]).reshape(shape)
    return (frame_id + places * (1 + frame_id % 250)) % 251


def gige_simulator(device="cpu", memory="auto", **features):
    camera = cugrab.Camera("sim-gige", device=device, memory=memory)
    camera.features.update(Scene="IdPattern", **features)
    return camera


def test_the_command_reports_its_receiver_and_packets():
    def report(*options):
        words = ["grab", "--set", "Height=40", "-n", 30, "-p", "none", "--json", *options]
        return json.loads(cugrab_command(*words).stdout)["cameras"][0]

    lossy = report("-c", "sim-gige", "--set", "SimPacketLoss=0.1")
    assert lossy["receiver"] == "direct"
    assert lossy["packets"]["received"] >= 30 * 8
    assert lossy["packets"]["resent"] > 0
    assert report("-c", "sim-gige", "--receiver", "direct")["packets"]["missing"] == 0
    for options in (["--receiver", "aravis"], ["--packet-socket"]):
        through_aravis = report("-c", "sim-gige", *options)
        assert through_aravis["receiver"] == "aravis"
        assert "packets" not in through_aravis
    assert report("-c", "sim")["receiver"] is None
    assert "direct" in refusal("grab", "-c", "sim-gige", "--receiver", "mine")
    assert "packet socket" in refusal(
        "grab", "-c", "sim-gige", "--receiver", "direct", "--packet-socket"
    )


def test_python_chooses_the_receiver():
    with gige_simulator(Height=40) as camera:
        for asked, used in [("auto", "direct"), ("aravis", "aravis")]:
            for frame in camera.frames(3, receiver=asked):
                assert np.array_equal(frame.numpy(), id_pattern(frame.id, frame.shape))
            assert camera.receiver == used
            assert (camera.packet_counts.received > 0) == (used == "direct")
        with pytest.raises(cugrab.InputError, match="'mine'"):
            camera.frames(receiver="mine")


def test_a_pipeline_starts_while_python_waits_for_the_frame():
    # A frame takes 1.7 s on this link. The second result reuses the memory of the first.
    with gige_simulator(
        Width=2048, Height=1024, GevLinkSpeed=10, AcquisitionFrameRate=0.5
    ) as camera:
        pipeline = cugrab.Pipeline("map expr=v+1")
        frames = camera.frames(2, timeout=0.02)

        def next_frame(meanwhile):
            while True:
                try:
                    return next(frames)
                except TimeoutError:
                    meanwhile()

        first = pipeline(next_frame(lambda: None)).image.numpy()
        address = first.ctypes.data
        del first
        top_row = np.ctypeslib.as_array((ctypes.c_uint8 * 2048).from_address(address))
        early_rows = []
        frame = next_frame(lambda: early_rows.append(top_row.copy()))
        expected = id_pattern(frame.id, frame.shape) + 1
        assert np.array_equal(early_rows[-1], expected[0])
        assert np.array_equal(pipeline(frame).image.numpy(), expected)


@pytest.mark.parametrize("memory", ["auto", "mapped"])
def test_results_follow_what_python_does_with_each_frame(device, memory):
    settings = {"Width": 1000, "Height": 600, "GevLinkSpeed": 200, "AcquisitionFrameRate": 10}
    with gige_simulator(device, memory, **settings) as camera:
        pipeline, other = cugrab.Pipeline("threshold value=100"), cugrab.Pipeline("flip axis=x")
        level = 100
        kept = []
        for turn, frame in enumerate(camera.frames(9, queue="latest")):
            pixels = id_pattern(frame.id, frame.shape)
            if turn == 2:
                frame.numpy()[:10] = pixels[:10] = 200
            elif turn == 4:
                pipeline.set("threshold", value=(level := 50))
            elif turn == 6:
                kept.append((other(frame).image, pixels[:, ::-1]))
                continue
            kept.append((pipeline(frame).image, np.where(pixels > level, 255, 0)))
    for result, expected in kept:
        assert np.array_equal(result.numpy(), expected)


@pytest.mark.parametrize("pixel_format", ["Mono8", "RGB8"])
def test_both_receivers_get_the_same_pixels_from_viva_genicams_camera(pixel_format):
    testing = pytest.importorskip("viva_genicam.testing")
    pictures = {}
    for receiver in ("direct", "aravis"):
        with (
            testing.FakeGigeCamera(320, 240, 20, pixel_format=pixel_format),
            cugrab.Camera("127.0.0.1", device="cpu") as camera,
        ):
            frames = camera.frames(4, receiver=receiver, timeout=30)
            pictures[receiver] = {frame.id: frame.numpy().copy() for frame in frames}
            assert camera.packet_counts.rejected == 0
    common = pictures["direct"].keys() & pictures["aravis"].keys()
    assert common
    for frame_id in common:
        assert np.array_equal(pictures["direct"][frame_id], pictures["aravis"][frame_id])


def test_viva_genicams_camera_understands_the_requests_to_resend():
    testing = pytest.importorskip("viva_genicam.testing")
    with (
        testing.FakeGigeCamera(320, 240, 5, drop_packets=[(2, 3)]),
        cugrab.Camera("127.0.0.1", device="cpu") as camera,
    ):
        assert [frame.id for frame in camera.frames(3, timeout=30)] == [1, 2, 3]
        assert camera.packet_counts.resent >= 1


@needs_tshark
def test_tshark_reads_the_simulators_packets_and_the_requests_to_resend(tmp_path):
    capture = tmp_path / "stream.pcapng"
    with capturing_loopback(capture):
        chunks = {"ChunkModeActive": True, "ChunkEnable": True}
        parts = {"ComponentSelector": "Confidence", "ComponentEnable": True}
        as_chunk = {**chunks, "SimChunkLayout": "ImageAsChunk"}
        for features in ({}, {"SimExtendedIds": True}, chunks, as_chunk, parts | chunks):
            small = {"Width": 100, "Height": 30, "GevSCPSPacketSize": 576, "SimPacketLoss": 0.1}
            with gige_simulator(**small, **features) as camera:
                assert len([frame.id for frame in camera.frames(5, on_event=print)]) == 5

    def values(field, condition):
        read = ["tshark", "-r", capture, "-Y", condition, "-T", "fields", "-e", field]
        text = subprocess.run(read, capture_output=True, text=True, check=True).stdout
        return {int(value, 0) for value in text.replace(",", " ").split()}

    assert values("frame.number", "_ws.malformed") == set()
    assert values("gvsp.payloadtype", "gvsp") == {0x0001, 0x4001, 0x0004, 0x000A}
    assert (values("gvsp.sizex", "gvsp"), values("gvsp.sizey", "gvsp")) == ({100}, {30})
    assert values("gvsp.partlength", "gvsp") == {3008, 16}
    for asked, sent in [("blockid", "blockid16"), ("extendedblockid", "blockid64")]:
        assert set() < values(f"gvcp.cmd.resend.{asked}", "gvcp") <= values(f"gvsp.{sent}", "gvsp")
