"""Arrays in place of the image files that stages read, such as a flat or a map.

A stage reads its files when its graph is built. An array is a temporary .npy file for that moment,
so it passes the same checks and conversions as any file does.
"""

import contextlib
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator, Mapping

import numpy as np

from . import _core
from ._images import Image

IMAGE_OPTIONS = {
    (stage["name"], option["name"])
    for stage in _core.stages()
    for option in stage["options"]
    if option["type"] in ("image", "positions")
}
_FOLDER_PREFIX = "cugrab-arrays-"
_OPTION_NAMES = "|".join(sorted({name for _, name in IMAGE_OPTIONS}))
# The other alternatives pass over quoted text, in which no option can begin.
_OPTION = re.compile(rf"""(?<=\s)({_OPTION_NAMES})=(\w+)(?=$|[\s|;{{}}])|'[^']*'|"[^"]*\"""")


class ArrayOption:
    """Makes an array a key for a cache. Keys are equal if their arrays had the same contents."""

    def __init__(self, image: Image) -> None:
        self._image = image
        _require_one_image(image)
        pixels = np.ascontiguousarray(image)
        self._contents = (
            getattr(image, "format", None),
            pixels.shape,
            pixels.dtype.str,
            hashlib.sha256(pixels.data).digest(),
        )

    def take(self) -> Image:
        """Gives the array up, so that a cached key holds no memory and no camera's buffer."""
        image = self._image
        del self._image
        return image

    def __hash__(self) -> int:
        return hash(self._contents)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ArrayOption) and self._contents == other._contents


def _require_one_image(image: Image) -> None:
    """A file may hold a stack of images, and a stage would silently take only the first."""
    if not isinstance(image, _core.Array | np.ndarray):
        raise TypeError(f"an image is a cugrab.Array or a NumPy array, not {type(image).__name__}.")
    if isinstance(image, _core.Array) and image.format:
        return
    has_shape = len(image.shape) >= 2 and image.shape[2:] in ((), (1,), (2,), (3,))
    if not has_shape or 0 in image.shape or image.dtype.kind not in "biuf":
        raise _core.InputError(
            "a stage's option takes one image of numbers, as (height, width) or with up to 3 "
            f"channels, and not {image.shape} of {image.dtype}."
        )


@contextlib.contextmanager
def naming_arrays() -> Iterator[None]:
    """Makes an error from within the block name an array, rather than its temporary file."""
    try:
        yield
    except _core.InputError as error:
        if _FOLDER_PREFIX in str(error):
            path = (
                re.escape(os.path.join(tempfile.gettempdir(), _FOLDER_PREFIX)) + r"\w+/(\w+)\.npy"
            )
            error.args = (re.sub(f"'?{path}'?", r"<array \1>", str(error)),)
        raise


@contextlib.contextmanager
def as_files(images: Mapping[str, Image]) -> Iterator[dict[str, str]]:
    """Yields a path for each name."""
    if not images:
        yield {}
        return
    with tempfile.TemporaryDirectory(prefix=_FOLDER_PREFIX) as folder, naming_arrays():
        paths = {name: os.path.join(folder, f"{name}.npy") for name in images}
        for name, image in images.items():
            _write(paths[name], image)
        yield paths


def _write(path: str, image: Image) -> None:
    _require_one_image(image)
    if isinstance(image, _core.Array):
        _core.write_array(path, image)
    else:
        np.save(path, image.astype(np.uint8) if image.dtype == bool else image)


def parse_with_images(text: str, images: Mapping[str, Image]) -> _core.Graph:
    """Parses a pipeline in which an option such as `flat=NAME` may name one of the `images`."""
    named = {match[2] for match in _OPTION.finditer(text) if match[2]}
    for name in images:
        if name not in named:
            raise _core.InputError(
                f"no stage names the image {name!r}. A name has letters, digits and underscores, "
                "and is used without quotes, as in: difference reference=NAME"
            )
    with as_files(images) as paths:

        def with_path(match: re.Match[str]) -> str:
            return f"{match[1]}='{paths[match[2]]}'" if match[2] in paths else match[0]

        return _core.Graph.parse(_OPTION.sub(with_path, text))
