{{- $name := include "flowsieve.name" . -}}
# The controller copies this into a Deployment for each service. It owns them, so they go when it does.
apiVersion: v1
kind: PodTemplate
metadata:
  {{- include "flowsieve.metadata" (list . "application-classifier") | nindent 2 }}
template:
  {{- include "flowsieve.pod" (list . "application-classifier") | nindent 2 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "flowsieve.metadata" (list . "controller") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "flowsieve.metadata" (list . "controller") | nindent 2 }}
rules:
  - { apiGroups: [""], resources: [podtemplates], resourceNames: [{{ $name }}-application-classifier], verbs: [get] }
  - { apiGroups: [apps], resources: [deployments], verbs: [list, watch, create, update, delete] }
  {{- if include "flowsieve.isAutoscaled" . }}
  # Some clusters let only those who may delete an object change its owner.
  - { apiGroups: [keda.sh], resources: [scaledobjects], verbs: [get, list, create, update, delete] }
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "flowsieve.metadata" (list . "controller") | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-controller }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}-controller, namespace: {{ .Release.Namespace | quote }} }
