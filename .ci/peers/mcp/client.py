"""Starts an MCP server with the official client, calls its tools, and prints what came back.

Usage: client.py MODE CALLS COMMAND...
MODE is "auto" or "legacy", and CALLS is a JSON array of [name, arguments].
"""

import asyncio
import json
import os
import sys
from typing import Any

from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters


async def session(mode: Any, calls: list[Any], command: list[str]) -> dict[str, Any]:
    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        for schema in schemas.values():
            Draft202012Validator.check_schema(schema)
        outcomes = []
        for name, arguments in calls:
            result = await client.call_tool(name, arguments)
            outcomes.append(
                {
                    "fitsSchema": Draft202012Validator(schemas[name]).is_valid(arguments),
                    "isError": result.is_error,
                    "text": "\n".join(block.text for block in result.content if block.type == "text"),
                }
            )
        return {"tools": sorted(schemas), "calls": outcomes}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(session(sys.argv[1], json.loads(sys.argv[2]), sys.argv[3:]))))
