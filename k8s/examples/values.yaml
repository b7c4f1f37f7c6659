# The chart's values for the Kafka of strimzi.yaml and the PostgreSQL of cloudnative-pg.yaml.
kafka:
  brokers: [streams-kafka-bootstrap.flowsieve.svc:9093]
  caSecret: streams-cluster-ca-cert
  username: streams-services
  passwordSecret: streams-services
capture:
  kafka: { username: streams-probes, passwordSecret: streams-probes }
database:
  secret: store-app
