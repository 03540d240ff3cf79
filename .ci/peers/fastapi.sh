# shellcheck shell=bash
# FastAPI, for a service that is imported from its own OpenAPI document.
# Exports FASTAPI_PYTHON, an interpreter that has it.

fastapi_requirements=$ROOT/.ci/peers/fastapi/requirements.txt
fastapi_home=$PEERS/fastapi

pip_install "$fastapi_home" "$fastapi_requirements"

export FASTAPI_PYTHON=$fastapi_home/bin/python
