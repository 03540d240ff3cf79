"""An agent for clients in other languages to call. It prints its URL, and `alice` may call it.

Usage: orders.py FOLDER
"""

import sys
from typing import Annotated

import symbolon
from pydantic import BaseModel, Field

agent = symbolon.Agent("Orders")
orders: list[str] = []


class Placed(BaseModel):
    number: int
    item: str
    quantity: int


@agent.skill(name="placeOrder")
def place_order(item: str, quantity: Annotated[int, Field(ge=1)] = 1) -> Placed:
    """Orders an item."""
    orders.append(item)
    return Placed(number=len(orders), item=item, quantity=quantity)


@agent.skill(name="countOrders", read_only=True)
async def count_orders() -> int:
    """Says how often placeOrder has run."""
    return len(orders)


agent.allow(place_order, count_orders, callers=["alice"])
agent.serve(sys.argv[1], listen="127.0.0.1:0")
