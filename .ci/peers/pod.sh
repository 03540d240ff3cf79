# shellcheck shell=bash
# Community Solid Server on loopback, in memory and under WAC, with pods for Alice, Bob and Carol.
# Exports SYMBOLON_TEST_POD, the server's URL.

pod_files=$ROOT/.ci/peers/pod
pod_home=$PEERS/pod

if ! cmp --silent "$pod_files/package-lock.json" "$pod_home/installed"; then
  mkdir -p "$pod_home"
  cp "$pod_files/package.json" "$pod_files/package-lock.json" "$pod_home"
  npm ci --prefix "$pod_home" --silent --no-audit --no-fund --ignore-scripts
  cp "$pod_files/package-lock.json" "$pod_home/installed"
fi

pod_port=$(free_port)
# Its token verifier accepts plain HTTP for this name only.
export SYMBOLON_TEST_POD=http://localhost:$pod_port/

node --require "$pod_files/loopback.cjs" "$pod_home/node_modules/@solid/community-server/bin/server.js" \
  --port "$pod_port" --baseUrl "$SYMBOLON_TEST_POD" --seedConfig "$pod_files/seed.json" \
  --loggingLevel warn >"$pod_home/log" &
on_exit "kill $!"
wait_for_url "${SYMBOLON_TEST_POD}carol/profile/card" 600
