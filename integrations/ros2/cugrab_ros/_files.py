"""The files that parameters name."""

import codecs
import os
import re
from pathlib import Path
from typing import Any

import yaml
from ament_index_python import get_package_share_directory

from cugrab import FileError, InputError

_MAX_BYTES = 1 << 20


def resolve(url: str, node_name: str) -> Path:
    """Takes a path, or a file:// or package:// URL with camera_info_manager's variables."""
    url = url.replace("${NAME}", node_name)
    url = url.replace("${ROS_HOME}", os.environ.get("ROS_HOME") or os.path.expanduser("~/.ros"))
    scheme, separator, rest = url.partition("://")
    if not separator or scheme.lower() == "file":
        return Path(os.path.expanduser(rest if separator else url))
    if scheme.lower() != "package":
        raise InputError(f"cannot read '{url}'. Give a path, or a file:// or package:// URL.")
    package, _, inside = rest.partition("/")
    try:
        return Path(get_package_share_directory(package), inside)
    except (KeyError, OSError, ValueError):
        raise FileError(f"cannot read '{url}': there is no package '{package}'.") from None


def read_text(path: Path) -> str:
    """Reads UTF-8 or UTF-16, with any byte-order mark and line ending."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise FileError(f"cannot read '{path}': {error.strerror}.") from None
    if len(data) > _MAX_BYTES:
        raise InputError(f"'{path}' is larger than 1 MiB, which is the limit.")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "\n".join(data.decode("utf-16" if is_wide else "utf-8-sig", "replace").splitlines())


def parse_yaml(text: str, path: Path) -> Any:
    """Leaves every value as text, because YAML takes Off for a boolean and 1e-05 for no number."""
    try:
        # OpenCV's first line is not YAML.
        return yaml.load(re.sub(r"\A%YAML:.*", "", text), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"'{path}' is not YAML: {error}") from None


def feature_entries(entries: Any, path: Path, *required: str) -> list[dict[str, Any]]:
    """Checks a list in the form of camera_aravis2's files of features."""
    keys = ("FeatureName", *required)
    if not isinstance(entries, list) or not all(
        isinstance(entry, dict) and all(isinstance(entry.get(key), str) for key in keys)
        for entry in entries
    ):
        raise InputError(f"'{path}' must have a list whose entries have a {' and a '.join(keys)}.")
    return entries


def read_feature_list(path: Path) -> list[dict[str, Any]]:
    return feature_entries(parse_yaml(read_text(path), path) or [], path)
