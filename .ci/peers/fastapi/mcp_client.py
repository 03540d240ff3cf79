"""Calls an agent's tools with the official MCP client over streamable HTTP, and prints how each call ended.

Usage: mcp_client.py URL TOKEN CALLS
CALLS is a JSON array of [name, arguments]. The client checks each result against its tool's outputSchema.
"""

import asyncio
import json
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main(url: str, token: str, calls: str) -> None:
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(timeout=120, trust_env=False, headers=headers) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
    ):
        await client.list_tools()
        results = [await client.call_tool(name, arguments) for name, arguments in json.loads(calls)]
    outcomes = [
        {"isError": bool(result.is_error), "reply": result.structured_content, "all": result.model_dump(mode="json")}
        for result in results
    ]
    print(json.dumps(outcomes))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
