"""Serve the kernels of the file sys.argv[1] to the host that started this process.

It keeps the agreement of the Go package worker/internal/link.
"""

import base64
import glob
import hashlib
import inspect
import math
import mmap
import modulefinder
import os
import pathlib
import queue
import signal
import sys
import threading
import time
import traceback
import types
from concurrent import futures
from importlib.machinery import SourceFileLoader

PULSE_FD, LIFELINE_FD = 3, 4
MESSAGE_BUDGET = 1 << 20
SERVING = b"\x08\x01"  # an encoded grpc.health.v1.HealthCheckResponse

PLUGIN = sys.argv[1]
sys.path[0] = FOLDER = os.path.dirname(PLUGIN)

try:
    import grpc
    from google.protobuf import descriptor_pool, message_factory
except ImportError as missing:
    sys.exit(f"{sys.executable} cannot run plugins ({missing}). Install grpcio and protobuf for it, "
             "or name another interpreter in PHASESCAN_PYTHON.")


def load_module(name, code, path):
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = path
    exec(code, module.__dict__)
    return module


def user_traceback(error):
    """Format an exception without this server's frames, or the folder, which differs between workers."""
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if frame.filename not in ("<string>", modulefinder.__file__)]
    return "".join(trace.format()).replace(FOLDER + os.sep, "").strip()


class LocalFinder(modulefinder.ModuleFinder):
    """A ModuleFinder that also follows folders with no __init__.py."""

    def find_module(self, name, path, parent=None):
        for folder in path or self.path:
            if os.path.isdir(package := os.path.join(folder, name)) and not glob.glob(glob.escape(package) + ".*"):
                return None, package, ("", "", modulefinder._PKG_DIRECTORY)
        return super().find_module(name, path, parent)

    def load_package(self, fqname, pathname):
        if os.path.exists(os.path.join(pathname, "__init__.py")):
            return super().load_package(fqname, pathname)
        module = self.add_module(fqname)
        module.__path__ = [pathname]
        return module


def local_modules():
    """List the modules beside the plugin that it imports, even from inside a function.

    Their source is kept as it is now, so that an edit cannot reach a late import.
    """
    finder = LocalFinder(path=[FOLDER], excludes=["phasescan"])
    finder.run_script(PLUGIN)
    files = sorted({m.__file__ for m in finder.modules.values() if m.__file__ and m.__file__ != PLUGIN})
    sources = {path: pathlib.Path(path).read_bytes() for path in files if path.endswith(".py")}
    get_code = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda loader, name: (
        loader.source_to_code(sources[loader.path], loader.path) if loader.path in sources else get_code(loader, name))
    return files


def distant_modules():
    """List the loaded modules that are not installed, wherever a change of sys.path found them."""
    files = (getattr(sys.modules[name], "__dict__", {}).get("__file__") for name in sorted(sys.modules))
    library = os.path.dirname(os.__file__) + os.sep
    return [f for f in files if isinstance(f, str) and os.path.isfile(f) and f != PLUGIN and not f.startswith(library)
            and not {"site-packages", "dist-packages"} & set(f.split(os.sep))]


class Solver:
    """Calls one kernel's function, and keeps the pulse."""

    def __init__(self, kernel, description, pulse):
        self.kernel, self.pulse = kernel, pulse
        self.params = [(p.name, p.shape == p.DESCRIPTOR.containing_type.enum_values_by_name["SHAPE_INTEGER"].number)
                       for p in description.params]
        self.extra = {"progress": self.beat} if "progress" in inspect.signature(kernel.function).parameters else {}
        self.names = [c.name for c in kernel.columns]

    def beat(self):
        self.pulse[1] += 1

    def arguments(self, point):
        values = {}
        for (name, whole), value in zip(self.params, point.values):
            kind = value.WhichOneof("kind")
            if kind == "number":
                values[name] = int(value.number) if whole else value.number
            elif kind:
                values[name] = value.word or list(value.list.values)
        if "seed" in values:
            # 32 bits, which is all that numpy.random.seed takes.
            values["seed"] = int.from_bytes(hashlib.sha256(repr(sorted(values.items())).encode()).digest()[:4], "big")
        return values

    def cells(self, result):
        """Return a row's cells, followed by its error."""
        error = None
        if isinstance(result, dict):
            for unknown in sorted(map(str, result.keys() - {*self.names, "error"})):
                raise ValueError(f"the kernel gave {unknown}, which is not among its columns {self.names}")
            result, error = [result.get(name) for name in self.names], result.get("error")
        elif not isinstance(result, (tuple, list)) and getattr(result, "ndim", 0) == 0:
            result = [result]
        if len(result) != len(self.names):
            raise ValueError(f"the kernel gave {len(result)} values for its columns {self.names}")
        cells = [cell(column, value) for column, value in zip(self.kernel.columns, result)]
        if not math.isfinite(cells[0]):
            raise ValueError(f"the kernel gave {self.names[0]} = {result[0]}")
        return [*cells, math.nan if error is None else float(error)]

    def solve(self, task):
        """Return the fields of a SolveResponse."""
        skip = {fault.row: fault for fault in task.skip}
        omit, blank = task.omit, [math.nan] * (len(self.names) + 1)
        deadline = time.monotonic_ns() + task.budget_nanos if task.budget_nanos > 0 else math.inf
        rows, faults, message_bytes = [], [], 0
        for row, point in enumerate(task.points):
            self.pulse[0] = row + 1
            cells = blank
            if row in skip:
                faults.append(skip[row])
            elif row // 8 >= len(omit) or not omit[row // 8] >> row % 8 & 1:
                try:
                    cells = self.cells(self.kernel.function(**self.arguments(point), **self.extra))
                except (Exception, SystemExit) as error:
                    faults.append(fault(row, error))
                    message_bytes += len(faults[-1]["message"])
            rows.append(cells)
            if time.monotonic_ns() > deadline or message_bytes > MESSAGE_BUDGET:
                break
        self.pulse[0] = 0
        *columns, errors = zip(*rows)
        errors = () if all(map(math.isnan, errors)) else errors
        return dict(rows=dict(columns=[dict(values=c) for c in columns], errors=errors, faults=faults))


