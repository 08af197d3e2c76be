"""ONNX models."""

import importlib.util
import os
import pathlib
from typing import Any

from numpy.typing import NDArray

from . import _core
from ._images import Path


def prefer_installed_runtime() -> None:
    """The onnxruntime and onnxruntime-gpu packages carry the library that cugrab loads."""
    package = importlib.util.find_spec("onnxruntime")
    if package is None or package.origin is None:
        return
    folder = pathlib.Path(package.origin).parent
    if any(folder.glob("capi/libonnxruntime.so*")):
        os.environ.setdefault("CUGRAB_ONNXRUNTIME", str(folder))


prefer_installed_runtime()


class Model:
    """An ONNX model that takes one image tensor, or a pair of them.

    The `provider` "auto" is the first of "cuda", "tensorrt" and "cpu" that works on the `device`.
    `size` is the input's width and height, where the model leaves them open.
    """

    def __init__(
        self,
        path: Path,
        *,
        device: str = "auto",
        provider: str = "auto",
        size: tuple[int, int] | None = None,
    ) -> None:
        self._model = _core.Model.load(path, device, provider, size)
        self._path = str(path)
        self.provider = self._model.provider()
        self.description = self._model.description()
        self.input_shape = tuple(self._model.input_shape())
        self.input_count = self._model.input_count()
        self.output_shapes = {
            name: tuple(shape) for name, shape in self._model.output_shapes().items()
        }

    def __call__(
        self, tensor: _core.Array | NDArray[Any], second: _core.Array | NDArray[Any] | None = None
    ) -> dict[str, _core.Array]:
        """Returns the outputs by name. A GPU provider returns once the work is queued.

        A model with two inputs also takes the `second` tensor.
        """
        return self._model.run(self._input(tensor), None if second is None else self._input(second))

    def __repr__(self) -> str:
        shapes = f"from {self.input_shape} to {self.output_shapes}"
        return f"<cugrab.Model {self._path!r} on {self.provider}, {shapes}>"

    def _input(self, tensor: _core.Array | NDArray[Any]) -> _core.Array:
        if isinstance(tensor, _core.Array):
            return tensor
        if tensor.shape != self.input_shape:
            raise _core.InputError(f"the model takes {self.input_shape}, not {tensor.shape}.")
        copy = self._model.make_input()
        copy.numpy()[...] = tensor
        return copy
