"""A file server on loopback that can misbehave as real ones do."""

import re
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FileServer(ThreadingHTTPServer):
    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = files  # path to bytes
        self.honours_range = True
        self.statuses = []  # answered first, one for each request
        self.retry_after = None  # sent with those
        self.drops = []  # each cuts one longer response off after that many bytes
        self.before_head = lambda path, wanted: None  # `wanted` is the Range header
        self.before_body = lambda path, start, end: None
        self.requests = []  # (path, Range header)
        self.bytes_sent = 0

    def url(self, path=""):
        return f"http://127.0.0.1:{self.server_port}/{path}"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        server, path = self.server, self.path.lstrip("/")
        server.requests.append((path, self.headers.get("Range")))
        if server.statuses or path not in server.files:
            self.send_response(server.statuses.pop(0) if server.statuses else 404)
            self.send_header("Content-Length", "0")
            if server.retry_after:
                self.send_header("Retry-After", server.retry_after)
            self.end_headers()
            return
        server.before_head(path, self.headers.get("Range"))
        data = server.files[path]
        start, end = 0, len(data)
        wanted = server.honours_range and re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", ""))
        if wanted and wanted[1]:
            start, end = int(wanted[1]), min(int(wanted[2] or end) + 1, end)
        elif wanted:
            start = max(0, end - int(wanted[2]))
        self.send_response(206 if wanted else 200)
        if wanted:
            self.send_header("Content-Range", f"bytes {start}-{end - 1}/{len(data)}")
        self.send_header("Content-Length", str(end - start))
        self.send_header("ETag", f'"{zlib.crc32(data)}"')
        self.end_headers()
        server.before_body(path, start, end)
        if server.drops and end - start > server.drops[0] and self.headers.get("Range") != "bytes=0-0":
            end, self.close_connection = start + server.drops.pop(0), True
        server.bytes_sent += end - start
        with suppress(ConnectionError):
            self.wfile.write(data[start:end])

    def log_message(self, *_):
        pass


@contextmanager
def serving(files):
    with FileServer(files) as server:
        server.handle_error = lambda *_: None  # clients hang up on purpose
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
