# For `promtool test rules`. Each case has two installs, and only the one named `ill` may raise the alert.
rule_files: [flowsieve/alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="flowsieve"}', values: 1x20 stale }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 20m, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples: [{ labels: '{alertname="FlowsieveMissing"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'up{namespace="ill", job="flowsieve"}', values: 0x120 }
      - { series: 'up{namespace="well", job="flowsieve"}', values: 1x120 }
    promql_expr_test:
      - expr: &firing count by (alertname, namespace) (ALERTS{alertstate="firing", namespace!=""})
        eval_time: 10m
        exp_samples: [{ labels: '{alertname="FlowsievePodDown", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'up{namespace="ill", job="flowsieve", component="catalog"}', values: 1x120 }
      - { series: 'up{namespace="ill", job="flowsieve", component="controller"}', values: 1x120 }
      - { series: 'up{namespace="ill", job="flowsieve", component="exporter"}', values: 1x120 }
      - { series: 'up{namespace="ill", job="flowsieve", component="trainer"}', values: 1x120 }
      - { series: 'up{namespace="well", job="flowsieve", component="catalog"}', values: 1x120 }
      - { series: 'up{namespace="well", job="flowsieve", component="controller"}', values: 1x120 }
      - { series: 'up{namespace="well", job="flowsieve", component="exporter"}', values: 1x120 }
      - { series: 'up{namespace="well", job="flowsieve", component="service-classifier"}', values: 1x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="FlowsievePartMissing", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_ready{namespace="ill"}', values: 0x120 }
      - { series: 'flowsieve_ready{namespace="well"}', values: 0x8 1x112 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="FlowsieveNotReady", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_stage_messages_total{namespace="ill", stage="service-classifier"}', values: 7x120 }
      - { series: 'flowsieve_stage_messages_total{namespace="well", stage="service-classifier"}', values: 0+1x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: [{ labels: '{alertname="FlowsieveNoReports", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_consumer_lag{namespace="ill", stage="exporter"}', values: 5000x120 }
      - { series: 'flowsieve_consumer_lag{namespace="well", stage="exporter"}', values: 5000x10 20x110 }
      - { series: 'flowsieve_consumer_lag{namespace="busy", stage="exporter"}', values: 5000x120 }
      - { series: 'flowsieve_stage_messages_total{namespace="busy", stage="exporter"}', values: 0+600000x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: [{ labels: '{alertname="FlowsieveLagging", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_stage_failures_total{namespace="ill", stage="exporter"}', values: 0+9x120 }
      - { series: 'flowsieve_stage_failures_total{namespace="well", stage="exporter"}', values: 0x8 9x112 }
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples: [{ labels: '{alertname="FlowsieveStageFailing", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_dead_letters_total{namespace="ill", reason="signature"}', values: _x25 1x95 }
      - { series: 'flowsieve_dead_letters_total{namespace="well", reason="signature"}', values: 1x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{ labels: '{alertname="FlowsieveRefusingBatches", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_usage_lost_packets_total{namespace="ill"}', values: 0+50x120 }
      - { series: 'flowsieve_usage_lost_packets_total{namespace="well"}', values: 0x17 50x103 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: [{ labels: '{alertname="FlowsieveDroppingPackets", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_outbox_bytes{namespace="ill"}', values: 0+1000000x120 }
      - { series: 'flowsieve_outbox_bytes{namespace="well"}', values: 4000x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="FlowsieveOutboxFilling", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_usage_lost_reports_total{namespace="ill"}', values: 0x60 5x60 }
      - { series: 'flowsieve_usage_lost_reports_total{namespace="well"}', values: 0x5 5x115 }
    promql_expr_test:
      - expr: *firing
        eval_time: 90m
        exp_samples: [{ labels: '{alertname="FlowsieveReportsLost", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_export_errors_total{namespace="ill"}', values: 0+1x120 }
      - { series: 'flowsieve_export_errors_total{namespace="well"}', values: 0 1x119 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: [{ labels: '{alertname="FlowsieveExportFailing", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_sdn_switches{namespace="ill"}', values: 2x120 }
      - { series: 'flowsieve_sdn_switches{namespace="well"}', values: 2x120 }
      - { series: 'flowsieve_sdn_ready_switches{namespace="ill"}', values: 1x120 }
      - { series: 'flowsieve_sdn_ready_switches{namespace="well"}', values: 2x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: [{ labels: '{alertname="FlowsieveExportFailing", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_usage_upkeep_timestamp_seconds{namespace="ill"}', values: 0x120 }
      - { series: 'flowsieve_usage_upkeep_timestamp_seconds{namespace="well"}', values: 0+60x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{ labels: '{alertname="FlowsieveUsageUpkeepBehind", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_catalog_connected{namespace="ill"}', values: 0x120 }
      - { series: 'flowsieve_catalog_connected{namespace="well"}', values: 0x2 1x118 }
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples: [{ labels: '{alertname="FlowsieveCatalogUnreachable", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_catalog_connected{namespace="ill", pod="a"}', values: 1x120 }
      - { series: 'flowsieve_catalog_connected{namespace="well", pod="a"}', values: 1x120 }
      - { series: 'flowsieve_catalog_database_up{namespace="ill", pod="b"}', values: 0x120 }
      - { series: 'flowsieve_catalog_database_up{namespace="well", pod="b"}', values: 1x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples: [{ labels: '{alertname="FlowsieveCatalogUnreachable", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_controller_failures_total{namespace="ill", task="create topics"}', values: 0+2x120 }
      - { series: 'flowsieve_controller_failures_total{namespace="well", task="create topics"}', values: 0+2x4 8x116 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="FlowsieveControllerFailing", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_controller_deployments{namespace="ill", state="wanted"}', values: 9x120 }
      - { series: 'flowsieve_controller_deployments{namespace="well", state="wanted"}', values: 9x120 }
      - { series: 'flowsieve_controller_deployments{namespace="ill", state="available"}', values: 8x120 }
      - { series: 'flowsieve_controller_deployments{namespace="well", state="available"}', values: 0x3 9x117 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="FlowsieveClassifierUnavailable", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_model_checks_total{namespace="ill", result="right"}', values: 0+70x120 }
      - { series: 'flowsieve_model_checks_total{namespace="well", result="right"}', values: 0+90x120 }
      - { series: 'flowsieve_model_checks_total{namespace="ill", result="wrong"}', values: 0+30x120 }
      - { series: 'flowsieve_model_checks_total{namespace="well", result="wrong"}', values: 0+10x120 }
      - { series: 'flowsieve_model_checks_total{namespace="ill", result="unknown"}', values: 0+500x120 }
      - { series: 'flowsieve_model_checks_total{namespace="well", result="unknown"}', values: 0+500x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 60m
        exp_samples: [{ labels: '{alertname="FlowsieveAccuracyLow", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_model_checks_total{namespace="ill", result="wrong"}', values: 0+30x120 }
      - { series: 'flowsieve_model_checks_total{namespace="well", result="wrong"}', values: 0+1x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 60m
        exp_samples: [{ labels: '{alertname="FlowsieveAccuracyLow", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_classified_flows_total{namespace="ill", service="unknown"}', values: 0+100x120 }
      - { series: 'flowsieve_classified_flows_total{namespace="well", service="unknown"}', values: 0+20x120 }
      - { series: 'flowsieve_classified_flows_total{namespace="ill", service="web"}', values: 0+100x120 }
      - { series: 'flowsieve_classified_flows_total{namespace="well", service="web"}', values: 0+180x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 60m
        exp_samples: [{ labels: '{alertname="FlowsieveUnknownShareHigh", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_catalog_promoted_model_version{namespace="ill"}', values: 1x3 2x117 }
      - { series: 'flowsieve_catalog_promoted_model_version{namespace="well"}', values: 1x3 2x117 }
      - { series: 'flowsieve_model_version{namespace="ill", component="service-classifier"}', values: 1x120 }
      - { series: 'flowsieve_model_version{namespace="well", component="service-classifier"}', values: 1x4 2x116 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="FlowsieveModelNotLoaded", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_model_load_failures_total{namespace="ill"}', values: 0x3 1x117 }
      - { series: 'flowsieve_model_load_failures_total{namespace="well"}', values: 0x120 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="FlowsieveModelNotLoaded", namespace="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'flowsieve_trainer_runs_total{namespace="ill", outcome="failed"}', values: 0x5 1x30 }
      - { series: 'flowsieve_trainer_runs_total{namespace="well", outcome="refused"}', values: 0x5 1x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{ labels: '{alertname="FlowsieveTrainingFailed", namespace="ill"}', value: 1 }]
