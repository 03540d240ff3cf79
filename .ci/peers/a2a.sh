# shellcheck shell=bash
# Clients and agents on the official A2A SDKs: plain ones for A2A 1.0 and 0.3, and a peer of the a2a-rdf extension.
# That peer is an independent reading of the extension's text, so change it only where it departs from the text.

a2a_drivers=$ROOT/.ci/peers/a2a
a2a_home=$PEERS/a2a
a2a_stamp=$(cat "$a2a_drivers"/{requirements.txt,v0_3/requirements.txt,package-lock.json} | sha256sum)

if [[ $(cat "$a2a_home/installed" 2>/dev/null) != "$a2a_stamp" ]]; then
  python3 -m venv --clear "$a2a_home"
  "$a2a_home/bin/pip" install --quiet --disable-pip-version-check --requirement "$a2a_drivers/requirements.txt"
  python3 -m venv "$a2a_home/v0_3"
  "$a2a_home/v0_3/bin/pip" install --quiet --disable-pip-version-check --requirement "$a2a_drivers/v0_3/requirements.txt"
  cp "$a2a_drivers/package.json" "$a2a_drivers/package-lock.json" "$a2a_home"
  npm ci --prefix "$a2a_home" --silent --no-audit --no-fund --ignore-scripts
  echo "$a2a_stamp" >"$a2a_home/installed"
fi
# Node looks for packages beside the module that imports them.
cp -r "$a2a_drivers"/*.mjs "$a2a_drivers/extension" "$a2a_home"

export A2A_PYTHON=$a2a_home/bin/python
export A2A_0_3_PYTHON=$a2a_home/v0_3/bin/python
export A2A_JS_CLIENT=$a2a_home/client.mjs
export A2A_EXTENSION_CLIENT=$a2a_home/extension/client.mjs

# a2a_start VARIABLE PATH COMMAND...: starts an agent on a free port, exports its URL, and waits for the card below PATH.
a2a_start() {
  local port
  port=$(free_port)
  "${@:3}" "$port" &
  on_exit "kill $!"
  export "$1=http://127.0.0.1:$port"
  wait_for_url "http://127.0.0.1:$port$2.well-known/agent-card.json"
}

a2a_start A2A_PLAIN_AGENT / "$A2A_PYTHON" "$a2a_drivers/plain_agent.py"
a2a_start A2A_0_3_AGENT / "$A2A_0_3_PYTHON" "$a2a_drivers/v0_3/agent.py"
a2a_start A2A_EXTENSION_AGENTS /listing/ node "$a2a_home/extension/agent.mjs"
