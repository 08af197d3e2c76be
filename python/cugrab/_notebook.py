"""Pictures for Jupyter and other notebooks."""

import pathlib
import tempfile

from . import _core
from ._pipeline import Pipeline

# A notebook stores every picture that it shows, so large images are scaled down.
_LONGEST_SIDE = 1280


def as_png(array: _core.Array) -> bytes | None:
    """Returns an image in 8 bits and debayered, or None if the array cannot be shown."""
    try:
        scale = min(1, _LONGEST_SIDE / max(array.width, array.height))
        width, height = (max(1, round(side * scale)) for side in (array.width, array.height))
        stages = f"convert bits=8 | resize width={width} height={height} filter=area"
        picture = Pipeline(stages, cuda_graph=False)(array).image
    except _core.InputError:
        return None  # The notebook shows the repr instead.
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "picture.png")
        _core.write_array(path, picture)
        return path.read_bytes()
