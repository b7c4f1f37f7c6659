#!/usr/bin/env bash
# Installs what `npm run test:cluster` runs, on Debian 12, as root. Kafka comes from install-kafka.sh. Needs micromamba.
set -euo pipefail

prefix=${FLOWSIEVE_CLUSTER_TOOLS:-/var/tmp/flowsieve-cluster-tools}

DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends busybox-static containerd \
  containernetworking-plugins curl iproute2 nftables openssl postgresql prometheus runc libpcap0.8 tcpreplay umoci >/dev/null
[ -x "$prefix/bin/coredns" ] ||
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
    actionlint coredns etcd grpcurl kubernetes-client=1.34 kubernetes-helm kubernetes-server=1.34
