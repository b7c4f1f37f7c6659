{{/* (list $ user): the part of a pod's spec that meets the restricted Pod Security Standard. */}}
{{- define "flowsieve.restrictedPod" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
  {{- with last . }}
  runAsUser: {{ int . }}
  runAsGroup: {{ int . }}
  fsGroup: {{ int . }}
  {{- end }}
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "flowsieve.restrictedContainer" -}}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* (list $ component) gives its image, resources and placement as YAML. `helm test` shares the classifier's. */}}
{{- define "flowsieve.placement" -}}
{{- $ := first . -}}
{{- $values := get $.Values (include "flowsieve.valuesKey" .) | deepCopy -}}
{{- $pod := eq (last .) "replay" | ternary (dict) (pick $values "nodeSelector" "tolerations" "affinity" "priorityClassName") -}}
{{- $resources := eq (last .) "replay" | ternary $.Values.controller.resources $values.resources | default dict -}}
{{- $tag := $.Values.image.tag | default $.Chart.AppVersion -}}
{{- $image := printf "%s:%s" $.Values.image.repository $tag -}}
{{- if include "flowsieve.hasGpu" . -}}
  {{- $gpu := $.Values.gpu -}}
  {{- $image = printf "%s:%s" $gpu.image.repository ($gpu.image.tag | default $tag) -}}
  {{- $resources = merge $resources (dict "limits" (dict $gpu.resourceName 1)) -}}
  {{- $_ := set $pod "tolerations" (concat ($pod.tolerations | default list) $gpu.tolerations) -}}
  {{- with $gpu.runtimeClassName }}{{ $_ := set $pod "runtimeClassName" . }}{{ end -}}
{{- end -}}
{{ dict "pod" $pod "container" (dict "image" $image "resources" $resources) | toYaml }}
{{- end }}

{{/* (list $ component) gives its pod template. */}}
{{- define "flowsieve.pod" -}}
{{- $ := first . -}}
{{- $component := last . -}}
{{- $name := include "flowsieve.name" $ -}}
{{- $values := eq $component "replay" | ternary (dict) (get $.Values (include "flowsieve.valuesKey" .)) -}}
{{- $wiring := include "flowsieve.wiring" . | fromYaml -}}
{{- $placement := include "flowsieve.placement" . | fromYaml -}}
{{- $settings := merge (dict) $wiring.settings -}}
{{- range $setting, $source := $wiring.files -}}
  {{- if hasSuffix "File" $setting }}{{ $_ := set $settings $setting (print "/etc/flowsieve/" $setting) }}{{ end -}}
{{- end -}}
{{- range $setting, $value := $values.settings -}}
  {{- if hasKey $settings $setting -}}
    {{- fail (printf "%s.settings.%s is set by the chart from its other values: remove it." (include "flowsieve.valuesKey" (list $ $component)) $setting) -}}
  {{- end -}}
  {{- $_ := set $settings $setting $value -}}
{{- end -}}
{{- $annotations := $values.podAnnotations | default dict -}}
{{- if $settings.listen }}{{ $annotations = merge (dict "flowsieve/hosts" (join "," $.Values.secrets.hosts)) $annotations }}{{ end -}}
metadata:
  labels:
    {{- include "flowsieve.selector" . | nindent 4 }}
    {{- if eq $component "application-classifier" }}
    # Empty in the shared Deployment, whose selector must not match the others' pods.
    flowsieve/service: ""
    {{- end }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- $spec := include "flowsieve.restrictedPod" (list $ $.Values.userId) | fromYaml | merge $placement.pod }}
  {{- $container := include "flowsieve.restrictedContainer" $ | fromYaml | merge $placement.container }}
  {{- if eq $component "capture" }}
    {{- /* Kubernetes gives added capabilities only to root. */}}
    {{- $_ := set $spec "securityContext" (dict "runAsUser" 0 "seccompProfile" $spec.securityContext.seccompProfile) }}
    {{- $_ = merge $spec (dict "hostNetwork" true "dnsPolicy" "ClusterFirstWithHostNet") }}
    {{- $_ = set $container.securityContext.capabilities "add" (compact (list "NET_RAW" (and $settings.mark "NET_ADMIN"))) }}
  {{- end }}
  {{- toYaml $spec | nindent 2 }}
  {{- if eq $component "controller" }}
  serviceAccountName: {{ $name }}-controller
  {{- else }}
  automountServiceAccountToken: false
  {{- end }}
  {{- if gt (int $values.replicas) 1 }}
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "flowsieve.selector" . | nindent 10 }}
  {{- end }}
  containers:
    - name: {{ $component }}
      args: [serve, {{ eq $component "replay" | ternary "capture" $component }}]
      {{- toYaml $container | nindent 6 }}
      env:
        {{- range $setting, $value := $settings }}
        {{- if kindIs "invalid" $value }}{{ continue }}{{ end }}
        {{- $text := kindIs "slice" $value | ternary (join "," $value) (kindIs "string" $value | ternary $value (toJson $value)) }}
        - { name: FLOWSIEVE_{{ snakecase $setting | upper }}, value: {{ replace "$" "$$" $text | quote }} }
        {{- end }}
      ports:
        - { name: metrics, containerPort: {{ splitList ":" $settings.metricsListen | last }} }
        {{- if $settings.listen }}
        - { name: grpc, containerPort: 7400 }
        {{- end }}
      # /readyz waits for Kafka and the catalog. /livez does not, so their outage restarts nothing.
      startupProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 180 }
      readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 3, timeoutSeconds: 5 }
      livenessProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 20, timeoutSeconds: 10 }
      volumeMounts:
        - { name: secrets, mountPath: /etc/flowsieve, readOnly: true }
        - { name: tmp, mountPath: /tmp }
        {{- if eq $component "capture" }}
        - { name: state, mountPath: {{ $settings.stateDir }} }
        {{- end }}
        {{- with $values.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - name: secrets
      projected:
        defaultMode: 0440
        sources:
          {{- range $setting, $source := $wiring.files }}
          - secret: { name: {{ first $source | quote }}, items: [{ key: {{ last $source | quote }}, path: {{ $setting }} }] }
          {{- end }}
    - { name: tmp, emptyDir: {} }
    {{- if eq $component "capture" }}
    # The outbox, which must outlive the pod.
    - { name: state, hostPath: { path: /var/lib/flowsieve/{{ $.Release.Namespace }}/{{ $name }}, type: DirectoryOrCreate } }
    {{- end }}
    {{- with $values.volumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
