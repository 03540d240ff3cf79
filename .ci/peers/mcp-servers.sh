# shellcheck shell=bash
# Two published MCP servers. Exports MCP_FILESYSTEM_SERVER, a script for Node.js, and MCP_TIME_PYTHON,
# an interpreter that has mcp-server-time.

servers_files=$ROOT/.ci/peers/mcp-servers
servers_home=$PEERS/mcp-servers

if ! cmp --silent "$servers_files/package-lock.json" "$servers_home/node/installed"; then
  mkdir -p "$servers_home/node"
  cp "$servers_files/package.json" "$servers_files/package-lock.json" "$servers_home/node"
  npm ci --prefix "$servers_home/node" --silent --no-audit --no-fund --ignore-scripts
  cp "$servers_files/package-lock.json" "$servers_home/node/installed"
fi

pip_install "$servers_home/python" "$servers_files/requirements.txt"

export MCP_FILESYSTEM_SERVER=$servers_home/node/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js
export MCP_TIME_PYTHON=$servers_home/python/bin/python
