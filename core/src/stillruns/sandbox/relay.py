"""Run as a script in the sandbox: carry a build's connections over standard input and output.

The sandbox has no network, and a socket cannot be mounted under Docker on macOS or Windows.
Each frame is a connection's number, a length and that many bytes. No bytes means closed.
"""

import itertools
import os
import queue
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

HEADER = struct.Struct("!II")
CHUNK = 2**16


class Channels:
    """Many sockets over one stream. The host uses the same class at its end."""

    def __init__(self, send: Callable[[bytes], object]) -> None:
        self._send = send
        self._sending = threading.Lock()
        self._buffer = bytearray()
        self.inboxes: dict[int, queue.Queue[bytes]] = {}

    def attach(self, number: int, connection: socket.socket, backlog: int = 0) -> None:
        self.inboxes[number] = inbox = queue.Queue[bytes](backlog)
        threading.Thread(target=self._forward, args=(number, connection), daemon=True).start()
        threading.Thread(target=self._deliver, args=(inbox, connection), daemon=True).start()

    def frames(self, data: bytes) -> list[tuple[int, bytes]]:
        """Add bytes from the stream, and take the frames that are now whole."""
        self._buffer += data
        frames = []
        while len(self._buffer) >= HEADER.size:
            number, length = HEADER.unpack_from(self._buffer)
            if length > CHUNK:
                self._buffer.clear()
            if len(self._buffer) < (end := HEADER.size + length):
                break
            frames.append((number, bytes(self._buffer[HEADER.size : end])))
            del self._buffer[:end]
        return frames

    def pass_on(self, number: int, payload: bytes) -> None:
        if inbox := self.inboxes.get(number) if payload else self.inboxes.pop(number, None):
            with suppress(queue.Full):
                inbox.put_nowait(payload)

    def _forward(self, number: int, connection: socket.socket) -> None:
        while True:
            payload = b""
            with suppress(OSError):
                payload = connection.recv(CHUNK)
            try:
                with self._sending:
                    self._send(HEADER.pack(number, len(payload)) + payload)
            except (OSError, ValueError):
                return connection.close()
            if not payload:
                return None

    def _deliver(self, inbox: "queue.Queue[bytes]", connection: socket.socket) -> None:
        with connection, suppress(OSError):
            while payload := inbox.get():
                connection.sendall(payload)
            connection.shutdown(socket.SHUT_RDWR)


def _main(port: int, command: list[str]) -> None:
    def send(frame: bytes) -> None:
        sys.stdout.buffer.write(frame)
        sys.stdout.buffer.flush()

    def accept() -> None:
        for number in itertools.count():
            connection = server.accept()[0]
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            channels.attach(number, connection)

    def receive() -> None:
        while data := os.read(0, CHUNK):
            for frame in channels.frames(data):
                channels.pass_on(*frame)

    channels = Channels(send)
    server = socket.create_server(("127.0.0.1", port), backlog=256)
    for task in (accept, receive):
        threading.Thread(target=task, daemon=True).start()
    status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    os._exit(status if status >= 0 else 128 - status)


if __name__ == "__main__":
    _main(int(sys.argv[1]), sys.argv[2:])
