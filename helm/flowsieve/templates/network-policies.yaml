{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $release := include "flowsieve.releaseLabels" . | fromYaml }}
{{- $own := list (dict "podSelector" (dict "matchLabels" $release)) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "flowsieve.metadata" (list . "default") | nindent 2 }}
spec:
  podSelector: { matchLabels: {{ toJson $release }} }
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  {{- with $policy.scrapers }}
  ingress:
    - { ports: [{ port: metrics }], from: {{ toJson . }} }
  {{- end }}
  {{- with $policy.egress }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to: {{ toJson $own }}
    {{- toYaml . | nindent 4 }}
  {{- end }}

{{- /* Each component's port, and who may reach it. An empty list admits anyone. */}}
{{- $rules := dict }}
{{- range include "flowsieve.servers" . | fromJsonArray }}
  {{- $_ := set $rules . (list 7400 (concat $own $policy.clients)) }}
{{- end }}
{{- $_ := set $rules "catalog" (list 7400 (and $policy.probes (concat $own $policy.clients $policy.probes))) }}
{{- if .Values.demo.enabled }}
  {{- $keda := dict "namespaceSelector" (dict) "podSelector" (dict "matchLabels" (dict "app" "keda-operator")) }}
  {{- $_ := set $rules "kafka" (list 9092 (concat $own $policy.probes (include "flowsieve.isAutoscaled" . | empty | ternary (list) (list $keda)))) }}
  {{- $_ = set $rules "postgres" (list 5432 $own) }}
{{- end }}
{{- range $component, $rule := $rules }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "flowsieve.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "flowsieve.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: {{ first $rule }} }]
      {{- with last $rule }}
      from: {{ toJson . }}
      {{- end }}
{{- end }}
{{- end }}
