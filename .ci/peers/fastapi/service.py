"""A FastAPI service that notes what it receives. It prints its URL once it listens on loopback.

GET /received gives the notes since it was last asked: each request as it came, before FastAPI
checked it, and the arguments that FastAPI read from it.
"""

import socket
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

import uvicorn
from fastapi import (
    Depends,
    FastAPI,
    Form,
    Header,
    HTTPException,
    Query,
    Request,
    Response,
    UploadFile,
)
from fastapi.security import APIKeyHeader
from pydantic import BaseModel, Field

Status = Literal["open", "shipped"]
received: list[dict[str, Any]] = []
app = FastAPI(title="Tea", generate_unique_id_function=lambda route: route.name)


class Item(BaseModel):
    tea: str
    grams: int = Field(ge=50)


class NewOrder(BaseModel):
    items: list[Item] = Field(min_length=1)
    status: Status = "open"
    note: str | None = None
    labels: list[str] = []
    extra: dict[str, Any] = {}


class Order(NewOrder):
    id: int


def check_key(key: Annotated[str, Depends(APIKeyHeader(name="X-Key", scheme_name="key"))]) -> None:
    if key != "the-key-of-the-tea-shop":
        raise HTTPException(403, "wrong key")


@app.middleware("http")
async def note_request(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
    if request.url.path not in ("/received", "/openapi.json"):
        has_key = "idempotency-key" in request.headers
        received.append({"route": f"{request.method} {request.url.path}", "hasIdempotencyKey": has_key})
    return await handle(request)


def note(**arguments: Any) -> None:
    received[-1]["arguments"] = arguments


@app.get("/received", include_in_schema=False)
async def take_notes() -> list[dict[str, Any]]:
    notes = received.copy()
    received.clear()
    return notes


@app.get("/orders")
async def list_orders(
    label: Annotated[list[str], Query()],
    status: Status | None = None,
    limit: int = 10,
    x_trace: Annotated[str | None, Header()] = None,
) -> list[Order]:
    note(**{"label": label, "status": status, "limit": limit, "x-trace": x_trace})
    return [Order(id=1, items=[Item(tea="sencha", grams=50)], labels=label)]


@app.post("/orders", status_code=201, dependencies=[Depends(check_key)])
async def create_order(order: NewOrder, request: Request) -> Order:
    note(body=await request.json())
    return Order(id=2, **order.model_dump())


@app.put("/teas/{name}/stock")
async def set_stock(name: str, grams: int) -> int:
    note(name=name, grams=grams)
    return grams


@app.delete("/orders/{order_id}", status_code=204)
async def cancel_order(order_id: int) -> None:
    note(order_id=order_id)
    if order_id != 1:
        raise HTTPException(404, "no such order")


@app.post("/reviews")
async def add_review(text: Annotated[str, Form()], stars: Annotated[list[int], Form()]) -> str:
    note(body={"text": text, "stars": stars})
    return text


@app.post("/labels")
async def upload_label(title: Annotated[str, Form()], file: UploadFile) -> bool:
    note(body={"title": title, "file": (await file.read()).decode()})
    return True


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", 0)) as listener:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
