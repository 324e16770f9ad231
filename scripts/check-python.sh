#!/usr/bin/env bash
# Generates the Python package, synthesizes apps with it, and requires the same templates as from TypeScript.
# Build the package first. CONTRIBUTING.md says what this shows and what it doesn't.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/cache.sh
export PATH=$PWD/node_modules/.bin:$PATH npm_config_ignore_scripts=true
export JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION=20 JSII_SILENCE_WARNING_DEPRECATED_NODE_VERSION=1
export AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED=true

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# conda-forge has only an old jsii for Python, so it is given a current kernel from npm, and the one module that it lacks.
jsii_package=python-jsii=1.85.0
kernel_version=1.140.0
packages=(python=3.12 'attrs<24' 'cattrs<23.2' importlib_resources publication python-dateutil typeguard=2.13.3 typing_extensions)
install_python() {
  from_conda_forge create "$1/env" "${packages[@]}"
  from_conda_forge install "$1/env" --no-deps "$jsii_package" # Its dependencies include Node.js 16.
  tar -xzf "$1/$(npm pack --silent --pack-destination "$1" "@jsii/runtime@$kernel_version")" -C "$1"
  local jsii=$1/env/lib/python3.12/site-packages/jsii
  cp scripts/python/_type_checking.py "$jsii"
  rm "$jsii/_metadata.json" # It is a hard link into micromamba's own cache.
  printf '{ "version": "%s", "jsii-runtime": { "version": "%s" } }\n' "${jsii_package#*=}" "$kernel_version" >"$jsii/_metadata.json"
}
python=$(cached python "${packages[*]} $jsii_package $kernel_version $(cksum <scripts/python/_type_checking.py)" install_python)

# The CDK's own Python packages, from the versions in node_modules. This takes about 2 minutes and 2 GB of memory.
cdk_packages=(node_modules/{constructs,aws-cdk-lib,@aws-cdk/{asset-awscli-v1,asset-node-proxy-agent-v6,cloud-assembly-schema}})
versions() { node -p 'process.argv.slice(1).map((one) => require(`./${one}/package.json`).version).join(" ")' "$@"; }
generate_cdk() {
  jsii-pacmak --code-only --targets python --no-npmignore --rosetta-unknown-snippets verbatim \
    --outdir "$1" "${cdk_packages[@]}"
}
cdk=$(cached python-cdk "$(versions node_modules/jsii-pacmak "${cdk_packages[@]}")" generate_cdk)

scripts/build-python.sh
grep -q ' enforcer.add_feature_group(sessions)$' build/jsii/python/src/cdk_feature_store_ttl/__init__.py # An example, as Python.

# compare PYTHON_APP TYPESCRIPT_APP
compare() {
  local out template
  out=$(mktemp -d "$work/cdk.XXXXXX")
  CDK_OUTDIR=$out/python PYTHONPATH=$PWD/build/jsii/python/src:$cdk/python/src PYTHONPYCACHEPREFIX=$cdk/compiled \
    JSII_RUNTIME=$python/package/webpack/bin/jsii-runtime.js JSII_RUNTIME_PACKAGE_CACHE_ROOT=$cdk/unpacked \
    "$python/env/bin/python" scripts/python/run_app.py "$1"
  CDK_OUTDIR=$out/typescript tsx "$2"
  for template in "$out"/typescript/*.template.json; do
    diff -u "$template" "$out/python/${template##*/}"
    echo "${template##*/} is the same from Python and TypeScript, with $(grep -c '^   "Type"' "$template") resources."
  done
}

compare examples/python-cdk/app.py examples/python-cdk/same-app.ts

tsx test/python/adopted-apps.ts build/jsii/adopted
compare build/jsii/adopted/app.py build/jsii/adopted/app.ts
