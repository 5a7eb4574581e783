"""Raise audit events for the ways of reading a file for which Python raises none."""

from __future__ import annotations

import functools
import glob
import os
import sys
from collections.abc import Callable
from types import ModuleType

from . import modules

MISSING_FILE = "phasescan.missing"  # the event for a path that os.stat does not find

# These functions open their first argument in compiled code, which raises no audit event.
COMPILED_READERS = {
    "h5py": ["h5f.open"],
    "polars": [f"{verb}_{form}" for verb in ("read", "scan") for form in ("csv", "ipc", "json", "ndjson", "parquet")],
    "pyarrow.csv": ["read_csv", "open_csv"],
    "pyarrow.feather": ["read_table", "read_feather"],
    "pyarrow.parquet": ["read_table"],
    "xarray": ["open_dataset", "open_dataarray", "load_dataset", "load_dataarray"],
}


def add_events() -> None:
    _audit_missing_files()
    for name, functions in COMPILED_READERS.items():
        modules.when_imported(name, functools.partial(_audit_readers, functions))


def path_text(path: object) -> str:
    """Return a path as text, or "" for a descriptor or a stream."""
    return os.fsdecode(path) if isinstance(path, (str, bytes, os.PathLike)) else ""


def _audit_missing_files() -> None:
    """Raise an audit event when os.stat finds no file, or os.path.exists would quietly choose a model's other branch."""
    plain = os.stat

    @functools.wraps(plain)
    def stat(path: int | str, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
        try:
            return plain(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)
        except FileNotFoundError:
            if dir_fd is None:
                sys.audit(MISSING_FILE, path)
            raise

    for supported in os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks:
        supported.add(stat)
    vars(os)["stat"] = stat


def _audit_readers(functions: list[str], module: ModuleType) -> None:
    def audited(reader: Callable[..., object]) -> Callable[..., object]:
        @functools.wraps(reader)
        def read(*arguments: object, **options: object) -> object:
            for source in [*arguments, *options.values()][:1]:
                for name in map(path_text, source if isinstance(source, list) else [source]):
                    for path in glob.glob(name) or [name]:
                        sys.audit("open", path, "r", os.O_RDONLY)
            return reader(*arguments, **options)

        return read

    for function in functions:
        *parents, name = function.split(".")
        owner = functools.reduce(getattr, parents, module)
        if hasattr(owner, name):
            setattr(owner, name, audited(getattr(owner, name)))
