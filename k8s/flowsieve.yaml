# Written by npm run generate:chart, from: helm template flowsieve helm/flowsieve --namespace flowsieve --skip-tests --values k8s/examples/values.yaml --set secrets.generate=false,monitoring.dashboards=false
---
# Source: flowsieve/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: flowsieve-default
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: default
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector: { matchLabels: {"app.kubernetes.io/instance":"flowsieve","app.kubernetes.io/name":"flowsieve"} }
  policyTypes: [Ingress]
  ingress:
    - { ports: [{ port: metrics }], from: [{"namespaceSelector":{}}] }
---
# Source: flowsieve/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: flowsieve-catalog
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: catalog
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: flowsieve
      app.kubernetes.io/instance: "flowsieve"
      app.kubernetes.io/component: catalog
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7400 }]
---
# Source: flowsieve/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: flowsieve-exporter
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: exporter
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: flowsieve
      app.kubernetes.io/instance: "flowsieve"
      app.kubernetes.io/component: exporter
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7400 }]
      from: [{"podSelector":{"matchLabels":{"app.kubernetes.io/instance":"flowsieve","app.kubernetes.io/name":"flowsieve"}}}]
---
# Source: flowsieve/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: flowsieve-service-classifier
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: service-classifier
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: flowsieve
      app.kubernetes.io/instance: "flowsieve"
      app.kubernetes.io/component: service-classifier
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7400 }]
      from: [{"podSelector":{"matchLabels":{"app.kubernetes.io/instance":"flowsieve","app.kubernetes.io/name":"flowsieve"}}}]
---
# Source: flowsieve/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: flowsieve-trainer
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: trainer
    app.kubernetes.io/version: "0.2.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: flowsieve
      app.kubernetes.io/instance: "flowsieve"
      app.kubernetes.io/component: trainer
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7400 }]
      from: [{"podSelector":{"matchLabels":{"app.kubernetes.io/instance":"flowsieve","app.kubernetes.io/name":"flowsieve"}}}]
---
# Source: flowsieve/templates/deployments.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: flowsieve-catalog
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: catalog
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: flowsieve
      app.kubernetes.io/instance: "flowsieve"
      app.kubernetes.io/component: catalog
---
# Source: flowsieve/templates/deployments.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: flowsieve-service-classifier
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: service-classifier
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: flowsieve
      app.kubernetes.io/instance: "flowsieve"
      app.kubernetes.io/component: service-classifier
---
# Source: flowsieve/templates/deployments.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: flowsieve-exporter
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: exporter
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: flowsieve
      app.kubernetes.io/instance: "flowsieve"
      app.kubernetes.io/component: exporter
---
# Source: flowsieve/templates/deployments.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: flowsieve-application-classifier
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: application-classifier
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: flowsieve
      app.kubernetes.io/instance: "flowsieve"
      app.kubernetes.io/component: application-classifier
---
# Source: flowsieve/templates/controller.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: flowsieve-controller
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.2.0"
---
# Source: flowsieve/templates/controller.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: flowsieve-controller
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.2.0"
rules:
  - { apiGroups: [""], resources: [podtemplates], resourceNames: [flowsieve-application-classifier], verbs: [get] }
  - { apiGroups: [apps], resources: [deployments], verbs: [list, watch, create, update, delete] }
---
# Source: flowsieve/templates/controller.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: flowsieve-controller
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.2.0"
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: flowsieve-controller }
subjects:
  - { kind: ServiceAccount, name: flowsieve-controller, namespace: "flowsieve" }
---
# Source: flowsieve/templates/services.yaml
apiVersion: v1
kind: Service
metadata:
  name: flowsieve-catalog
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: catalog
    app.kubernetes.io/version: "0.2.0"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: catalog
  ports:
    - { name: grpc, port: 7400, targetPort: grpc, appProtocol: tls }
---
# Source: flowsieve/templates/services.yaml
apiVersion: v1
kind: Service
metadata:
  name: flowsieve-service-classifier
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: service-classifier
    app.kubernetes.io/version: "0.2.0"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: service-classifier
  ports:
    - { name: grpc, port: 7400, targetPort: grpc, appProtocol: tls }
