"""The gRPC server of a go-plugin child."""

from __future__ import annotations

import os
import queue
import sys
from collections.abc import Callable, Mapping
from concurrent import futures

from .inputs import Refused
from .paths import SUPPORT
from .protocol import Fields

OLDEST_PROTOBUF = (4, 22)  # the first with GetMessageClass
SERVING = b"\x08\x01"  # an encoded grpc.health.v1.HealthCheckResponse

_ADVICE = "for it, or name another interpreter in PHASESCAN_PYTHON."

try:
    import google.protobuf

    if tuple(map(int, google.protobuf.__version__.split(".")[:2])) < OLDEST_PROTOBUF:
        sys.exit(f"{sys.executable} has protobuf {google.protobuf.__version__}. Install protobuf 4.22 or later {_ADVICE}")
    # Forks never use the server, and gRPC's own handlers would stall them or print warnings.
    os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
    import grpc
    from google.protobuf import descriptor_pool, message_factory
except ImportError as missing:
    sys.exit(f"{sys.executable} cannot run plugins ({missing}). Install grpcio and protobuf {_ADVICE}")

_pool = descriptor_pool.DescriptorPool()
_pool.AddSerializedFile((SUPPORT / "kernel.binpb").read_bytes())
_service = _pool.FindServiceByName("phasescan.v1.KernelService")


def check_response(method: str, fields: Fields) -> None:
    """Raise an exception unless the fields make a response to a method."""
    message_factory.GetMessageClass(_service.methods_by_name[method].output_type)(**fields)


class Server:
    """Serves KernelService on a Unix socket, to the holder of the same certificate and key."""

    def __init__(self, identity: bytes) -> None:
        self._identity = identity
        self._calls: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()

    def run(self, methods: Mapping[str, Callable[..., Fields]], handshake: int) -> None:
        """Call the methods in this thread, where signals and fork work, until stop is called."""
        handlers = {name: self._handler(name, method) for name, method in methods.items()}
        health = {"Check": grpc.unary_unary_rpc_method_handler(lambda *_: SERVING)}
        threads = futures.ThreadPoolExecutor(2)  # one for a call, and one for a health check
        server = grpc.server(threads, options=[("grpc.max_receive_message_length", -1)])
        server.add_generic_rpc_handlers(
            [
                grpc.method_handlers_generic_handler(_service.full_name, handlers),
                grpc.method_handlers_generic_handler("grpc.health.v1.Health", health),
            ]
        )
        path = os.path.join(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "plugin")
        identity = self._identity
        server.add_secure_port("unix:" + path, grpc.ssl_server_credentials([(identity, identity)], identity, True))
        server.start()
        os.write(handshake, f"1|1|unix|{path}|grpc|\n".encode())
        while call := self._calls.get():
            call()
        server.stop(None)  # otherwise the interpreter waits two seconds for it as it exits

    def stop(self) -> None:
        self._calls.put(None)

    def _handler(self, name: str, method: Callable[..., Fields]) -> object:
        schema = _service.methods_by_name[name]
        request_class, response_class = map(message_factory.GetMessageClass, (schema.input_type, schema.output_type))

        def handle(request: object, context: grpc.ServicerContext) -> object:
            answer: futures.Future[object] = futures.Future()

            def call() -> None:
                try:
                    answer.set_result(response_class(**method(request)))
                except Exception as error:
                    answer.set_exception(error)

            self._calls.put(call)
            if isinstance(refusal := answer.exception(), Refused):
                context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(refusal))
            return answer.result()

        return grpc.unary_unary_rpc_method_handler(handle, request_class.FromString, response_class.SerializeToString)
