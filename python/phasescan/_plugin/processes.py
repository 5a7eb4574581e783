"""Let multiprocessing and joblib work in a plugin as they do in a script."""

from __future__ import annotations

import functools
import os
import signal
import sys
from types import ModuleType

from . import modules
from .paths import SUPPORT

# Slurm and systemd signal every process of a job, but the worker alone decides when to stop.
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class StopSignals:
    """Counts the stop signals, which this process ignores and its forks do not."""

    def __init__(self) -> None:
        self.count = 0
        self.forked = False
        self._mask: set[int | signal.Signals] = set()
        for number in STOP_SIGNALS:
            signal.signal(number, self._ignore)
        os.register_at_fork(before=self._block, after_in_parent=self._unblock, after_in_child=self._restore)

    def _ignore(self, *_: object) -> None:
        self.count += 1

    def _block(self) -> None:
        # A pool may terminate its new process before that has restored the handlers.
        self.forked = True
        self._mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)

    def _unblock(self) -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, self._mask)

    def _restore(self) -> None:
        for number in STOP_SIGNALS:
            if signal.getsignal(number) == self._ignore:
                signal.signal(number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL)
        self._unblock()


def adapt_joblib(plugin: ModuleType) -> None:
    """Send the plugin's functions by value, as a script's are, to processes that run serve.py first."""
    for name in "cloudpickle", "joblib.externals.cloudpickle":
        modules.when_imported(name, lambda cloudpickle: cloudpickle.register_pickle_by_value(plugin))
    for name in "loky.backend.spawn", "joblib.externals.loky.backend.spawn":
        modules.when_imported(name, _adapt_loky)


def _adapt_loky(spawn: ModuleType) -> None:
    plain = spawn.get_preparation_data

    @functools.wraps(plain)
    def get_preparation_data(*arguments: object, **options: object) -> dict[str, object]:
        return {**plain(*arguments, **options), "init_main_from_path": str(SUPPORT / "serve.py")}

    vars(spawn)["get_preparation_data"] = get_preparation_data


def is_joblib_worker() -> bool:
    spec = sys.modules["__main__"].__spec__
    return spec is not None and spec.name.endswith("popen_loky_posix")
