# shellcheck shell=bash
# The official A2A SDKs for Python and JavaScript: two clients, and an agent without the extension.

a2a_drivers=$ROOT/.ci/peers/a2a
a2a_home=$PEERS/a2a
a2a_stamp=$(cat "$a2a_drivers/requirements.txt" "$a2a_drivers/package-lock.json" | sha256sum)

if [[ $(cat "$a2a_home/installed" 2>/dev/null) != "$a2a_stamp" ]]; then
  python3 -m venv --clear "$a2a_home"
  "$a2a_home/bin/pip" install --quiet --disable-pip-version-check --requirement "$a2a_drivers/requirements.txt"
  cp "$a2a_drivers/package.json" "$a2a_drivers/package-lock.json" "$a2a_home"
  npm ci --prefix "$a2a_home" --silent --no-audit --no-fund --ignore-scripts
  echo "$a2a_stamp" >"$a2a_home/installed"
fi
# Node looks for packages beside the module that imports them.
cp "$a2a_drivers/cards.mjs" "$a2a_drivers/client.mjs" "$a2a_home"

a2a_port=$(free_port)
"$a2a_home/bin/python" "$a2a_drivers/plain_agent.py" "$a2a_port" &
on_exit "kill $!"

export A2A_PYTHON=$a2a_home/bin/python
export A2A_JS_CLIENT=$a2a_home/client.mjs
export A2A_PLAIN_AGENT=http://127.0.0.1:$a2a_port
wait_for_url "$A2A_PLAIN_AGENT/.well-known/agent-card.json"
