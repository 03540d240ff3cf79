"""A server of the official SDK over streamable HTTP. It prints its URL, then serves until it is ended.

Usage: notes.py (json | sse)
"""

import socket
import sys

import uvicorn
from mcp.server.mcpserver import MCPServer

server = MCPServer("notes", log_level="ERROR")
notes: list[int] = []


@server.tool()
def add(numbers: list[int]) -> list[int]:
    """Adds numbers, and returns all that were ever added."""
    notes.extend(numbers)
    return notes


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    app = server.streamable_http_app(json_response=sys.argv[1] == "json")
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
