"""Turns parameters with camera_aravis2's names into writes of features."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import cugrab

from ._options import only_entry

_CATEGORIES = [
    "DeviceControl",
    "TransportLayerControl",
    "ImageFormatControl",
    "AcquisitionControl",
    "AnalogControl",
]
# Each of these may unlock, or change the range of, those after it.
_ORDER = [
    r".*Selector",
    r"PixelFormat",
    r"Reverse.|Binning.*|Decimation.*",
    r"Width|Height",
    r"Offset.",
    r".*Mode|.*ModeActive",
    r".*Auto",
    r"ExposureTime.*",
    r".*Enabled?",
    r".*",
]
_NAME = re.compile(
    r"(?:(?P<category>[A-Z]\w*Control)\.(?:(?P<section>BEGIN|END)\.)?)?"
    r"(?:#(?P<number>\d+)_)?(?P<feature>[A-Za-z]\w*)(?:\.(?P<selection>\w+))?"
)


class Setting(NamedTuple):
    """A parameter such as AnalogControl.BalanceRatio.Red, whose `selection` is Red."""

    parameter: str
    feature: str
    selection: str | None
    value: Any
    is_in_sequence: bool  # It stands in BEGIN or END or has a number, perhaps after a selector.
    rank: tuple[int, str, int, float, int, str]

    @property
    def selectors(self) -> list[tuple[str, str]]:
        return [(f"{self.feature}Selector", self.selection)] if self.selection else []


def is_feature(parameter: str) -> bool:
    """Only features and categories start with a capital."""
    return parameter[:1].isupper()


def parse_setting(parameter: str, value: Any) -> Setting:
    match = _NAME.fullmatch(parameter)
    if not match:
        raise cugrab.InputError(
            f"the parameter {parameter} does not name a feature. Write Feature, Category.Feature "
            "or Category.Feature.Selection, with a category such as AnalogControl."
        )
    category, section, number, feature, selection = match.groups()
    known = [*_CATEGORIES, "", None]  # Other categories follow these five, and bare names are last.
    step = next(i for i, pattern in enumerate(_ORDER) if re.fullmatch(pattern, feature))
    rank = (
        known.index(category if category in known else ""),
        category or "",
        ["BEGIN", None, "END"].index(section),
        float(number or "inf"),
        min(step, 1) if section else step,
        parameter,
    )
    value = only_entry(parameter, value)
    return Setting(parameter, feature, selection, value, bool(section or number), rank)


def parse_settings(values: Iterable[tuple[str, Any]]) -> list[Setting]:
    """Returns the settings in the order in which to write them."""
    return sorted((parse_setting(*item) for item in values), key=lambda setting: setting.rank)


@contextlib.contextmanager
def selected(camera: cugrab.Camera, selectors: Iterable[tuple[str, str]]) -> Iterator[None]:
    """Sets selectors for a while, so that no later write lands on this selection."""
    with contextlib.ExitStack() as restore:
        for name, value in selectors:
            previous = camera.features[name]
            camera.features[name] = value
            restore.callback(camera.features.__setitem__, name, previous)
        yield


def write(camera: cugrab.Camera, setting: Setting) -> Setting:
    """Returns the setting that undoes this one. Its value is None for a command."""
    value = setting.value
    with selected(camera, setting.selectors):
        info = camera.features.info(setting.feature)
        if info.type == "command" and value != 1:
            raise cugrab.InputError(f"{info.name} is a command. Set it to true to run it.")
        if isinstance(value, bool) and info.type == "choice":
            value = "On" if value else "Off"  # YAML reads these two words as booleans.
        elif isinstance(value, bool) and info.type not in ("boolean", "command"):
            value = str(value).lower()  # A feature that takes a number then refuses it.
        camera.features[setting.feature] = value
    return setting._replace(value=info.value)


def write_all(camera: cugrab.Camera, settings: list[Setting]) -> None:
    """Writes all of the settings, or undoes those that were written and raises the error."""
    undo = []
    by_feature = {setting.feature: setting for setting in settings}
    # The present offset could leave no room for the new size.
    room = [
        by_feature[offset]._replace(value=0)
        for size, offset in (("Width", "OffsetX"), ("Height", "OffsetY"))
        if size in by_feature and offset in by_feature and camera.features.get(offset)
    ]
    for setting in [*room, *settings]:
        try:
            undo.append(write(camera, setting))
        except cugrab.Error as error:
            for earlier in reversed(undo):
                if earlier.value is not None:
                    with contextlib.suppress(cugrab.Error):
                        write(camera, earlier)
            raise cugrab.InputError(f"the parameter {setting.parameter}: {error}") from None
