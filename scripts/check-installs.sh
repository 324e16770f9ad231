#!/usr/bin/env bash
# Installs the package as users do: the tarball beside the lowest CDK that we support, and the git URL beside the newest.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PATH="$root/node_modules/.bin:$PATH"

lowest() { node -p "require('./package.json').peerDependencies['$1'].slice(1)"; }

check() {
  local project=$work/$1
  shift
  mkdir "$project"
  cd "$project"
  echo '{ "private": true }' >package.json
  npm install --no-audit --no-fund --loglevel=error "$@"
  echo "With aws-cdk-lib $(node -p "require('aws-cdk-lib/package.json').version"):"

  # The README's first example, as an ES module and compiled against the installed types.
  cp "$root/examples/docs/quick-start.ts" app.mts
  tsc --strict --module node16 --skipLibCheck app.mts
  CDK_OUTDIR=cdk.out node app.mjs
  grep -q '"Unit": "Weeks"' cdk.out/QuickStart.template.json
  npx --no feature-ttl -- --version

  # The construct tests, on this project's CDK. Only the development version has template validation.
  cd "$root"
  TMPDIR=$work CDK_PROJECT=$project jest --ci test/{feature-group,table,policy,compatibility,enforcer/construct} --testPathIgnorePatterns validation
}

tarball=$work/$(npm pack --silent --ignore-scripts --pack-destination "$work" | tail -1)
publint --strict "$tarball"
attw "$tarball" --exclude-entrypoints .jsii --format ascii --quiet
check lowest "$tarball" "aws-cdk-lib@$(lowest aws-cdk-lib)" "constructs@$(lowest constructs)"

# A repository of the working tree, so that uncommitted changes count.
git init --quiet --bare "$work/source.git"
in_source() { git --git-dir="$work/source.git" --work-tree="$root" -c user.name=ci -c user.email=ci@invalid "$@"; }
in_source add --all
in_source commit --quiet --message 'Working tree'
check newest "git+file://$work/source.git" aws-cdk-lib@latest constructs@latest
