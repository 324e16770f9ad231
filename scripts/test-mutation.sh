#!/usr/bin/env bash
# Runs Stryker on each area of mutation-areas.js, or on those that are named, and then prints their scores.
set -euo pipefail
cd "$(dirname "$0")/.."

all=$(node -p "Object.keys(require('./scripts/mutation-areas').AREAS).join(' ')")
areas=${*:-$all}
for area in $areas; do
  AREA=$area node_modules/.bin/stryker run
done
node_modules/.bin/tsx scripts/mutation-scores.ts $areas
