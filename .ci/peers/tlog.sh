# shellcheck shell=bash
# Debian's build of golang.org/x/mod/sumdb, which checks Go's own checksum log.
# Tests run its driver as $SYMBOLON_TLOG.

apt_install golang-go golang-golang-x-mod-dev

export SYMBOLON_TLOG="$PEERS/tlog/check"
GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE="$PEERS/tlog/cache" \
  /usr/bin/go build -o "$SYMBOLON_TLOG" "$(dirname "${BASH_SOURCE[0]}")/tlog/check.go"
