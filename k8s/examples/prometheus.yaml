# For a Prometheus in the cluster, without the Prometheus Operator. It gives the labels that the ServiceMonitor would.
# Mount the Secret flowsieve-metrics and the chart's alerts.yaml at these paths.
rule_files: [/etc/flowsieve/alerts.yaml]
scrape_configs:
  - job_name: flowsieve
    authorization: { credentials_file: /etc/flowsieve/token }
    kubernetes_sd_configs:
      - role: pod
        namespaces: { names: [flowsieve] }
        selectors: [{ role: pod, label: app.kubernetes.io/name=flowsieve }]
    relabel_configs:
      - { action: keep, source_labels: [__meta_kubernetes_pod_container_port_name], regex: metrics }
      - { target_label: namespace, source_labels: [__meta_kubernetes_namespace] }
      - { target_label: pod, source_labels: [__meta_kubernetes_pod_name] }
      - { target_label: component, source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_component] }
