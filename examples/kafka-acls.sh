#!/usr/bin/env bash
# Grants a Kafka user what flowsieve needs, and no more. The rest of the line is Kafka's own tool and its connection:
#   examples/kafka-acls.sh probe gateway-17 /opt/kafka/bin/kafka-acls.sh --bootstrap-server kafka:9093 --command-config admin.properties
set -euo pipefail

case "${1:-}:${3:+tool}" in
# A gateway stands in someone's home, so it reads nothing and writes to one topic.
probe:tool) rights=(--operation Write --operation Describe --topic flowsieve.v1.reports) ;;
cluster:tool) rights=(--producer --consumer --resource-pattern-type prefixed --topic flowsieve. --group flowsieve.) ;;
*)
  echo "usage: kafka-acls.sh probe|cluster USER KAFKA_ACLS_COMMAND..." >&2
  exit 2
  ;;
esac
exec "${@:3}" --add --allow-principal "User:$2" "${rights[@]}"
