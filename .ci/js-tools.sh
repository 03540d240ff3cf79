# shellcheck shell=bash
# What builds the JavaScript package. Source it after lib.sh.

# Puts a Rust with the WebAssembly target on the PATH, and gives it a target directory of its own.
use_wasm_toolchain() {
  local packages='rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0' home=$PEERS/js/toolchain
  if [[ ! -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]; then
    if [[ $(cat "$home/installed" 2>/dev/null) != "$packages" ]]; then
      # shellcheck disable=SC2086
      micromamba create --quiet --yes --prefix "$home" --override-channels --channel conda-forge $packages
      echo "$packages" >"$home/installed"
    fi
    PATH=$home/bin:$PATH
  fi
  export CARGO_TARGET_DIR=${SYMBOLON_WASM_TARGET_DIR:-$PEERS/js/target}
  unset CARGO_BUILD_BUILD_DIR RUSTC_WORKSPACE_WRAPPER
}

# Builds the package, and prints the path of its tarball in $PEERS/packages.
pack_js() {
  mkdir -p "$PEERS/packages"
  rm -f "$PEERS"/packages/symbolon-*.tgz
  (
    cd "$ROOT/bindings/js" &&
      npm ci --silent --no-audit --no-fund --ignore-scripts &&
      npm pack --loglevel warn --pack-destination "$PEERS/packages"
  ) >&2 && echo "$PEERS"/packages/symbolon-*.tgz
}
