"""The node's own parameters, which are read once, at the start."""

import dataclasses
import math
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor

from cugrab import InputError


def _option(default: Any, description: str) -> Any:
    return dataclasses.field(default=default, metadata={"description": description})


@dataclasses.dataclass(frozen=True)
class Options:
    guid: str = _option("", "The camera's serial number, name or address.")
    frame_id: str = _option("", "The frame of every header. The default is the node's name.")
    stream_names: str = _option("", "A list of one name, which is added to the image topics.")
    camera_info_urls: str = _option("", "A list of one calibration file.")
    dynamic_parameters_yaml_url: str = _option("", "A file of features to declare, with limits.")
    diagnostic_yaml_url: str = _option("", "A file of features to add to the diagnostics.")
    diagnostic_publish_rate: float = _option(1.0, "The rate of the diagnostics, in Hz.")
    verbose: bool = _option(False, "Whether to log each feature that is set.")
    settings_file: str = _option("", "A .pfs file, which is loaded before the features are set.")
    pipeline: str = _option("", "A cugrab pipeline, whose outputs are published.")
    stamp: str = _option("auto", "The clock of the stamps: auto, host or camera.")
    camera_clock_offset: float = _option(0.0, "The seconds to add to the camera's clock.")
    device: str = _option("auto", "Where the pipeline runs: auto, cpu, cuda or cuda:N.")
    memory: str = _option("auto", "The kind of memory that frames arrive in.")
    buffers: int = _option(8, "The number of frames in the pool.")
    queue: str = _option("ordered", "Which frame a busy node takes next: ordered or latest.")


# camera_aravis2's manual and its source spell this parameter differently.
_ALIASES = {"diagnostic_publishing_rate": "diagnostic_publish_rate"}
_LISTS = ("stream_names", "camera_info_urls")
_KINDS = {str: "text", float: "a number", int: "a whole number", bool: "true or false"}
NAMES = [*(field.name for field in dataclasses.fields(Options)), *_ALIASES]


def declare_options(node: Any, given: dict[str, Any]) -> Options:
    """Checks the values that the node was `given`, and declares them as read-only parameters."""
    given = {_ALIASES.get(name, name): value for name, value in given.items()}
    values = {}
    for field in dataclasses.fields(Options):
        name = field.name
        value = values[name] = _checked(name, given.get(name, field.default), type(field.default))
        descriptor = ParameterDescriptor(description=field.metadata["description"], read_only=True)
        node.declare_parameter(name, [value] if name in _LISTS else value, descriptor, True)
    options = Options(**values)
    if not 0.001 <= options.diagnostic_publish_rate <= 100:
        raise InputError("the parameter diagnostic_publish_rate takes 0.001 to 100 Hz.")
    if not 1 <= options.buffers <= 65536:
        raise InputError("the parameter buffers takes 1 to 65536.")
    if abs(options.camera_clock_offset) > 2**32:
        raise InputError("the parameter camera_clock_offset takes at most 2**32 seconds.")
    if options.stamp not in ("auto", "host", "camera"):
        raise InputError(f"the parameter stamp is auto, host or camera, not {options.stamp!r}.")
    return options


def only_entry(name: str, value: Any) -> Any:
    """Takes the entry from one of camera_aravis2's lists, which have an entry for each stream."""
    if isinstance(value, str | int | float):
        return value
    if value is None or len(value) != 1:
        raise InputError(f"the parameter {name} takes one value, because the node has one stream.")
    return value[0]


def _checked(name: str, value: Any, kind: type) -> Any:
    if name in _LISTS:
        value = only_entry(name, value or "")
    # YAML reads an unquoted serial number, or a rate without a point, as an integer.
    if type(value) is int and (kind is float or name == "guid"):
        value = kind(value)
    if type(value) is not kind or (isinstance(value, float) and not math.isfinite(value)):
        raise InputError(f"the parameter {name} takes {_KINDS[kind]}, not {value!r}.")
    return value
