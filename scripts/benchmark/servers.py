"""nginx on loopback, and a slow link in front of it."""

import contextlib
import getpass
import socket
import socketserver
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path


@contextlib.contextmanager
def nginx(folder: Path, scratch: Path) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {scratch};" for kind in kinds)
    settings = scratch / "nginx.conf"
    settings.write_text(
        f"daemon off; user {getpass.getuser()}; pid {scratch}/pid; events {{}}\n"
        f"http {{ access_log off; sendfile on; {paths}\n"
        f'server {{ listen 127.0.0.1:{port}; root "{folder}"; autoindex on; }} }}'
    )
    with subprocess.Popen(["nginx", "-e", scratch / "errors", "-c", settings]) as process:
        while process.poll() is None and not (scratch / "pid").exists():
            time.sleep(0.01)
        try:
            yield port
        finally:
            process.terminate()


@contextlib.contextmanager
def slow_link(
    port: int,
    bytes_a_second: float,
    delay: float = 0,
    on_bytes: Callable[[int], None] | None = None,
) -> Iterator[int]:
    """nginx's own limit_rate is for each connection; this one is for all together.

    A new connection and each request cost `delay`, as a round trip does. `on_bytes` is told the
    size of each piece of a reply.
    """
    lock = threading.Lock()
    free_at = 0.0

    def pace(size: int) -> None:
        nonlocal free_at
        with lock:
            now = time.monotonic()
            free_at = max(free_at, now - 0.02) + size / bytes_a_second
            pause = free_at - now
        time.sleep(max(pause, 0))

    class Relay(socketserver.BaseRequestHandler):
        def pass_requests(self, upstream: socket.socket) -> None:
            with contextlib.suppress(OSError):
                while request := self.request.recv(1 << 16):
                    time.sleep(delay)
                    upstream.sendall(request)
                upstream.shutdown(socket.SHUT_RDWR)

        def handle(self) -> None:
            time.sleep(delay)
            self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            upstream = socket.create_connection(("127.0.0.1", port))
            threading.Thread(target=self.pass_requests, args=(upstream,), daemon=True).start()
            with upstream, contextlib.suppress(ConnectionError):
                while data := upstream.recv(1 << 17):
                    pace(len(data))
                    if on_bytes:
                        on_bytes(len(data))
                    self.request.sendall(data)

    class Server(socketserver.ThreadingTCPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
