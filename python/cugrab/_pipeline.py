"""Pipelines and their results."""

import itertools
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

import numpy as np

from . import _core
from ._array_options import naming_arrays, parse_with_images
from ._images import Image, as_array
from ._measurements import Blob, BlobList, Box as Box, ImageStats as ImageStats

_MAX_PLANS = 4
_MAX_BATCH = 256


class Results(Mapping[str, Any]):
    """One frame's outputs by name, which are yours for as long as you keep them.

    Images and tensors are returned at once, and any work that reads them runs after the pipeline.
    Reading statistics, blobs or boxes waits for the pipeline. Each attribute gives the only output
    of its kind.
    """

    __slots__ = ("_kinds", "_outputs")

    def __init__(self, outputs: _core.Outputs, kinds: dict[str, str]) -> None:
        self._outputs = outputs
        self._kinds = kinds

    def __getitem__(self, name: str) -> Any:
        kind = self._kinds[name]
        value = self._outputs.get(name, kind)
        if kind == "boxes":
            return [Box(*fields) for fields in value]
        if kind == "blobs":
            blobs, count, overflow = value
            return BlobList([Blob(*fields) for fields in blobs], count, overflow)
        return ImageStats(*value) if kind == "stats" else value

    def __iter__(self) -> Iterator[str]:
        return iter(self._kinds)

    def __len__(self) -> int:
        return len(self._kinds)

    def __repr__(self) -> str:
        outputs = ", ".join(f"{name!r} ({kind})" for name, kind in self._kinds.items())
        return f"<cugrab.Results {outputs}>"

    @property
    def image(self) -> _core.Array:
        return cast(_core.Array, self._only("image"))

    @property
    def tensor(self) -> _core.Array:
        return cast(_core.Array, self._only("tensor"))

    @property
    def stats(self) -> ImageStats:
        return cast(ImageStats, self._only("stats"))

    @property
    def boxes(self) -> list[Box]:
        return cast("list[Box]", self._only("boxes"))

    @property
    def blobs(self) -> BlobList:
        return cast(BlobList, self._only("blobs"))

    @property
    def prediction(self) -> dict[str, _core.Array]:
        return cast("dict[str, _core.Array]", self._only("prediction"))

    def _only(self, kind: str) -> Any:
        names = [name for name, its_kind in self._kinds.items() if its_kind == kind]
        if len(names) != 1:
            raise _core.InputError(
                f"the pipeline has {len(names)} outputs of the kind '{kind}'. "
                f"Ask for one by name: {', '.join(self)}."
            )
        return self[names[0]]


class Pipeline:
    """Stages in the text form, such as "demosaic | resize width=640 height=480 | tensor".

    The pipeline is planned for the first image of each size and format, on that image's device,
    which may take a second. Later calls only queue the work. Threads may share a pipeline.

    `images` are arrays that options may name in place of files, and they are copied at once:
    `Pipeline("flatfield flat=even", images={"even": array})`.
    """

    def __init__(
        self,
        stages: str | _core.Graph,
        *,
        images: Mapping[str, Image] | None = None,
        fuse: bool = True,
        cuda_graph: bool = True,
    ):
        if isinstance(stages, _core.Graph):
            self._graph, self._text = stages, ""
        else:
            self._graph = parse_with_images(stages, images) if images else _core.Graph.parse(stages)
            self._text = " ".join(stages.split())
        self._kinds = self._graph.outputs()
        self._options = (fuse, cuda_graph)
        self._plans: list[_core.Plan] = []
        self._batch_plans: dict[int, list[_core.Plan]] = {}  # Each place in a batch has its own.
        self._changes: dict[tuple[str, str], str] = {}

    def __call__(self, image: Image) -> Results:
        array = as_array(image)
        while True:
            for plan in self._plans:
                outputs = plan.run(array)
                if outputs is not None:
                    return Results(outputs, self._kinds)
            self._plans = [self._plan(array), *self._plans][:_MAX_PLANS]

    def batch(self, images: Iterable[Image]) -> list[Results]:
        """Processes several cameras' images at once, and returns their results in the same order.

        A model runs them as one batch if its batch size allows. A model with two inputs takes
        exactly two images, and both results then hold its outputs.
        """
        arrays = [as_array(image) for image in itertools.islice(images, _MAX_BATCH + 1)]
        if len(arrays) > _MAX_BATCH:
            raise _core.InputError(f"a batch has at most {_MAX_BATCH} images.")
        plans = [self._plan_at(place, array) for place, array in enumerate(arrays)]
        return [Results(outputs, self._kinds) for outputs in _core.Plan.run_set(plans, arrays)]

    @property
    def outputs(self) -> dict[str, str]:
        """Each output's kind by its name, such as {"preview": "image"}. It needs no frame."""
        return dict(self._kinds)

    def set(self, stage: str, /, **options: object) -> None:
        """Changes gains, thresholds or an expression's numbers, as in `set("balance", r=1.8)`."""
        changes = {(stage, name): as_text(value) for name, value in options.items()}
        for plan in self._planned():
            plan.set(stage, " ".join(_quoted(name, text) for (_, name), text in changes.items()))
        self._changes.update(changes)

    def explain(self) -> str:
        """Describes the latest plan, with its steps, fusions, memory and models."""
        return self._planned()[0].explain()

    def __repr__(self) -> str:
        return f"<cugrab.Pipeline {self._text!r}>"

    def _planned(self) -> list[_core.Plan]:
        plans = list(itertools.chain(self._plans, *self._batch_plans.values()))
        if not plans:
            raise _core.InputError("the pipeline has no plan yet. Call it with an image first.")
        return plans

    def _plan_at(self, place: int, array: _core.Array) -> _core.Plan:
        known = self._batch_plans.get(place, [])
        for plan in known:
            if plan.suits(array):
                return plan
        plan = self._plan(array)
        self._batch_plans[place] = [plan, *known][:_MAX_PLANS]
        return plan

    def _plan(self, example: _core.Array) -> _core.Plan:
        with naming_arrays():
            plan = _core.Plan.make(self._graph, example, *self._options)
        for (stage, name), text in self._changes.copy().items():
            plan.set(stage, _quoted(name, text))
        log = logging.getLogger("cugrab")
        warnings = plan.warnings()
        for warning in warnings:
            log.warning("%s", warning)
        for model in plan.models():
            if model not in warnings:
                log.info("%s", model)
        return plan


def as_text(value: object) -> str:
    """Returns an option's value as the text form spells it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    return ",".join(map(str, np.ravel(cast(Any, value))))


def _quoted(name: str, text: str) -> str:
    if "'" in text:
        raise _core.InputError(f"{name} cannot be {text!r}: it holds a quotation mark.")
    return f"{name}='{text}'"
