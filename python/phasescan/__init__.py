"""Turn a plain function into a phasescan kernel. See docs/plugins.md."""

from .kernels import Column, Line, Outside, Param, kernel

__all__ = ["Column", "Line", "Outside", "Param", "kernel"]