---
# Source: flowsieve/templates/services.yaml
apiVersion: v1
kind: Service
metadata:
  name: flowsieve-exporter
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: exporter
    app.kubernetes.io/version: "0.2.0"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: exporter
  ports:
    - { name: grpc, port: 7400, targetPort: grpc, appProtocol: tls }
---
# Source: flowsieve/templates/services.yaml
apiVersion: v1
kind: Service
metadata:
  name: flowsieve-trainer
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: trainer
    app.kubernetes.io/version: "0.2.0"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: trainer
  ports:
    - { name: grpc, port: 7400, targetPort: grpc, appProtocol: tls }
---
# Source: flowsieve/templates/deployments.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flowsieve-catalog
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: catalog
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector:
    matchLabels:
      app.kubernetes.io/component: catalog
      app.kubernetes.io/instance: flowsieve
      app.kubernetes.io/name: flowsieve
  template:
    metadata:
      labels:
        app.kubernetes.io/name: flowsieve
        app.kubernetes.io/instance: "flowsieve"
        app.kubernetes.io/component: catalog
      annotations:
        flowsieve/hosts: ""
    spec:
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      automountServiceAccountToken: false
      containers:
        - name: catalog
          args: [serve, catalog]
          image: flowsieve:0.2.0
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          env:
            - { name: FLOWSIEVE_DATABASE_URL_FILE, value: "/etc/flowsieve/databaseUrlFile" }
            - { name: FLOWSIEVE_LISTEN, value: "0.0.0.0:7400" }
            - { name: FLOWSIEVE_LOG_LEVEL, value: "info" }
            - { name: FLOWSIEVE_METRICS_LISTEN, value: "0.0.0.0:7500" }
            - { name: FLOWSIEVE_METRICS_TOKEN_FILE, value: "/etc/flowsieve/metricsTokenFile" }
            - { name: FLOWSIEVE_PROBES, value: "cluster/cluster=/etc/flowsieve/probe.crt" }
            - { name: FLOWSIEVE_TLS_CERT_FILE, value: "/etc/flowsieve/tlsCertFile" }
            - { name: FLOWSIEVE_TLS_KEY_FILE, value: "/etc/flowsieve/tlsKeyFile" }
            - { name: FLOWSIEVE_TOKENS_FILE, value: "/etc/flowsieve/tokensFile" }
          ports:
            - { name: metrics, containerPort: 7500 }
            - { name: grpc, containerPort: 7400 }
          # /readyz waits for Kafka and the catalog. /livez does not, so their outage restarts nothing.
          startupProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 180 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 3, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 20, timeoutSeconds: 10 }
          volumeMounts:
            - { name: secrets, mountPath: /etc/flowsieve, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: secrets
          projected:
            defaultMode: 0440
            sources:
              - secret: { name: "store-app", items: [{ key: "uri", path: databaseUrlFile }] }
              - secret: { name: "flowsieve-metrics", items: [{ key: "token", path: metricsTokenFile }] }
              - secret: { name: "flowsieve-public", items: [{ key: "probe.crt", path: probe.crt }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tls.crt", path: tlsCertFile }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tls.key", path: tlsKeyFile }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tokens", path: tokensFile }] }
        - { name: tmp, emptyDir: {} }
---
# Source: flowsieve/templates/deployments.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flowsieve-service-classifier
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: service-classifier
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector:
    matchLabels:
      app.kubernetes.io/component: service-classifier
      app.kubernetes.io/instance: flowsieve
      app.kubernetes.io/name: flowsieve
  template:
    metadata:
      labels:
        app.kubernetes.io/name: flowsieve
        app.kubernetes.io/instance: "flowsieve"
        app.kubernetes.io/component: service-classifier
      annotations:
        flowsieve/hosts: ""
    spec:
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      automountServiceAccountToken: false
      containers:
        - name: service-classifier
          args: [serve, service-classifier]
          image: flowsieve:0.2.0
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 4Gi
            requests:
              cpu: 250m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          env:
            - { name: FLOWSIEVE_BACKEND, value: "wasm" }
            - { name: FLOWSIEVE_CA_FILE, value: "/etc/flowsieve/caFile" }
            - { name: FLOWSIEVE_CATALOG_ADDRESS, value: "flowsieve-catalog:7400" }
            - { name: FLOWSIEVE_CLUSTER_KEY_FILE, value: "/etc/flowsieve/clusterKeyFile" }
            - { name: FLOWSIEVE_EXPORTER_ADDRESS, value: "flowsieve-exporter:7400" }
            - { name: FLOWSIEVE_KAFKA_BROKERS, value: "streams-kafka-bootstrap.flowsieve.svc:9093" }
            - { name: FLOWSIEVE_KAFKA_CA_FILE, value: "/etc/flowsieve/kafkaCaFile" }
            - { name: FLOWSIEVE_KAFKA_MECHANISM, value: "scram-sha-512" }
            - { name: FLOWSIEVE_KAFKA_PARTITIONS, value: "6" }
            - { name: FLOWSIEVE_KAFKA_PASSWORD_FILE, value: "/etc/flowsieve/kafkaPasswordFile" }
            - { name: FLOWSIEVE_KAFKA_RETENTION_HOURS, value: "72" }
            - { name: FLOWSIEVE_KAFKA_TLS, value: "false" }
            - { name: FLOWSIEVE_KAFKA_USERNAME, value: "streams-services" }
            - { name: FLOWSIEVE_LISTEN, value: "0.0.0.0:7400" }
            - { name: FLOWSIEVE_LOG_LEVEL, value: "info" }
            - { name: FLOWSIEVE_METRICS_LISTEN, value: "0.0.0.0:7500" }
            - { name: FLOWSIEVE_METRICS_TOKEN_FILE, value: "/etc/flowsieve/metricsTokenFile" }
            - { name: FLOWSIEVE_REQUIRE_GPU, value: "false" }
            - { name: FLOWSIEVE_TLS_CERT_FILE, value: "/etc/flowsieve/tlsCertFile" }
            - { name: FLOWSIEVE_TLS_KEY_FILE, value: "/etc/flowsieve/tlsKeyFile" }
            - { name: FLOWSIEVE_TOKEN_FILE, value: "/etc/flowsieve/tokenFile" }
            - { name: FLOWSIEVE_TOKENS_FILE, value: "/etc/flowsieve/tokensFile" }
          ports:
            - { name: metrics, containerPort: 7500 }
            - { name: grpc, containerPort: 7400 }
          # /readyz waits for Kafka and the catalog. /livez does not, so their outage restarts nothing.
          startupProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 180 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 3, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 20, timeoutSeconds: 10 }
          volumeMounts:
            - { name: secrets, mountPath: /etc/flowsieve, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: secrets
          projected:
            defaultMode: 0440
            sources:
              - secret: { name: "flowsieve-public", items: [{ key: "ca.crt", path: caFile }] }
              - secret: { name: "flowsieve-service", items: [{ key: "cluster-key", path: clusterKeyFile }] }
              - secret: { name: "streams-cluster-ca-cert", items: [{ key: "ca.crt", path: kafkaCaFile }] }
              - secret: { name: "streams-services", items: [{ key: "password", path: kafkaPasswordFile }] }
              - secret: { name: "flowsieve-metrics", items: [{ key: "token", path: metricsTokenFile }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tls.crt", path: tlsCertFile }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tls.key", path: tlsKeyFile }] }
              - secret: { name: "flowsieve-service", items: [{ key: "token", path: tokenFile }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tokens", path: tokensFile }] }
        - { name: tmp, emptyDir: {} }
---
# Source: flowsieve/templates/deployments.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flowsieve-exporter
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: exporter
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector:
    matchLabels:
      app.kubernetes.io/component: exporter
      app.kubernetes.io/instance: flowsieve
      app.kubernetes.io/name: flowsieve
  template:
    metadata:
      labels:
        app.kubernetes.io/name: flowsieve
        app.kubernetes.io/instance: "flowsieve"
        app.kubernetes.io/component: exporter
      annotations:
        flowsieve/hosts: ""
    spec:
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      automountServiceAccountToken: false
      containers:
        - name: exporter
          args: [serve, exporter]
          image: flowsieve:0.2.0
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          env:
            - { name: FLOWSIEVE_CA_FILE, value: "/etc/flowsieve/caFile" }
            - { name: FLOWSIEVE_CATALOG_ADDRESS, value: "flowsieve-catalog:7400" }
            - { name: FLOWSIEVE_CLUSTER_KEY_FILE, value: "/etc/flowsieve/clusterKeyFile" }
            - { name: FLOWSIEVE_DATABASE_URL_FILE, value: "/etc/flowsieve/databaseUrlFile" }
            - { name: FLOWSIEVE_KAFKA_BROKERS, value: "streams-kafka-bootstrap.flowsieve.svc:9093" }
            - { name: FLOWSIEVE_KAFKA_CA_FILE, value: "/etc/flowsieve/kafkaCaFile" }
            - { name: FLOWSIEVE_KAFKA_MECHANISM, value: "scram-sha-512" }
            - { name: FLOWSIEVE_KAFKA_PARTITIONS, value: "6" }
            - { name: FLOWSIEVE_KAFKA_PASSWORD_FILE, value: "/etc/flowsieve/kafkaPasswordFile" }
            - { name: FLOWSIEVE_KAFKA_RETENTION_HOURS, value: "72" }
            - { name: FLOWSIEVE_KAFKA_TLS, value: "false" }
            - { name: FLOWSIEVE_KAFKA_USERNAME, value: "streams-services" }
            - { name: FLOWSIEVE_LISTEN, value: "0.0.0.0:7400" }
            - { name: FLOWSIEVE_LOG_LEVEL, value: "info" }
            - { name: FLOWSIEVE_METRICS_LISTEN, value: "0.0.0.0:7500" }
            - { name: FLOWSIEVE_METRICS_TOKEN_FILE, value: "/etc/flowsieve/metricsTokenFile" }
            - { name: FLOWSIEVE_TLS_CERT_FILE, value: "/etc/flowsieve/tlsCertFile" }
            - { name: FLOWSIEVE_TLS_KEY_FILE, value: "/etc/flowsieve/tlsKeyFile" }
            - { name: FLOWSIEVE_TOKEN_FILE, value: "/etc/flowsieve/tokenFile" }
            - { name: FLOWSIEVE_TOKENS_FILE, value: "/etc/flowsieve/tokensFile" }
          ports:
            - { name: metrics, containerPort: 7500 }
            - { name: grpc, containerPort: 7400 }
          # /readyz waits for Kafka and the catalog. /livez does not, so their outage restarts nothing.
          startupProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 180 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 3, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 20, timeoutSeconds: 10 }
          volumeMounts:
            - { name: secrets, mountPath: /etc/flowsieve, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: secrets
          projected:
            defaultMode: 0440
            sources:
              - secret: { name: "flowsieve-public", items: [{ key: "ca.crt", path: caFile }] }
              - secret: { name: "flowsieve-service", items: [{ key: "cluster-key", path: clusterKeyFile }] }
              - secret: { name: "store-app", items: [{ key: "uri", path: databaseUrlFile }] }
              - secret: { name: "streams-cluster-ca-cert", items: [{ key: "ca.crt", path: kafkaCaFile }] }
              - secret: { name: "streams-services", items: [{ key: "password", path: kafkaPasswordFile }] }
              - secret: { name: "flowsieve-metrics", items: [{ key: "token", path: metricsTokenFile }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tls.crt", path: tlsCertFile }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tls.key", path: tlsKeyFile }] }
              - secret: { name: "flowsieve-service", items: [{ key: "token", path: tokenFile }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tokens", path: tokensFile }] }
        - { name: tmp, emptyDir: {} }
---
# Source: flowsieve/templates/deployments.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flowsieve-trainer
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: trainer
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  # Two at once would do the same work twice.
  strategy: { type: Recreate }
  selector:
    matchLabels:
      app.kubernetes.io/component: trainer
      app.kubernetes.io/instance: flowsieve
      app.kubernetes.io/name: flowsieve
  template:
    metadata:
      labels:
        app.kubernetes.io/name: flowsieve
        app.kubernetes.io/instance: "flowsieve"
        app.kubernetes.io/component: trainer
      annotations:
        flowsieve/hosts: ""
    spec:
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      automountServiceAccountToken: false
      containers:
        - name: trainer
          args: [serve, trainer]
          image: flowsieve:0.2.0
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 3Gi
            requests:
              cpu: 100m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          env:
            - { name: FLOWSIEVE_BACKEND, value: "wasm" }
            - { name: FLOWSIEVE_CA_FILE, value: "/etc/flowsieve/caFile" }
            - { name: FLOWSIEVE_CATALOG_ADDRESS, value: "flowsieve-catalog:7400" }
            - { name: FLOWSIEVE_CLUSTER_KEY_FILE, value: "/etc/flowsieve/clusterKeyFile" }
            - { name: FLOWSIEVE_DATABASE_URL_FILE, value: "/etc/flowsieve/databaseUrlFile" }
            - { name: FLOWSIEVE_EXPORTER_ADDRESS, value: "flowsieve-exporter:7400" }
            - { name: FLOWSIEVE_KAFKA_BROKERS, value: "streams-kafka-bootstrap.flowsieve.svc:9093" }
            - { name: FLOWSIEVE_KAFKA_CA_FILE, value: "/etc/flowsieve/kafkaCaFile" }
            - { name: FLOWSIEVE_KAFKA_MECHANISM, value: "scram-sha-512" }
            - { name: FLOWSIEVE_KAFKA_PARTITIONS, value: "6" }
            - { name: FLOWSIEVE_KAFKA_PASSWORD_FILE, value: "/etc/flowsieve/kafkaPasswordFile" }
            - { name: FLOWSIEVE_KAFKA_RETENTION_HOURS, value: "72" }
            - { name: FLOWSIEVE_KAFKA_TLS, value: "false" }
            - { name: FLOWSIEVE_KAFKA_USERNAME, value: "streams-services" }
            - { name: FLOWSIEVE_LISTEN, value: "0.0.0.0:7400" }
            - { name: FLOWSIEVE_LOG_LEVEL, value: "info" }
            - { name: FLOWSIEVE_METRICS_LISTEN, value: "0.0.0.0:7500" }
            - { name: FLOWSIEVE_METRICS_TOKEN_FILE, value: "/etc/flowsieve/metricsTokenFile" }
            - { name: FLOWSIEVE_TLS_CERT_FILE, value: "/etc/flowsieve/tlsCertFile" }
            - { name: FLOWSIEVE_TLS_KEY_FILE, value: "/etc/flowsieve/tlsKeyFile" }
            - { name: FLOWSIEVE_TOKEN_FILE, value: "/etc/flowsieve/tokenFile" }
            - { name: FLOWSIEVE_TOKENS_FILE, value: "/etc/flowsieve/tokensFile" }
          ports:
            - { name: metrics, containerPort: 7500 }
            - { name: grpc, containerPort: 7400 }
          # /readyz waits for Kafka and the catalog. /livez does not, so their outage restarts nothing.
          startupProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 180 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 3, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 20, timeoutSeconds: 10 }
          volumeMounts:
            - { name: secrets, mountPath: /etc/flowsieve, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: secrets
          projected:
            defaultMode: 0440
            sources:
              - secret: { name: "flowsieve-public", items: [{ key: "ca.crt", path: caFile }] }
              - secret: { name: "flowsieve-service", items: [{ key: "cluster-key", path: clusterKeyFile }] }
              - secret: { name: "store-app", items: [{ key: "uri", path: databaseUrlFile }] }
              - secret: { name: "streams-cluster-ca-cert", items: [{ key: "ca.crt", path: kafkaCaFile }] }
              - secret: { name: "streams-services", items: [{ key: "password", path: kafkaPasswordFile }] }
              - secret: { name: "flowsieve-metrics", items: [{ key: "token", path: metricsTokenFile }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tls.crt", path: tlsCertFile }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tls.key", path: tlsKeyFile }] }
              - secret: { name: "flowsieve-service", items: [{ key: "token", path: tokenFile }] }
              - secret: { name: "flowsieve-server", items: [{ key: "tokens", path: tokensFile }] }
        - { name: tmp, emptyDir: {} }
---
# Source: flowsieve/templates/deployments.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flowsieve-application-classifier
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: application-classifier
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector:
    matchLabels:
      app.kubernetes.io/component: application-classifier
      app.kubernetes.io/instance: flowsieve
      app.kubernetes.io/name: flowsieve
      flowsieve/service: ""
  template:
    metadata:
      labels:
        app.kubernetes.io/name: flowsieve
        app.kubernetes.io/instance: "flowsieve"
        app.kubernetes.io/component: application-classifier
        # Empty in the shared Deployment, whose selector must not match the others' pods.
        flowsieve/service: ""
    spec:
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      automountServiceAccountToken: false
      containers:
        - name: application-classifier
          args: [serve, application-classifier]
          image: flowsieve:0.2.0
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 25m
              memory: 160Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          env:
            - { name: FLOWSIEVE_CA_FILE, value: "/etc/flowsieve/caFile" }
            - { name: FLOWSIEVE_CATALOG_ADDRESS, value: "flowsieve-catalog:7400" }
            - { name: FLOWSIEVE_CLUSTER_KEY_FILE, value: "/etc/flowsieve/clusterKeyFile" }
            - { name: FLOWSIEVE_KAFKA_BROKERS, value: "streams-kafka-bootstrap.flowsieve.svc:9093" }
            - { name: FLOWSIEVE_KAFKA_CA_FILE, value: "/etc/flowsieve/kafkaCaFile" }
            - { name: FLOWSIEVE_KAFKA_MECHANISM, value: "scram-sha-512" }
            - { name: FLOWSIEVE_KAFKA_PARTITIONS, value: "6" }
            - { name: FLOWSIEVE_KAFKA_PASSWORD_FILE, value: "/etc/flowsieve/kafkaPasswordFile" }
            - { name: FLOWSIEVE_KAFKA_RETENTION_HOURS, value: "72" }
            - { name: FLOWSIEVE_KAFKA_TLS, value: "false" }
            - { name: FLOWSIEVE_KAFKA_USERNAME, value: "streams-services" }
            - { name: FLOWSIEVE_LOG_LEVEL, value: "info" }
            - { name: FLOWSIEVE_METRICS_LISTEN, value: "0.0.0.0:7500" }
            - { name: FLOWSIEVE_METRICS_TOKEN_FILE, value: "/etc/flowsieve/metricsTokenFile" }
            - { name: FLOWSIEVE_TOKEN_FILE, value: "/etc/flowsieve/tokenFile" }
          ports:
            - { name: metrics, containerPort: 7500 }
          # /readyz waits for Kafka and the catalog. /livez does not, so their outage restarts nothing.
          startupProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 180 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 3, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 20, timeoutSeconds: 10 }
          volumeMounts:
            - { name: secrets, mountPath: /etc/flowsieve, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: secrets
          projected:
            defaultMode: 0440
            sources:
              - secret: { name: "flowsieve-public", items: [{ key: "ca.crt", path: caFile }] }
              - secret: { name: "flowsieve-service", items: [{ key: "cluster-key", path: clusterKeyFile }] }
              - secret: { name: "streams-cluster-ca-cert", items: [{ key: "ca.crt", path: kafkaCaFile }] }
              - secret: { name: "streams-services", items: [{ key: "password", path: kafkaPasswordFile }] }
              - secret: { name: "flowsieve-metrics", items: [{ key: "token", path: metricsTokenFile }] }
              - secret: { name: "flowsieve-service", items: [{ key: "token", path: tokenFile }] }
        - { name: tmp, emptyDir: {} }
---
# Source: flowsieve/templates/deployments.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flowsieve-controller
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  # Two at once would do the same work twice.
  strategy: { type: Recreate }
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: flowsieve
      app.kubernetes.io/name: flowsieve
  template:
    metadata:
      labels:
        app.kubernetes.io/name: flowsieve
        app.kubernetes.io/instance: "flowsieve"
        app.kubernetes.io/component: controller
    spec:
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: flowsieve-controller
      containers:
        - name: controller
          args: [serve, controller]
          image: flowsieve:0.2.0
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 25m
              memory: 160Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          env:
            - { name: FLOWSIEVE_CA_FILE, value: "/etc/flowsieve/caFile" }
            - { name: FLOWSIEVE_CATALOG_ADDRESS, value: "flowsieve-catalog:7400" }
            - { name: FLOWSIEVE_KAFKA_BROKERS, value: "streams-kafka-bootstrap.flowsieve.svc:9093" }
            - { name: FLOWSIEVE_KAFKA_CA_FILE, value: "/etc/flowsieve/kafkaCaFile" }
            - { name: FLOWSIEVE_KAFKA_MECHANISM, value: "scram-sha-512" }
            - { name: FLOWSIEVE_KAFKA_PARTITIONS, value: "6" }
            - { name: FLOWSIEVE_KAFKA_PASSWORD_FILE, value: "/etc/flowsieve/kafkaPasswordFile" }
            - { name: FLOWSIEVE_KAFKA_RETENTION_HOURS, value: "72" }
            - { name: FLOWSIEVE_KAFKA_TLS, value: "false" }
            - { name: FLOWSIEVE_KAFKA_USERNAME, value: "streams-services" }
            - { name: FLOWSIEVE_KEDA, value: "false" }
            - { name: FLOWSIEVE_LOG_LEVEL, value: "info" }
            - { name: FLOWSIEVE_METRICS_LISTEN, value: "0.0.0.0:7500" }
            - { name: FLOWSIEVE_METRICS_TOKEN_FILE, value: "/etc/flowsieve/metricsTokenFile" }
            - { name: FLOWSIEVE_NAMESPACE, value: "flowsieve" }
            - { name: FLOWSIEVE_REPLICAS, value: "1" }
            - { name: FLOWSIEVE_SERVICE_REPLICAS, value: "" }
            - { name: FLOWSIEVE_TEMPLATE, value: "flowsieve-application-classifier" }
            - { name: FLOWSIEVE_TOKEN_FILE, value: "/etc/flowsieve/tokenFile" }
          ports:
            - { name: metrics, containerPort: 7500 }
          # /readyz waits for Kafka and the catalog. /livez does not, so their outage restarts nothing.
          startupProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 180 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 3, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 20, timeoutSeconds: 10 }
          volumeMounts:
            - { name: secrets, mountPath: /etc/flowsieve, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: secrets
          projected:
            defaultMode: 0440
            sources:
              - secret: { name: "flowsieve-public", items: [{ key: "ca.crt", path: caFile }] }
              - secret: { name: "streams-cluster-ca-cert", items: [{ key: "ca.crt", path: kafkaCaFile }] }
              - secret: { name: "streams-services", items: [{ key: "password", path: kafkaPasswordFile }] }
              - secret: { name: "flowsieve-metrics", items: [{ key: "token", path: metricsTokenFile }] }
              - secret: { name: "flowsieve-reader", items: [{ key: "token", path: tokenFile }] }
        - { name: tmp, emptyDir: {} }
---
# Source: flowsieve/templates/controller.yaml
# The controller copies this into a Deployment for each service. It owns them, so they go when it does.
apiVersion: v1
kind: PodTemplate
metadata:
  name: flowsieve-application-classifier
  namespace: "flowsieve"
  labels:
    app.kubernetes.io/name: flowsieve
    app.kubernetes.io/instance: "flowsieve"
    app.kubernetes.io/component: application-classifier
    app.kubernetes.io/version: "0.2.0"
template:
  metadata:
    labels:
      app.kubernetes.io/name: flowsieve
      app.kubernetes.io/instance: "flowsieve"
      app.kubernetes.io/component: application-classifier
      # Empty in the shared Deployment, whose selector must not match the others' pods.
      flowsieve/service: ""
  spec:
    enableServiceLinks: false
    securityContext:
      fsGroup: 1000
      runAsGroup: 1000
      runAsNonRoot: true
      runAsUser: 1000
      seccompProfile:
        type: RuntimeDefault
    automountServiceAccountToken: false
    containers:
      - name: application-classifier
        args: [serve, application-classifier]
        image: flowsieve:0.2.0
        imagePullPolicy: IfNotPresent
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: 25m
            memory: 160Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        env:
          - { name: FLOWSIEVE_CA_FILE, value: "/etc/flowsieve/caFile" }
          - { name: FLOWSIEVE_CATALOG_ADDRESS, value: "flowsieve-catalog:7400" }
          - { name: FLOWSIEVE_CLUSTER_KEY_FILE, value: "/etc/flowsieve/clusterKeyFile" }
          - { name: FLOWSIEVE_KAFKA_BROKERS, value: "streams-kafka-bootstrap.flowsieve.svc:9093" }
          - { name: FLOWSIEVE_KAFKA_CA_FILE, value: "/etc/flowsieve/kafkaCaFile" }
          - { name: FLOWSIEVE_KAFKA_MECHANISM, value: "scram-sha-512" }
          - { name: FLOWSIEVE_KAFKA_PARTITIONS, value: "6" }
          - { name: FLOWSIEVE_KAFKA_PASSWORD_FILE, value: "/etc/flowsieve/kafkaPasswordFile" }
          - { name: FLOWSIEVE_KAFKA_RETENTION_HOURS, value: "72" }
          - { name: FLOWSIEVE_KAFKA_TLS, value: "false" }
          - { name: FLOWSIEVE_KAFKA_USERNAME, value: "streams-services" }
          - { name: FLOWSIEVE_LOG_LEVEL, value: "info" }
          - { name: FLOWSIEVE_METRICS_LISTEN, value: "0.0.0.0:7500" }
          - { name: FLOWSIEVE_METRICS_TOKEN_FILE, value: "/etc/flowsieve/metricsTokenFile" }
          - { name: FLOWSIEVE_TOKEN_FILE, value: "/etc/flowsieve/tokenFile" }
        ports:
          - { name: metrics, containerPort: 7500 }
        # /readyz waits for Kafka and the catalog. /livez does not, so their outage restarts nothing.
        startupProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 180 }
        readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 3, timeoutSeconds: 5 }
        livenessProbe: { httpGet: { path: /livez, port: metrics }, periodSeconds: 20, timeoutSeconds: 10 }
        volumeMounts:
          - { name: secrets, mountPath: /etc/flowsieve, readOnly: true }
          - { name: tmp, mountPath: /tmp }
    volumes:
      - name: secrets
        projected:
          defaultMode: 0440
          sources:
            - secret: { name: "flowsieve-public", items: [{ key: "ca.crt", path: caFile }] }
            - secret: { name: "flowsieve-service", items: [{ key: "cluster-key", path: clusterKeyFile }] }
            - secret: { name: "streams-cluster-ca-cert", items: [{ key: "ca.crt", path: kafkaCaFile }] }
            - secret: { name: "streams-services", items: [{ key: "password", path: kafkaPasswordFile }] }
            - secret: { name: "flowsieve-metrics", items: [{ key: "token", path: metricsTokenFile }] }
            - secret: { name: "flowsieve-service", items: [{ key: "token", path: tokenFile }] }
      - { name: tmp, emptyDir: {} }
