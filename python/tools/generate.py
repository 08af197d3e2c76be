"""Writes the files that follow from the stages' definitions and from the bindings.

Run it through the build, which first brings the module and its stub up to date:

    cmake --build build --target generate
"""

import pathlib
import re
import textwrap
from typing import Any

from cugrab import _core

ROOT = pathlib.Path(__file__).resolve().parents[2]
NOTICE = "The build's target `generate` writes this {} from {}."

Definition = dict[str, Any]

_TYPES = {
    "integer": "int",
    "real": "float",
    "yes_no": "bool",
    "text": "str",
    "file": "Path",
    "image": "Path | Image",
    "positions": "Path | NDArray[Any]",
}
_RESULTS = {"image": "Array", "tensor": "Array"}

_MODULE_START = f'''\
# {NOTICE.format("file", "the stages' definitions")}
"""Each function runs one stage. Several stages are faster as one Pipeline, which fuses them."""

from collections.abc import Sequence
from typing import Any, Literal, cast

from numpy.typing import NDArray

from ._core import Array
from ._images import Image, Path
from ._lens import Calibration
from ._stage_calls import run_stage
'''


def literal(text: str) -> str:
    """Returns an option's text as a Python literal."""
    return text if re.fullmatch(r"-?\d+(\.\d+)?", text) else f'"{text}"'


def annotation(option: Definition) -> str:
    if option["name"] == "calibration":
        return "Path | Calibration"
    if option["type"] == "choice":
        return f"Literal[{', '.join(map(literal, option['choices']))}]"
    if option["word"]:
        return f"{_TYPES[option['type']]} | Literal[{literal(option['word'])}]"
    if option["type"] != "reals":
        return _TYPES[option["type"]]
    if 1 in option["counts"]:
        return "float | Sequence[float]"
    return "Sequence[float] | Sequence[Sequence[float]] | NDArray[Any]"


def parameter(option: Definition) -> str:
    declared = f"{option['name']}: {annotation(option)}"
    default = option["default"]
    if option["is_required"]:
        return declared
    if not default:
        return f"{declared} | None = None"
    if option["type"] == "yes_no":
        return f"{declared} = {default == 'yes'}"
    if option["type"] == "reals" and "," in default:
        return f"{declared} = ({default})"
    return f"{declared} = {literal(default)}"


def docstring(stage: Definition) -> str:
    paragraphs = [textwrap.fill(f'"""{stage["summary"]}', 96)]
    if stage["options"]:
        helps = [f"{option['name']}: {option['help']}" for option in stage["options"]]
        paragraphs.append("\n".join(textwrap.fill(h, 96, subsequent_indent="    ") for h in helps))
    return textwrap.indent("\n\n".join(paragraphs) + '\n"""', "    ")


def function(stage: Definition) -> str:
    options = stage["options"]
    positional = [o for o in options if o["is_required"] or o["name"] in ("value", "calibration")]
    if stage["needs_keywords"]:
        positional = []
    keywords = [parameter(option) for option in options if option not in positional]
    parameters = ["image: Image", *map(parameter, positional), *(["*"] if keywords else [])]
    arguments = "".join(f", {option['name']}={option['name']}" for option in options)
    result = _RESULTS[stage["gives"]]
    return "\n".join(
        [
            f"def {stage['name']}(",
            *(f"    {line}," for line in parameters + keywords),
            f") -> {result}:",
            docstring(stage),
            f'    result = run_stage("{stage["name"]}", image{arguments})',
            f'    return cast("{result}", result)\n',
        ]
    )


def stages_module() -> str:
    stages = [s for s in _core.stages() if s["is_operation"] and s["gives"] in _RESULTS]
    names = "".join(f'    "{stage["name"]}",\n' for stage in stages)
    return "\n\n".join([f"{_MODULE_START}\n__all__ = [\n{names}]\n", *map(function, stages)])


def manual_row(stage: Definition) -> str:
    helps = [f"`{option['name']}`: {option['help']}" for option in stage["options"]]
    cells = [f"`{stage['synopsis']}`", stage["formats"], "<br>".join([stage["summary"], *helps])]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def manual_page(page: str) -> str:
    start = f"<!-- {NOTICE.format('table', 'the definitions of the stages')} -->\n\n"
    before, _, rest = page.partition(start)
    after = rest[rest.index("\n\n") + 1 :]
    rows = "".join(map(manual_row, _core.stages()))
    return f"{before}{start}| Stage | Takes | What it does |\n|---|---|---|\n{rows}{after}"


def built_stub() -> pathlib.Path:
    """Returns the path at which the build leaves nanobind's stub."""
    return pathlib.Path(_core.__file__).parents[1] / "_core.pyi"


def stub() -> str:
    return f"# {NOTICE.format('file', 'the bindings')}\n\n{built_stub().read_text()}"


def main() -> None:
    page = ROOT / "docs/operations.md"
    page.write_text(manual_page(page.read_text("utf-8")), "utf-8")
    (ROOT / "python/cugrab/_stages.py").write_text(stages_module())
    (ROOT / "python/cugrab/_core.pyi").write_text(stub())


if __name__ == "__main__":
    main()
