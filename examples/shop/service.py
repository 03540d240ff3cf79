"""A stand-in for the shop in openapi.yaml. It lists and takes orders, and keeps them in memory."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

orders: list[dict[str, object]] = []


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if urlsplit(self.path).path == "/orders":
            self.answer(200, orders[::-1])
        else:
            self.send_error(501)

    def do_POST(self) -> None:
        order = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        orders.append({"id": len(orders) + 1, "status": "open", **order})
        self.answer(201, orders[-1])

    def answer(self, status: int, value: object) -> None:
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


server = HTTPServer(("127.0.0.1", 8000), Shop)
print("The shop is at http://127.0.0.1:8000", flush=True)
server.serve_forever()
