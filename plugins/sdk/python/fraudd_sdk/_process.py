"""A plugin's life as a process: the handshake, its log, and its exit."""

import json
import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

import grpc

from ._roles import Augmenter, Scorer
from ._service import Service, handler

_STDIN, _STDOUT, _STDERR = 0, 1, 2
# One for the only Score stream, and the rest for Explain calls and streams that are ending.
_THREADS = 8
_LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "warn": logging.WARNING, "error": logging.ERROR}


def _hold_stdout() -> int | None:
    """Under fraudd, returns standard output, and points everyone else's at standard error.

    The handshake must be its first line. Whatever was printed before now is most likely still in Python's buffer.
    """
    if os.environ.get("PLUGIN_FOR") != "fraudd":
        return None
    held = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    return held


_held_stdout = _hold_stdout()


def serve(name: str, version: str, plugin: Scorer | Augmenter) -> NoReturn:
    """Runs the plugin, and ends the process once fraudd is finished with it or has died.

    Entries of the `logging` module join fraudd's own log, and so does whatever is printed.
    """
    if not isinstance(plugin, Scorer | Augmenter):
        raise TypeError(f"serve needs an instance of a class that extends Scorer or Augmenter, not {plugin!r}")
    if _held_stdout is None:
        sys.exit(f"{name} {version} is a plugin, which fraudd starts by itself. Give its command in fraudd's config.")
    _log_to_host()

    socket = os.path.join(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "plugin")
    routes = handler(Service(name, version, plugin))
    server = grpc.server(ThreadPoolExecutor(_THREADS), [routes], options=[("grpc.max_receive_message_length", -1)])
    server.add_insecure_port(f"unix:{socket}")
    server.start()

    sys.stdout.flush()
    os.write(_held_stdout, os.fsencode(f"1|1|unix|{socket}|grpc\n"))
    sys.stdout = open(_held_stdout, "w", buffering=1, encoding="utf-8", errors="replace")  # noqa: SIM115 (for good)

    while os.read(_STDIN, 4096):
        pass
    os._exit(0)  # sys.exit would wait for a call in flight, such as training


class _Entry(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = next((name for name, number in _LEVELS.items() if record.levelno <= number), "error")
        entry = {"@level": level, "@message": record.getMessage()}
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def _log_to_host() -> None:
    to_host = logging.StreamHandler()
    to_host.setFormatter(_Entry())
    levels = {"trace": logging.DEBUG, "off": logging.CRITICAL + 1, **_LEVELS}
    level = levels.get(os.environ.get("PLUGIN_LOG_LEVEL", ""), logging.INFO)
    logging.basicConfig(level=level, handlers=[to_host], force=True)
    logging.captureWarnings(True)
