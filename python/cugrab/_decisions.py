"""Conditions on a pipeline's results, and tables of the results."""

import os

from . import _core
from ._images import Path
from ._pipeline import Pipeline, Results


class Condition:
    """A test of a pipeline's results, such as "blobs.count != 6 || stats.mean < 20".

    Bad syntax, or a value that the pipeline does not measure, raises InputError at once. Calling
    the condition waits for the results that it reads.
    """

    def __init__(self, text: str, pipeline: Pipeline) -> None:
        self._condition = _core.Condition.parse(text, pipeline._graph)
        self._text = text

    def __repr__(self) -> str:
        return f"<cugrab.Condition {self._text!r}>"

    def __call__(self, results: Results) -> bool:
        return self._condition.holds(results._outputs)


class TableWriter:
    """Writes a pipeline's statistics, blobs and models' results to a .jsonl or .csv file.

    `output` names the only output to write. The file is replaced at the first `add`, and is
    complete after each. With `append`, its rows stay, and the numbers go on from its last row.
    Threads may share a writer.
    """

    def __init__(
        self, path: Path, pipeline: Pipeline, *, output: str = "", append: bool = False
    ) -> None:
        self._table: _core.Table | None = _core.Table.open(path, output, pipeline._graph, append)
        self._path = os.fsdecode(path)

    def add(self, results: Results, *, frame: int | None = None) -> int:
        """Writes one frame's results, and returns their number, which by default counts from 0."""
        if self._table is None:
            raise _core.InputError("the table is closed.")
        if frame is not None and frame < 0:
            raise _core.InputError(f"frame cannot be {frame}. Frames are numbered from 0.")
        return self._table.add(results._outputs, frame)

    def close(self) -> None:
        """Closes the file."""
        self._table = None

    def __enter__(self) -> "TableWriter":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<cugrab.TableWriter {self._path!r}, {'open' if self._table else 'closed'}>"
