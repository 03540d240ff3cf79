"""Has the official MCP client and then Node call orders.py, each with a retry and with a bad argument.

Usage: check_callers.py PYTHON, an interpreter that has that client. The npm package must be installed
in the working directory, beside order.mjs.
"""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
ORDER = {"item": "tea", "quantity": 2}
CALLS = [
    ["placeOrder", {**ORDER, "retryKey": "order-1"}],
    ["placeOrder", {**ORDER, "retryKey": "order-1"}],
    ["placeOrder", {"item": "tea", "quantity": 0}],
    ["countOrders", {}],
]


def call_by_mcp(url: str, token: str) -> Any:
    client: list[str | Path] = [sys.argv[1], HERE.parent / "peers/mcp/client.py", "auto", json.dumps(CALLS), url]
    return json.loads(subprocess.check_output(client, env={**os.environ, "MCP_TOKEN": token}))


def main() -> None:
    with subprocess.Popen([sys.executable, HERE / "orders.py", "orders"], stdout=subprocess.PIPE, text=True) as agent:
        try:
            url = next(iter(agent.stdout or [])).split()[-1]
            token = subprocess.check_output(["symbolon", "token", "new", "orders", "alice"], text=True).strip()
            seen = call_by_mcp(url + "mcp", token)
            subprocess.run(["node", "order.mjs", url], env={**os.environ, "TOKEN": token}, check=True)
        finally:
            agent.send_signal(signal.SIGINT)
    first, retry, bad, count = seen["calls"]
    assert seen["tools"] == ["countOrders", "placeOrder"], seen
    assert first["structured"] == retry["structured"] == {"number": 1, **ORDER}, seen
    assert bad["isError"] and "/quantity" in bad["text"], bad
    assert list(count["structured"].values()) == [1], count
    assert agent.returncode == 0
    print("The official MCP client and Node called the function, and it ran once for each.")


main()
