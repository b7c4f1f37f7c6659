{{- $monitoring := .Values.monitoring }}
{{- if include "flowsieve.isMonitored" . }}
{{- $metadata := include "flowsieve.metadata" (list . "metrics") | fromYaml }}
{{- $selected := merge (dict "labels" (deepCopy $monitoring.labels)) $metadata }}
apiVersion: v1
kind: Service
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  clusterIP: None
  # A pod that is not ready has the most to tell.
  publishNotReadyAddresses: true
  selector:
    {{- include "flowsieve.releaseLabels" . | nindent 4 }}
  ports:
    - { name: metrics, port: 7500, targetPort: metrics }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- toYaml $selected | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "flowsieve.selector" (list . "metrics") | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ $monitoring.interval }}
      authorization:
        credentials: { name: {{ $metadata.name }}, key: token }
      relabelings:
        - { action: replace, targetLabel: job, replacement: flowsieve }
        - { action: replace, targetLabel: component, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component] }
        # The operator's own `service` label would rename the metrics' to exported_service.
        - { action: labeldrop, regex: service }
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- toYaml $selected | nindent 2 }}
spec:
  {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboards }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "flowsieve.metadata" (list . "dashboards") | fromYaml | merge (dict "labels" (deepCopy $monitoring.dashboardLabels)) | toYaml | nindent 2 }}
data:
  {{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
  flowsieve-{{ base $path }}: {{ $.Files.Get $path | fromJson | toJson | quote }}
  {{- end }}
{{- end }}
