"""Sends JSON to an agent with the official A2A client, and prints how each call ended.

Usage: a2a_client.py URL TOKEN CALLS
CALLS is a JSON array of [metadata, arguments]. The metadata names a skill or a protocol's hash.
"""

import asyncio
import json
import sys
import uuid
from typing import Any

import httpx
from a2a.client import Client, ClientConfig, create_client
from a2a.types import SendMessageRequest
from google.protobuf import json_format  # type: ignore[import-untyped]

Json = dict[str, Any]


async def call(client: Client, metadata: Json, arguments: Json) -> Json:
    part = {"data": arguments, "metadata": metadata}
    message = {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": [part]}
    request = json_format.ParseDict({"message": message}, SendMessageRequest())
    [response] = [response async for response in client.send_message(request)]
    task = json_format.MessageToDict(response)["task"]
    parts = [part for artifact in task.get("artifacts", []) for part in artifact["parts"]]
    return {
        "isError": task["status"]["state"] != "TASK_STATE_COMPLETED",
        "reply": next((part["data"] for part in parts if "data" in part), None),
        "all": task,
    }


async def main(url: str, token: str, calls: str) -> None:
    headers = {"Authorization": f"Bearer {token}"}
    async with httpx.AsyncClient(timeout=120, trust_env=False, headers=headers) as http:
        client = await create_client(url, ClientConfig(httpx_client=http, streaming=False))
        print(json.dumps([await call(client, *each) for each in json.loads(calls)]))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
