# shellcheck shell=bash
# The official MCP client for Python. Exports MCP_PYTHON, an interpreter that has it.

mcp_requirements=$ROOT/.ci/peers/mcp/requirements.txt
mcp_home=$PEERS/mcp

if ! cmp --silent "$mcp_requirements" "$mcp_home/installed"; then
  python3 -m venv --clear "$mcp_home"
  "$mcp_home/bin/pip" install --quiet --disable-pip-version-check --requirement "$mcp_requirements"
  cp "$mcp_requirements" "$mcp_home/installed"
fi

export MCP_PYTHON=$mcp_home/bin/python
