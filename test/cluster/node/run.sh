#!/usr/bin/env bash
# Runs a one-node Kubernetes cluster in namespaces of its own, until standard input ends. Writes STATE/kubeconfig and
# a log for each component, and prints "ready". Image archives are taken from STATE/images. Needs root.
set -euo pipefail

state=${1:?usage: run.sh STATE}
here=$(dirname "$(realpath "$0")")

# Everything below changes mounts, addresses and kernel settings, so it runs only as the first process of new namespaces.
if [ $$ != 1 ] || [ "${2:-}" != isolated ]; then
  exec unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$0" "$state" isolated
fi

address=10.244.0.1
export KUBECONFIG=$state/kubeconfig

isolate() {
  for directory in /run /var/lib /var/log; do mount -t tmpfs -o mode=755 tmpfs $directory; done
  # kubelet would set these for the whole host, unless it finds the values that it wants.
  for setting in vm/overcommit_memory=1 kernel/panic=10 kernel/panic_on_oops=1; do
    private=$(mktemp -p /run)
    echo "${setting#*=}" >"$private"
    mount --bind "$private" "/proc/sys/${setting%=*}"
  done
  # So that a test's clients, which join these namespaces, find Services by name.
  printf 'nameserver %s\nsearch cluster.local\noptions ndots:5\n' $address >/run/resolv.conf
  mount --bind /run/resolv.conf /etc/resolv.conf
  mount --make-rshared /
  hostname node
  ip link set lo up
  ip link add cni0 address 02:00:00:00:00:01 type bridge
  ip address add $address/24 dev cni0
  ip link set cni0 up
  ip route add default dev cni0
}

declare -A started
start() {
  "$@" >"$state/$1.log" 2>&1 </dev/null &
  started[$1]=$!
}

await() {
  for _ in $(seq 600); do
    for name in "${!started[@]}"; do
      kill -0 "${started[$name]}" 2>/dev/null || { tail -5 "$state/$name.log" >&2 && return 1; }
    done
    "$@" &>/dev/null && return
    sleep 0.3
  done
  echo "gave up waiting for: $*" >&2
  return 1
}

start_control_plane() {
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=kubernetes -days 1 \
    -addext "subjectAltName=IP:$address,IP:10.96.0.1" -keyout /run/api.key -out /run/api.crt 2>/dev/null
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >/run/tokens.csv
  kubectl config set-cluster test --server https://$address:6443 --certificate-authority /run/api.crt --embed-certs
  kubectl config set-credentials test --token "$token"
  kubectl config set-context test --cluster test --user test
  kubectl config use-context test

  start etcd --data-dir /var/lib/etcd --log-level warn
  # Nodes get no taints and no heartbeat checks, so that a test can add a Node object with no kubelet behind it.
  start kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address $address \
    --tls-cert-file /run/api.crt --tls-private-key-file /run/api.key --token-auth-file /run/tokens.csv \
    --authorization-mode RBAC --service-cluster-ip-range 10.96.0.0/16 --service-account-issuer https://kubernetes.default \
    --service-account-key-file /run/api.key --service-account-signing-key-file /run/api.key \
    --kubelet-preferred-address-types InternalIP --disable-admission-plugins TaintNodesByCondition \
    --enable-admission-plugins OwnerReferencesPermissionEnforcement
  await kubectl get --raw /readyz
  start kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 --root-ca-file /run/api.crt \
    --service-account-private-key-file /run/api.key --controllers '*,-node-lifecycle-controller' --kube-api-qps 100
  start kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
}

start_runtime() {
  mkdir /run/cni
  cp "$here/bridge.conflist" /run/cni
  start containerd --config "$here/containerd.toml"
  await ctr version
  for archive in "$state"/images/*.tar; do ctr -n k8s.io images import "$archive"; done
}

start_node() {
  start kubelet --kubeconfig "$KUBECONFIG" --config "$here/kubelet.yaml" --node-ip $address --max-open-files "$(ulimit -Hn)"
  await kubectl get node node
  start kube-proxy --kubeconfig "$KUBECONFIG" --proxy-mode nftables --conntrack-max-per-core 0 --oom-score-adj 0
  start coredns -conf "$here/Corefile"
  await kubectl wait --for condition=Ready node/node
}

# In place of a provisioner.
add_volumes() {
  for volume in first second third; do
    mkdir -p /var/lib/volumes/$volume
    kubectl create --filename - <<VOLUME
apiVersion: v1
kind: PersistentVolume
metadata: { name: $volume }
spec:
  capacity: { storage: 10Gi }
  accessModes: [ReadWriteOnce]
  local: { path: /var/lib/volumes/$volume }
  nodeAffinity:
    required:
      nodeSelectorTerms: [{ matchExpressions: [{ key: kubernetes.io/hostname, operator: In, values: [node] }] }]
VOLUME
  done
}

# Processes, mounts and links end with the namespaces. Cgroups go only with their tasks.
remove_tasks() {
  [ -n "${started[kubelet]:-}" ] || return 0
  kill -KILL "${started[kubelet]}" || true
  for _ in 1 2 3; do
    ctr -n k8s.io tasks list --quiet | xargs -r -n1 -P8 ctr -n k8s.io tasks delete --force &>/dev/null || true
    sleep 0.5
  done
}

isolate
trap remove_tasks EXIT
trap exit INT TERM HUP
{
  start_control_plane
  start_runtime
  start_node
  add_volumes
} >/dev/null
echo ready
read -r || true
