# shellcheck shell=bash
# Debian's Chromium, with Playwright and axe. Exports SYMBOLON_TEST_CHROMIUM, the browser, and
# SYMBOLON_TEST_BROWSER_DRIVER, a script that drives it.

command -v chromium >/dev/null || apt_install chromium fonts-dejavu-core

browser_files=$ROOT/.ci/peers/browser
browser_home=$PEERS/browser
# Neither package depends on another, so their versions pin everything.
if ! cmp --silent "$browser_files/package.json" "$browser_home/installed"; then
  mkdir -p "$browser_home"
  cp "$browser_files/package.json" "$browser_home"
  npm install --prefix "$browser_home" --silent --no-audit --no-fund --ignore-scripts
  cp "$browser_files/package.json" "$browser_home/installed"
fi
# Node looks for packages beside the module that imports them.
cp "$browser_files/driver.mjs" "$browser_home"

SYMBOLON_TEST_CHROMIUM=$(command -v chromium)
export SYMBOLON_TEST_CHROMIUM SYMBOLON_TEST_BROWSER_DRIVER=$browser_home/driver.mjs
