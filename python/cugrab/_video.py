"""Video files and RTSP streams."""

from . import _core
from ._arguments import whole_number
from ._images import Image, Path, as_array


class VideoWriter:
    """Encodes images as H.264, into an .mp4 or .mkv file or at rtsp://HOST:PORT/NAME.

    `encoder` names one of GStreamer's encoders; by default, the first that works is used.
    `rate_hz` plays the images at that rate, whatever their times are. A file is replaced at the
    first `add`. Threads may share a writer.
    """

    def __init__(
        self,
        target: Path,
        *,
        encoder: str = "",
        bitrate_kbps: int | None = None,
        rate_hz: float | None = None,
    ) -> None:
        self._video = _core.Video.open(target, encoder, bitrate_kbps, rate_hz)
        self._target = str(target)

    def add(
        self, image: Image, *, frame: _core.Frame | None = None, time_ns: int | None = None
    ) -> None:
        """Encodes an image of any format and size, and returns when that is done.

        A frame brings its own time. For any other image, give the `frame` that it was made from, or
        its timestamp as `time_ns`. Without either, a file gets 30 images a second.
        """
        if isinstance(time_ns, _core.Frame) or (frame is not None and time_ns is not None):
            raise _core.InputError("give either a frame as frame=, or nanoseconds as time_ns=.")
        if frame is None and time_ns is None and isinstance(image, _core.Frame):
            frame = image
        if frame is not None:
            self._video.add_frame(as_array(image, "cpu"), frame)
        else:
            time_ns = None if time_ns is None else whole_number("time_ns", time_ns, 61)
            self._video.add(as_array(image, "cpu"), time_ns)

    @property
    def encoder(self) -> str | None:
        """The encoder's name, such as "x264enc". It is chosen at the first `add`."""
        return self._video.encoder()[0] or None

    @property
    def is_hardware_encoder(self) -> bool:
        return self._video.encoder()[1]

    def close(self) -> None:
        """Completes the file, or ends the stream. Raises FileError if a write has failed."""
        self._video.close()

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<cugrab.VideoWriter {self._target!r}, by {self.encoder or 'no encoder yet'}>"
