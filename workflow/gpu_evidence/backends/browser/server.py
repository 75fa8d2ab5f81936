"""Serves one folder on loopback, and takes records from its own pages."""

import mimetypes
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ...errors import SetupError
from ...evidence.download import LARGEST_DOWNLOAD_BYTES
from ...evidence.hashes import is_plain_path

Collector = Callable[[bytes], bytes]
"""From a posted record to the JSON of the reply."""

# Python's own table only: Windows' registry may call a script plain text.
_TYPES = mimetypes.MimeTypes()
# An isolated page gets a CPU clock of 5 µs in place of 100 µs.
_ISOLATION = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 64
    folder: Path
    collect: Collector | None
    isolated: bool


@contextmanager
def serving(
    folder: Path, collect: Collector | None = None, *, isolated: bool = False, port: int = 0
) -> Iterator[str]:
    """Yields the address, without a final slash."""
    with _Server(("127.0.0.1", port), _Handler) as server:
        server.folder, server.collect, server.isolated = folder.resolve(), collect, isolated
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 60

    def do_GET(self) -> None:
        if not self._addressed_to_us():
            return self._reply(HTTPStatus.FORBIDDEN)
        path = urlsplit(self.path).path
        name = unquote(path).removeprefix("/") + "index.html" * path.endswith("/")
        file = (self.server.folder / name).resolve() if is_plain_path(name) else None
        if not file or not file.is_relative_to(self.server.folder) or not file.exists():
            return self._reply(HTTPStatus.NOT_FOUND)
        if file.is_dir():
            return self._reply(HTTPStatus.FOUND, Location=path.rpartition("/")[2] + "/")
        kind = _TYPES.guess_type(file.name)[0] or "application/octet-stream"
        return self._reply(HTTPStatus.OK, file.read_bytes(), kind)

    def do_POST(self) -> None:
        own_page = self.headers["Origin"] == f"http://{self.headers['Host']}"
        if not (self.server.collect and own_page and self._addressed_to_us()):
            return self._reply(HTTPStatus.FORBIDDEN)
        length = self.headers["Content-Length"] or ""
        if not length.isdecimal() or int(length) > LARGEST_DOWNLOAD_BYTES:
            limit = f"a record may have {LARGEST_DOWNLOAD_BYTES >> 20} MiB at most"
            return self._reply(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limit.encode())
        try:
            reply = self.server.collect(self.rfile.read(int(length)))
        except SetupError as error:
            return self._reply(HTTPStatus.BAD_REQUEST, str(error).encode())
        return self._reply(HTTPStatus.OK, reply, "application/json")

    def _addressed_to_us(self) -> bool:
        """Another site can point its own name at 127.0.0.1, but cannot hide that name."""
        port = self.server.server_address[1]
        return self.headers["Host"] in (f"127.0.0.1:{port}", f"localhost:{port}")

    def _reply(
        self, status: HTTPStatus, body: bytes = b"", kind: str = "text/plain", **headers: str
    ) -> None:
        headers |= {"Content-Type": kind, "Content-Length": str(len(body))}
        headers |= {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
        if self.server.isolated:
            headers |= _ISOLATION
        if self.server.collect:
            # Tells the page, which is the same file on any static host, to post its record.
            headers["Server-Timing"] = "gpu-evidence"
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth a line each."""
