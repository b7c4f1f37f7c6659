#!/usr/bin/env bash
# Installs what `npm run test:cluster` runs, on Debian 12, as root. Kafka comes from install-kafka.sh. Needs micromamba.
set -euo pipefail

prefix=${FLOWSIEVE_CLUSTER_TOOLS:-/var/tmp/flowsieve-cluster-tools}

DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends busybox-static containerd \
  containernetworking-plugins iproute2 nftables openssl libpcap0.8 postgresql prometheus runc tcpreplay umoci >/dev/null
# Debian's Prometheus cannot discover pods, and conda-forge's has no promtool.
[ -x "$prefix/bin/prometheus" ] ||
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
    actionlint coredns etcd kubernetes-client=1.34 kubernetes-helm kubernetes-server=1.34 prometheus
