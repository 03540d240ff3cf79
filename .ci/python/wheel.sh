# shellcheck shell=bash
# Building the Python package, and installing it. Source it after lib.sh.

python_tools=$PEERS/python
pip_install "$python_tools" "$ROOT/.ci/python/requirements.txt"

# build_wheel FOLDER [MATURIN OPTION]...: leaves the wheel in the folder, in place of any earlier one.
build_wheel() {
  rm -f "$1"/symbolon-*.whl
  "$python_tools/bin/maturin" build --locked --manifest-path "$ROOT/bindings/python/Cargo.toml" --out "$@"
}

# install_in ENVIRONMENT PACKAGE...: installs them in a virtual environment, at the versions that CI pins.
install_in() {
  "$python_tools/bin/pip" --python "$1/bin/python" install --quiet --disable-pip-version-check --no-compile \
    --constraint "$ROOT/.ci/python/constraints.txt" "${@:2}"
}
