# shellcheck shell=bash
# What the scripts that install and start peers have in common. Source it from bash.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PEERS=${SYMBOLON_PEERS:-$ROOT/target/peers}
export ROOT PEERS
mkdir -p "$PEERS"

exit_commands=()

# on_exit COMMAND: runs the command when the shell ends, latest first.
on_exit() {
  exit_commands=("$1" "${exit_commands[@]}")
}

run_exit_commands() {
  local command
  for command in "${exit_commands[@]}"; do
    eval "$command" || true
  done
}
trap run_exit_commands EXIT

# Prints a loopback port that nothing listens on.
free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# wait_for_url URL [SECONDS]: returns once the URL answers with success.
wait_for_url() {
  local deadline=$((SECONDS + ${2:-300}))
  until curl --silent --fail --noproxy '*' --max-time 30 --output /dev/null "$1"; do
    if ((SECONDS > deadline)); then
      echo "$1 did not answer" >&2
      return 1
    fi
    sleep 0.5
  done
}

# pip_install FOLDER REQUIREMENTS: makes a virtual environment, unless one has those requirements.
pip_install() {
  if ! cmp --silent "$2" "$1/installed"; then
    python3 -m venv --clear "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2"
    cp "$2" "$1/installed"
  fi
}

# apt_install PACKAGE...: installs the Debian packages that are missing.
apt_install() {
  local sudo=()
  if dpkg --status "$@" >/dev/null 2>&1; then
    return
  fi
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@"
}
