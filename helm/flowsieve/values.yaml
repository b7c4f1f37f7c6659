# values.schema.json refuses unknown keys. docs/deploying.md explains the choices.

image:
  # Build it from the Dockerfile. A published chart names the published image here.
  repository: flowsieve
  # Empty for the chart's appVersion.
  tag: ''
  # IfNotPresent, Always or Never, for every image.
  pullPolicy: IfNotPresent
  # Names of the Secrets to pull with.
  pullSecrets: []

kafka:
  # host:port of your brokers. KEDA uses them from its own namespace, so give whole names.
  brokers: []
  # Use TLS. caSecret and certificateSecret imply it.
  tls: false
  # A Secret whose ca.crt signed the brokers' certificates. Empty for the system's authorities.
  caSecret: ''
  # A Secret with user.crt and user.key, for mutual TLS.
  certificateSecret: ''
  # The SASL user.
  username: ''
  # A Secret whose key `password` is that user's.
  passwordSecret: ''
  # scram-sha-512, scram-sha-256 or plain.
  mechanism: scram-sha-512
  # Partitions of a new topic. No more replicas than this can share a topic's work.
  partitions: 6
  # Copies of a new topic. 0 for three, or with fewer brokers up, their own default.
  replicas: 0
  # How long a new topic keeps messages, and so the longest outage that loses nothing.
  retentionHours: 72

database:
  # A Secret that holds a postgres:// URL, such as CloudNativePG's <cluster>-app.
  secret: ''
  # The URL's key in it.
  key: uri

# A single-node Kafka and PostgreSQL, with no TLS and no replication, and the sample capture replayed in a loop.
demo:
  # Use them in place of kafka.brokers and database.secret.
  enabled: false
  # Replay the sample, as the subscriber `demo`.
  replay: true
  # The chart needs only sh, java and /opt/kafka/libs from this image.
  kafkaImage: apache/kafka:4.1.0
  # The chart needs only sh, the server's programs and user 999 from this image.
  postgresImage: postgres:17-bookworm
  # Size of each one's volume, which outlives the release.
  storage: 2Gi
  # Empty for the default class.
  storageClass: ''

# `default`, or `paper` for the paper's models. Those read packets' bytes, so payload then enters Kafka.
models: default

# Runs the service classifier on a GPU.
gpu:
  # Its pods then wait for a node that offers resourceName.
  enabled: false
  # Give the trainer one too. It holds that card between runs.
  trainer: false
  # What the device plugin calls a card, or a slice of one.
  resourceName: nvidia.com/gpu
  # Such as nvidia, where that is not the nodes' default runtime.
  runtimeClassName: ''
  # Added to the classifier's own.
  tolerations:
    - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
  image:
    # The Dockerfile's gpu target.
    repository: flowsieve-gpu
    # Empty for image.tag.
    tag: ''

# Every service below takes these:
#   settings       its own options in camel case, as `flowsieve serve NAME --help` lists them
#   resources      requests and limits
#   nodeSelector, tolerations, affinity, priorityClassName, podAnnotations, volumes, volumeMounts

# Probes inside the cluster. Those on gateways or other hosts need nothing here but catalog.service.
capture:
  # none; daemonset, on each selected node; or mirror, one pod on the node that has the mirror port.
  mode: none
  # The node's interface to capture on.
  interface: ''
  # The id under which the chart registers these probes.
  probeId: cluster
  # Their subscribers are named <scope> or <scope>/<name>.
  scope: cluster
  # A port of the node, since capture shares its network.
  metricsPort: 7506
  # A Kafka user that may only write reports: username and passwordSecret, or certificateSecret. Empty for the services' user.
  kafka: {}
  settings: {}
  resources:
    requests: { cpu: 500m, memory: 512Mi }
    limits: { memory: 2Gi }

catalog:
  # With one, the other services carry on from their copies while it restarts.
  replicas: 1
  # How its gRPC API is reached. Probes outside the cluster need LoadBalancer or NodePort.
  service: { type: ClusterIP, annotations: {} }
  settings: {}
  resources:
    requests: { cpu: 50m, memory: 192Mi }
    limits: { memory: 1Gi }

serviceClassifier:
  # The least, under autoscaling.
  replicas: 1
  # How the verdict stream is reached.
  service: { type: ClusterIP, annotations: {} }
  settings: {}
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 4Gi }

# One shared Deployment, and one that the controller makes for each service with a model.
applicationClassifier:
  # Of each Deployment. The least, under autoscaling.
  replicas: 1
  # For busy services, such as { video-streaming: 3 }. Not with autoscaling.
  serviceReplicas: {}
  settings: {}
  resources:
    requests: { cpu: 25m, memory: 160Mi }
    limits: { memory: 1Gi }

exporter:
  # Usage is counted once with any number.
  replicas: 1
  # How the usage API is reached.
  service: { type: ClusterIP, annotations: {} }
  settings: {}
  resources:
    requests: { cpu: 100m, memory: 192Mi }
    limits: { memory: 1Gi }

trainer:
  # Learn on site, and promote the models that prove better.
  enabled: true
  # How its API is reached.
  service: { type: ClusterIP, annotations: {} }
  settings: {}
  resources:
    requests: { cpu: 100m, memory: 512Mi }
    limits: { memory: 3Gi }

controller:
  settings: {}
  resources:
    requests: { cpu: 25m, memory: 160Mi }
    limits: { memory: 512Mi }

# info, debug, warn or error.
logLevel: info
# Listen on IPv6 as well, which a cluster with IPv6 pod addresses needs.
ipv6: false
# The user and group that pods run as. 0 leaves the choice to the cluster, as OpenShift wants.
userId: 1000

secrets:
  # Make keys, certificates and tokens once, and keep them over upgrades. This needs Helm to read the cluster, so
  # with `helm template` or Argo CD turn it off and run k8s/create-secrets.sh.
  generate: true
  # More names or IPv4 addresses for the gRPC certificate, such as the catalog's load balancer.
  hosts: []

# Lists of NetworkPolicy peers. The release's own pods may always call its APIs.
networkPolicy:
  # Refuse all other incoming traffic.
  enabled: true
  # Who may reach the catalog as a probe. Empty for anyone with a token, since probes have node or outside addresses.
  probes: []
  # Who else may reach the APIs. `kubectl port-forward` needs nothing here.
  clients: []
  # Who may scrape metrics, with the token.
  scrapers:
    - namespaceSelector: {}
  # Egress rules for Kafka, PostgreSQL, collectors and the API server. If there are any, all else but DNS is refused.
  egress: []

# Scales the classifiers on their topics' lag, with KEDA.
autoscaling:
  # true, false, or auto: where KEDA's CRD exists.
  enabled: auto
  # For each Deployment. At most kafka.partitions.
  maxReplicas: 6
  # The waiting batches that call for one more replica. Gateways send small ones, so allow one for each gateway.
  lagThreshold: 100

monitoring:
  # A ServiceMonitor and the alert rules: true, false, or auto: where the Prometheus Operator's CRDs exist.
  enabled: auto
  # Labels by which your Prometheus selects them, such as { release: kube-prometheus-stack }.
  labels: {}
  # Time between scrapes.
  interval: 30s
  # A ConfigMap with the dashboards, for Grafana's sidecar.
  dashboards: true
  # The labels that the sidecar looks for.
  dashboardLabels: { grafana_dashboard: '1' }
