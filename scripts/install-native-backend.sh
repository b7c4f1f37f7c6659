#!/usr/bin/env bash
# Installs @tensorflow/tfjs-node-gpu into PREFIX, built against conda-forge's CPU libtensorflow, for machines that
# cannot download the package's own. Afterwards, set NODE_PATH=PREFIX/node_modules. Needs micromamba and a C++ compiler.
set -euo pipefail

prefix=$(realpath -m "${1:?usage: install-native-backend.sh PREFIX}")
package=$prefix/node_modules/@tensorflow/tfjs-node-gpu
[ -e "$package/lib/napi-v8/tfjs_binding.node" ] && exit 0

# Later builds of libtensorflow need a newer libstdc++ than Debian 12's.
micromamba create --yes --quiet --prefix "$prefix/tensorflow" --channel conda-forge 'libtensorflow=2.15.0=cpu*'
npm install --prefix "$prefix" --ignore-scripts --no-save @tensorflow/tfjs-node-gpu@4.22.0 node-gyp@11

mkdir -p "$package/deps"
ln -sfn "$prefix/tensorflow/include" "$package/deps/include"
ln -sfn "$prefix/tensorflow/lib" "$package/deps/lib"
cd "$package"
"$prefix/node_modules/.bin/node-gyp" rebuild --loglevel=error --nodedir="$(node -p 'path.resolve(process.execPath, "../..")')" \
  --module_name=tfjs_binding --module_path="$package/lib/napi-v8" --napi_build_version=8
