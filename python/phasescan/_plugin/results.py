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
    elif columns[0].length and len(columns) == 1:
        values = result if isinstance(result, tuple) and len(result) == 1 and _is_array(result[0]) else (result,)
    elif isinstance(result, (tuple, list)) or getattr(result, "ndim", 0) > 0:
        values = cast("Sequence[object]", result)
    else:
        values = (result,)
    if len(values) != len(columns):
        raise ValueError(f"the kernel gave {len(values)} values for its columns {_names(columns)}")
    row: list[float] = []
    for column, value in zip(columns, values):
        if column.length:
            row += _elements(column, column.length, value)
        else:
            row.append(_cell(column, value))
    if columns[0].length:
        if not any(map(math.isfinite, row[: columns[0].length])):
            raise ValueError(f"the kernel gave no finite number for {columns[0].name}")
    elif not math.isfinite(row[0]):
        raise ValueError(f"the kernel gave {columns[0].name} = {values[0]}")
    row.append(math.nan if error is None else float(error))
    return row


def _names(columns: list[Column]) -> list[str]:
    return [column.name for column in columns]


def _is_array(value: object) -> bool:
    return isinstance(value, (tuple, list, range)) or getattr(value, "ndim", 0) > 0


def _elements(column: Column, length: int, value: object) -> list[float]:
    if value is None:
        return [math.nan] * length
    # Unlike iteration, tolist gives plain floats at once, and None for what is masked.
    items = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(items, (tuple, list, range)):
        gave = "one number" if isinstance(items, (int, float)) else f"a {type(value).__name__}"
    elif (kinds := set(map(type, items))) != {float} and any(map(_is_array, items)):
        gave = f"an array of shape {tuple(value.shape)}" if hasattr(value, "shape") else "nested lists"
    elif len(items) != length:
        gave = f"{len(items)} numbers"
    elif any(issubclass(kind, str) for kind in kinds):
        gave = "words"
    else:
        return list(items) if kinds == {float} else [_cell(column, item) for item in items]
    raise ValueError(f"the kernel gave {gave} for {column.name}, which is an array of {length} numbers")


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
    if _is_array(value) and (size := len(cast("Sequence[object]", value))) != 1:
        raise ValueError(
            f"the kernel gave {size} numbers for {column.name}; declare that column's length, "
            f"as in phasescan.Column({column.name!r}, length={size})"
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
