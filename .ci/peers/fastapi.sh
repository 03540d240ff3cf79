# shellcheck shell=bash
# FastAPI, for a service that is imported from its own OpenAPI document.
# Exports FASTAPI_PYTHON, an interpreter that has it.

fastapi_requirements=$ROOT/.ci/peers/fastapi/requirements.txt
fastapi_home=$PEERS/fastapi

if ! cmp --silent "$fastapi_requirements" "$fastapi_home/installed"; then
  python3 -m venv --clear "$fastapi_home"
  "$fastapi_home/bin/pip" install --quiet --disable-pip-version-check --requirement "$fastapi_requirements"
  cp "$fastapi_requirements" "$fastapi_home/installed"
fi

export FASTAPI_PYTHON=$fastapi_home/bin/python
