#!/usr/bin/env bash
# Installs the built package into PREFIX, with its command in PREFIX/bin. Both images and the cluster tests use it.
set -euo pipefail

prefix=$(realpath -m "${1:?usage: install.sh PREFIX}")
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

npm pack --ignore-scripts --silent --pack-destination "$work" >/dev/null
npm install --prefix "$prefix" --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund --no-save --silent "$work"/*.tgz
ln -s node_modules/.bin "$prefix/bin"
cp -r models/paper "$prefix/paper-models"
