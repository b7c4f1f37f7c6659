{{- define "flowsieve.demoKafka" -}}
image: {{ .Values.demo.kafkaImage | quote }}
command: [sh, -ec]
args:
  - |
    echo "$PROPERTIES" >/tmp/server.properties
    # The quick compiler alone starts in half the time, and is fast enough for a demo.
    set -- java -Xmx384m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp '/opt/kafka/libs/*'
    "$@" kafka.tools.StorageTool format --ignore-formatted --cluster-id Zmxvd3NpZXZlLWRlbW8tMQ --config /tmp/server.properties
    exec "$@" kafka.Kafka /tmp/server.properties
env:
  - name: PROPERTIES
    value: |
      process.roles=broker,controller
      node.id=1
      controller.quorum.voters=1@127.0.0.1:9093
      controller.listener.names=CONTROLLER
      listeners=PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      advertised.listeners=PLAINTEXT://{{ include "flowsieve.brokers" . }}
      log.dirs=/data/kafka
      auto.create.topics.enable=false
      offsets.topic.replication.factor=1
      offsets.topic.num.partitions=3
      group.initial.rebalance.delay.ms=0
      log.cleaner.dedupe.buffer.size=8388608
readinessProbe: { tcpSocket: { port: 9092 }, periodSeconds: 2 }
resources:
  requests: { cpu: 100m, memory: 512Mi }
  limits: { memory: 1Gi }
{{- end }}
{{- if .Values.demo.enabled }}
{{ include "flowsieve.demoServer" (list . "kafka" 9092 1000 (include "flowsieve.demoKafka" .)) }}
{{- end }}
