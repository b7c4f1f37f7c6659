# Three Kafka nodes with TLS, SCRAM and ACLs. Needs the Strimzi operator, 0.49 or later.
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: nodes
  namespace: flowsieve
  labels: { strimzi.io/cluster: streams }
spec:
  replicas: 3
  roles: [controller, broker]
  storage: { type: persistent-claim, size: 100Gi }
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: streams
  namespace: flowsieve
spec:
  kafka:
    listeners:
      - { name: tls, port: 9093, type: internal, tls: true, authentication: { type: scram-sha-512 } }
      # For probes outside the cluster:
      # - { name: probes, port: 9094, type: loadbalancer, tls: true, authentication: { type: scram-sha-512 } }
    authorization: { type: simple }
    config:
      auto.create.topics.enable: false
      default.replication.factor: 3
      min.insync.replicas: 2
      offsets.topic.replication.factor: 3
  entityOperator:
    userOperator: {}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: streams-services
  namespace: flowsieve
  labels: { strimzi.io/cluster: streams }
spec:
  authentication: { type: scram-sha-512 }
  authorization:
    type: simple
    acls:
      - resource: { type: topic, name: flowsieve., patternType: prefix }
        operations: [Create, Describe, Read, Write]
      - resource: { type: group, name: flowsieve., patternType: prefix }
        operations: [Describe, Read]
---
# A gateway stands in someone's home, so its user can read nothing.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: streams-probes
  namespace: flowsieve
  labels: { strimzi.io/cluster: streams }
spec:
  authentication: { type: scram-sha-512 }
  authorization:
    type: simple
    acls:
      - resource: { type: topic, name: flowsieve.v1.reports, patternType: literal }
        operations: [Describe, Write]
