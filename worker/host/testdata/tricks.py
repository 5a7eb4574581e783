"""Gives x, and does its trick at x = 5."""

import ctypes
import os
import random
import signal
import subprocess
import time
from typing import Literal

import phasescan

print("output during the import must not spoil the handshake")

logs = []

Trick = Literal["none", "print", "term", "raise", "outside", "nan", "complex", "word", "typo", "quit", "segfault", "hang", "random", "spawn", "log"]


@phasescan.kernel(columns=["y"], timeout=2)
def tricks(x: float, trick: Trick, seed, progress, n: int = 1, weights: list = (1, 2)):
    from lib import helper  # part of the version, although it is imported late

    assert type(n) is int and weights == [1, 2]
    progress()
    if trick == "random":
        return random.Random(seed).random()
    if x != 5 or trick == "none":
        return helper.SCALE * x
    if trick == "outside":
        raise phasescan.Outside("too far")
    return {
        "print": lambda: print("hello") or x,
        "term": lambda: os.kill(os.getpid(), signal.SIGTERM) or x,
        "raise": lambda: 1 / 0,
        "nan": lambda: float("nan"),
        "complex": lambda: 5 + 1j,
        "word": lambda: "ferro",
        "typo": lambda: {"z": x},
        "quit": lambda: exit(3),
        "segfault": lambda: ctypes.string_at(0),
        "spawn": lambda: subprocess.Popen(["sleep", "600"]).pid,
        "log": lambda: (logs.append(open("log.txt", "w")), logs[0].write("unflushed")) and x,
        "hang": lambda: time.sleep(3600),
    }[trick]()
