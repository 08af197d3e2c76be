"""Images from NumPy and from files."""

from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

Path = str | PathLike[str]
Image = _core.Array | NDArray[Any]

_DEPTHS = {"uint8": "8", "uint16": "16", "float32": "32f"}


def from_numpy(
    pixels: NDArray[Any], format: str | None = None, *, device: str = "auto"
) -> _core.Array:
    """Copies (height, width) or (height, width, channels) into an image on `device`.

    It is Mono or RGB of the array's depth, unless you give a `format` such as "BayerRG12".
    Without a format, a fourth channel is taken for alpha, and is dropped.
    """
    if pixels.shape[2:] == (1,):
        pixels = pixels[..., 0]
    elif pixels.shape[2:] == (4,) and not format:
        pixels = pixels[..., :3]
    is_usual = pixels.ndim == 2 or pixels.shape[2:] == (3,)
    if pixels.ndim < 2 or not (format or (is_usual and pixels.dtype.name in _DEPTHS)):
        raise _core.InputError(
            f"an image is (height, width) or (height, width, 3) of {', '.join(_DEPTHS)}, "
            f"not {pixels.shape} of {pixels.dtype}."
        )
    format = format or ("Mono" if pixels.ndim == 2 else "RGB") + _DEPTHS[pixels.dtype.name]
    image = _core.make_image(device, pixels.shape[1], pixels.shape[0], format)
    if (image.shape, image.dtype.name) != (pixels.shape, pixels.dtype.name):
        raise _core.InputError(
            f"{format} is {image.shape} of {image.dtype}, not {pixels.shape} of {pixels.dtype}."
        )
    image.numpy()[...] = pixels
    return image


def as_array(image: Image, device: str = "auto") -> _core.Array:
    if isinstance(image, _core.Array):
        return image
    if isinstance(image, np.ndarray):
        return from_numpy(image, device=device)
    raise TypeError(f"an image is a cugrab.Array or a NumPy array, not {type(image).__name__}.")


def read_image(path: Path, *, device: str = "auto") -> _core.Array:
    """Reads a PNG, PGM, PPM, TIFF, JPEG, BMP or .npy file as Mono or RGB."""
    return _core.read_image(path, device)


def write_image(path: Path, image: Image, *, quality: int | None = None) -> None:
    """Writes .png, .pgm, .ppm, .tif, .jpg, .npy or .raw; the last two also take a tensor.

    For all but .raw, a packed image is unpacked, and other colour formats become RGB.
    `quality` is for .jpg alone. It is from 1 to 100, and by default 95.
    """
    if quality is not None and not 1 <= quality <= 100:
        raise _core.InputError(f"JPEG's quality is from 1 to 100, not {quality}.")
    _core.write_array(path, as_array(image, "cpu"), quality)


class StackWriter:
    """Appends images of one size and format to a .tif, .npy or .raw file.

    The last two also take tensors. The file is replaced at the first `add`, and is complete after
    each. Images are converted as by `write_image`. Threads may share a writer.
    """

    def __init__(self, path: Path) -> None:
        self._stack: _core.Stack | None = _core.Stack.open(path)
        self._path = str(path)

    def add(self, image: Image) -> None:
        """Raises InputError if the image differs from the first in size or format."""
        if self._stack is None:
            raise _core.InputError("the stack is closed.")
        self._stack.add(as_array(image, "cpu"))

    def close(self) -> None:
        """Closes the file."""
        self._stack = None

    def __enter__(self) -> "StackWriter":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<cugrab.StackWriter {self._path!r}, {'open' if self._stack else 'closed'}>"
