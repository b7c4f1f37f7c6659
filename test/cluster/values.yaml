image: { repository: localhost/flowsieve, tag: test, pullPolicy: Never }
demo:
  enabled: true
  kafkaImage: localhost/kafka:test
  postgresImage: localhost/postgres:test
kafka: { partitions: 2 }
autoscaling: { maxReplicas: 2 }
# The node has two cores, and an upgrade needs room for two of each pod.
serviceClassifier: { resources: { requests: { cpu: 25m } } }
capture: { resources: { requests: { cpu: 25m } } }
networkPolicy:
  probes: [{ ipBlock: { cidr: 10.244.0.1/32 } }]
# The tests decide which models serve.
trainer: { settings: { autoPromote: false } }
