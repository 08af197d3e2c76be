"""The camera's features as ROS parameters."""

import contextlib
import difflib
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.parameter import Parameter

import cugrab

from . import _options
from ._files import read_feature_list
from ._settings import Setting, is_feature, parse_setting, parse_settings, selected


def given_values(node: Any) -> dict[str, Any]:
    """Returns the parameters of the command line and its files, and refuses unknown names."""
    # rclpy has no public way to list them without also declaring them.
    given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    for name in given:
        if not (is_feature(name) or name in _options.NAMES or node.has_parameter(name)):
            nearest = difflib.get_close_matches(name, _options.NAMES, 1)
            hint = f" Did you mean {nearest[0]}?" if nearest else ""
            raise cugrab.InputError(f"the node has no parameter '{name}'.{hint}")
    return given


class FeatureParameters:
    """Passes changed parameters to `apply`, and keeps the parameters at the camera's values."""

    def __init__(
        self,
        node: Any,
        camera: cugrab.Camera,
        limits_file: Path | None,
        apply: Callable[[list[Setting]], None],
    ) -> None:
        self._node = node
        self._camera = camera
        self._apply = apply
        self._listed = read_feature_list(limits_file) if limits_file else []
        self._limits = {}
        for entry in self._listed:
            try:
                name = camera.features.info(entry["FeatureName"]).name
                low, high = float(entry.get("Min", "-inf")), float(entry.get("Max", "inf"))
                if not low <= high:
                    raise ValueError(f"the Min of {name} is above its Max.")
            except (TypeError, ValueError) as error:
                raise cugrab.InputError(f"cannot use '{limits_file}': {error}") from None
            self._limits[name] = (low, high)
        self._followed: dict[str, Setting] = {}
        self._is_stale = False
        self._is_refreshing = False

    def start(self, given: dict[str, Any]) -> None:
        """Writes the features that the node was given, and declares them and the listed ones."""
        self._change(parse_settings(item for item in given.items() if is_feature(item[0])))
        for entry in self._listed:
            self._declare_listed(entry["FeatureName"], entry.get("Description"))
        for name, value in given.items():
            if is_feature(name) and not self._node.has_parameter(name):
                self._node.declare_parameter(name, value, ParameterDescriptor(dynamic_typing=True))
        self._node.add_on_set_parameters_callback(self._on_set)

    def refresh(self) -> None:
        """Reads the features after a change. Cameras round values, and features affect others."""
        if not self._is_stale:
            return
        self._is_stale, self._is_refreshing = False, True
        for name, setting in self._followed.items():
            with contextlib.suppress(cugrab.Error), selected(self._camera, setting.selectors):
                value = self._camera.features[setting.feature]
                held = self._node.get_parameter(name).value
                if (type(held), held) != (type(value), value):
                    self._node.set_parameters([Parameter(name, value=value)])
        self._is_refreshing = False

    def _declare_listed(self, name: str, description: Any) -> None:
        if self._node.has_parameter(name):
            return
        info = self._camera.features.info(name)
        descriptor = ParameterDescriptor(
            description=str(description or info.description),
            additional_constraints=", ".join(info.choices),
            dynamic_typing=True,  # A user may write 2000 for a real number.
        )
        low, high = self._limits[info.name]
        if isinstance(info.value, int | float) and None not in (info.minimum, info.maximum):
            # ROS refuses a declaration whose range leaves out the present value.
            low = min(info.value, max(low, info.minimum or 0))
            high = max(info.value, min(high, info.maximum or 0))
            if info.type == "integer":
                bounds = IntegerRange(from_value=math.ceil(low), to_value=math.floor(high))
                descriptor.integer_range = [bounds]
            elif info.type == "real":
                real_bounds = FloatingPointRange(from_value=float(low), to_value=float(high))
                descriptor.floating_point_range = [real_bounds]
        value = False if info.value is None else info.value
        self._node.declare_parameter(name, value, descriptor, True)
        self._followed[name] = parse_setting(name, value)

    def _change(self, settings: list[Setting]) -> None:
        for setting in settings:
            self._check_limits(setting)
        self._apply(settings)
        self._followed.update((s.parameter, s) for s in settings if not s.is_in_sequence)
        self._is_stale = True

    def _check_limits(self, setting: Setting) -> None:
        try:
            name = self._camera.features.info(setting.feature).name
        except cugrab.InputError as error:
            raise cugrab.InputError(f"the parameter {setting.parameter}: {error}") from None
        low, high = self._limits.get(name, (-math.inf, math.inf))
        if (low, high) == (-math.inf, math.inf):
            return
        if isinstance(setting.value, str) or not low <= setting.value <= high:
            raise cugrab.InputError(
                f"the parameter {setting.parameter} cannot be {setting.value!r}: "
                f"dynamic_parameters_yaml_url limits it to a number from {low:g} to {high:g}."
            )

    def _on_set(self, parameters: list[Any]) -> Any:
        if self._is_refreshing:
            return SetParametersResult(successful=True)
        try:
            for parameter in parameters:
                if not is_feature(parameter.name) and not self._node.has_parameter(parameter.name):
                    raise cugrab.InputError(f"the node has no parameter '{parameter.name}'.")
            features = [(p.name, p.value) for p in parameters if is_feature(p.name)]
            self._change(parse_settings(features))
        except cugrab.Error as error:
            self._node.get_logger().warning(str(error))
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
