"""A real loopback server for a folder, which misbehaves on demand."""

import base64
import contextlib
import socket
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote


class Handler(BaseHTTPRequestHandler):
    def setup(self):
        super().setup()
        self.server.connections.append(self.client_address)
        self.protocol_version = "HTTP/1.1" if self.server.keeps_alive else "HTTP/1.0"
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", length=None, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.send_header("Content-Length", str(len(body) if length is None else length))
        self.end_headers()
        self.server.sent.append((self.path, len(body)))
        self.wfile.write(body)

    def file(self):
        return self.server.folder / unquote(self.path).lstrip("/")

    def part(self, data):
        """The bytes that Range asks for, and their Content-Range."""
        first, last = self.headers["Range"].removeprefix("bytes=").split("-")
        part = data[int(first) : int(last or len(data)) + 1]
        return part, f"bytes {first}-{int(first) + len(part) - 1}/{len(data)}"

    def serve(self, cut=None, stall=False, honour_range=True, tag='"1"'):
        file = self.file()
        if file.is_dir() and self.server.lists:
            page = "".join(f"<a href='{entry.name}'>{entry.name}</a>" for entry in file.iterdir())
            return self.reply(200, page.encode())
        file = file / "index.html" if file.is_dir() else file
        if not file.is_file():
            return self.reply(404)
        data = file.read_bytes()
        if honour_range and self.server.serves_ranges and self.headers["Range"]:
            part, span = self.part(data)
            self.reply(206, part[:cut], len(part), Content_Range=span, ETag=tag)
        else:
            self.reply(200, data[:cut], len(data))
        if stall:
            self.server.closing.wait(30)

    def answer(self, usual):
        server = self.server
        server.requests.append((self.command, self.path, self.headers["Range"]))
        if server.password:
            expected = "Basic " + base64.b64encode(f"me:{server.password}".encode()).decode()
            if self.headers["Authorization"] != expected:
                return self.reply(401, WWW_Authenticate='Basic realm="mirror"')
        queue = next((q for part, q in server.faults.items() if part in self.path and q), None)
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            (queue.pop(0) if queue else usual)(self)

    def store(self):
        self.file().parent.mkdir(parents=True, exist_ok=True)
        partial = self.file().with_suffix(f".{threading.get_ident()}")
        partial.write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
        partial.rename(self.file())
        self.reply(201)

    def do_GET(self):
        on_range = self.server.on_range if self.headers["Range"] else None
        self.answer(on_range or Handler.serve)

    def do_CONNECT(self):
        self.answer(status(502))

    def do_PUT(self):
        self.answer(Handler.store)


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, folder, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = Path(str(folder))
        self.requests, self.faults = [], {}
        self.lists, self.password = True, None
        self.connections, self.keeps_alive = [], False
        self.sent, self.serves_ranges = [], True
        # Answers every request with Range for which no fault is queued.
        self.on_range = None
        self.closing = threading.Event()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate / "server.pem", certificate / "server.key")
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = (
            f"{'https://localhost' if certificate else 'http://127.0.0.1'}:{self.server_port}"
        )
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def on(self, part, *faults):
        """The next requests whose path has `part` get these replies, one each."""
        self.faults[part] = list(faults)

    def asked(self, part):
        return [request for request in self.requests if part in request[1]]

    def bytes_of(self, part):
        return sum(size for path, size in self.sent if part in path)

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def status(code, body=b"", **headers):
    return lambda handler: handler.reply(code, body, **headers)


def serving(**how):
    return lambda handler: handler.serve(**how)


def redirect(base):
    return lambda handler: handler.reply(301, Location=base + handler.path)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


@contextlib.contextmanager
def daemon(command, port, **options):
    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    try:
        wait_for(is_listening)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()
