"""Seed the random generators that a plugin may use without saying so, and notice when it draws from them.

Every process seeds them alike before it loads the plugin, so a sample drawn at import is the same in all.
Each call then gets streams that depend on its point alone.
"""

from __future__ import annotations

import functools
import hashlib
import os
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from . import modules
from .paths import called_by_user

SEED_BYTES = 4  # all that the global generators of NumPy and numba take
ENTROPY_BITS = 128  # as much as NumPy asks of the system


@dataclass
class _Generator:
    name: str
    seed: Callable[[int], object]
    probe: Callable[[], object]  # returns a digest of the state, and may advance it
    untouched: object = None  # what probe gives if nothing has been drawn since seeding


class Generators:
    """The generators of one process."""

    def __init__(self) -> None:
        self.used: list[_Generator] = []  # by some call
        self._unused: list[_Generator] = []
        self._key = b""  # what the current seeds are made from
        self._loaded_state = b""
        self._seeded_pid = os.getpid()
        # New generators that are given no seed get theirs from this one, in place of the system's.
        self._entropy = random.Random()

    def install(self) -> None:
        self._add("entropy", self._entropy.seed, self._entropy.random)
        self._add("random", random.seed, random.random)
        self._adopt_random()
        modules.when_imported("numpy.random", self._adopt_numpy)
        modules.when_imported("numba", self._adopt_numba)

    def finish_loading(self) -> bytes:
        """Adopt the generators in the user's global variables. Return a digest of all that loading has drawn, if anything."""
        states = [(g.name, state) for g in self._unused if (state := g.probe()) != g.untouched]
        shared = [random.random, getattr(sys.modules.get("numpy.random"), "rand", None)]
        seen = {id(getattr(method, "__self__", None)) for method in shared}
        for module in modules.users:
            for name, value in list(vars(module).items()):
                if id(value) not in seen and (g := _as_generator(f"{module.__name__}.{name}", value)):
                    seen.add(id(value))
                    states.append((g.name, g.probe()))
                    self._unused.append(g)
        self._loaded_state = hashlib.sha256(repr(states).encode()).digest() if states else b""
        return self._loaded_state

    def seed(self, key: bytes, *, unused_too: bool) -> None:
        """Seed for one point. Seeding costs more than a cheap model, so unused generators can be left as they are."""
        self._key = self._loaded_state + key
        for g in self.used:
            g.seed(self._seed_of(g))
        for g in self._unused if unused_too else ():
            self._seed_unused(g)

    def find_newly_used(self) -> bool:
        """Report whether an unused generator has been drawn from since it was seeded, and count it as used."""
        drawn = [g for g in self._unused if g.probe() != g.untouched]
        self.used += drawn
        self._unused = [g for g in self._unused if g not in drawn]
        return bool(drawn)

    def forget_use(self) -> None:
        self.used, self._unused = [], self.used + self._unused

    def randomise(self) -> None:
        """Give a subprocess streams of its own. It takes tasks in no fixed order, so no seed could make it repeat."""
        self._seeded_pid = 0
        self.seed(os.urandom(ENTROPY_BITS // 8), unused_too=True)

    def _seed_of(self, g: _Generator) -> int:
        return int.from_bytes(hashlib.sha256(g.name.encode() + self._key).digest()[:SEED_BYTES], "big")

    def _seed_unused(self, g: _Generator) -> None:
        seed = self._seed_of(g)
        g.seed(seed)
        g.untouched = g.probe()
        g.seed(seed)

    def _add(self, name: str, seed: Callable[[int], object], probe: Callable[[], object]) -> None:
        self._unused.append(_Generator(name, seed, probe))
        self._seed_unused(self._unused[-1])

    def _draw_entropy(self, bits: int = ENTROPY_BITS) -> int:
        ours = os.getpid() == self._seeded_pid and not modules.libraries_loading
        return (self._entropy if ours else random.SystemRandom()).getrandbits(bits)

    def _adopt_random(self) -> None:
        plain = random.Random.seed

        @functools.wraps(plain)
        def seed(generator: random.Random, a: int | None = None, version: int = 2) -> None:
            # Libraries need true entropy, as for the names of temporary files.
            if called_by_user("random"):
                entropy = self._draw_entropy()  # even with a seed, so that the call is seen to be random
                a = entropy if a is None else a
            plain(generator, a, version)

        random.Random.seed = seed  # type: ignore[method-assign, assignment]
        random.seed = random.seed.__self__.seed  # type: ignore[attr-defined]

    def _adopt_numpy(self, module: ModuleType) -> None:
        self._add("numpy", module.seed, module.random_sample)
        module.bit_generator.randbits = self._draw_entropy
        plain = module.default_rng

        @functools.wraps(plain)
        def default_rng(seed: object = None) -> object:
            self._draw_entropy()  # even with a seed, so that the call is seen to be random
            return plain(seed)

        default_rng.__module__ = module.__name__  # where pickle finds it
        vars(module)["default_rng"] = default_rng

    def _adopt_numba(self, module: ModuleType) -> None:
        # Compiled code has two generators of its own, which numpy.random.seed and random.seed do not reach.
        native = module._helperlib

        def probe(pointer: int) -> int:
            position, words = native.rnd_get_state(pointer)
            return hash((position, *words))

        for name, pointer in ("numba numpy", native.rnd_get_np_state_ptr()), ("numba random", native.rnd_get_py_state_ptr()):
            self._add(name, functools.partial(native.rnd_seed, pointer), functools.partial(probe, pointer))


def _as_generator(name: str, value: Any) -> _Generator | None:  # noqa: ANN401 (NumPy may not be installed)
    if type(value) is random.Random:
        return _Generator(name, value.seed, value.random)
    numpy = sys.modules.get("numpy.random")
    if numpy and type(value) is numpy.RandomState:
        return _Generator(name, value.seed, value.random_sample)
    if numpy and type(value) is numpy.Generator:
        bits = value.bit_generator
        return _Generator(name, lambda seed: setattr(bits, "state", type(bits)(seed).state), value.random)
    return None
