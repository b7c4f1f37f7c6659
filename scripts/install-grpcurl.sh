#!/usr/bin/env bash
# Installs conda-forge's grpcurl as PREFIX/bin/grpcurl, for tests. Needs micromamba.
set -euo pipefail

prefix=$(realpath -m "${1:?usage: install-grpcurl.sh PREFIX}")
[ -x "$prefix/bin/grpcurl" ] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge grpcurl
