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
    - record: dashgen:neuron_device:seen
      expr: |-
        # The devices that report now.
        max by (cluster, node, device, instance_id, model) (
          label_replace(label_replace(label_replace(
            group by (cluster, instance, neuron_device_index, instance_id, instance_type) (
              hardware_ecc_events_total{event_type="mem_ecc_uncorrected"}
              and on (cluster, job, instance) neuron_hardware_info
            ),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "neuron_device_index", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
    - record: dashgen:neuron_node:layout
      expr: |-
        # How many cores each device of a node has.
        max by (cluster, node, layout) (
          label_replace(
            count_values by (cluster, instance) ("layout",
              count by (cluster, instance) (max by (cluster, instance, neuroncore) (neuroncore_utilization_ratio))
              / count by (cluster, instance) (
                max by (cluster, instance, neuron_device_index) (
                  hardware_ecc_events_total{event_type="mem_ecc_uncorrected"}
                  and on (cluster, job, instance) neuron_hardware_info
                )
              )
            ),
            "node", "$1", "instance", "(.*)"
          )
        )
    - record: dashgen:neuron_core:lower_device
      expr: |-
        # The device of each core, if in the lower half.
        max by (cluster, layout, neuroncore, device) (
          label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(
            label_replace(label_join(
              group by (cluster, layout, neuroncore) (
                max by (cluster, node, neuroncore) (
                  label_replace(
                    max by (cluster, instance, neuroncore) (neuroncore_utilization_ratio{pod_name!~"|None"}),
                    "node", "$1", "instance", "(.*)"
                  )
                )
                * on (cluster, node) group_left (layout)
                  topk by (cluster, node) (1, max by (cluster, node, layout) (dashgen:neuron_node:layout))
              ),
              "joined_device", ":", "layout", "neuroncore"),
              "device", "0", "joined_device", "2:[0-1]|4:[0-3]|8:[0-7]"
            ),
            "device", "1", "joined_device", "2:[2-3]|4:[4-7]|8:([8-9]|1[0-5])"),
            "device", "2", "joined_device", "2:[4-5]|4:([8-9]|1[0-1])|8:(1[6-9]|2[0-3])"),
            "device", "3", "joined_device", "2:[6-7]|4:1[2-5]|8:(2[4-9]|3[0-1])"),
            "device", "4", "joined_device", "2:[8-9]|4:1[6-9]|8:3[2-9]"),
            "device", "5", "joined_device", "2:1[0-1]|4:2[0-3]|8:4[0-7]"),
            "device", "6", "joined_device", "2:1[2-3]|4:2[4-7]|8:(4[8-9]|5[0-5])"),
            "device", "7", "joined_device", "2:1[4-5]|4:(2[8-9]|3[0-1])|8:(5[6-9]|6[0-3])"
          )
        )
    - record: dashgen:neuron_core:device
      expr: |-
        # The device of each core that a pod has, by the number of cores on a device.
        max by (cluster, layout, neuroncore, device) (
          max by (cluster, layout, neuroncore, device) (dashgen:neuron_core:lower_device{device=~".+"})
          or on (cluster, layout, neuroncore)
            label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(
              label_replace(label_join(
                group by (cluster, layout, neuroncore) (
                  max by (cluster, node, neuroncore) (
                    label_replace(
                      max by (cluster, instance, neuroncore) (neuroncore_utilization_ratio{pod_name!~"|None"}),
                      "node", "$1", "instance", "(.*)"
                    )
                  )
                  * on (cluster, node) group_left (layout)
                    topk by (cluster, node) (1, max by (cluster, node, layout) (dashgen:neuron_node:layout))
                ),
                "joined_device", ":", "layout", "neuroncore"),
                "device", "8", "joined_device", "2:1[6-7]|4:3[2-5]|8:(6[4-9]|7[0-1])"
              ),
              "device", "9", "joined_device", "2:1[8-9]|4:3[6-9]|8:7[2-9]"),
              "device", "10", "joined_device", "2:2[0-1]|4:4[0-3]|8:8[0-7]"),
              "device", "11", "joined_device", "2:2[2-3]|4:4[4-7]|8:(8[8-9]|9[0-5])"),
              "device", "12", "joined_device", "2:2[4-5]|4:(4[8-9]|5[0-1])|8:(9[6-9]|10[0-3])"),
              "device", "13", "joined_device", "2:2[6-7]|4:5[2-5]|8:(10[4-9]|11[0-1])"),
              "device", "14", "joined_device", "2:2[8-9]|4:5[6-9]|8:11[2-9]"),
              "device", "15", "joined_device", "2:3[0-1]|4:6[0-3]|8:12[0-7]"
            )
        )
    - record: dashgen:neuron_device:holders
      expr: |-
        # The pods on each device.
        max by (cluster, node, device, instance_id, namespace, pod) (
          label_replace(
            group by (cluster, node, device, instance_id, namespace, pod_name) (
              max by (cluster, node, neuroncore, runtime_tag, namespace, pod_name, instance_id) (
                label_replace(
                  label_replace(label_join(
                    max by (cluster, instance, neuroncore, runtime_tag, namespace, exported_namespace, pod_name,
                        instance_id) (
                      neuroncore_utilization_ratio{pod_name!~"|None"}
                    ),
                    "all_namespace", "\t", "namespace", "exported_namespace"),
                    "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
                  )
                  and on (cluster, instance, neuroncore, runtime_tag)
                    max by (cluster, instance, neuroncore, runtime_tag) (
                      {
                        __name__=~"neuroncore_memory_usage_(constants|model_code|model_shared_scratchpad|runtime_memory|tensors)"
                      }
                    ) > 0,
                  "node", "$1", "instance", "(.*)"
                )
              )
              * on (cluster, node) group_left (layout)
                topk by (cluster, node) (1, max by (cluster, node, layout) (dashgen:neuron_node:layout))
              * on (cluster, layout, neuroncore) group_left (device)
                max by (cluster, layout, neuroncore, device) (dashgen:neuron_core:device{device=~".+"})
            ),
            "pod", "$1", "pod_name", "(.*)"
          )
        )
    - record: dashgen:neuron_device:last_seen
      expr: |-
        # When each device last reported.
        topk by (cluster, node, device, instance_id) (1,
          max by (cluster, node, device, instance_id, model) (dashgen:neuron_device:seen) * 0 + time()
          or on (cluster, node, device, instance_id)
            max by (cluster, node, device, instance_id, model) (last_over_time(dashgen:neuron_device:last_seen[30m]))
            > time() - 90000
        )
    - record: dashgen:neuron_device:node_last_seen
      expr: |-
        # When each node last reported.
        max by (cluster, node) (dashgen:neuron_device:last_seen)
    - record: dashgen:neuron_device:watched_since
      expr: |-
        # Since when these rules have seen devices in each cluster.
        (
          max by (cluster) (dashgen:neuron_device:node_last_seen) * 0
          + max by (cluster) (min_over_time(dashgen:neuron_device:watched_since[30m]))
        )
        or max by (cluster) (dashgen:neuron_device:node_last_seen) * 0 + time()
    - record: dashgen:neuron_device:arrived
      expr: |-
        # When each device joined its node, if that was within 25h.
        max by (cluster, node, device, instance_id) (min_over_time(dashgen:neuron_device:arrived[30m]))
        > time() - 90000
        or (
          max by (cluster, node, device, instance_id) (dashgen:neuron_device:seen)
          unless on (cluster, node, device, instance_id)
            last_over_time(dashgen:neuron_device:last_seen[30m] offset 2m)
          # At first, none is newer than another.
          and on (cluster) max by (cluster) (dashgen:neuron_device:watched_since) <= time() - 120
        ) * 0 + time()
    - record: dashgen:neuron_exporter:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left (node) label_replace(
              topk by (cluster, job, instance) (1,
                group by (cluster, job, instance) (
                  hardware_ecc_events_total{event_type="mem_ecc_uncorrected"}
                  and on (cluster, job, instance) neuron_hardware_info
                )
              ),
              "node", "$1", "instance", "(.*)"
            ) * 0
          ) + time()
          or on (cluster, job, instance, namespace, pod, container) (
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:neuron_exporter:last_served[30m])
            ) > time() - 90000
            or on (cluster, job, instance, namespace, pod, container) (
              max by (cluster, job, instance, namespace, pod, container, node) (
                last_over_time(dashgen:neuron_exporter:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:neuron_exporter:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container, node) (dashgen:neuron_exporter:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or on (cluster, job, instance, namespace, pod, container) (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:neuron_exporter:last_served
            unless on (cluster, namespace, pod)
              (dashgen:neuron_exporter:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:neuron_exporter:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:neuron_exporter:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:neuron_exporter:empty[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:neuron_exporter:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:neuron_exporter:targets[15m])
            )
          )
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            last_over_time(dashgen:neuron_exporter:empty[15m]) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:neuron_exporter:dead[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:neuron_device:node_seen
      expr: |-
        # When each node last reported, unless it has left the fleet.
        max by (cluster, node) (dashgen:neuron_device:node_last_seen) > time() - 900
        or (
          max by (cluster, node) (dashgen:neuron_device:node_last_seen)
          and on (cluster, node) (
            max by (cluster, job, instance, node) (last_over_time(dashgen:neuron_exporter:dead[15m]) > -Inf)
            or on (cluster, job, instance)
              max by (cluster, job, instance, node) (last_over_time(dashgen:neuron_exporter:empty[15m]) > -Inf)
          )
        )
    - record: dashgen:neuron_device:missing
      expr: |-
        # Devices that their node's last report lacked.
        max by (cluster, node, device, instance_id, model) (dashgen:neuron_device:last_seen)
        < on (cluster, node) group_left () max by (cluster, node) (dashgen:neuron_device:node_seen)
    - record: dashgen:neuron_device:replaced
      expr: |-
        # Missing devices that other hardware has replaced.
        # No device that reports now was there with it.
        (
          (
            max by (cluster, node, device, instance_id) (dashgen:neuron_device:missing)
            < on (cluster, node) group_left () min by (cluster, node) (
              max by (cluster, node, device, instance_id) (dashgen:neuron_device:arrived)
              unless on (cluster, node, device, instance_id) dashgen:neuron_device:missing
            )
          )
          unless on (cluster, node) (
            dashgen:neuron_device:last_seen
            unless on (cluster, node, device, instance_id) dashgen:neuron_device:arrived
            unless on (cluster, node, device, instance_id) dashgen:neuron_device:missing
          )
        )
        # A newer device has taken its place.
        or (
          max by (cluster, node, device, instance_id) (dashgen:neuron_device:missing)
          < on (cluster, node, device) group_left () max by (cluster, node, device) (dashgen:neuron_device:arrived)
        )
    - record: dashgen:neuron_device:info
      expr: |-
        # The devices that the site has, lost ones included.
        (
          max by (cluster, node, device, instance_id, model) (dashgen:neuron_device:last_seen)
          and on (cluster, node) dashgen:neuron_device:node_seen
          unless on (cluster, node, device, instance_id) dashgen:neuron_device:replaced
        ) * 0 + 1
    - alert: NeuronUncorrectedECC
      expr: |-
        max by (cluster, node, device, instance_id) (
          label_replace(label_replace(
            max by (cluster, instance, neuron_device_index, instance_id) (
              max_over_time(hardware_ecc_events_total{event_type=~".*_uncorrected"}[20m])
              and on (cluster, job, instance) present_over_time(neuron_hardware_info[20m])
            ) > 0,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "neuron_device_index", "(.*)"
          )
        )
        * on (cluster, node, device, instance_id) group_left (model)
          topk by (cluster, node, device, instance_id) (1, dashgen:neuron_device:info)
      labels:
        severity: critical
        catalog: neuron
      annotations:
        summary: >-
          Neuron device {{ $labels.device }} of {{ $labels.node }} has an uncorrected ECC error.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          Results from this device may be wrong. Drain the node and replace the instance.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q, node=%q,
          device=%q, instance_id=%q}[30m]))" $labels.cluster $labels.node $labels.device $labels.instance_id | query }}
          Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronUncorrectedECC', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron_runtime:last_failed
      expr: |-
        # When runtimes last had such a count.
        topk by (cluster, node, instance_id, runtime_tag) (1,
          max by (cluster, node, instance_id, runtime_tag) (
            label_replace(
              max by (cluster, instance, instance_id, runtime_tag) (
                execution_errors_total{error_type="hardware"} > 0
                and on (cluster, job, instance) neuron_hardware_info
              ) * 0 + time(),
              "node", "$1", "instance", "(.*)"
            )
          )
          or
            max by (cluster, node, instance_id, runtime_tag) (last_over_time(dashgen:neuron_runtime:last_failed[30m]))
            > time() - 90000
        )
    - record: dashgen:neuron_node:hardware_errors
      expr: |-
        # New hardware errors.
        max by (cluster, node, instance_id, model) (
          label_replace(
            max by (cluster, node, instance_id, runtime_tag, instance_type) (
              label_replace(
                max by (cluster, instance, instance_id, runtime_tag, instance_type) (
                  increase(execution_errors_total{error_type="hardware"}[20m]) > 0
                  and on (cluster, job, instance) present_over_time(neuron_hardware_info[20m])
                ),
                "node", "$1", "instance", "(.*)"
              )
            )
            or on (cluster, node, instance_id, runtime_tag) (
              max by (cluster, node, instance_id, runtime_tag, instance_type) (
                label_replace(
                  max by (cluster, instance, instance_id, runtime_tag, instance_type) (
                    max_over_time(execution_errors_total{error_type="hardware"}[20m]) > 0
                    and on (cluster, job, instance) present_over_time(neuron_hardware_info[20m])
                  ),
                  "node", "$1", "instance", "(.*)"
                )
              )
              unless on (cluster, node, instance_id, runtime_tag)
                last_over_time(dashgen:neuron_runtime:last_failed[30m] offset 20m)
            ),
            "model", "$1", "instance_type", "(.*)"
          )
        )
  - name: dashgen-neuron-2
    rules:
    - alert: NeuronHardwareError
      expr: |-
        max by (cluster, node, instance_id, model) (dashgen:neuron_node:hardware_errors)
        and on (cluster, node, instance_id) dashgen:neuron_device:info
      labels:
        severity: critical
        catalog: neuron
      annotations:
        summary: >-
          A Neuron runtime on {{ $labels.node }} has hit a hardware error.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          Results from this node cannot be trusted. Drain it and read the kernel log.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronHardwareError', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron_node:corrected_ecc
      expr: |-
        # Corrected errors in 20 minutes, at the present rate.
        max by (cluster, node, device, instance_id, model) (
          label_replace(label_replace(label_replace(
            (
              sum by (cluster, instance, neuron_device_index, instance_id, instance_type) (
                max by (cluster, instance, neuron_device_index, instance_id, event_type, instance_type) (
                  rate(hardware_ecc_events_total{event_type=~".*_corrected"}[5m])
                  and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
                )
              ) > 0.416666666667
            ) * 1200,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "neuron_device_index", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, node, device, instance_id) (
          max by (cluster, node, device, instance_id, model) (
            last_over_time(dashgen:neuron_node:corrected_ecc[15m]) > -Inf
          )
          and on (cluster, node) label_replace(
            # A rate needs some minutes of samples.
            max by (cluster, instance) (neuron_hardware_info)
            and on (cluster, instance) present_over_time(neuron_hardware_info[2m])
            and on (cluster, instance) neuron_hardware_info offset 3m,
            "node", "$1", "instance", "(.*)"
          )
        ) - Inf
    - alert: NeuronCorrectedECCRising
      expr: |-
        max by (cluster, node, device, instance_id, model) (
          last_over_time(dashgen:neuron_node:corrected_ecc[15m]) > -Inf
        )
      for: "15m"
      labels:
        severity: warning
        catalog: neuron
      annotations:
        summary: >-
          Neuron device {{ $labels.device }} of {{ $labels.node }} is correcting many ECC errors.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          At this rate {{ $value | humanize }} in 20 minutes, over 500. Plan to replace the instance.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q, node=%q,
          device=%q, instance_id=%q}[30m]))" $labels.cluster $labels.node $labels.device $labels.instance_id | query }}
          Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronCorrectedECCRising', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron_device:lost
      expr: |-
        # Devices that have gone from a node that reports.
        (
          max by (cluster, node, device, instance_id, model) (dashgen:neuron_device:missing)
          < on (cluster, node) group_left () max by (cluster, node) (dashgen:neuron_device:node_seen) - 180
        )
        unless on (cluster, node, device, instance_id) dashgen:neuron_device:replaced
    - alert: NeuronDeviceLost
      expr: |-
        max by (cluster, node, device, instance_id, model) (dashgen:neuron_device:lost)
        # It was missing before, too.
        and on (cluster, node, device, instance_id) last_over_time(dashgen:neuron_device:lost[15m] offset 2m)
      labels:
        severity: critical
        catalog: neuron
      annotations:
        summary: >-
          Neuron device {{ $labels.device }} of {{ $labels.node }} has disappeared.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          The exporter reports the node's other devices, but no longer this one. Drain the node and run neuron-ls.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q, node=%q,
          device=%q, instance_id=%q}[30m]))" $labels.cluster $labels.node $labels.device $labels.instance_id | query }}
          Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronDeviceLost', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NeuronDevicesAllLost
      expr: max by (cluster, job, instance, node) (last_over_time(dashgen:neuron_exporter:empty[15m]) > -Inf)
      for: "10m"
      labels:
        severity: critical
        catalog: neuron
      annotations:
        summary: >-
          Neuron Monitor at {{ $labels.instance }} answers, but lists no device.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          The node has lost all its devices, or the exporter cannot reach the driver. Run neuron-ls there, and drain the
          node if it fails.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-neuron?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronDevicesAllLost', cluster=%q, node=%q, instance=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.instance | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NeuronExporterDown
      expr: max by (cluster, job, instance, node) (last_over_time(dashgen:neuron_exporter:dead[15m]) > -Inf)
      for: "10m"
      labels:
        severity: warning
        catalog: neuron
      annotations:
        summary: >-
          Neuron Monitor at {{ $labels.instance }} is not answering.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          No alert can fire for its devices. Check that the node is up, then the exporter's pod and log.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-neuron?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronExporterDown', cluster=%q, node=%q, instance=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.instance | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron_host_memory:changes
      expr: |-
        # How often readings that never rest have changed lately.
        max by (cluster, node, instance_id) (
          label_replace(
            max by (cluster, instance, instance_id) (
              changes(system_memory_used_bytes[15m])
              and on (cluster, job, instance) present_over_time(neuron_hardware_info[15m])
            ),
            "node", "$1", "instance", "(.*)"
          )
        )
    - record: dashgen:neuron_host_memory:last_changed
      expr: |-
        # When those readings last changed.
        topk by (cluster, node, instance_id) (1,
          (max by (cluster, node, instance_id) (dashgen:neuron_host_memory:changes) > 5) * 0 + time()
          or (
            max by (cluster, node, instance_id) (last_over_time(dashgen:neuron_host_memory:last_changed[30m]))
            > time() - 90000
            or (
              max by (cluster, node, instance_id) (last_over_time(dashgen:neuron_host_memory:last_changed[30m]))
              and on (cluster, node, instance_id) dashgen:neuron_host_memory:changes
            )
          )
        )
    - alert: NeuronExporterFrozen
      expr: |-
        max by (cluster, node, instance_id) (dashgen:neuron_host_memory:changes) == 0
        and on (cluster, node, instance_id) dashgen:neuron_host_memory:last_changed
      for: "10m"
      labels:
        severity: warning
        catalog: neuron
      annotations:
        summary: >-
          Neuron Monitor on {{ $labels.node }} repeats old readings.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          Its numbers look healthy but have stopped changing. Restart the exporter.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronExporterFrozen', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NeuronHelperSeriesMissing
      expr: |-
        count by (cluster) (
          group by (cluster, job, instance) (
            hardware_ecc_events_total{event_type="mem_ecc_uncorrected"}
            and on (cluster, job, instance) neuron_hardware_info
          )
        )
        unless on (cluster) dashgen:neuron_device:info
      for: "15m"
      labels:
        severity: warning
        catalog: neuron
      annotations:
        summary: The helper series of the Neuron alerts are not being recorded.
        description: >-
          Most of those alerts cannot fire. Check that the recording rules beside them load and are stored.
        dashboard_path: >-
          /d/dashgen-neuron?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronHelperSeriesMissing', cluster=%q} or vector(time())) - 3600"
          $labels.cluster | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron_runtime:executions
      expr: |-
        # Executions of the last five minutes, by outcome.
        max by (cluster, node, instance_id, runtime_tag, status_type, model) (
          label_replace(label_replace(
            max by (cluster, instance, instance_id, runtime_tag, status_type, instance_type) (
              (
                increase(inference_status_total[5m]) > 0
                and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
              )
              or (
                increase(execution_status_total[5m]) > 0
                and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
              )
            ),
            "node", "$1", "instance", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
    - record: dashgen:neuron_node:mostly_failing
      expr: |-
        # The share of executions that fail for another reason than bad input.
        (
          (
            sum by (cluster, node, instance_id, model) (
              max by (cluster, node, instance_id, runtime_tag, status_type, model) (
                dashgen:neuron_runtime:executions{status_type!~"completed|incorrect_input"}
              )
            ) > 10
          )
          / on (cluster, node, instance_id) group_left () sum by (cluster, node, instance_id) (
            max by (cluster, node, instance_id, runtime_tag, status_type) (dashgen:neuron_runtime:executions)
          )
        ) > 0.5
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, node, instance_id) (
          max by (cluster, node, instance_id, model) (last_over_time(dashgen:neuron_node:mostly_failing[15m]) > -Inf)
          and on (cluster, node) label_replace(
            # A rate needs some minutes of samples.
            max by (cluster, instance) (neuron_hardware_info)
            and on (cluster, instance) present_over_time(neuron_hardware_info[2m])
            and on (cluster, instance) neuron_hardware_info offset 3m,
            "node", "$1", "instance", "(.*)"
          )
        ) - Inf
    - alert: NeuronExecutionsMostlyFailing
      expr: max by (cluster, node, instance_id, model) (last_over_time(dashgen:neuron_node:mostly_failing[15m]) > -Inf)
      for: "10m"
      labels:
        severity: critical
        catalog: neuron
      annotations:
        summary: >-
          Most executions on {{ $labels.node }} are failing.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          {{ $value | humanizePercentage }} do not complete, over 50%. Take the node out of service and read the
          runtime's log.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronExecutionsMostlyFailing', cluster=%q, node=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron_node:failing
      expr: |-
        # The share of executions that fail.
        (
          (
            sum by (cluster, node, instance_id, model) (
              max by (cluster, node, instance_id, runtime_tag, status_type, model) (
                dashgen:neuron_runtime:executions{status_type!="completed"}
              )
            ) > 5
          )
          / on (cluster, node, instance_id) group_left () sum by (cluster, node, instance_id) (
            max by (cluster, node, instance_id, runtime_tag, status_type) (dashgen:neuron_runtime:executions)
          )
        ) > 0.05
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, node, instance_id) (
          max by (cluster, node, instance_id, model) (last_over_time(dashgen:neuron_node:failing[15m]) > -Inf)
          and on (cluster, node) label_replace(
            # A rate needs some minutes of samples.
            max by (cluster, instance) (neuron_hardware_info)
            and on (cluster, instance) present_over_time(neuron_hardware_info[2m])
            and on (cluster, instance) neuron_hardware_info offset 3m,
            "node", "$1", "instance", "(.*)"
          )
        ) - Inf
    - alert: NeuronExecutionsFailing
      expr: max by (cluster, node, instance_id, model) (last_over_time(dashgen:neuron_node:failing[15m]) > -Inf)
      for: "10m"
      labels:
        severity: warning
        catalog: neuron
      annotations:
        summary: >-
          Executions on {{ $labels.node }} are failing.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          {{ $value | humanizePercentage }} do not complete, over 5%. See their outcomes on the node's dashboard.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronExecutionsFailing', cluster=%q, node=%q} or vector(time())) -
          3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron_node:errors
      expr: |-
        # Errors of the last five minutes.
        max by (cluster, node, instance_id, model) (
          label_replace(label_replace(
            sum by (cluster, instance, instance_id, instance_type) (
              max by (cluster, instance, instance_id, runtime_tag, error_type, instance_type) (
                increase(execution_errors_total{error_type!="hardware"}[5m])
                and on (cluster, job, instance) present_over_time(neuron_hardware_info[5m])
              )
            ) > 5,
            "node", "$1", "instance", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, node, instance_id) (
          max by (cluster, node, instance_id, model) (last_over_time(dashgen:neuron_node:errors[15m]) > -Inf)
          and on (cluster, node) label_replace(
            # A rate needs some minutes of samples.
            max by (cluster, instance) (neuron_hardware_info)
            and on (cluster, instance) present_over_time(neuron_hardware_info[2m])
            and on (cluster, instance) neuron_hardware_info offset 3m,
            "node", "$1", "instance", "(.*)"
          )
        ) - Inf
    - alert: NeuronExecutionErrors
      expr: max by (cluster, node, instance_id, model) (last_over_time(dashgen:neuron_node:errors[15m]) > -Inf)
      for: "10m"
      labels:
        severity: warning
        catalog: neuron
      annotations:
        summary: >-
          Neuron runtimes on {{ $labels.node }} keep reporting errors.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          {{ $value | humanize }} errors in five minutes, over 5. See their kind on the node's dashboard.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronExecutionErrors', cluster=%q, node=%q} or vector(time())) -
          3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron_node:slow
      expr: |-
        # The 99th percentile of runtimes that are executing.
        max by (cluster, node, runtime_tag, model) (
          label_replace(
            label_replace(
              max by (cluster, instance, runtime_tag, instance_type) (
                (
                  (inference_latency_seconds{percentile="p99"} and on (cluster, job, instance) neuron_hardware_info)
                  or (
                    execution_latency_seconds{percentile="p99"} and on (cluster, job, instance) neuron_hardware_info
                  )
                ) > 1
              ),
              "node", "$1", "instance", "(.*)"
            )
            and on (cluster, node, runtime_tag) dashgen:neuron_runtime:executions,
            "model", "$1", "instance_type", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, node, runtime_tag) (
          max by (cluster, node, runtime_tag, model) (last_over_time(dashgen:neuron_node:slow[15m]) > -Inf)
          and on (cluster, node) label_replace(
            # A rate needs some minutes of samples.
            max by (cluster, instance) (neuron_hardware_info)
            and on (cluster, instance) present_over_time(neuron_hardware_info[2m])
            and on (cluster, instance) neuron_hardware_info offset 3m,
            "node", "$1", "instance", "(.*)"
          )
        ) - Inf
    - alert: NeuronLatencyHigh
      expr: max by (cluster, node, runtime_tag, model) (last_over_time(dashgen:neuron_node:slow[15m]) > -Inf)
      for: "10m"
      labels:
        severity: info
        catalog: neuron
      annotations:
        summary: >-
          Executions of runtime {{ $labels.runtime_tag }} on {{ $labels.node }} are slow.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          The 99th percentile is {{ $value | humanizeDuration }}, over 1 s. If that suits the model, raise the
          threshold.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronLatencyHigh', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
  - name: dashgen-neuron-3
    rules:
    - record: dashgen:neuron_node:cpu_bound
      expr: |-
        # The CPU use of runtimes that are executing.
        max by (cluster, node, runtime_tag, model) (
          label_replace(
            label_replace(
              sum by (cluster, instance, runtime_tag, instance_type) (
                max by (cluster, instance, runtime_tag, usage_type, instance_type) (neuron_runtime_vcpu_usage_ratio)
              ) > 0.7,
              "node", "$1", "instance", "(.*)"
            )
            and on (cluster, node, runtime_tag) dashgen:neuron_runtime:executions,
            "model", "$1", "instance_type", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, node, runtime_tag) (
          max by (cluster, node, runtime_tag, model) (last_over_time(dashgen:neuron_node:cpu_bound[15m]) > -Inf)
          and on (cluster, node) label_replace(
            # A rate needs some minutes of samples.
            max by (cluster, instance) (neuron_hardware_info)
            and on (cluster, instance) present_over_time(neuron_hardware_info[2m])
            and on (cluster, instance) neuron_hardware_info offset 3m,
            "node", "$1", "instance", "(.*)"
          )
        ) - Inf
    - alert: NeuronRuntimeCPUHigh
      expr: max by (cluster, node, runtime_tag, model) (last_over_time(dashgen:neuron_node:cpu_bound[15m]) > -Inf)
      for: "15m"
      labels:
        severity: info
        catalog: neuron
      annotations:
        summary: >-
          Runtime {{ $labels.runtime_tag }} on {{ $labels.node }} uses much of the host's CPU.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          It uses {{ $value | humanizePercentage }}, over 70%. If its cores are not busy, the CPU is holding them back.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:neuron_device:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronRuntimeCPUHigh', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron_runtime:idle_cores
      expr: |-
        # Cores that are held and not used.
        max by (cluster, node, runtime_tag, namespace, pod) (
          label_replace(label_replace(
            count by (cluster, instance, runtime_tag, namespace, pod_name) (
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
              ) < 0.05
              and on (cluster, instance, neuroncore, runtime_tag)
                max by (cluster, instance, neuroncore, runtime_tag) (
                  {
                    __name__=~"neuroncore_memory_usage_(constants|model_code|model_shared_scratchpad|runtime_memory|tensors)"
                  }
                ) > 0
            ),
            "node", "$1", "instance", "(.*)"),
            "pod", "$1", "pod_name", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, runtime_tag, namespace, pod) (
            last_over_time(dashgen:neuron_runtime:idle_cores[15m]) > -Inf
          )
          and on (cluster, node)
            label_replace(max by (cluster, instance) (neuron_hardware_info), "node", "$1", "instance", "(.*)")
        ) - Inf
    - alert: NeuronCoresHeldButIdle
      expr: |-
        max by (cluster, node, runtime_tag, namespace, pod) (
          last_over_time(dashgen:neuron_runtime:idle_cores[15m]) > -Inf
        )
      for: "25m"
      labels:
        severity: info
        catalog: neuron
      annotations:
        summary: >-
          Runtime {{ $labels.runtime_tag }} on {{ $labels.node }} holds NeuronCores without using them.
          {{- range printf "topk(1, dashgen:neuron_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          {{ $value | humanize }} of its cores are below 5%. Ask the owner whether it can stop or take fewer.
        dashboard_path: >-
          /d/dashgen-neuron-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronCoresHeldButIdle', cluster=%q, node=%q, namespace=%q, pod=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.namespace $labels.pod | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
        job_path: >-
          {{ if $labels.pod -}} /d/dashgen-job?var-workload={{ reReplaceAll
          "^(.+?)(-master|-worker|-head|-node)?((-[^aeiouy013-]{8,10}|(-[0-9]+){0,2})-[^aeiouy013-]{5}|-[0-9]+)?$" "$1"
          $labels.pod | urlquery -}} &var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or
          $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NeuronCoresHeldButIdle', cluster=%q, node=%q, namespace=%q, pod=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.namespace $labels.pod | query
          }}{{ printf "%.0f000" .Value }}{{ end }}{{ end }}
    - record: dashgen:neuron_node:holders
      expr: |-
        # The pods that have a runtime on each node.
        max by (cluster, namespace, pod, node) (
          label_replace(label_replace(label_replace(label_join(
            group by (cluster, namespace, exported_namespace, pod_name, instance) (
              neuron_runtime_memory_used_bytes{pod_name!~"|None"}
            ),
            "all_namespace", "\t", "namespace", "exported_namespace"),
            "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
            "pod", "$1", "pod_name", "(.*)"),
            "node", "$1", "instance", "(.*)"
          )
        )
