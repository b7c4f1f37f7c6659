{{- if .Values.secrets.generate }}
{{- $name := include "flowsieve.name" . }}

{{- /* What the cluster holds, decoded. A value is made only where none is found. */}}
{{- $secrets := dict }}
{{- range $part := list "ca" "server" "service" "probe" "address" "reader" "admin" "metrics" "public" (and .Values.demo.enabled "postgres") | compact }}
  {{- $data := dict }}
  {{- range $key, $value := (lookup "v1" "Secret" $.Release.Namespace (print $name "-" $part)).data }}
    {{- $_ := set $data $key (b64dec $value) }}
  {{- end }}
  {{- $_ := set $secrets $part $data }}
{{- end }}
{{- $public := $secrets.public }}
{{- $days := 3650 }}

{{- $tokens := "" }}
{{- range $role := list "probe" "reader" "service" "admin" }}
  {{- $tokens = printf "%s%s %s\n" $tokens $role (merge (get $secrets $role) (dict "token" (randAlphaNum 40))).token }}
{{- end }}
{{- $_ := set $secrets.server "tokens" $tokens }}
{{- $_ = merge $secrets.metrics (dict "token" (randAlphaNum 40)) }}
{{- $_ = merge $secrets.service (dict "cluster-key" (randAlphaNum 48)) }}

{{- /* Helm can give out a public key only in a certificate. */}}
{{- range $part, $type := dict "probe" "ed25519" "address" "ecdsa" }}
  {{- $private := get $secrets $part }}
  {{- if not (get $private (print $part ".key")) }}
    {{- $_ := set $private (print $part ".key") (genPrivateKey $type) }}
    {{- $_ = unset $public (print $part ".crt") }}
  {{- end }}
  {{- if not (get $public (print $part ".crt")) }}
    {{- $_ := set $public (print $part ".crt") (genSelfSignedCertWithKey $part nil nil $days (get $private (print $part ".key"))).Cert }}
  {{- end }}
{{- end }}

{{- if not $secrets.ca }}
  {{- $ca := genCAWithKey (print $name "-ca") $days (genPrivateKey "ecdsa") }}
  {{- $_ := merge $secrets.ca (dict "ca.crt" $ca.Cert "ca.key" $ca.Key) }}
  {{- $_ = unset $secrets.server "hosts" }}
{{- end }}
{{- $_ = set $public "ca.crt" (get $secrets.ca "ca.crt") }}

{{- $names := list "localhost" }}
{{- $addresses := list "127.0.0.1" }}
{{- range list "catalog" "service-classifier" "exporter" "trainer" }}
  {{- $host := print $name "-" . }}
  {{- $inNamespace := print $host "." $.Release.Namespace }}
  {{- $names = concat $names (list $host $inNamespace (print $inNamespace ".svc") (print $inNamespace ".svc.cluster.local")) }}
{{- end }}
{{- range .Values.secrets.hosts }}
  {{- if regexMatch "^[0-9.]+$" . }}{{ $addresses = append $addresses . }}{{ else }}{{ $names = append $names . }}{{ end }}
{{- end }}
{{- $hosts := concat $names $addresses | join "\n" }}
{{- if ne $hosts (get $secrets.server "hosts") }}
  {{- $ca := buildCustomCert (get $secrets.ca "ca.crt" | b64enc) (get $secrets.ca "ca.key" | b64enc) }}
  {{- $certificate := genSignedCertWithKey $name $addresses $names $days $ca (genPrivateKey "ecdsa") }}
  {{- $_ := mergeOverwrite $secrets.server (dict "tls.crt" $certificate.Cert "tls.key" $certificate.Key "hosts" $hosts) }}
{{- end }}

{{- if .Values.demo.enabled }}
  {{- $password := (merge $secrets.postgres (dict "password" (randAlphaNum 32))).password }}
  {{- $_ := set $secrets.postgres "uri" (printf "postgres://flowsieve:%s@%s-postgres:5432/postgres" $password $name) }}
{{- end }}

{{- range $part, $data := $secrets }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "flowsieve.metadata" (list $ $part) | nindent 2 }}
  annotations:
    # Probes, and the messages in Kafka, depend on these after an uninstall too.
    helm.sh/resource-policy: keep
data:
  {{- range $key, $value := $data }}
  {{ $key }}: {{ b64enc $value }}
  {{- end }}
{{- end }}
{{- end }}
