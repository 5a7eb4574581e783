"""The types of the messages in kernel.proto. Their classes are made at run time, from the schema that the host supplies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

# The fields of an outgoing message, by name.
Fields = dict[str, object]


class Doubles(Protocol):
    values: Sequence[float]


class Value(Protocol):
    number: float
    word: str
    list: Doubles

    def WhichOneof(self, group: str) -> str | None: ...


class Point(Protocol):
    values: Sequence[Value]


class Fault(Protocol):
    row: int
    outside: bool
    message: str


class KernelTask(Protocol):
    points: Sequence[Point]
    skip: Sequence[Fault]
    omit: bytes
    budget_nanos: int


class OpenRequest(Protocol):
    kernel: str
    versioned_files: Sequence[str]


class SolveRequest(Protocol):
    task: KernelTask
