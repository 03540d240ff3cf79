"""FastMCP in front of an OpenAPI document, at its fastest: no sessions, JSON answers, no logs.

Usage: baseline.py DOCUMENT BASE_URL
"""

import json
import socket
import sys
from pathlib import Path

import httpx2
import uvicorn
from fastmcp import FastMCP

if __name__ == "__main__":
    document = json.loads(Path(sys.argv[1]).read_bytes())
    client = httpx2.AsyncClient(base_url=sys.argv[2], trust_env=False)
    app = FastMCP.from_openapi(document, client=client).http_app(stateless_http=True, json_response=True)
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error", access_log=False)).run([listener])
