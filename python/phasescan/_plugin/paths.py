"""Where a plugin runs, and which files are the user's own."""

from __future__ import annotations

import functools
import glob
import json
import os
import pathlib
import sys

# The host writes the package and its settings to a folder that only this process and its subprocesses use.
SUPPORT = pathlib.Path(__file__).parents[2]
_settings: dict[str, str] = json.loads((SUPPORT / "settings.json").read_bytes())

PLUGIN = _settings["plugin"]
FOLDER = os.path.dirname(PLUGIN)
START_DIRECTORY = _settings["start"]  # where phasescan started, and where the plugin loads
WORKING_DIRECTORY = _settings["directory"]  # where its function is called

_SOFTWARE_FOLDERS = ("bin", "sbin", "lib", "lib64", "libexec", "include", "share", "etc", "ssl", "fonts")
_PREFIXES = ("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix)
_SYSTEM = ("/dev", "/proc", "/sys", "/System", "/Library", "/opt/homebrew", "/nix/store", "/var/cache")
_INSTALLED = {
    os.path.realpath(folder)
    for folder in (
        *(os.path.join(prefix, name) for prefix in _PREFIXES for name in _SOFTWARE_FOLDERS),
        *_SYSTEM,
        os.path.dirname(os.__file__),
        sys.pycache_prefix or SUPPORT,
        SUPPORT,
    )
}
_PACKAGE_FOLDERS = ("site-packages", "dist-packages", "__pycache__", ".dist-info", ".egg-info")
_REAL_FOLDER = os.path.realpath(FOLDER)


def is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def is_installed(path: str) -> bool:
    """Report whether a file belongs to the system or to an installed package, and so is no part of a version."""
    return _is_installed_folder(os.path.dirname(os.path.abspath(path)))


@functools.lru_cache(maxsize=1024)
def _is_installed_folder(folder: str) -> bool:
    folder = os.path.realpath(folder)
    # Wherever the plugin lies, the files beside it are the user's, unless they are an environment of packages.
    home = _REAL_FOLDER if is_within(folder, _REAL_FOLDER) else os.sep
    roots = [*_INSTALLED, *filter(None, map(_package_root, sys.path))]
    return any(name.endswith(_PACKAGE_FOLDERS) for name in os.path.relpath(folder, home).split(os.sep)) or any(
        is_within(folder, root) and is_within(root, home) and root != home for root in roots
    )


@functools.cache
def _package_root(folder: str) -> str | None:
    """Return the real path of a folder that `pip install --target` has filled, and None for any other."""
    return os.path.realpath(folder) if glob.glob(os.path.join(glob.escape(str(folder)), "*.dist-info")) else None


def called_by_user(*intermediaries: str) -> bool:
    """Report whether the user's code called, apart from this package and the modules of these names."""
    frame = sys._getframe(1)
    while frame.f_back and str(frame.f_globals.get("__name__")).partition(".")[0] in ("phasescan", *intermediaries):
        frame = frame.f_back
    return not frame.f_code.co_filename.startswith("<") and not is_installed(frame.f_code.co_filename)
