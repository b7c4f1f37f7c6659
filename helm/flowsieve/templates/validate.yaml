{{- /* What the schema cannot say: values that are wrong only together. */}}
{{- $values := .Values }}
{{- $kafka := $values.kafka }}
{{- $capture := $values.capture }}

{{- if gt (len (include "flowsieve.name" .)) 40 }}
  {{- fail (printf "The release name makes names that start with %s, and Kubernetes leaves room for 40 characters: choose a shorter one." (include "flowsieve.name" .)) }}
{{- end }}

{{- if $values.demo.enabled }}
  {{- range $key := list "brokers" "tls" "caSecret" "certificateSecret" "username" }}
    {{- if get $kafka $key }}{{ fail (printf "demo.enabled brings its own Kafka, so kafka.%s cannot be set too." $key) }}{{ end }}
  {{- end }}
  {{- if $capture.kafka }}{{ fail "demo.enabled brings its own Kafka, so capture.kafka cannot be set too." }}{{ end }}
  {{- if gt (int $kafka.replicas) 1 }}{{ fail "demo.enabled brings one broker, so kafka.replicas cannot be over 1." }}{{ end }}
  {{- if not $values.secrets.generate }}{{ fail "demo.enabled needs secrets.generate, for its database's password." }}{{ end }}
  {{- if $values.database.secret }}{{ fail "demo.enabled brings its own PostgreSQL, so database.secret cannot be set too." }}{{ end }}
  {{- if and (ne $capture.mode "none") $values.networkPolicy.enabled (not $values.networkPolicy.probes) }}
    {{- fail "With demo.enabled and capture.mode, list the nodes' addresses in networkPolicy.probes, or capture cannot reach Kafka." }}
  {{- end }}
{{- else }}
  {{- if not $kafka.brokers }}{{ fail "Set kafka.brokers to your Kafka, or demo.enabled=true to try flowsieve without one." }}{{ end }}
  {{- if not $values.database.secret }}{{ fail "Set database.secret to a Secret that holds your PostgreSQL URL." }}{{ end }}
{{- end }}

{{- range $path, $user := dict "kafka" $kafka "capture.kafka" $capture.kafka }}
  {{- if ne (empty $user.username) (empty $user.passwordSecret) }}
    {{- fail (printf "%s.username and %s.passwordSecret go together: set both or neither." $path $path) }}
  {{- end }}
  {{- if and $user.username (eq $kafka.mechanism "plain") (not (or $kafka.tls $kafka.caSecret $user.certificateSecret)) }}
    {{- fail "kafka.mechanism=plain would send the password in the clear: set kafka.tls." }}
  {{- end }}
{{- end }}

{{- if and $values.gpu.trainer (not $values.gpu.enabled) }}{{ fail "gpu.trainer needs gpu.enabled." }}{{ end }}

{{- if and $values.demo.enabled (eq $capture.probeId "demo") }}
  {{- fail "demo.enabled has a probe named demo, so choose another capture.probeId." }}
{{- end }}
{{- if eq $capture.mode "none" }}
  {{- if $capture.interface }}{{ fail "capture.interface has no effect while capture.mode is none: choose daemonset or mirror." }}{{ end }}
{{- else if not $capture.interface }}
  {{- fail (printf "capture.mode=%s needs capture.interface." $capture.mode) }}
{{- else if and (eq $capture.mode "mirror") (not (or $capture.nodeSelector $capture.affinity)) }}
  {{- fail "capture.mode=mirror needs capture.nodeSelector or capture.affinity, to find the node with the mirror port." }}
{{- end }}

{{- if include "flowsieve.isAutoscaled" . }}
  {{- $most := int $values.autoscaling.maxReplicas }}
  {{- if gt $most (int $kafka.partitions) }}
    {{- fail "autoscaling.maxReplicas is over kafka.partitions, and the extra replicas would have no work." }}
  {{- end }}
  {{- range list "serviceClassifier" "applicationClassifier" }}
    {{- if gt (int (get $values .).replicas) $most }}{{ fail (printf "%s.replicas is over autoscaling.maxReplicas." .) }}{{ end }}
  {{- end }}
  {{- if $values.applicationClassifier.serviceReplicas }}
    {{- fail "KEDA decides the replicas, so remove applicationClassifier.serviceReplicas or set autoscaling.enabled=false." }}
  {{- end }}
{{- end }}

{{- if and $values.secrets.hosts (not $values.secrets.generate) }}
  {{- fail "secrets.hosts has no effect while secrets.generate is false: give the hosts to create-secrets.sh." }}
{{- end }}
