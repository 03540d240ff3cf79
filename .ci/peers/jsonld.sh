# shellcheck shell=bash
# npm jsonld, with which peers read JSON-LD. Tests run its driver as $SYMBOLON_JSONLD.

if [[ ! -d "$PEERS/jsonld/node_modules/jsonld" ]]; then
  npm install --prefix "$PEERS/jsonld" --silent --no-audit --no-fund --ignore-scripts jsonld@9.0.0
fi
export SYMBOLON_JSONLD="$PEERS/jsonld/driver.mjs"
cp "$(dirname "${BASH_SOURCE[0]}")/jsonld/driver.mjs" "$SYMBOLON_JSONLD"
