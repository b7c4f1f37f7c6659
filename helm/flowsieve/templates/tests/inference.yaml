{{- $placement := include "flowsieve.placement" (list . "service-classifier") | fromYaml -}}
# Runs one inference where the service classifier would, and prints the device.
apiVersion: v1
kind: Pod
metadata:
  {{- include "flowsieve.metadata" (list . "inference") | nindent 2 }}
  annotations:
    helm.sh/hook: test
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  {{- include "flowsieve.restrictedPod" (list . .Values.userId) | fromYaml | merge $placement.pod | toYaml | nindent 2 }}
  containers:
    - name: inference
      args: [check-backend, --backend={{ .Values.gpu.enabled | ternary "native" "wasm" }}]
      {{- include "flowsieve.restrictedContainer" . | fromYaml | merge $placement.container | toYaml | nindent 6 }}
