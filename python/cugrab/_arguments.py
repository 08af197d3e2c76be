"""Checks of the numbers that callers pass."""

import operator

from . import _core


def require_positive(name: str, value: float) -> None:
    if not value > 0:
        raise _core.InputError(f"{name} cannot be {value}. Give a positive number.")


def whole_number(name: str, value: int, bits: int) -> int:
    number = operator.index(value)
    if not 0 <= number < 2**bits:
        raise _core.InputError(f"{name} cannot be {number}. It lies between 0 and 2**{bits}.")
    return number
