{{- range $component := include "flowsieve.servers" . | fromJsonArray }}
{{- $this := list $ $component }}
{{- $service := (get $.Values (include "flowsieve.valuesKey" $this)).service }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "flowsieve.metadata" $this | nindent 2 }}
  {{- with $service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $service.type }}
  selector:
    {{- include "flowsieve.selector" $this | nindent 4 }}
  ports:
    - { name: grpc, port: 7400, targetPort: grpc, appProtocol: tls }
{{- end }}
