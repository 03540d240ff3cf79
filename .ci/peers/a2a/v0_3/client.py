"""A client that speaks only A2A 0.3. Prints each task that it gets as JSON.

It sends WORDS blocking and then streaming, and reads the first task back. Then it sends
PAUSING_WORDS, which must leave a task waiting for input, and cancels that task.

Usage: client.py URL WORDS PAUSING_WORDS
"""

import asyncio
import json
import sys

import httpx
from a2a.client import (
    A2ACardResolver,
    Client,
    ClientConfig,
    ClientFactory,
    create_text_message_object,
)
from a2a.types import Task, TaskIdParams, TaskQueryParams


async def send(client: Client, words: str) -> Task:
    """Sends words, and gives the task as the SDK has it after the last event."""
    message = create_text_message_object(content=words)
    events = [event async for event in client.send_message(message)]
    task, _ = events[-1]
    return task


async def main(url: str, words: str, pausing_words: str) -> None:
    async with httpx.AsyncClient(timeout=120, trust_env=False) as http:
        card = await A2ACardResolver(http, url).get_agent_card()
        if not card.capabilities.streaming:
            sys.exit("The card offers no streaming.")
        blocking, streaming = (
            ClientFactory(ClientConfig(httpx_client=http, streaming=streams)).create(card)
            for streams in (False, True)
        )
        tasks = {"blocking": await send(blocking, words), "streaming": await send(streaming, words)}
        tasks["read"] = await blocking.get_task(TaskQueryParams(id=tasks["blocking"].id))
        tasks["paused"] = await send(streaming, pausing_words)
        tasks["canceled"] = await blocking.cancel_task(TaskIdParams(id=tasks["paused"].id))
    print(json.dumps({name: task.model_dump(mode="json", exclude_none=True) for name, task in tasks.items()}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
