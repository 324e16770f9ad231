#!/usr/bin/env bash
# Runs Stryker on each area of stryker.config.js, or on those that are named, and then prints their scores.
set -euo pipefail
cd "$(dirname "$0")/.."

all=(engine advance lock finish waiting-period enforcer holds legal-hold flow {online,offline,table}{,-summary} reconcile)
all+=(erase{,-delete,-offline,-requests,-ids} parquet)
areas=${*:-${all[*]}}
for area in $areas; do
  AREA=$area node_modules/.bin/stryker run
done
node_modules/.bin/tsx scripts/mutation-scores.ts $areas
