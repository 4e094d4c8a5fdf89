"""Runs the Python peers for brook-bench, which holds the other end of the socket on stdin.

The server greets with one byte. Each request is a line, and each reply but fetch's is a line.

    load PEER                     imports its module; the reply is empty, or says why it failed
    prepare PEER FUNCTION COUNT   then COUNT layouts, each with its bytes, and the output's layout
    run PEER COUNT                runs it COUNT times, and waits for the results
    fetch PEER                    the reply is the bytes of the output; the peer is then dropped

A layout is a line such as "f4 100 200". A peer's function takes the inputs and an array for the
output, and returns what is timed. That either fills the array, or returns another.
"""

import importlib
import io
import os
import socket
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

# The idle threads of a pool spin, and would take cores from the next contender.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
os.environ.setdefault("GOMP_SPINCOUNT", "20000")
# The GPU is shared with the other contenders.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

try:
    import numpy as np
except ImportError:
    raise SystemExit(1) from None


@dataclass
class Contender:
    work: Callable[[], Any]
    output: Any

    def run(self, count: int) -> None:
        result: Any = None
        for _ in range(count):
            result = self.work()
        if hasattr(result, "block_until_ready"):
            result = result.block_until_ready()
        if result is not None:
            self.output = result


def module_of(peer: str) -> ModuleType:
    return importlib.import_module(f"{peer.lower()}_peers")


class Server:
    def __init__(self, channel: io.BufferedRWPair) -> None:
        self.channel = channel
        self.contenders: dict[str, Contender] = {}

    def serve(self) -> None:
        self.reply(b"\n")
        while words := self.read_words():
            self.reply(getattr(self, words[0])(*words[1:]))

    def load(self, peer: str) -> bytes:
        try:
            module_of(peer)
        except ImportError as error:
            return str(error).replace("\n", " ").encode() + b"\n"
        return b"\n"

    def prepare(self, peer: str, function: str, count: str) -> bytes:
        inputs = [self.read_input() for _ in range(int(count))]
        output = self.read_layout()
        work = getattr(module_of(peer), function)(*inputs, output)
        self.contenders[peer] = Contender(work, output)
        return b"\n"

    def run(self, peer: str, count: str) -> bytes:
        self.contenders[peer].run(int(count))
        return b"\n"

    def fetch(self, peer: str) -> bytes:
        return bytes(np.asarray(self.contenders.pop(peer).output).tobytes())

    def reply(self, data: bytes) -> None:
        self.channel.write(data)
        self.channel.flush()

    def read_words(self) -> list[str]:
        return self.channel.readline().decode().split()

    def read_layout(self) -> Any:
        dtype, *extents = self.read_words()
        return np.zeros([int(extent) for extent in extents], dtype)

    def read_input(self) -> Any:
        array = self.read_layout()
        self.channel.readinto(array.reshape(-1).view(np.uint8))
        return array if array.ndim else array.item()


if __name__ == "__main__":
    Server(socket.socket(fileno=0).makefile("rwb")).serve()
