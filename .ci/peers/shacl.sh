# shellcheck shell=bash
# pySHACL and npm rdf-validate-shacl, to compare reports with. Exports each driver and its interpreter.

if [[ ! -e $PEERS/shacl/installed ]]; then
  python3 -m venv "$PEERS/shacl"
  "$PEERS/shacl/bin/pip" install --quiet --disable-pip-version-check pyshacl==0.40.2 rdflib==7.6.0
  npm install --prefix "$PEERS/shacl" --silent --no-audit --no-fund --ignore-scripts \
    rdf-validate-shacl@0.6.5 n3@2.13.12
  touch "$PEERS/shacl/installed"
fi

export SYMBOLON_SHACL_PYTHON="$PEERS/shacl/bin/python"
export SYMBOLON_SHACL_PYSHACL="$ROOT/.ci/peers/shacl/run_pyshacl.py"
export SYMBOLON_SHACL_NODE=node
# Node looks for packages beside the script.
export SYMBOLON_SHACL_RDF_VALIDATE="$PEERS/shacl/rdf-validate.mjs"
cp "$ROOT/.ci/peers/shacl/rdf-validate.mjs" "$SYMBOLON_SHACL_RDF_VALIDATE"
