# shellcheck shell=bash
# npm rdf-canonize, which peers hash with. Tests run its driver as $SYMBOLON_CANONIZE.

if [[ ! -d "$PEERS/canonize/node_modules/rdf-canonize" ]]; then
  npm install --prefix "$PEERS/canonize" --silent --no-audit --no-fund --ignore-scripts rdf-canonize@5.0.0
fi
export SYMBOLON_CANONIZE="$PEERS/canonize/driver.mjs"
cp "$(dirname "${BASH_SOURCE[0]}")/canonize/driver.mjs" "$SYMBOLON_CANONIZE"
