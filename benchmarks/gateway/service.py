"""The service of orders.json, which both gateways call."""

import socket
from typing import Any

from aiohttp import web

LINES = [{"item": "tea", "quantity": 2}, {"item": "cake", "quantity": 1}]


def order(number: int) -> dict[str, Any]:
    return {"id": number, "customer": f"Customer {number}", "status": "open", "total": 8.5, "lines": LINES}


async def list_orders(request: web.Request) -> web.Response:
    return web.json_response([order(number) for number in range(int(request.query["limit"]))])


async def get_order(request: web.Request) -> web.Response:
    return web.json_response(order(int(request.match_info["id"])))


async def create_order(request: web.Request) -> web.Response:
    return web.json_response(order(1) | await request.json(), status=201)


if __name__ == "__main__":
    app = web.Application()
    app.add_routes(
        [web.get("/orders", list_orders), web.get("/orders/{id}", get_order), web.post("/orders", create_order)]
    )
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
    web.run_app(app, sock=listener, print=None, access_log=None)
