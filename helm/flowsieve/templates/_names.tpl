{{/* The start of every name. It leaves room for "-application-classifier" within a Service's 63 characters. */}}
{{- define "flowsieve.name" -}}
{{ contains "flowsieve" .Release.Name | ternary .Release.Name (print .Release.Name "-flowsieve") }}
{{- end }}

{{- define "flowsieve.releaseLabels" -}}
app.kubernetes.io/name: flowsieve
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* These take (list $ component). */}}
{{- define "flowsieve.selector" -}}
{{ include "flowsieve.releaseLabels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "flowsieve.metadata" -}}
{{- $ := first . -}}
name: {{ include "flowsieve.name" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "flowsieve.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{/* The services that have a gRPC API, as a JSON list. */}}
{{- define "flowsieve.servers" -}}
{{ list "catalog" "service-classifier" "exporter" (and (include "flowsieve.hasTrainer" .) "trainer") | compact | toJson }}
{{- end }}

{{/* The trainer learns only the default kind of model. */}}
{{- define "flowsieve.hasTrainer" -}}
{{ if and .Values.trainer.enabled (eq .Values.models "default") }}true{{ end }}
{{- end }}

{{- define "flowsieve.hasReplay" -}}
{{ if and .Values.demo.enabled .Values.demo.replay }}true{{ end }}
{{- end }}

{{/* Takes (list $ component). */}}
{{- define "flowsieve.hasGpu" -}}
{{- $gpu := (first .).Values.gpu -}}
{{ if and $gpu.enabled (or (eq (last .) "service-classifier") (and $gpu.trainer (eq (last .) "trainer"))) }}true{{ end }}
{{- end }}

{{/* (list $ component) gives the key of its values. */}}
{{- define "flowsieve.valuesKey" -}}
{{ eq (last .) "replay" | ternary "capture" (last . | camelcase | untitle) }}
{{- end }}

{{/* (list $ value kind): whether a value of true, false or auto is on. */}}
{{- define "flowsieve.isOn" -}}
{{- $value := index . 1 | toString -}}
{{ if or (eq $value "true") (and (eq $value "auto") ((first .).Capabilities.APIVersions.Has (last .))) }}true{{ end }}
{{- end }}

{{- define "flowsieve.isAutoscaled" -}}
{{ include "flowsieve.isOn" (list . .Values.autoscaling.enabled "keda.sh/v1alpha1/ScaledObject") }}
{{- end }}

{{- define "flowsieve.isMonitored" -}}
{{ include "flowsieve.isOn" (list . .Values.monitoring.enabled "monitoring.coreos.com/v1/ServiceMonitor") }}
{{- end }}

{{- define "flowsieve.brokers" -}}
{{- if .Values.demo.enabled -}}
{{ include "flowsieve.name" . }}-kafka.{{ .Release.Namespace }}.svc:9092
{{- else -}}
{{ join "," .Values.kafka.brokers }}
{{- end }}
{{- end }}
