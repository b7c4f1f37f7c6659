{{- if include "flowsieve.isAutoscaled" . }}
{{- $name := include "flowsieve.name" . }}
{{- $kafka := .Values.kafka }}
{{- $hasSecrets := or $kafka.caSecret $kafka.certificateSecret $kafka.passwordSecret }}
{{- if $hasSecrets }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "flowsieve.metadata" (list . "kafka") | nindent 2 }}
spec:
  secretTargetRef:
    {{- with $kafka.caSecret }}
    - { parameter: ca, name: {{ quote . }}, key: ca.crt }
    {{- end }}
    {{- with $kafka.certificateSecret }}
    - { parameter: cert, name: {{ quote . }}, key: user.crt }
    - { parameter: key, name: {{ quote . }}, key: user.key }
    {{- end }}
    {{- with $kafka.passwordSecret }}
    - { parameter: password, name: {{ quote . }}, key: password }
    - { parameter: username, name: {{ $name }}-kafka, key: username }
---
# KEDA takes the user's name only from a Secret.
apiVersion: v1
kind: Secret
metadata:
  {{- include "flowsieve.metadata" (list $ "kafka") | nindent 2 }}
data:
  username: {{ b64enc $kafka.username }}
    {{- end }}
{{- end }}

{{- /* The controller copies the application classifier's for each service, with that service's topic and group. */}}
{{- $subscriptions := dict
  "service-classifier" (list "flowsieve.v1.reports" "flowsieve.service-classifier")
  "application-classifier" (list "flowsieve.v1.service.unknown" "flowsieve.application-classifier.unknown") }}
{{- range $component, $subscription := $subscriptions }}
{{- $this := list $ $component }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "flowsieve.metadata" $this | nindent 2 }}
spec:
  scaleTargetRef: { name: {{ $name }}-{{ $component }} }
  minReplicaCount: {{ (get $.Values (include "flowsieve.valuesKey" $this)).replicas }}
  maxReplicaCount: {{ $.Values.autoscaling.maxReplicas }}
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: {{ include "flowsieve.brokers" $ | quote }}
        topic: {{ first $subscription }}
        consumerGroup: {{ last $subscription }}
        lagThreshold: {{ int $.Values.autoscaling.lagThreshold | quote }}
        offsetResetPolicy: earliest
        {{- if or $kafka.tls $kafka.caSecret $kafka.certificateSecret }}
        tls: enable
        {{- end }}
        {{- if $kafka.username }}
        sasl: {{ get (dict "plain" "plaintext" "scram-sha-256" "scram_sha256" "scram-sha-512" "scram_sha512") $kafka.mechanism }}
        {{- end }}
      {{- if $hasSecrets }}
      authenticationRef: { name: {{ $name }}-kafka }
      {{- end }}
{{- end }}
{{- end }}
