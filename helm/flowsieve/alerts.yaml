groups:
  - name: flowsieve-pipeline
    rules:
      - alert: FlowsieveMissing
        expr: absent(up{job="flowsieve"})
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Prometheus finds no flowsieve pod, so no other alert can fire.
          description: Check that the pods exist, and that monitoring.labels has the labels that Prometheus selects.
      - alert: FlowsievePodDown
        expr: up{job="flowsieve"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.pod }} cannot be scraped.'
          description: Read kubectl describe pod and kubectl logs --previous. If it runs, check networkPolicy.scrapers.
      - alert: FlowsievePartMissing
        expr: |
          count by (namespace) (up{job="flowsieve", component!=""}) unless count by (namespace) (
            count by (namespace, component) (up{job="flowsieve", component=~"catalog|controller|exporter|service-classifier"})
          ) == 4
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: The catalog, the controller, the exporter or the service classifier has no running pod.
          description: Look for a pod that is Pending, or a Deployment with none, and read kubectl describe for it.
      - alert: FlowsieveNotReady
        expr: flowsieve_ready == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.pod }} is not ready.'
          description: Its log and its /readyz say what it waits for.
      - alert: FlowsieveNoReports
        expr: |
          sum by (namespace) (rate(flowsieve_stage_messages_total{stage="service-classifier"}[10m])) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No probe's reports are being classified.
          description: If there is lag, read the service classifier's log. If there is none, read a probe's.
      - alert: FlowsieveLagging
        # With many gateways, thousands of small batches are less than a second's work.
        expr: |
          max by (namespace, stage, topic) (flowsieve_consumer_lag) > 1000
          unless on (namespace, stage) max by (namespace, stage) (flowsieve_consumer_lag)
            < 60 * sum by (namespace, stage) (rate(flowsieve_stage_messages_total[5m]))
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value | humanize }} batches wait in {{ $labels.topic }}.'
          description: Add replicas of {{ $labels.stage }}, or mend what its log names, before the topic's retention ends.
      - alert: FlowsieveStageFailing
        expr: sum by (namespace, stage) (rate(flowsieve_stage_failures_total[2m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.stage }} keeps failing on its batches.'
          description: Its log names the cause, most often Kafka or PostgreSQL. It carries on once that is mended.
      - alert: FlowsieveRefusingBatches
        # A reason's series appears with its first refusal, and increase() does not see that one.
        expr: |
          sum by (namespace, stage, reason) (
            increase(flowsieve_dead_letters_total[15m]) > 0
            or (flowsieve_dead_letters_total > 0 unless flowsieve_dead_letters_total offset 15m)
          )
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.stage }} refuses batches ({{ $labels.reason }}), so their traffic is not counted.'
          description: Its log names the cause. Compare the probe's id and key with flowsieve probes list.
      - alert: FlowsieveDroppingPackets
        expr: sum by (namespace) (rate(flowsieve_usage_lost_packets_total[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Probes keep missing packets, so usage is too low.
          description: The usage API's QueryLoss names the probes. Give them more CPU, or split the port with --shard.
      - alert: FlowsieveOutboxFilling
        expr: flowsieve_outbox_bytes > 1e6
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.pod }} cannot deliver its reports.'
          description: Its log says why Kafka does not take them. Mend that before the outbox is full.
      - alert: FlowsieveReportsLost
        expr: sum by (namespace) (increase(flowsieve_usage_lost_reports_total[1h])) > 0
        labels: { severity: critical }
        annotations:
          summary: Probes have dropped reports, and that usage is lost.
          description: The usage API's QueryLoss names the probes. Give them a larger outbox for the next outage.
      - alert: FlowsieveExportFailing
        expr: |
          sum by (namespace) (rate(flowsieve_export_errors_total[5m])) > 0
          or sum by (namespace) (flowsieve_sdn_switches - flowsieve_sdn_ready_switches) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A flow collector or an OpenFlow switch is out of reach.
          description: The exporter's log names it. Check its address, and networkPolicy.egress.
      - alert: FlowsieveUsageUpkeepBehind
        expr: time() - max by (namespace) (flowsieve_usage_upkeep_timestamp_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Usage is not being summed or expired, so queries slow down.
          description: Read the exporter's log, and check PostgreSQL's disk and load.

  - name: flowsieve-control
    rules:
      - alert: FlowsieveCatalogUnreachable
        expr: min by (namespace) (flowsieve_catalog_connected or flowsieve_catalog_database_up) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Services work from an old copy of the catalog, and new pods cannot start.
          description: Read the catalog's log, and check PostgreSQL.
      - alert: FlowsieveControllerFailing
        expr: sum by (namespace, task) (rate(flowsieve_controller_failures_total[3m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The controller cannot {{ $labels.task }}.
          description: Its log has the answer of Kubernetes or Kafka. Look for a quota, an admission policy or an ACL.
      - alert: FlowsieveClassifierUnavailable
        expr: |
          max by (namespace) (flowsieve_controller_deployments{state="wanted"})
          > max by (namespace) (flowsieve_controller_deployments{state="available"})
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A service has no application classifier, so its usage waits in Kafka.
          description: Find it with kubectl get deployments -l flowsieve/template, and describe its pod.

  - name: flowsieve-models
    rules:
      - alert: FlowsieveAccuracyLow
        expr: |
          sum by (namespace) (increase(flowsieve_model_checks_total{result="wrong"}[1h]))
          / (sum by (namespace) (increase(flowsieve_model_checks_total{result!="unknown"}[1h])) > 200)
          > 0.15
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The service model is wrong in {{ $value | humanizePercentage }} of its checked answers.
          description: If this began with a promotion, run flowsieve models rollback. If not, read the trainer's log.
      - alert: FlowsieveUnknownShareHigh
        expr: |
          sum by (namespace) (increase(flowsieve_classified_flows_total{service="unknown"}[1h]))
          / (sum by (namespace) (increase(flowsieve_classified_flows_total[1h])) > 1000)
          > 0.4
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value | humanizePercentage }} of flows have no label.'
          description: Run flowsieve discover, and add what it finds to the catalog. Check that probes see both directions.
      - alert: FlowsieveModelNotLoaded
        expr: |
          min by (namespace) (flowsieve_model_version{component="service-classifier"})
          != max by (namespace) (flowsieve_catalog_promoted_model_version)
          or max by (namespace) (flowsieve_model_version{component="service-classifier"})
          != max by (namespace) (flowsieve_catalog_promoted_model_version)
          or sum by (namespace) (increase(flowsieve_model_load_failures_total[1h])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A pod could not load the promoted models, and serves earlier ones.
          description: Its log says why. Upgrade it, or run flowsieve models rollback.
      - alert: FlowsieveTrainingFailed
        expr: sum by (namespace) (increase(flowsieve_trainer_runs_total{outcome="failed"}[6h])) > 0
        labels: { severity: warning }
        annotations:
          summary: A training run failed, so the models are not following the traffic.
          description: The trainer's log says why. The promoted models go on serving.
