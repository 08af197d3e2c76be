"""A camera's GenICam features."""

from collections.abc import Callable, Iterator, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

from . import _core

Value = bool | int | float | str


class FeatureError(_core.InputError, KeyError):
    """The camera has no such feature, or it has no value now."""

    def __str__(self) -> str:
        return str(self.args[0])


class FeatureInfo(NamedTuple):
    """A feature at one moment. Its range and access follow other features."""

    name: str
    type: str
    value: Value | None
    minimum: int | float | None
    maximum: int | float | None
    step: int | float | None
    unit: str
    choices: list[str]
    available: bool
    writable: bool
    description: str


class SettingProblem(NamedTuple):
    """A line of a settings file that could not be applied."""

    line: int
    feature: str
    reason: str


class Features(Mapping[str, Value]):
    """The features that have a value, read from and written to the camera at each use.

    `features.Gain` is the same as `features["Gain"]`.
    """

    _camera: Callable[[], _core.Camera]

    def __init__(self, camera: Callable[[], _core.Camera]) -> None:
        self._camera = camera

    def __getitem__(self, name: str) -> Value:
        self._camera()  # A closed camera is not a missing key.
        try:
            return self._camera().get(name)
        except _core.InputError as error:
            raise FeatureError(str(error)) from None

    def __setitem__(self, name: str, value: Value) -> None:
        """A wrong value changes nothing, and raises InputError with the range or the choices."""
        if isinstance(value, Integral):
            self._camera().set(name, str(int(value)))
        elif isinstance(value, Real):
            self._camera().set_real(name, float(value))
        else:
            self._camera().set(name, str(value))

    def __getattr__(self, name: str) -> Value:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except FeatureError as error:
            raise AttributeError(str(error)) from None

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            super().__setattr__(name, value)
        else:
            self[name] = value

    def __iter__(self) -> Iterator[str]:
        features = [FeatureInfo(*fields) for fields in self._camera().features()]
        return iter(dict.fromkeys(f.name for f in features if f.value is not None))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __dir__(self) -> list[str]:
        """Lets a prompt or a notebook complete the features' names."""
        try:
            return [*super().__dir__(), *self]
        except _core.Error:
            return list(super().__dir__())

    def __repr__(self) -> str:
        try:
            features = [FeatureInfo(*fields) for fields in self._camera().features()]
        except _core.Error as error:
            return f"<cugrab.Features: {error}>"
        lines = [
            f"  {f.name} = {f.value!r} {f.unit}".rstrip() for f in features if f.value is not None
        ]
        return "\n".join(["<cugrab.Features", *lines]) + ">"

    def update(self, values: Mapping[str, Value] | None = None, /, **more: Value) -> None:
        """Sets several features, in the order given."""
        for name, value in [*(values or {}).items(), *more.items()]:
            self[name] = value

    def info(self, name: str) -> FeatureInfo:
        """Describes a feature, even a command or a feature that is not available now."""
        return FeatureInfo(*self._camera().feature(name))
