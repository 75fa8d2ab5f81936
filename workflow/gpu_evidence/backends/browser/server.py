"""Serves one folder, or files in memory, on loopback, and takes records from its own pages."""

import mimetypes
import re
import socketserver
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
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
    # Or a sandboxed frame could not load its own scripts.
    "Cross-Origin-Resource-Policy": "cross-origin",
}


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 64
    site: Path | Mapping[str, bytes]
    collect: Collector | None
    isolated: bool
    for_workers: Callable[[bytes], bytes] | None


def content_type(name: str) -> str:
    return _TYPES.guess_type(name)[0] or "application/octet-stream"


@contextmanager
def serving(
    site: Path | Mapping[str, bytes],
    collect: Collector | None = None,
    *,
    isolated: bool = False,
    port: int = 0,
    for_workers: Callable[[bytes], bytes] | None = None,
) -> Iterator[str]:
    """Yields the address, without a final slash. `for_workers` rewrites a worker's scripts."""
    with _Server(("127.0.0.1", port), _Handler) as server:
        server.site, server.collect, server.isolated = site, collect, isolated
        server.for_workers = for_workers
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
        name = unquote(path).removeprefix("/")
        if path.endswith("/"):
            name += "index.html"
        if (content := self._content(name)) is not None:
            if self.server.for_workers and self.headers.get("Sec-Fetch-Dest", "").endswith(
                "worker"
            ):
                content = self.server.for_workers(content)
            return self._send_file(content, content_type(name))
        if self._content(f"{name}/index.html") is not None:
            return self._reply(HTTPStatus.FOUND, Location=path.rpartition("/")[2] + "/")
        return self._reply(HTTPStatus.NOT_FOUND)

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

    def _send_file(self, content: bytes, kind: str) -> None:
        """A browser seeks in a video only if it can ask for the rest from some byte on."""
        asked = re.fullmatch(r"bytes=(\d{1,15})-", self.headers["Range"] or "")
        if not asked or (start := int(asked[1])) >= len(content):
            return self._reply(HTTPStatus.OK, content, kind)
        part = {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"}
        return self._reply(HTTPStatus.PARTIAL_CONTENT, content[start:], kind, **part)

    def _content(self, name: str) -> bytes | None:
        site = self.server.site
        if not isinstance(site, Path):
            return site.get(name)
        if not is_plain_path(name):
            return None
        file = (site / name).resolve()
        return file.read_bytes() if file.is_relative_to(site.resolve()) and file.is_file() else None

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
        # A browser hangs up on a video as soon as it has enough.
        with suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth a line each."""
