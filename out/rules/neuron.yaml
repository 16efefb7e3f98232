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
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronUncorrectedECC', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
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
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronHardwareError', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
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
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronCorrectedECCRising', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron_device_572445:seen
      expr: |-
        # The devices that report now.
        max by (cluster, node, device, job, instance, model) (
          label_replace(label_replace(label_replace(
            group by (cluster, instance, neuron_device_index, job, instance_type) (hardware_ecc_events_total),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "neuron_device_index", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
    - record: dashgen:neuron_device_572445:last_seen
      expr: |-
        # When each device last reported.
        topk by (cluster, node, device) (1,
          max by (cluster, node, device, job, instance, model) (dashgen:neuron_device_572445:seen) * 0 + time()
          or on (cluster, node, device) max by (cluster, node, device, job, instance, model) (
            last_over_time(dashgen:neuron_device_572445:last_seen[30m])
          ) > time() - 90000
        )
    - record: dashgen:neuron_exporter_b6c498:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left (node) label_replace(
              topk by (cluster, job, instance) (1, group by (cluster, job, instance) (hardware_ecc_events_total)),
              "node", "$1", "instance", "(.*)"
            ) * 0
          ) + time()
          or on (cluster, job, instance, namespace, pod, container) (
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:neuron_exporter_b6c498:last_served[30m])
            ) > time() - 90000
            or on (cluster, job, instance, namespace, pod, container) (
              max by (cluster, job, instance, namespace, pod, container, node) (
                last_over_time(dashgen:neuron_exporter_b6c498:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:neuron_exporter_b6c498:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container, node) (
            dashgen:neuron_exporter_b6c498:last_served
          )
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or on (cluster, job, instance, namespace, pod, container) (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:neuron_exporter_b6c498:last_served
            unless on (cluster, namespace, pod) (
              dashgen:neuron_exporter_b6c498:last_served and on (cluster, job, instance, namespace, pod, container) up
            )
          ) * 0
        )
    - record: dashgen:neuron_exporter_b6c498:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:neuron_exporter_b6c498:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:neuron_exporter_b6c498:empty[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - record: dashgen:neuron_exporter_b6c498:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:neuron_exporter_b6c498:targets[15m])
            )
          )
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:neuron_exporter_b6c498:empty[15m])
            ) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:neuron_exporter_b6c498:dead[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - record: dashgen:neuron_device_572445:node_seen
      expr: |-
        # When each node last reported, unless it has left the fleet.
        max by (cluster, node) (dashgen:neuron_device_572445:last_seen) > time() - 900
        or (
          max by (cluster, node) (dashgen:neuron_device_572445:last_seen)
          and on (cluster, node) (
            max by (cluster, job, instance, node) (last_over_time(dashgen:neuron_exporter_b6c498:dead[15m])) > -Inf
            or on (cluster, job, instance)
              max by (cluster, job, instance, node) (last_over_time(dashgen:neuron_exporter_b6c498:empty[15m])) > -Inf
          )
        )
    - record: dashgen:neuron_device_572445:first_seen
      expr: |-
        # Since when each device has been on its node.
        (
          max by (cluster, node, device) (dashgen:neuron_device_572445:last_seen) * 0
          + max by (cluster, node, device) (min_over_time(dashgen:neuron_device_572445:first_seen[30m]))
        )
        or max by (cluster, node, device) (dashgen:neuron_device_572445:last_seen) * 0 + time()
    - record: dashgen:neuron_device_572445:info
      expr: |-
        # The devices that the site has, lost ones included.
        (
          (
            max by (cluster, node, device, job, instance, model) (dashgen:neuron_device_572445:last_seen)
            # A device that reports now was there already.
            >= on (cluster, node) group_left () min by (cluster, node) (
              max by (cluster, node, device) (dashgen:neuron_device_572445:first_seen)
              and (
                max by (cluster, node, device) (dashgen:neuron_device_572445:last_seen)
                >= on (cluster, node) group_left () max by (cluster, node) (dashgen:neuron_device_572445:node_seen)
              )
            )
          )
          # A newer device has taken its place.
          unless on (cluster, node, device) (
            max by (cluster, node, device) (dashgen:neuron_device_572445:last_seen)
            < max by (cluster, node, device) (dashgen:neuron_device_572445:first_seen)
          )
        ) * 0 + 1
    - record: dashgen:neuron_device_572445:lost
      expr: |-
        # Devices that have gone from a node that reports.
        (
          max by (cluster, node, device, job, instance, model) (dashgen:neuron_device_572445:last_seen)
          < on (cluster, node) group_left () max by (cluster, node) (dashgen:neuron_device_572445:node_seen) - 180
        )
        and on (cluster, node, device) dashgen:neuron_device_572445:info
    - alert: NeuronDeviceLost
      expr: |-
        (
          max by (cluster, node, device, model) (dashgen:neuron_device_572445:lost)
          or on (cluster, node, device) (
            max by (cluster, node, device, model) (dashgen:neuron_device_572445:info)
            and on (cluster, node)
              max by (cluster, node) (last_over_time(dashgen:neuron_exporter_b6c498:empty[15m])) > -Inf
          )
        )
        and on (cluster, node, device) label_replace(label_replace(
          max by (cluster, instance, neuron_device_index, instance_id) (
            present_over_time(hardware_ecc_events_total[25h])
          )
          and on (cluster, instance, instance_id) neuron_hardware_info,
          "node", "$1", "instance", "(.*)"),
          "device", "$1", "neuron_device_index", "(.*)"
        )
      for: "5m"
      labels:
        severity: critical
        catalog: neuron
      annotations:
        summary: Neuron device {{ $labels.device }} of {{ $labels.node }} has disappeared.
        description: The monitor answers but no longer reports this device. Drain the node and run neuron-ls.
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronDeviceLost', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron_exporter_f266fc:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left (node) label_replace(
              topk by (cluster, job, instance) (1, group by (cluster, job, instance) (neuron_hardware_info)),
              "node", "$1", "instance", "(.*)"
            ) * 0
          ) + time()
          or on (cluster, job, instance, namespace, pod, container) (
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:neuron_exporter_f266fc:last_served[30m])
            ) > time() - 90000
            or on (cluster, job, instance, namespace, pod, container) (
              max by (cluster, job, instance, namespace, pod, container, node) (
                last_over_time(dashgen:neuron_exporter_f266fc:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:neuron_exporter_f266fc:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container, node) (
            dashgen:neuron_exporter_f266fc:last_served
          )
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or on (cluster, job, instance, namespace, pod, container) (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:neuron_exporter_f266fc:last_served
            unless on (cluster, namespace, pod) (
              dashgen:neuron_exporter_f266fc:last_served and on (cluster, job, instance, namespace, pod, container) up
            )
          ) * 0
        )
    - record: dashgen:neuron_exporter_f266fc:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:neuron_exporter_f266fc:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:neuron_exporter_f266fc:empty[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - record: dashgen:neuron_exporter_f266fc:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:neuron_exporter_f266fc:targets[15m])
            )
          )
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:neuron_exporter_f266fc:empty[15m])
            ) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:neuron_exporter_f266fc:dead[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - alert: NeuronExporterDown
      expr: max by (cluster, job, instance, node) (last_over_time(dashgen:neuron_exporter_f266fc:dead[15m])) > -Inf
      for: "10m"
      labels:
        severity: warning
        catalog: neuron
      annotations:
        summary: Neuron Monitor at {{ $labels.instance }} is not answering.
        description: No Neuron alert can fire for this node. Check that it is up, then the monitor's pod and log.
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-neuron?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronExporterDown', cluster=%q, node=%q, instance=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.instance | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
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
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronExecutionsMostlyFailing', cluster=%q, node=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
  - name: dashgen-neuron-2
    rules:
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
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronExecutionsFailing', cluster=%q, node=%q} or vector(time())) -
          3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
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
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronExecutionErrors', cluster=%q, node=%q} or vector(time())) -
          3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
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
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronLatencyHigh', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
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
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronRuntimeCPUHigh', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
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
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronCoresHeldButIdle', cluster=%q, node=%q, namespace=%q, pod=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.namespace $labels.pod | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron:flagged
      expr: |-
        # Devices whose own metrics show a fault.
        max by (cluster, node, device) (
          label_replace(label_replace(
            group by (cluster, instance, neuron_device_index) (
              max by (cluster, instance, neuron_device_index) (
                hardware_ecc_events_total{event_type=~".*_uncorrected"}
                and on (cluster, job, instance) neuron_hardware_info
              ) > 0
            ),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "neuron_device_index", "(.*)"
          )
        )
    - record: dashgen:neuron:faulty
      expr: |-
        # 1 for each device that has a fault, is lost or has an alert, and 0 for each node without alerts.
        max by (cluster, node, device, model) (
          label_replace(
            group by (cluster, node, device, instance_type) (
              (
                max by (cluster, node, device, instance_type) (
                  label_replace(label_replace(
                    max by (cluster, instance, neuron_device_index, instance_type) (
                      hardware_ecc_events_total{event_type="mem_ecc_uncorrected"}
                      and on (cluster, job, instance) neuron_hardware_info
                    ),
                    "node", "$1", "instance", "(.*)"),
                    "device", "$1", "neuron_device_index", "(.*)"
                  )
                )
                and on (cluster, node, device) (
                  ALERTS{alertstate="firing", catalog="neuron", severity!="info", device!=""}
                  or dashgen:neuron:flagged
                )
              )
              or on (cluster, node, device) max by (cluster, node, device, instance_type) (
                label_replace(
                  # An alert on a node's hardware counts for all its devices.
                  max by (cluster, node, neuron_device_index, instance_type) (
                    label_replace(
                      max by (cluster, instance, neuron_device_index, instance_type) (
                        hardware_ecc_events_total{event_type="mem_ecc_uncorrected"}
                        and on (cluster, job, instance) neuron_hardware_info
                      ),
                      "node", "$1", "instance", "(.*)"
                    )
                  )
                  and on (cluster, node) ALERTS{alertstate="firing", catalog="neuron", severity!="info", device=""},
                  "device", "$1", "neuron_device_index", "(.*)"
                )
              )
            )
            or (
              (
                max by (cluster, node, device) (
                  ALERTS{alertstate="firing", catalog="neuron", severity!="info", device!=""}
                )
                unless on (cluster, node, device) label_replace(label_replace(
                  max by (cluster, instance, neuron_device_index) (
                    hardware_ecc_events_total{event_type="mem_ecc_uncorrected"}
                    and on (cluster, job, instance) neuron_hardware_info
                  ),
                  "node", "$1", "instance", "(.*)"),
                  "device", "$1", "neuron_device_index", "(.*)"
                )
              )
              or (
                max by (cluster, node, instance_type) (
                  label_replace(
                    group by (cluster, instance, instance_type) (
                      hardware_ecc_events_total{event_type="mem_ecc_uncorrected"}
                      and on (cluster, job, instance) neuron_hardware_info
                    ),
                    "node", "$1", "instance", "(.*)"
                  )
                )
                unless on (cluster, node) ALERTS{alertstate="firing", catalog="neuron", severity!="info"}
              ) * 0
            ),
            "model", "$1", "instance_type", "(.*)"
          )
        )
