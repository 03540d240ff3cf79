# shellcheck shell=bash
# Three Solid servers on loopback. Each variable holds a server's URL:
#   SYMBOLON_TEST_POD       Community Solid Server under WAC, in memory, with pods for Alice, Bob and Carol
#   SYMBOLON_TEST_POD_ACP   the same under ACP, on disk
#   SYMBOLON_TEST_POD_NODE  Node Solid Server, with one pod that belongs to the first server's Alice

pod_files=$ROOT/.ci/peers/pod

# install_pod_server PACKAGE_FOLDER HOME
install_pod_server() {
  if ! cmp --silent "$1/package-lock.json" "$2/installed"; then
    mkdir -p "$2"
    cp "$1/package.json" "$1/package-lock.json" "$2"
    npm ci --prefix "$2" --silent --no-audit --no-fund --ignore-scripts
    cp "$1/package-lock.json" "$2/installed"
  fi
}

# start_community_server PORT LOG [OPTION...]
start_community_server() {
  node --require "$pod_files/loopback.cjs" "$PEERS/pod/node_modules/@solid/community-server/bin/server.js" \
    --port "$1" --baseUrl "http://localhost:$1/" --seedConfig "$pod_files/seed.json" \
    --loggingLevel warn "${@:3}" >"$2" &
  on_exit "kill $!"
}

install_pod_server "$pod_files" "$PEERS/pod"
install_pod_server "$pod_files/node" "$PEERS/pod-node"

pod_data=$(mktemp -d)
on_exit "rm -rf '$pod_data'"

# Community Solid Server's token verifier accepts plain HTTP for the name localhost only.
pod_port=$(free_port)
export SYMBOLON_TEST_POD=http://localhost:$pod_port/
start_community_server "$pod_port" "$PEERS/pod/log"

pod_port=$(free_port)
export SYMBOLON_TEST_POD_ACP=http://localhost:$pod_port/
start_community_server "$pod_port" "$PEERS/pod/log-acp" \
  --config @css:config/file-acp.json --rootFilePath "$pod_data/acp"

pod_port=$(free_port)
export SYMBOLON_TEST_POD_NODE=http://localhost:$pod_port/
node "$pod_files/node/serve.cjs" "$PEERS/pod-node" "$pod_data/node" "$pod_port" \
  "${SYMBOLON_TEST_POD}alice/profile/card#me" >"$PEERS/pod-node/log" 2>&1 &
on_exit "kill $!"

wait_for_url "${SYMBOLON_TEST_POD}carol/profile/card" 600
wait_for_url "${SYMBOLON_TEST_POD_ACP}carol/profile/card" 600
wait_for_url "${SYMBOLON_TEST_POD_NODE}.well-known/openid-configuration" 600
