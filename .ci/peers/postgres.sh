# shellcheck shell=bash
# Starts Debian's PostgreSQL on loopback, with a cluster that is removed afterwards.
# Exports SYMBOLON_TEST_POSTGRES, the URL of a superuser; each test makes a database of its own.

compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || apt_install postgresql

postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort --version-sort | tail -n 1)
postgres_home=$(mktemp -d)
postgres_port=$(free_port)
postgres_password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')

# PostgreSQL refuses to run as root.
postgres_run() {
  local as_user=()
  ((EUID != 0)) || as_user=(runuser --user postgres --)
  (cd "$postgres_home" && "${as_user[@]}" "$postgres_bin/$1" --pgdata data "${@:2}" >/dev/null)
}

on_exit "rm -rf '$postgres_home'"
echo "$postgres_password" >"$postgres_home/password"
((EUID != 0)) || chown -R postgres "$postgres_home"
# The client's side of SCRAM takes seconds in a debug build.
postgres_run initdb --username postgres --pwfile password --auth password --encoding UTF8 --no-sync

on_exit 'postgres_run pg_ctl stop --mode immediate'
postgres_run pg_ctl start --wait --timeout 300 --log log \
  --options "-h 127.0.0.1 -p $postgres_port -k '' -N 300"
# On a server that has only just started, the ledger takes no process for dead.
sleep 5

export SYMBOLON_TEST_POSTGRES="postgres://postgres:$postgres_password@127.0.0.1:$postgres_port/postgres"
