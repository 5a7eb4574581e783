"""Call a kernel's function at the points of a task."""

from __future__ import annotations

import hashlib
import inspect
import math
import time

from ..kernels import Kernel
from . import results
from .description import describe_params
from .generators import SEED_BYTES, Generators
from .inputs import Refused, Watcher
from .processes import StopSignals
from .protocol import Fields, KernelTask, Point

# A task ends early once its messages have this many characters, so that its answer stays small.
MESSAGE_BUDGET = 1 << 20
# Seeding and probing the unused generators takes about 0.1 ms, so it is done once for a batch of points this long.
BATCH_NANOS = 20_000_000


class Solver:
    """Solves one kernel. It shows the host its progress in `pulse`, which holds the row from 1 on, and a count."""

    def __init__(self, kernel: Kernel, pulse: memoryview, generators: Generators, watcher: Watcher, signals: StopSignals) -> None:
        self._kernel, self._pulse = kernel, pulse
        self._generators, self._watcher, self._signals = generators, watcher, signals
        self._params = [(str(p["name"]), p["shape"] == "SHAPE_INTEGER") for p in describe_params(kernel)]
        self._takes = frozenset(inspect.signature(kernel.function).parameters)
        self._extra = {"progress": self._progress} if "progress" in self._takes else {}
        self._blank = [math.nan] * (sum(column.length or 1 for column in kernel.columns) + 1)

    def solve(self, task: KernelTask) -> Fields:
        """Return the fields of the Rows of the task's first points."""
        deadline = time.monotonic_ns() + task.budget_nanos if task.budget_nanos > 0 else math.inf
        rows: list[list[float]] = []
        faults: list[Fields] = []
        message_size = 0
        while not rows or (len(rows) < len(task.points) and time.monotonic_ns() < deadline and message_size < MESSAGE_BUDGET):
            signals = self._signals.count
            batch, batch_faults = self._solve_batch(task, len(rows), deadline)
            # Only a batch's first point had every generator seeded for it.
            unseeded = self._generators.find_newly_used() and len(batch) > 1
            # A signal to the whole job may have ended a subprocess halfway.
            interrupted = self._signals.count != signals and (self._signals.forked or self._watcher.started_program)
            if unseeded or interrupted:
                batch, batch_faults = self._solve_batch(task, len(rows), -math.inf)
            rows += batch
            faults += batch_faults
            message_size += sum(len(str(fault["message"])) for fault in batch_faults)
        self._pulse[0] = 0
        *columns, errors = zip(*rows)
        return {
            "columns": [{"values": column} for column in columns],
            "errors": () if all(map(math.isnan, errors)) else errors,
            "faults": faults,
        }

    def _solve_batch(self, task: KernelTask, first: int, deadline: float) -> tuple[list[list[float]], list[Fields]]:
        """Solve at least one point."""
        deadline = min(deadline, time.monotonic_ns() + BATCH_NANOS)
        points, omit, skip = task.points, task.omit, {fault.row: fault for fault in task.skip}
        rows: list[list[float]] = []
        faults: list[Fields] = []
        for row in range(first, len(points)):
            self._pulse[0] = row + 1
            cells = self._blank
            arguments = self._prepare(points[row], row == first)
            if row in skip:
                faults.append({"row": row, "outside": skip[row].outside, "message": skip[row].message})
            elif row // 8 >= len(omit) or not omit[row // 8] >> row % 8 & 1:
                try:
                    cells = results.cells(self._kernel.columns, self._kernel.function(**arguments, **self._extra))
                except Refused:
                    raise
                except (Exception, SystemExit) as error:
                    with self._watcher.paused():
                        faults.append(results.fault(row, error))
            rows.append(cells)
            if time.monotonic_ns() > deadline:
                break
        return rows, faults

    def _prepare(self, point: Point, starts_batch: bool) -> dict[str, object]:
        """Seed the generators for a point, and return the function's arguments."""
        self._watcher.overwritten = ""
        arguments: dict[str, object] = {}
        for (name, whole), value in zip(self._params, point.values):
            kind = value.WhichOneof("kind")
            if kind == "number":
                arguments[name] = int(value.number) if whole else value.number
            elif kind:
                arguments[name] = value.word or list(value.list.values)
        if starts_batch or self._generators.used or "seed" in arguments:
            identity = sorted(arguments.items())
            # The number of the sample follows the parameters. A seed tells the samples apart without it.
            if "seed" not in arguments and len(point.values) > len(self._params) and point.values[-1].number > 1:
                identity.append(("", point.values[-1].number))
            key = hashlib.sha256(repr(identity).encode()).digest()
            self._generators.seed(key, unused_too=starts_batch)
            if "sample_seed" in self._takes:
                arguments["sample_seed"] = arguments.pop("seed")
            if "seed" in self._takes:
                arguments["seed"] = int.from_bytes(key[:SEED_BYTES], "big")
        return arguments

    def _progress(self) -> None:
        self._pulse[1] += 1
