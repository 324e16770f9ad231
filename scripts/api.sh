#!/usr/bin/env bash
# check:  fails if the built API breaks its baseline, or if a report, the reference or the list of rules is out of date.
# record: takes in additions. It still fails on a break of the main entry.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH="$PWD/node_modules/.bin:$PATH" JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION=20
rm -rf build/api
mkdir -p build/api

jsii-diff api/main . --keys
# Without source positions and the README, the baseline changes only when the API does.
node -e 'const skipped = ["locationInModule", "readme", "fingerprint", "metadata", "submodules"];
  const assembly = JSON.parse(fs.readFileSync(".jsii"), (key, value) => (skipped.includes(key) ? undefined : value));
  console.log(JSON.stringify({ ...assembly, fingerprint: "" }, null, 1))' >build/api/main.jsii
typedoc --out build/api/reference
tsx scripts/rules.ts >build/api/rules.md

if [[ ${1:-} == record ]]; then
  cp build/api/main.jsii api/main/.jsii
  rm -rf docs/reference/api
  cp -r build/api/reference docs/reference/api
  cp build/api/rules.md docs/reference/rules.md
  for entry in runtime testing; do api-extractor run --config "api/$entry.json" --local; done
  tsx test/compatibility/record.ts
else
  trap 'echo "If this is an addition and no break, run: npm run api:record" >&2' ERR
  diff -u api/main/.jsii build/api/main.jsii
  diff -ru docs/reference/api build/api/reference
  diff -u docs/reference/rules.md build/api/rules.md
  for entry in runtime testing; do api-extractor run --config "api/$entry.json"; done
fi
