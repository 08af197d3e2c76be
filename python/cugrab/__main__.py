"""Starts the cugrab command, which the package carries as a program."""

import os
import pathlib
import signal
import sys
from typing import NoReturn

from . import _core


def main() -> NoReturn:
    """Replaces this process with the command.

    Importing the package has put the place of pip's ONNX Runtime into the environment, so the
    command finds the same runtime as the package does.
    """
    program = pathlib.Path(_core.__file__).parent / "libexec/cugrab"
    # Python ignores these signals, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execv(program, ["cugrab", *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"cugrab: cannot start '{program}': {error.strerror}. Install the package again.")


if __name__ == "__main__":
    main()
