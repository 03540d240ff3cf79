# shellcheck shell=bash
# Starts Debian's PgBouncer in session mode, in front of the server that postgres.sh has started.
# Exports SYMBOLON_TEST_PGBOUNCER, the loopback port at which it takes the same URLs.

[[ -n ${SYMBOLON_TEST_POSTGRES:-} ]] || {
  # shellcheck source=.ci/peers/postgres.sh
  . "$ROOT/.ci/peers/postgres.sh"
}
apt_install pgbouncer

pgbouncer_home=$(mktemp -d)
pgbouncer_port=$(free_port)
on_exit "rm -rf '$pgbouncer_home'"

[[ $SYMBOLON_TEST_POSTGRES =~ ^postgres://([^:]+):([^@]+)@([^:]+):([0-9]+)/ ]]
echo "\"${BASH_REMATCH[1]}\" \"${BASH_REMATCH[2]}\"" >"$pgbouncer_home/users"
cat >"$pgbouncer_home/pgbouncer.ini" <<EOF
[databases]
* = host=${BASH_REMATCH[3]} port=${BASH_REMATCH[4]}

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $pgbouncer_port
unix_socket_dir =
auth_type = plain
auth_file = $pgbouncer_home/users
pool_mode = session
default_pool_size = 40
EOF

# PgBouncer refuses to run as root.
pgbouncer_user=()
if ((EUID == 0)); then
  chown -R postgres "$pgbouncer_home"
  pgbouncer_user=(--user postgres)
fi
/usr/sbin/pgbouncer --quiet "${pgbouncer_user[@]}" "$pgbouncer_home/pgbouncer.ini" &
on_exit "kill $!"
for _ in {1..600}; do
  (: <>"/dev/tcp/127.0.0.1/$pgbouncer_port") 2>/dev/null && break
  sleep 0.1
done

export SYMBOLON_TEST_PGBOUNCER=$pgbouncer_port
