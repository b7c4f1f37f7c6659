{{- $components := concat (include "flowsieve.servers" . | fromJsonArray) (list "application-classifier" "controller") }}
{{- if include "flowsieve.hasReplay" . }}{{ $components = append $components "replay" }}{{ end }}
{{- if ne .Values.capture.mode "none" }}{{ $components = append $components "capture" }}{{ end }}
{{- range $component := $components }}
{{- $this := list $ $component }}
{{- $values := get $.Values (include "flowsieve.valuesKey" $this) }}
{{- $pod := include "flowsieve.pod" $this }}
{{- $isDaemonSet := and (eq $component "capture") (eq $.Values.capture.mode "daemonset") }}
---
apiVersion: apps/v1
kind: {{ $isDaemonSet | ternary "DaemonSet" "Deployment" }}
metadata:
  {{- include "flowsieve.metadata" $this | nindent 2 }}
spec:
  {{- if not (or $isDaemonSet (and (hasSuffix "-classifier" $component) (include "flowsieve.isAutoscaled" $))) }}
  replicas: {{ hasKey $values "replicas" | ternary $values.replicas 1 }}
  {{- end }}
  {{- if $isDaemonSet }}
  {{- else if not (hasKey $values "replicas") }}
  # Two at once would do the same work twice.
  strategy: { type: Recreate }
  {{- else if include "flowsieve.hasGpu" $this }}
  # The new pod may need the old one's card.
  strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }
  {{- else }}
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  {{- end }}
  selector:
    matchLabels:
      {{- (fromYaml $pod).metadata.labels | toYaml | nindent 6 }}
  template:
    {{- $pod | nindent 4 }}
{{- if hasKey $values "replicas" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "flowsieve.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "flowsieve.selector" $this | nindent 6 }}
{{- end }}
{{- end }}
