"""Describe a kernel to the host, from its decorator and its function's signature."""

from __future__ import annotations

import inspect
import numbers
import typing

from ..kernels import Column, Kernel, Param
from .protocol import Fields


def describe(kernel: Kernel) -> Fields:
    """Return the fields of a KernelDescription."""
    summary, _, conventions = (inspect.getdoc(kernel.function) or "").partition("\n")
    return {
        "name": kernel.name,
        "version": kernel.version,
        "summary": summary,
        "conventions": conventions.strip(),
        "repeatable": kernel.repeatable,
        "params": describe_params(kernel),
        "columns": list(map(_column, kernel.columns)),
        "lines": [
            {
                "name": line.name,
                "label": line.label or line.name,
                "column": line.column,
                "level": line.level,
                "between": [{"first": first, "second": second} for first, second in line.between],
            }
            for line in kernel.lines
        ],
    }


def describe_params(kernel: Kernel) -> list[Fields]:
    """Return the fields of each Param, in the order of a point's values."""
    arguments = inspect.signature(kernel.function).parameters
    for unknown in kernel.params.keys() - arguments.keys():
        raise TypeError(f"params names {unknown}, which is not an argument of {kernel.name}")
    for argument in arguments.values():
        if argument.kind not in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
            raise TypeError(f"{kernel.name} must take {argument.name} as one named argument")
    hints = typing.get_type_hints(kernel.function)
    # Both seeds come from the sweep's one parameter, seed.
    seeds = [name for name in ("seed", "sample_seed") if name in arguments]
    seed = _seed([arguments[name].default for name in seeds])
    return [
        seed if name in seeds else _param(argument, hints.get(name), kernel.params.get(name, Param()))
        for name, argument in arguments.items()
        if name not in ("progress", *seeds[1:])
    ]


def _column(column: Column) -> Fields:
    kind = "TYPE_CATEGORY" if column.levels else "TYPE_FLAG" if column.flag else "TYPE_NUMBER"
    return {
        "name": column.name,
        "help": column.help,
        "symbol": column.symbol,
        "levels": column.levels,
        "type": kind,
        "length": column.length,
    }


def _seed(defaults: list[object]) -> Fields:
    return {
        "name": "seed",
        "help": "each point's random stream is drawn from it",
        "shape": "SHAPE_INTEGER",
        "range": {"min": 0},
        "default_value": {"number": next((max(int(x), 0) for x in defaults if isinstance(x, numbers.Integral)), 0)},
    }


def _param(argument: inspect.Parameter, hint: object, extra: Param) -> Fields:
    default = argument.default
    fields: Fields = {
        "name": argument.name,
        "help": extra.help,
        "symbol": extra.symbol,
        "required": default is argument.empty,
        "range": {
            "min": extra.min if extra.above is None else extra.above,
            "min_open": extra.above is not None,
            "max": extra.max if extra.below is None else extra.below,
            "max_open": extra.below is not None,
        },
    }
    options = [t for t in typing.get_args(hint) if t is not type(None)]
    if default is None and type(None) in typing.get_args(hint) and len(options) == 1:
        hint = options[0]
    if hint is None:
        hint = type(default) if isinstance(default, (str, bool, list, tuple)) else float
    origin: object = typing.get_origin(hint) or hint
    value: Fields
    if origin is typing.Literal and all(isinstance(word, str) for word in typing.get_args(hint)):
        fields.update(shape="SHAPE_WORD", words=typing.get_args(hint))
        value = {"word": default}
    elif origin in (list, tuple):
        fields.update(shape="SHAPE_LIST")
        value = {"list": {"values": default}}
    elif origin in (int, float):
        fields.update(shape="SHAPE_INTEGER" if origin is int else "SHAPE_REAL")
        value = {"number": default}
    else:
        raise TypeError(f'annotate {argument.name} as float, int, list, or words such as Literal["on", "off"]')
    if default is not argument.empty and default is not None:
        fields["default_value"] = value
    return fields
