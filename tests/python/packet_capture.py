"""Captures packets with tshark, which reads cugrab's protocols independently."""

import contextlib
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

needs_tshark = pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is not installed")


@contextlib.contextmanager
def capturing_loopback(capture: Path) -> Iterator[None]:
    """Writes the block's packets to a file, or skips the test if tshark may not capture."""
    command = ["tshark", "-i", "lo", "-w", "-"]
    with (
        capture.open("wb") as out,
        subprocess.Popen(command, stdout=out, stderr=subprocess.PIPE) as tshark,
    ):
        try:
            if not any(b"Capture started" in line for line in tshark.stderr or ()):
                pytest.skip("tshark may not capture")
            yield
            time.sleep(1)  # tshark takes its packets from Linux in blocks.
        finally:
            tshark.send_signal(signal.SIGINT)
