#!/usr/bin/env bash
# Makes the keys, certificates and tokens that the chart would, for an install without Helm. It replaces none.
# NAME starts each object's name. A HOST is one more name or IPv4 address for the gRPC certificate.
set -euo pipefail

usage='usage: create-secrets.sh NAMESPACE NAME [HOST...]'
namespace=${1:?$usage}
name=${2:?$usage}
shift 2

existing=$(kubectl --namespace "$namespace" get secret --ignore-not-found --output name \
  "$name"-{ca,server,service,probe,address,reader,admin,metrics,public})
if [ -n "$existing" ]; then
  echo "nothing was changed, because these exist already: ${existing//$'\n'/ }" >&2
  exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

random() { openssl rand -hex 24 | tr -d '\n'; }
# certify SUBJECT KEY_FILE CERTIFICATE_FILE [OPTION...]
certify() { openssl req -x509 -days 3650 -subj "/CN=$1" -key "$work/$2" -out "$work/$3" "${@:4}"; }

mkdir "$work"/{ca,server,service,probe,address,reader,admin,metrics,public}
for role in probe reader service admin; do
  random >"$work/$role/token"
  echo "$role $(<"$work/$role/token")" >>"$work/server/tokens"
done
random >"$work/metrics/token"
random >"$work/service/cluster-key"

openssl genpkey -algorithm ed25519 -out "$work/probe/probe.key"
for key in ca/ca server/tls address/address; do
  openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$work/$key.key"
done
for part in probe address; do certify $part $part/$part.key public/$part.crt; done
certify "$name-ca" ca/ca.key ca/ca.crt
cp "$work/ca/ca.crt" "$work/public"

hosts=
for host in localhost 127.0.0.1 "$name"-{catalog,service-classifier,exporter,trainer}{,."$namespace"{,.svc,.svc.cluster.local}} "$@"; do
  if [[ $host =~ ^[0-9.]+$ ]]; then hosts+=,IP:$host; else hosts+=,DNS:$host; fi
done
certify "$name" server/tls.key server/tls.crt -CA "$work/ca/ca.crt" -CAkey "$work/ca/ca.key" \
  -addext "subjectAltName=${hosts#,}" -addext basicConstraints=critical,CA:FALSE

for folder in "$work"/*; do
  kubectl --namespace "$namespace" create secret generic "$name-${folder##*/}" --from-file "$folder"
done
