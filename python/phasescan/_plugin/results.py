"""Turn what a kernel's function returns or raises into a row of results."""

from __future__ import annotations

import math
import os
import traceback
from collections.abc import Sequence
from typing import SupportsFloat, cast

from ..kernels import Column, Outside
from .paths import FOLDER, SUPPORT
from .protocol import Fields


def cells(columns: list[Column], result: object) -> list[float]:
    """Return a row's cells, followed by the error of its main value."""
    error = None
    values: Sequence[object]
    if isinstance(result, dict):
        for unknown in sorted(map(str, result.keys() - {*_names(columns), "error"})):
            raise ValueError(f"the kernel gave {unknown}, which is not among its columns {_names(columns)}")
        values, error = [result.get(column.name) for column in columns], result.get("error")
    elif isinstance(result, (tuple, list)) or getattr(result, "ndim", 0) > 0:
        values = cast("Sequence[object]", result)
    else:
        values = (result,)
    if len(values) != len(columns):
        raise ValueError(f"the kernel gave {len(values)} values for its columns {_names(columns)}")
    row = list(map(_cell, columns, values))
    if not math.isfinite(row[0]):
        raise ValueError(f"the kernel gave {columns[0].name} = {values[0]}")
    row.append(math.nan if error is None else float(error))
    return row


def _names(columns: list[Column]) -> list[str]:
    return [column.name for column in columns]


def _cell(column: Column, value: object) -> float:
    if value is None:
        return math.nan
    if column.levels:
        if value not in column.levels:
            raise ValueError(f"the kernel gave {column.name} = {value!r}, which is not among {list(column.levels)}")
        return float(list(column.levels).index(cast("str", value)))
    if type(value) is float and not column.flag:
        return value
    if isinstance(value, str):
        raise ValueError(
            f"the kernel gave the word {value!r} for {column.name}; list that column's words, "
            f"as in phasescan.Column({column.name!r}, levels=[{value!r}, ...])"
        )
    # NumPy would drop an imaginary part with only a warning.
    if getattr(value, "imag", 0) or (column.flag and value not in (0, 1)):
        raise ValueError(f"the kernel gave {column.name} = {value!r}, which is not a {'bool' if column.flag else 'real number'}")
    return float(cast("SupportsFloat", getattr(value, "real", value)))


def fault(row: int, error: BaseException) -> Fields:
    """Return the fields of a Fault."""
    outside = isinstance(error, Outside)
    message = f"outside the model's domain: {error}".rstrip(": ") if outside else user_traceback(error)
    return {"row": row, "outside": outside, "message": message.encode(errors="replace").decode()}


def user_traceback(error: BaseException) -> str:
    """Format an exception without this package's frames, or the plugin's folder, which differs between workers."""
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith((str(SUPPORT), "<frozen importlib"))]
    return "".join(trace.format()).replace(FOLDER + os.sep, "").strip()
