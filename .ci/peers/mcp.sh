# shellcheck shell=bash
# The official MCP clients. Exports MCP_PYTHON, an interpreter that has the one for Python, and
# MCP_JS_CLIENT, a driver of those for JavaScript.

mcp_requirements=$ROOT/.ci/peers/mcp/requirements.txt
mcp_home=$PEERS/mcp

pip_install "$mcp_home" "$mcp_requirements"

mcp_js=$PEERS/mcp-js
if ! cmp --silent "$ROOT/.ci/peers/mcp/package.json" "$mcp_js/installed"; then
  mkdir -p "$mcp_js"
  cp "$ROOT/.ci/peers/mcp/package.json" "$mcp_js"
  npm install --prefix "$mcp_js" --silent --no-audit --no-fund --ignore-scripts
  cp "$mcp_js/package.json" "$mcp_js/installed"
fi
# Node looks for packages beside the module that imports them.
cp "$ROOT/.ci/peers/mcp/client.mjs" "$mcp_js"

export MCP_PYTHON=$mcp_home/bin/python
export MCP_JS_CLIENT=$mcp_js/client.mjs