def cell(column, value):
    if value is None:
        return math.nan
    if column.levels:
        if value not in column.levels:
            raise ValueError(f"the kernel gave {column.name} = {value!r}, which is not among {list(column.levels)}")
        return float(list(column.levels).index(value))
    if isinstance(value, str):
        raise ValueError(f"the kernel gave the word {value!r} for {column.name}; list that column's words, "
                         f"as in phasescan.Column({column.name!r}, levels=[{value!r}, ...])")
    # NumPy would drop an imaginary part with only a warning.
    if getattr(value, "imag", 0) or column.flag and value not in (0, 1):
        raise ValueError(f"the kernel gave {column.name} = {value!r}, which is not a {'bool' if column.flag else 'real number'}")
    return float(getattr(value, "real", value))


def fault(row, error):
    outside = isinstance(error, sdk.Outside)
    message = f"outside the model's domain: {error}".rstrip(": ") if outside else user_traceback(error)
    return dict(row=row, outside=outside, message=message.encode(errors="replace").decode())


class Service:
    """KernelService. Each method takes a request and returns the fields of its response."""

    def __init__(self, protocol, kernels, modules):
        description = message_factory.GetMessageClass(protocol.message_types_by_name["KernelDescription"])
        pulse = memoryview(mmap.mmap(PULSE_FD, 16)).cast("Q")
        self.kernels = kernels
        self.descriptions = [description(**k.describe()) for k in kernels]
        self.solvers = {k.name: Solver(k, d, pulse) for k, d in zip(kernels, self.descriptions)}
        self.loaded = [dict(path=m, sha256=hashlib.sha256(pathlib.Path(m).read_bytes()).digest(), in_memory=True) for m in modules]
        self.files = [os.path.join(FOLDER, f) for k in kernels for f in k.files]
        self.solver = None

    def Describe(self, _):
        return dict(kernels=self.descriptions, files=self.files, loaded=self.loaded, points_only=True,
                    stall_seconds=max(k.timeout for k in self.kernels))

    def Open(self, request):
        self.solver = self.solvers[request.kernel]
        return {}

    def Solve(self, request):
        return self.solver.solve(request.task)


def listen(protocol, service, identity, calls):
    """Start the gRPC server. It puts each call in a queue, for the main thread, where signals and fork work."""

    def handler(method):
        response = message_factory.GetMessageClass(method.output_type)

        def call(request, _):
            answer = futures.Future()
            calls.put((answer, lambda: response(**getattr(service, method.name)(request))))
            return answer.result()

        return grpc.unary_unary_rpc_method_handler(
            call, message_factory.GetMessageClass(method.input_type).FromString, response.SerializeToString)

    schema = protocol.services_by_name["KernelService"]
    server = grpc.server(futures.ThreadPoolExecutor(2), options=[("grpc.max_receive_message_length", -1)])
    server.add_generic_rpc_handlers([
        grpc.method_handlers_generic_handler(schema.full_name, {m.name: handler(m) for m in schema.methods}),
        grpc.method_handlers_generic_handler(
            "grpc.health.v1.Health", {"Check": grpc.unary_unary_rpc_method_handler(lambda *_: SERVING)}),
    ])
    path = os.path.join(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "plugin")
    server.add_secure_port("unix:" + path, grpc.ssl_server_credentials([(identity, identity)], identity, True))
    server.start()
    return server, path


def follow_host():
    """Return the identity that the lifeline brings, and exit when it closes."""
    identity = b""
    while not identity.endswith(b"\0"):
        identity += os.read(LIFELINE_FD, 4096) or sys.exit("the host is gone")

    def wait():
        os.read(LIFELINE_FD, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()
    return identity[:-1]


def main():
    # Slurm and systemd signal every process of a job. The worker alone decides when to stop.
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda *_: None)
    for descriptor in PULSE_FD, LIFELINE_FD:
        os.set_inheritable(descriptor, False)
    del os.environ["PHASESCAN_KERNEL"]
    identity = follow_host()
    # Standard output carries the handshake, so whatever the plugin prints goes to standard error.
    handshake = os.dup(1)
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(base64.b64decode(os.environ.pop("PHASESCAN_PROTOCOL")))
    protocol = pool.FindFileByName("phasescan/v1/kernel.proto")
    try:
        sys.argv = [PLUGIN]
        code = compile(pathlib.Path(PLUGIN).read_bytes(), PLUGIN, "exec")
        modules = local_modules()
        load_module("phasescan_plugin", code, PLUGIN)
        if not sdk._kernels:
            sys.exit("it defines no kernel; decorate a function with @phasescan.kernel(columns=[...])")
        service = Service(protocol, sdk._kernels, list(dict.fromkeys(modules + distant_modules())))
    except Exception as error:
        sys.exit(user_traceback(error))
    calls = queue.SimpleQueue()
    server, path = listen(protocol, service, identity, calls)  # the server runs while it is referenced
    os.write(handshake, f"1|1|unix|{path}|grpc|\n".encode())
    while True:
        answer, work = calls.get()
        try:
            answer.set_result(work())
        except Exception as error:
            answer.set_exception(error)


sdk = load_module("phasescan", os.environ.pop("PHASESCAN_SDK"), "<string>")
main()
