"""Turn a plain function into a phasescan kernel. See docs/plugins.md.

    import phasescan

    @phasescan.kernel(columns=["energy"])
    def oscillator(T: float, omega: float = 1.0):
        return omega / 2 / math.tanh(omega / 2 / T)

phasescan supplies this module when it runs a plugin. The decorator returns the
function unchanged, so tests and notebooks can call it too.
"""

import inspect
import typing
from dataclasses import dataclass

__all__ = ["Column", "Line", "Outside", "Param", "kernel"]

_kernels = []


class Outside(Exception):
    """Raise it for a point beyond the model's domain, which is not a failure."""


@dataclass
class Param:
    """What a signature cannot say about a parameter: its bounds, help and axis label."""

    min: typing.Optional[float] = None
    max: typing.Optional[float] = None
    above: typing.Optional[float] = None
    below: typing.Optional[float] = None
    help: str = ""
    symbol: str = ""


@dataclass
class Column:
    """One output: a number, a flag, or one of `levels`. A column named phase makes a phase diagram."""

    name: str
    levels: typing.Sequence[str] = ()
    flag: bool = False
    help: str = ""
    symbol: str = ""


@dataclass
class Line:
    """A curve to refine: where `column` crosses `level`, parting the pairs of phases in `between`."""

    name: str
    column: str
    level: float = 0.0
    between: typing.Sequence[typing.Tuple[str, str]] = ()
    label: str = ""


def kernel(columns, *, params=None, lines=(), name=None, version="", timeout=600.0, files=()):
    """Register the decorated function as a kernel.

    Its arguments are the parameters: float (the default), int, list, or a
    typing.Literal of words. It returns the main value, a tuple in the order of
    `columns`, or a dict by column name, which may also hold "error".

    Two arguments are special. `seed` is drawn from the sweep's seed and the point,
    and `progress` is a function that restarts the `timeout` of a point, in seconds.
    `files` lists data files, beside the plugin, that the results depend on.
    """
    if callable(columns) or isinstance(columns, (str, dict)):
        raise TypeError('list the outputs, as in @phasescan.kernel(columns=["energy"])')

    def register(function):
        _kernels.append(
            _Kernel(
                function,
                name or function.__name__,
                str(version),
                [c if isinstance(c, Column) else Column(c) for c in columns],
                dict(params or {}),
                list(lines),
                float(timeout),
                list(files),
            )
        )
        return function

    return register


@dataclass
class _Kernel:
    function: typing.Callable
    name: str
    version: str
    columns: list
    params: dict
    lines: list
    timeout: float
    files: list

    def describe(self):
        """Return the fields of a KernelDescription."""
        arguments = inspect.signature(self.function).parameters
        for unknown in self.params.keys() - arguments.keys():
            raise TypeError(f"params names {unknown}, which is not an argument of {self.name}")
        hints = typing.get_type_hints(self.function)
        summary, _, conventions = (inspect.getdoc(self.function) or "").partition("\n")
        return dict(
            name=self.name,
            version=self.version,
            summary=summary,
            conventions=conventions.strip(),
            params=[self._param(a, hints.get(a.name)) for a in arguments.values() if a.name != "progress"],
            columns=[
                dict(name=c.name, help=c.help, symbol=c.symbol, levels=c.levels,
                     type="TYPE_CATEGORY" if c.levels else "TYPE_FLAG" if c.flag else "TYPE_NUMBER")
                for c in self.columns
            ],
            lines=[
                dict(name=line.name, label=line.label or line.name, column=line.column, level=line.level,
                     between=[dict(first=a, second=b) for a, b in line.between])
                for line in self.lines
            ],
        )

    def _param(self, argument, hint):
        if argument.name == "seed":
            return dict(name="seed", shape="SHAPE_INTEGER", range=dict(min=0), default_value=dict(number=0),
                        help="each point's random stream is drawn from it")
        extra, default = self.params.get(argument.name, Param()), argument.default
        fields = dict(
            name=argument.name, help=extra.help, symbol=extra.symbol, required=default is argument.empty,
            range=dict(min=extra.min if extra.above is None else extra.above, min_open=extra.above is not None,
                       max=extra.max if extra.below is None else extra.below, max_open=extra.below is not None),
        )
        options = [t for t in typing.get_args(hint) if t is not type(None)]
        if default is None and type(None) in typing.get_args(hint) and len(options) == 1:
            hint = options[0]
        if hint is None:
            hint = type(default) if isinstance(default, (str, bool, list, tuple)) else float
        origin = typing.get_origin(hint) or hint
        if argument.kind not in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
            raise TypeError(f"{self.name} must take {argument.name} as one named argument")
        if origin is typing.Literal and all(isinstance(w, str) for w in typing.get_args(hint)):
            fields.update(shape="SHAPE_WORD", words=typing.get_args(hint))
            kind = "word"
        elif origin in (list, tuple):
            fields.update(shape="SHAPE_LIST")
            kind = "list"
        elif origin in (int, float):
            fields.update(shape="SHAPE_INTEGER" if origin is int else "SHAPE_REAL")
            kind = "number"
        else:
            raise TypeError(f'annotate {argument.name} as float, int, list, or words such as Literal["on", "off"]')
        if default is not argument.empty and default is not None:
            fields["default_value"] = {kind: dict(values=default) if kind == "list" else default}
        return fields
