{{/* (list $ component port user container): a Service and a one-pod StatefulSet with a volume at /data. */}}
{{- define "flowsieve.demoServer" -}}
{{- $ := first . -}}
{{- $this := slice . 0 2 -}}
{{- $port := index . 2 -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "flowsieve.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "flowsieve.selector" $this | nindent 4 }}
  ports:
    - { port: {{ $port }} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "flowsieve.metadata" $this | nindent 2 }}
spec:
  serviceName: {{ include "flowsieve.name" $ }}-{{ last $this }}
  selector:
    matchLabels:
      {{- include "flowsieve.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "flowsieve.selector" $this | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "flowsieve.restrictedPod" (list $ (and $.Values.userId (index . 3))) | nindent 6 }}
      containers:
        - name: {{ last $this }}
          {{- include "flowsieve.restrictedContainer" $ | nindent 10 }}
          {{- last . | nindent 10 }}
          ports:
            - { containerPort: {{ $port }} }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: {{ $.Values.demo.storage }} } }
        {{- with $.Values.demo.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
{{- end }}
