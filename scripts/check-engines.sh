#!/usr/bin/env bash
# Runs the offline store's TTL and erasure against a real S3 server (MinIO), real Iceberg tables (Trino), both on
# 127.0.0.1, and real Parquet files (Trino and pyarrow).
# The first run installs them from conda-forge, which needs micromamba and about 2 GB. Arguments go to jest.
set -euo pipefail
cd "$(dirname "$0")/.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/cdk-feature-store-ttl
work=$(mktemp -d)
servers=()

stop() {
  local status=$?
  if [ "${#servers[@]}" -gt 0 ]; then
    kill "${servers[@]}" 2>/dev/null || true
    wait "${servers[@]}" 2>/dev/null || true
    [ "$status" -eq 0 ] || tail -n 20 "$work"/*.log >&2
  fi
  rm -rf "$work"
}
trap stop EXIT

install() {
  local folder=$cache/$1 package=$2
  compgen -G "$folder/conda-meta/${package/=/-}*.json" >/dev/null && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install $package from conda-forge. See https://mamba.readthedocs.io" >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$package"
}

free_port() {
  node -e "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close(); })"
}

wait_for() {
  local pid=$1 url=$2 text=$3
  for _ in $(seq 180); do
    kill -0 "$pid" 2>/dev/null || break
    [[ $(curl --silent --noproxy '*' --write-out '%{http_code}' "$url") == *"$text"* ]] && return
    sleep 1
  done
  echo "The server at $url did not start." >&2
  exit 1
}

install minio minio-server
install trino trino-server=434 # Its Iceberg library is 1.4.2, the version that Athena names.
install pyarrow pyarrow

s3_port=$(free_port)
trino_port=$(free_port)
export ENGINE_S3=http://127.0.0.1:$s3_port ENGINE_TRINO=http://127.0.0.1:$trino_port ENGINE_FOLDER=$work
export ENGINE_PYTHON=$cache/pyarrow/bin/python
export AWS_EC2_METADATA_DISABLED=true
secret=local-test-only

mkdir -p "$work"/{s3,metastore,hive-metastore,plugin,etc/catalog}
MINIO_ROOT_USER=$secret MINIO_ROOT_PASSWORD=$secret MINIO_BROWSER=off MINIO_UPDATE=off \
  "$cache/minio/bin/minio" server --quiet --address "127.0.0.1:$s3_port" --certs-dir "$work/certs" "$work/s3" \
  >"$work/minio.log" 2>&1 &
servers+=($!)

ln -s "$cache/trino/opt/trino-server/plugin/"{iceberg,hive} "$work/plugin"
cat >"$work/etc/config.properties" <<EOF
coordinator=true
node-scheduler.include-coordinator=true
node.environment=test
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
http-server.http.port=$trino_port
discovery.uri=$ENGINE_TRINO
web-ui.enabled=false
plugin.dir=$work/plugin
EOF
# Files are not compressed, so that a test can search them for a value.
cat >"$work/etc/catalog/iceberg.properties" <<EOF
connector.name=iceberg
iceberg.catalog.type=TESTING_FILE_METASTORE
hive.metastore.catalog.dir=file://$work/metastore
iceberg.compression-codec=NONE
iceberg.extended-statistics.enabled=false
iceberg.expire_snapshots.min-retention=0s
iceberg.remove_orphan_files.min-retention=0s
EOF
# For plain folders of Parquet files, as in the Glue format. This connector writes times as INT96.
cat >"$work/etc/catalog/hive.properties" <<EOF
connector.name=hive
hive.metastore=file
hive.metastore.catalog.dir=file://$work/hive-metastore
hive.security=allow-all
hive.non-managed-table-writes-enabled=true
hive.recursive-directories=true
hive.timestamp-precision=NANOSECONDS
EOF
tee -a "$work"/etc/catalog/*.properties >/dev/null <<EOF
fs.native-s3.enabled=true
s3.endpoint=$ENGINE_S3
s3.region=us-east-1
s3.path-style-access=true
s3.aws-access-key=$secret
s3.aws-secret-key=$secret
EOF
(
  cd "$work"
  exec "$cache/trino/bin/java" -Xmx1500m -XX:TieredStopAtLevel=1 -Djdk.attach.allowAttachSelf=true -Duser.timezone=UTC \
    -Dconfig=etc/config.properties -cp "$cache/trino/opt/trino-server/lib/*" io.trino.server.TrinoServer
) >"$work/trino.log" 2>&1 &
servers+=($!)

wait_for "${servers[0]}" "$ENGINE_S3/minio/health/cluster" 200
wait_for "${servers[1]}" "$ENGINE_TRINO/v1/info" '"starting":false'
export ENGINE_SECRET=$secret
node_modules/.bin/tsx test/engines/wait-for-trino.ts
node_modules/.bin/jest --ci --runInBand --testMatch '**/test/engines/*.engine.ts' --verbose "$@"
