"""Listens on a port, and runs the app there."""

import signal
import socket
import sys

import uvicorn
from fastapi import FastAPI

from nowthen.errors import InputError

SHUTDOWN_PATIENCE = 10  # Seconds for requests in progress.


def listen(host: str, port: int) -> socket.socket:
    """Apart from `server`, so that a taken port is a plain error and port 0 can be reported."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise InputError(
            f"Cannot listen on {host} port {port}: {str(error).partition(' (while')[0]}. "
            "Choose another --port or --host."
        ) from error
    # Connections inherit this. Without it, each response waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        access_log=False,  # A path holds names and keys, which `forget` could not take from a log.
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=SHUTDOWN_PATIENCE,
    )
    return uvicorn.Server(config)


def until_stopped(server: uvicorn.Server, listener: socket.socket) -> None:
    # uvicorn raises the signal again after it stops. By default SIGTERM would then end the
    # process on the spot, with the store open and telemetry unwritten.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit())
    server.run([listener])
