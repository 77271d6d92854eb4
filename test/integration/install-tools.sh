#!/usr/bin/env bash
# Installs what "npm run test:integration" needs, on Debian with micromamba. Safe to run again.
set -euo pipefail
cd "$(dirname "$0")/../.."

need() {
  command -v "$1" >/dev/null || { echo "$1 is needed: $2" >&2; exit 1; }
}

apt_install() {
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@"
}

need micromamba "it installs Terraform, Spark and SeaweedFS from conda-forge"
need gcloud "the Google Cloud CLI carries the Pub/Sub emulator"

npm ci --prefix test/integration --ignore-scripts --no-audit

[ -d .tools/env/conda-meta ] || micromamba create -y -q -p "$PWD/.tools/env" -c conda-forge \
  terraform=1.15 terraform-provider-google=7.33 tflint=0.62 \
  seaweedfs=4.18 python=3.13 sqlglot=28 fastavro=1.12 cramjam=2 pyspark=4.1

[ -d .tools/node24/conda-meta ] || micromamba create -y -q -p "$PWD/.tools/node24" -c conda-forge nodejs=24

command -v java >/dev/null || apt_install default-jre-headless
command -v chromium >/dev/null || apt_install chromium
sdk=$(dirname "$(dirname "$(readlink -f "$(command -v gcloud)")")")
[ -d "$sdk/platform/pubsub-emulator" ] || apt_install google-cloud-cli-pubsub-emulator
