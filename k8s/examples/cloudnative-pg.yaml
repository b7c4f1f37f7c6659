# A primary and two standbys. The CloudNativePG operator puts the URL in the Secret store-app.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: store
  namespace: flowsieve
spec:
  instances: 3
  storage: { size: 50Gi }
  bootstrap:
    initdb: { database: flowsieve, owner: flowsieve }
  postgresql:
    # The exporter tells Kafka that it is done once it has committed, so a failover must lose no commit.
    synchronous: { method: any, number: 1 }
