"""Time the engine against Dask distributed, side by side, with two one-thread workers each.

usage: bench_engine.py PHASESCAN TRIVIAL_PLUGIN [dask] [kernels]

Everything listens on loopback. Dask's part needs `distributed`. The
processes' CPU times are read from /proc, so the kernels' part needs Linux.
"""

import contextlib
import json
import os
import pathlib
import socket
import subprocess
import sys
import tempfile
import time

PHASESCAN, TRIVIAL = (os.path.abspath(path) for path in sys.argv[1:3])
PARTS = sys.argv[3:] or ["dask", "kernels"]


@contextlib.contextmanager
def processes():
    """Yield a function that starts a process in a scratch directory, and end them all afterwards."""
    started = []
    with tempfile.TemporaryDirectory() as scratch:

        def start(*command):
            started.append(subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
            return started[-1]

        try:
            yield start, pathlib.Path(scratch)
        finally:
            for process in started:
                process.kill()
                process.communicate()


class Ours:
    def __init__(self, start, scratch, workers, *plugin):
        self.server = start(PHASESCAN, "serve", "--dir", ".", "--listen", "127.0.0.1:0")
        self.server.stdout.readline()
        self.access, self.count = scratch / "client.access", workers
        self.workers = [start(PHASESCAN, "worker", "--access", "worker.access", "--threads", "1", *plugin) for _ in range(workers)]

    def call(self, *args):
        return subprocess.run([PHASESCAN, *args, "--access", self.access], check=True, capture_output=True, text=True).stdout

    def ready(self):
        while len(json.loads(self.call("status", "--json"))["workers"]) < self.count:
            time.sleep(0.05)
        return self

    def seconds(self, *sweep):
        """From submit to the end of wait, by which every result is on disk."""
        start = time.perf_counter()
        self.call("wait", self.call("submit", *sweep).strip())
        return time.perf_counter() - start


def dask_client(start, scratch):
    from distributed import Client

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    start(*dask, "scheduler", "--port", port, *local)
    for _ in range(2):
        start(*dask, "worker", "127.0.0.1:" + port, "--nthreads", "1", "--no-nanny", "--local-directory", scratch, *local)
    return Client("127.0.0.1:" + port, timeout=120)


def square(x):
    return x * x


def dask_seconds(client, inputs):
    start = time.perf_counter()
    client.gather(client.map(square, inputs, pure=False))
    return time.perf_counter() - start


def against_dask():
    import distributed  # noqa: F401 (the client's own import is no part of the cold start)

    plugin = ("--plugin", TRIVIAL)
    with processes() as place:
        start = time.perf_counter()
        with dask_client(*place) as client:
            dask_seconds(client, [1.0])
            their_cold = time.perf_counter() - start
            client.wait_for_workers(2)
            their_single = 2000 / dask_seconds(client, range(2000))
    with processes() as place:
        start = time.perf_counter()
        ours = Ours(*place, 2, *plugin)
        ours.seconds("trivial", "x=1", *plugin)
        our_cold = time.perf_counter() - start
        ours.ready()
        our_single = 20_000 / ours.seconds("trivial", "x=0..1:20000", "blocks=single", "--max-shard-blocks", "1")

    print(f"{'':48}{'phasescan':>12}{'Dask':>12}{'ratio':>8}")
    print(f"{'cold start to the first result, ms':48}{1e3 * our_cold:12,.0f}{1e3 * their_cold:12,.0f}{their_cold / our_cold:8.1f}")
    print(f"{'one point a task, points/s':48}{our_single:12,.0f}{their_single:12,.0f}{our_single / their_single:8.1f}")


def cpu_seconds(pid):
    fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def children(pid):
    return [child for task in pathlib.Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()]


def real_kernels():
    print(f"\n{'':48}{'1 worker':>12}{'2 workers':>12}{'ratio':>8}{'engine CPU':>12}")
    for sweep in "hopfield alpha=0.01..0.16:171 T=0.1..1.5:171", "sbm c=1..10:451 delta=-5..5:801", "sbm c=1..10:901 delta=-5..5:1601":
        seconds = []
        for workers in 1, 2:
            with processes() as place:
                ours = Ours(*place, workers).ready()
                engine = [process.pid for process in (ours.server, *ours.workers)]
                before = sum(map(cpu_seconds, engine))
                seconds.append(ours.seconds(*sweep.split(), "--no-refine"))
                spent = sum(map(cpu_seconds, engine)) - before
                solving = sum(cpu_seconds(child) for pid in engine for child in children(pid))
        print(f"{sweep:48}{seconds[0]:10.2f} s{seconds[1]:10.2f} s{seconds[0] / seconds[1]:8.2f}{spent / (spent + solving):12.1%}")


if "dask" in PARTS:
    against_dask()
if "kernels" in PARTS:
    real_kernels()
