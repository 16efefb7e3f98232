# Written by dashgen. Edits here are lost at the next build.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: dashgen-neuron
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: dashgen
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  groups:
  - name: dashgen-neuron
    rules:
    - alert: NeuronUncorrectedECC
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, neuron_device_index, instance_type) (
              max_over_time(hardware_ecc_events_total{event_type=~".*_uncorrected"}[20m])
              and on (cluster, job, instance) present_over_time(neuron_hardware_info[20m])
            ) > 0,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "neuron_device_index", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
      labels:
        severity: critical
        catalog: neuron
      annotations:
        summary: Neuron device {{ $labels.device }} of {{ $labels.node }} has an uncorrected ECC error.
        description: Results from this device may be wrong. Drain the node and replace the instance.
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: NeuronHardwareError
      expr: |-
        max by (cluster, node, model) (
          label_replace(label_replace(
            max by (cluster, instance, instance_type) (
              max by (cluster, instance, runtime_tag, instance_type) (
                increase(execution_errors_total{error_type="hardware"}[20m])
                and on (cluster, job, instance) present_over_time(neuron_hardware_info[20m])
              ) > 0
              or on (cluster, instance, runtime_tag) (
                max by (cluster, instance, runtime_tag, instance_type) (
                  max_over_time(execution_errors_total{error_type="hardware"}[20m])
                  and on (cluster, job, instance) present_over_time(neuron_hardware_info[20m])
                ) > 0
                and on (cluster, instance, runtime_tag) (
                  max by (cluster, instance, runtime_tag) (
                    count_over_time(execution_errors_total{error_type="hardware"}[20m])
                    and on (cluster, job, instance) present_over_time(neuron_hardware_info[20m])
                  )
                  == max by (cluster, instance, runtime_tag) (
                    count_over_time(execution_errors_total{error_type="hardware"}[2h])
                    and on (cluster, job, instance) present_over_time(neuron_hardware_info[2h])
                  )
                )
              )
            ),
            "node", "$1", "instance", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
      labels:
        severity: critical
        catalog: neuron
      annotations:
        summary: A Neuron runtime on {{ $labels.node }} has hit a hardware error.
        description: Results from this node cannot be trusted. Drain it and read the kernel log.
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: NeuronCorrectedECCRising
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            sum by (cluster, instance, neuron_device_index, instance_type) (
              max by (cluster, instance, neuron_device_index, event_type, instance_type) (
                increase(hardware_ecc_events_total{event_type=~".*_corrected"}[20m])
                and on (cluster, job, instance) present_over_time(neuron_hardware_info[20m])
              )
            ) > 500,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "neuron_device_index", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: warning
        catalog: neuron
      annotations:
        summary: Neuron device {{ $labels.device }} of {{ $labels.node }} is correcting many ECC errors.
        description: '{{ $value | humanize }} in 20m, over 500. Plan to replace the instance.'
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: NeuronDeviceLost
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, neuron_device_index, instance_type) (
              present_over_time(hardware_ecc_events_total[7h])
            )
            unless on (cluster, instance, neuron_device_index) hardware_ecc_events_total
            and on (cluster, instance) (
              hardware_ecc_events_total
              or (
                present_over_time(hardware_ecc_events_total[7h])
                and on (cluster, job, instance) (
                  max by (cluster, job, instance) (up) == 1
                  unless on (cluster, job, instance) hardware_ecc_events_total
                )
              )
            )
            and on (cluster, instance, neuron_device_index) (
              present_over_time(hardware_ecc_events_total[7h])
              and on (cluster, instance, instance_id) neuron_hardware_info
            ),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "neuron_device_index", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: critical
        catalog: neuron
      annotations:
        summary: Neuron device {{ $labels.device }} of {{ $labels.node }} has disappeared.
        description: The monitor answers but no longer reports this device. Drain the node and run neuron-ls.
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: NeuronExporterDown
      expr: |-
        label_replace(
          topk by (cluster, instance) (1,
            max by (cluster, job, instance) (present_over_time(neuron_hardware_info[7h]))
            and max by (cluster, job, instance) (up) == 0
          ),
          "node", "$1", "instance", "(.*)"
        )
      for: "10m"
      labels:
        severity: warning
        catalog: neuron
      annotations:
        summary: Neuron Monitor at {{ $labels.instance }} is not answering.
        description: No Neuron alert can fire for this node. Check that it is up, then the monitor's pod and log.
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: NeuronExecutionsMostlyFailing
      expr: |-
        max by (cluster, node, model) (
          label_replace(label_replace(
            (
              (
                sum by (cluster, instance, instance_type) (
                  max by (cluster, instance, runtime_tag, status_type, instance_type) (
                    (
                      increase(inference_status_total{status_type!="completed", status_type!="incorrect_input"}[5m])
                      and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                    )
                    or (
                      increase(execution_status_total{status_type!="completed", status_type!="incorrect_input"}[5m])
                      and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                    )
                  )
                ) > 10
              )
              / on (cluster, instance) group_left () sum by (cluster, instance) (
                max by (cluster, instance, runtime_tag, status_type) (
                  (
                    increase(inference_status_total[5m])
                    and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                  )
                  or (
                    increase(execution_status_total[5m])
                    and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                  )
                )
              )
            ) > 0.5,
            "node", "$1", "instance", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: critical
        catalog: neuron
      annotations:
        summary: Most executions on {{ $labels.node }} are failing.
        description: >-
          {{ $value | humanizePercentage }} do not complete, over 50%. Take the node out of service and read the
          runtime's log.
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: NeuronExecutionsFailing
      expr: |-
        max by (cluster, node, model) (
          label_replace(label_replace(
            (
              (
                sum by (cluster, instance, instance_type) (
                  max by (cluster, instance, runtime_tag, status_type, instance_type) (
                    (
                      increase(inference_status_total{status_type!="completed"}[5m])
                      and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                    )
                    or (
                      increase(execution_status_total{status_type!="completed"}[5m])
                      and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                    )
                  )
                ) > 5
              )
              / on (cluster, instance) group_left () sum by (cluster, instance) (
                max by (cluster, instance, runtime_tag, status_type) (
                  (
                    increase(inference_status_total[5m])
                    and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                  )
                  or (
                    increase(execution_status_total[5m])
                    and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                  )
                )
              )
            ) > 0.05,
            "node", "$1", "instance", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
      for: "10m"
      labels:
        severity: warning
        catalog: neuron
      annotations:
        summary: Executions on {{ $labels.node }} are failing.
        description: >-
          {{ $value | humanizePercentage }} do not complete, over 5%. See their outcomes on the node's dashboard.
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: NeuronExecutionErrors
      expr: |-
        max by (cluster, node, model) (
          label_replace(label_replace(
            sum by (cluster, instance, instance_type) (
              max by (cluster, instance, runtime_tag, error_type, instance_type) (
                increase(execution_errors_total{error_type!="hardware"}[5m])
                and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
              )
            ) > 5,
            "node", "$1", "instance", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
      for: "10m"
      labels:
        severity: warning
        catalog: neuron
      annotations:
        summary: Neuron runtimes on {{ $labels.node }} keep reporting errors.
        description: '{{ $value | humanize }} errors in five minutes, over 5. See their kind on the node''s dashboard.'
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: NeuronLatencyHigh
      expr: |-
        max by (cluster, node, runtime_tag, model) (
          label_replace(label_replace(
            (
              max by (cluster, instance, runtime_tag, instance_type) (
                (inference_latency_seconds{percentile="p99"} and on (cluster, job, instance) neuron_hardware_info)
                or (execution_latency_seconds{percentile="p99"} and on (cluster, job, instance) neuron_hardware_info)
              )
              and on (cluster, instance, runtime_tag) sum by (cluster, instance, runtime_tag) (
                max by (cluster, instance, runtime_tag, status_type) (
                  (
                    rate(inference_status_total[5m])
                    and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                  )
                  or (
                    rate(execution_status_total[5m])
                    and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                  )
                )
              ) > 0
            ) > 1,
            "node", "$1", "instance", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
      for: "10m"
      labels:
        severity: info
        catalog: neuron
      annotations:
        summary: Executions of runtime {{ $labels.runtime_tag }} on {{ $labels.node }} are slow.
        description: >-
          The 99th percentile is {{ $value | humanizeDuration }}, over 1 s. If that suits the model, raise the
          threshold.
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: NeuronRuntimeCPUHigh
      expr: |-
        max by (cluster, node, runtime_tag, model) (
          label_replace(label_replace(
            sum by (cluster, instance, runtime_tag, instance_type) (
              max by (cluster, instance, runtime_tag, usage_type, instance_type) (neuron_runtime_vcpu_usage_ratio)
            ) > 0.7
            and on (cluster, instance, runtime_tag) sum by (cluster, instance, runtime_tag) (
              max by (cluster, instance, runtime_tag, status_type) (
                (
                  rate(inference_status_total[5m])
                  and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                )
                or (
                  rate(execution_status_total[5m])
                  and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                )
              )
            ) > 0,
            "node", "$1", "instance", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
      for: "15m"
      labels:
        severity: info
        catalog: neuron
      annotations:
        summary: Runtime {{ $labels.runtime_tag }} on {{ $labels.node }} uses much of the host's CPU.
        description: >-
          It uses {{ $value | humanizePercentage }}, over 70%. If its cores are not busy, the CPU is holding them back.
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: NeuronCoresHeldButIdle
      expr: |-
        max by (cluster, node, runtime_tag, namespace, pod) (
          label_replace(label_replace(
            count by (cluster, instance, runtime_tag, namespace, pod_name) (
              (
                (
                  max by (cluster, instance, neuroncore, runtime_tag, namespace, pod_name) (
                    label_replace(label_join(
                      max by (cluster, instance, neuroncore, runtime_tag, namespace, exported_namespace, pod_name) (
                        neuroncore_utilization_ratio{pod_name!~"|None"}
                      ),
                      "all_namespace", "\t", "namespace", "exported_namespace"),
                      "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
                    )
                  )
                  or on (cluster, instance, neuroncore, runtime_tag)
                    max by (cluster, instance, neuroncore, runtime_tag) (neuroncore_utilization_ratio)
                )
                and on (cluster, instance, neuroncore, runtime_tag)
                  sum by (cluster, instance, neuroncore, runtime_tag) (
                    max by (cluster, instance, neuroncore, runtime_tag, kind) (
                      label_replace(neuroncore_memory_usage_constants, "kind", "constants", "", "")
                      or label_replace(neuroncore_memory_usage_model_code, "kind", "model_code", "", "")
                      or label_replace(
                        neuroncore_memory_usage_model_shared_scratchpad,
                        "kind", "model_shared_scratchpad", "", ""
                      )
                      or label_replace(neuroncore_memory_usage_runtime_memory, "kind", "runtime_memory", "", "")
                      or label_replace(neuroncore_memory_usage_tensors, "kind", "tensors", "", "")
                    )
                  ) > 0
              ) < 0.05
            ),
            "node", "$1", "instance", "(.*)"),
            "pod", "$1", "pod_name", "(.*)"
          )
        )
      for: "25m"
      labels:
        severity: info
        catalog: neuron
      annotations:
        summary: Runtime {{ $labels.runtime_tag }} on {{ $labels.node }} holds NeuronCores without using them.
        description: >-
          {{ $value | humanize }} of its cores are below 5%. Ask the owner whether it can stop or take fewer.
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
