{{/*
(list $ component) gives what the chart tells a service, as YAML:
  settings  values by setting
  files     [secret, key] by setting, or by a file's name. Only these keys are mounted, so this is also who knows which secret.
*/}}
{{- define "flowsieve.wiring" -}}
{{- $ := first . -}}
{{- $component := last . -}}
{{- $name := include "flowsieve.name" $ -}}
{{- $isProbe := has $component (list "capture" "replay") -}}
{{- $isServer := has $component (include "flowsieve.servers" $ | fromJsonArray) -}}
{{- $host := $.Values.ipv6 | ternary "[::]" "0.0.0.0" -}}
{{- $kafka := $.Values.kafka -}}
{{- $user := and $isProbe $.Values.capture.kafka | default $kafka -}}
settings:
  logLevel: {{ $.Values.logLevel }}
  metricsListen: "{{ $host }}:{{ eq $component "capture" | ternary $.Values.capture.metricsPort 7500 }}"
  {{- if $isServer }}
  listen: "{{ $host }}:7400"
  {{- end }}
  {{- if ne $component "catalog" }}
  catalogAddress: {{ $name }}-catalog:7400
  kafkaBrokers: {{ include "flowsieve.brokers" $ | quote }}
  kafkaTls: {{ $kafka.tls }}
  kafkaPartitions: {{ $kafka.partitions }}
  kafkaRetentionHours: {{ $kafka.retentionHours }}
  {{- with $kafka.replicas }}
  kafkaReplicas: {{ . }}
  {{- end }}
  {{- with $user.username }}
  kafkaUsername: {{ quote . }}
  kafkaMechanism: {{ $kafka.mechanism }}
  {{- end }}
  {{- end }}
  {{- if and $isProbe (eq $.Values.models "paper") }}
  sendPackets: true
  {{- end }}
  {{- if has $component (list "service-classifier" "trainer") }}
  exporterAddress: {{ $name }}-exporter:7400
  backend: {{ include "flowsieve.hasGpu" . | empty | ternary "wasm" "native" }}
  {{- end }}
  {{- if eq $component "catalog" }}
  # Even while they are off, or a probe's first reports could arrive before its registration.
  probes:
    - {{ $.Values.capture.scope }}/{{ $.Values.capture.probeId }}=/etc/flowsieve/probe.crt
    {{- if $.Values.demo.enabled }}
    - demo/demo=/etc/flowsieve/probe.crt
    {{- end }}
  {{- if eq $.Values.models "paper" }}
  modelsDir: /opt/flowsieve/paper-models
  {{- end }}
  {{- else if eq $component "capture" }}
  probeId: {{ $.Values.capture.probeId | quote }}
  interface: {{ $.Values.capture.interface | quote }}
  stateDir: /var/lib/flowsieve
  {{- else if eq $component "replay" }}
  file: /opt/flowsieve/node_modules/flowsieve/examples/home.pcap
  probeId: demo
  paced: true
  loop: true
  # So few flows need all to be checked against the models.
  sampleShare: 1
  {{- else if eq $component "service-classifier" }}
  requireGpu: {{ $.Values.gpu.enabled }}
  {{- else if eq $component "controller" }}
  namespace: {{ $.Release.Namespace | quote }}
  template: {{ $name }}-application-classifier
  replicas: {{ $.Values.applicationClassifier.replicas }}
  serviceReplicas: [{{ range $service, $count := $.Values.applicationClassifier.serviceReplicas }}"{{ $service }}={{ $count }}",{{ end }}]
  keda: {{ include "flowsieve.isAutoscaled" $ | default false }}
  {{- end }}
files:
  metricsTokenFile: [{{ $name }}-metrics, token]
  {{- if $isServer }}
  tokensFile: [{{ $name }}-server, tokens]
  tlsCertFile: [{{ $name }}-server, tls.crt]
  tlsKeyFile: [{{ $name }}-server, tls.key]
  {{- end }}
  {{- if has $component (list "catalog" "exporter" "trainer") }}
  databaseUrlFile: {{ $.Values.demo.enabled | ternary (list (print $name "-postgres") "uri") (list $.Values.database.secret $.Values.database.key) | toJson }}
  {{- end }}
  {{- if eq $component "catalog" }}
  probe.crt: [{{ $name }}-public, probe.crt]
  {{- else }}
  caFile: [{{ $name }}-public, ca.crt]
  tokenFile: [{{ $name }}-{{ $isProbe | ternary "probe" (eq $component "controller" | ternary "reader" "service") }}, token]
  {{- with $kafka.caSecret }}
  kafkaCaFile: [{{ quote . }}, ca.crt]
  {{- end }}
  {{- with $user.certificateSecret }}
  kafkaCertFile: [{{ quote . }}, user.crt]
  kafkaKeyFile: [{{ quote . }}, user.key]
  {{- end }}
  {{- with $user.passwordSecret }}
  kafkaPasswordFile: [{{ quote . }}, password]
  {{- end }}
  {{- end }}
  {{- if $isProbe }}
  probeKeyFile: [{{ $name }}-probe, probe.key]
  sealingKeyFile: [{{ $name }}-public, address.crt]
  {{- else if not (has $component (list "catalog" "controller")) }}
  clusterKeyFile: [{{ $name }}-service, cluster-key]
  {{- end }}
  {{- if and (eq $component "exporter") (pick $.Values.exporter.settings "ipfix" "netflow" "openflow") }}
  addressKeyFile: [{{ $name }}-address, address.key]
  {{- end }}
{{- end }}
