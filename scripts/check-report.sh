#!/usr/bin/env bash
# Opens the page of `feature-ttl audit --html` in headless Chromium. Set CHROMIUM to use another browser than `chromium`.
set -euo pipefail
cd "$(dirname "$0")/.."

export CHROMIUM=${CHROMIUM:-chromium}
if ! command -v "$CHROMIUM" >/dev/null; then
  if [[ $CHROMIUM != chromium || $EUID != 0 ]] || ! command -v apt-get >/dev/null; then
    echo "error: $CHROMIUM was not found. Install Chromium, or set CHROMIUM to its path, and run this again." >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium >/dev/null
fi

node_modules/.bin/tsx test/audit/check-in-browser.ts
