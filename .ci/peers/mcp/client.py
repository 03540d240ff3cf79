"""Lists an MCP server's tools with the official client, calls them, and prints what came back.

Usage: client.py MODE CALLS (COMMAND... | URL)
MODE is "auto" or "legacy", and CALLS is a JSON array of [name, arguments]. A third member is
what the user answers if asked, and makes this a host that can ask.
A URL gets the bearer token in MCP_TOKEN.
"""

import asyncio
import json
import os
import sys
from typing import Any

import httpx2
from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client


def server(place: list[str]) -> Any:
    if not place[0].startswith("http://"):
        return StdioServerParameters(command=place[0], args=place[1:], env=dict(os.environ))
    headers = {"Authorization": f"Bearer {os.environ['MCP_TOKEN']}"}
    http = httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False)
    return streamable_http_client(place[0], http_client=http)


async def session(mode: Any, calls: list[Any], place: list[str]) -> dict[str, Any]:
    questions: list[str] = []
    answer: list[Any] = []

    async def ask_user(context: Any, params: Any) -> Any:
        questions.append(params.message)
        return types.ElicitResult(**answer[0])

    can_ask = any(call[2:] for call in calls)
    async with Client(server(place), mode=mode, elicitation_callback=ask_user if can_ask else None) as client:
        page = await client.list_tools()
        tools = list(page.tools)
        while page.next_cursor:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        for tool in tools:
            Draft202012Validator.check_schema(tool.input_schema)
            Draft202012Validator.check_schema(tool.output_schema or {})
        schemas = {tool.name: tool.input_schema for tool in tools}
        outcomes = []
        for name, arguments, *given in calls:
            answer[:] = given
            result = await client.call_tool(name, arguments)
            outcomes.append(
                {
                    "fitsSchema": Draft202012Validator(schemas[name]).is_valid(arguments),
                    "isError": result.is_error,
                    "text": "\n".join(block.text for block in result.content if block.type == "text"),
                    "structured": result.structured_content,
                }
            )
        return {"tools": sorted(schemas), "calls": outcomes, "questions": questions}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(session(sys.argv[1], json.loads(sys.argv[2]), sys.argv[3:]))))
