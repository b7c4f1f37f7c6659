{{- $placement := include "flowsieve.placement" (list . "service-classifier") | fromYaml -}}
# Runs one inference where the service classifier would, and prints the device.
apiVersion: v1
kind: Pod
metadata:
  {{- include "flowsieve.metadata" (list . "inference") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    # `helm uninstall` would leave the pod behind, so its output is printed and it goes at once.
    helm.sh/hook-output-log-policy: hook-succeeded,hook-failed
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded,hook-failed
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  {{- include "flowsieve.restrictedPod" (list . .Values.userId) | fromYaml | merge $placement.pod | toYaml | nindent 2 }}
  containers:
    - name: inference
      args: [check-backend, {{ .Values.gpu.enabled | ternary "--require-gpu" "--backend=wasm" }}]
      {{- include "flowsieve.restrictedContainer" . | fromYaml | merge $placement.container | toYaml | nindent 6 }}
