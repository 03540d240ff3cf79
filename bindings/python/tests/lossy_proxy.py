"""A proxy on loopback that delivers every request, and loses some of the answers."""

import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class LossyProxy(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Forward)
        self.url, self.target, self.answers_to_lose = f"http://127.0.0.1:{self.server_port}/", "", 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Forward(BaseHTTPRequestHandler):
    server: LossyProxy

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(HTTPConnection(urlsplit(self.server.target).netloc)) as agent:
            agent.request(self.command, self.path, body, dict(self.headers))
            answer = agent.getresponse()
            content = answer.read()
        if self.command == "POST" and self.server.answers_to_lose:
            self.server.answers_to_lose -= 1
            return
        self.send_response_only(answer.status)
        for name, value in answer.getheaders():
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET
