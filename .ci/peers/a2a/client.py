"""Talks to an agent in words, takes its offer, and sends RDF. Prints both tasks as JSON.

Usage: client.py URL BINDING WORDS TURTLE
"""

import asyncio
import json
import sys
import uuid
from typing import Any

import httpx
from a2a.client import Client, ClientCallContext, ClientConfig, create_client
from a2a.types import SendMessageRequest
from google.protobuf import json_format  # type: ignore[import-untyped]

EXT = "https://w3id.org/jeswr/a2a-rdf/v1"
Json = dict[str, Any]


async def send(client: Client, message: Json) -> Json:
    """Sends a message and folds the stream of its events into the task."""
    message = {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", **message}
    request = json_format.ParseDict({"message": message}, SendMessageRequest())
    context = ClientCallContext(service_parameters={"A2A-Extensions": EXT})
    task: Json = {}
    async for response in client.send_message(request, context=context):
        event = json_format.MessageToDict(response)
        if "task" in event:
            task = event["task"]
        elif "artifactUpdate" in event:
            task.setdefault("artifacts", []).append(event["artifactUpdate"]["artifact"])
        else:
            task["status"] = event["statusUpdate"]["status"]
    return task


async def main(url: str, binding: str, words: str, turtle: str) -> None:
    async with httpx.AsyncClient(timeout=120, trust_env=False) as http:
        config = ClientConfig(httpx_client=http, supported_protocol_bindings=[binding])
        client = await create_client(url, config)
        first = await send(client, {"parts": [{"text": words}]})
        parts = first["status"]["message"]["parts"]
        [offer] = [part["data"] for part in parts if "data" in part]

        # These parts carry none of the extension's metadata: the acceptance names the protocol.
        accept = {"kind": "upgrade-response", "protocolHash": offer["protocolHash"], "accept": True}
        message: Json = {"parts": [{"data": accept}, {"text": turtle, "mediaType": "text/turtle"}]}
        if first["status"]["state"] == "TASK_STATE_INPUT_REQUIRED":
            message |= {"taskId": first["id"], "contextId": first["contextId"]}
        second = await send(client, message)
    print(json.dumps({"words": first, "offer": offer, "rdf": second}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
