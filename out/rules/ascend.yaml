# Written by dashgen. Edits here are lost at the next build.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: dashgen-ascend
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: dashgen
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  groups:
  - name: dashgen-ascend
    rules:
    - record: dashgen:ascend_chip:code_slots
      expr: |-
        # The driver's fault codes.
        max by (cluster, node, device, vdie_id, slot) (
          label_replace(label_replace(
            max by (cluster, instance, id, vdie_id, slot) (
              label_replace(
                {
                  __name__=~"npu_chip_info_error_(code|code_1|code_2|code_3|code_4|code_5|code_6|code_7|code_8|code_9)"
                },
                "slot", "$1", "__name__", "(.+)"
              )
            ) > 0,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id, slot) (last_over_time(dashgen:ascend_chip:code_slots[15m]) > -Inf)
          and on (cluster, node) label_replace(
            max by (cluster, instance) (npu_chip_info_health_status) and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"
          )
        ) - Inf
    - record: dashgen:ascend_chip:code_digits
      expr: |-
        # Two decimal digits for each hex digit.
        count_values by (cluster, node, device, vdie_id) ("code",
          (
            max by (cluster, node, device, vdie_id, slot) (last_over_time(dashgen:ascend_chip:code_slots[15m]) > -Inf)
            > 0
          )
          + floor(
            max by (cluster, node, device, vdie_id, slot) (last_over_time(dashgen:ascend_chip:code_slots[15m]) > -Inf)
            / 16
          ) * 84
          + floor(
            max by (cluster, node, device, vdie_id, slot) (last_over_time(dashgen:ascend_chip:code_slots[15m]) > -Inf)
            / 256
          ) * 8400
          + floor(
            max by (cluster, node, device, vdie_id, slot) (last_over_time(dashgen:ascend_chip:code_slots[15m]) > -Inf)
            / 4096
          ) * 840000
          + floor(
            max by (cluster, node, device, vdie_id, slot) (last_over_time(dashgen:ascend_chip:code_slots[15m]) > -Inf)
            / 65536
          ) * 84000000
          + floor(
            max by (cluster, node, device, vdie_id, slot) (last_over_time(dashgen:ascend_chip:code_slots[15m]) > -Inf)
            / 1048576
          ) * 8400000000
          + floor(
            max by (cluster, node, device, vdie_id, slot) (last_over_time(dashgen:ascend_chip:code_slots[15m]) > -Inf)
            / 16777216
          ) * 840000000000
          + floor(
            max by (cluster, node, device, vdie_id, slot) (last_over_time(dashgen:ascend_chip:code_slots[15m]) > -Inf)
            / 268435456
          ) * 84000000000000 + 2020202020202020
        )
    - record: dashgen:ascend_chip:codes
      expr: |-
        # A series for each fault code.
        # The code in hexadecimal.
        max by (cluster, node, device, vdie_id, code) (
          label_join(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(
            label_replace(label_replace(label_replace(
              max by (cluster, node, device, vdie_id, code) (dashgen:ascend_chip:code_digits),
              "code", "$1 ABCDEF", "code", "(.+)"),
              "hex0", "0x$1$2$3$4$5$6$7", "code", ".{0}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
              "hex1", "$1$2$3$4$5$6$7", "code", ".{2}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"
            ),
            "hex2", "$1$2$3$4$5$6$7", "code", ".{4}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
            "hex3", "$1$2$3$4$5$6$7", "code", ".{6}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
            "hex4", "$1$2$3$4$5$6$7", "code", ".{8}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
            "hex5", "$1$2$3$4$5$6$7", "code", ".{10}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
            "hex6", "$1$2$3$4$5$6$7", "code", ".{12}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
            "hex7", "$1$2$3$4$5$6$7", "code", ".{14}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
            "code", "", "hex0", "hex1", "hex2", "hex3", "hex4", "hex5", "hex6", "hex7"
          )
        )
    - record: dashgen:ascend_chip:seen
      expr: |-
        # The devices that report now.
        max by (cluster, node, device, vdie_id, pcie_bus_info, model) (
          label_replace(label_replace(label_replace(
            (
              topk by (cluster, instance, id, vdie_id) (1,
                max by (cluster, instance, id, vdie_id, pcie_bus_info, model_name) (
                  timestamp(npu_chip_info_health_status)
                )
              )
              > on (cluster, instance) group_left () (
                # A chip that lags its node's newest sample only lingers.
                max by (cluster, instance) (timestamp(npu_chip_info_health_status)) - 60
              )
            )
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
    - record: dashgen:ascend_chip:holders
      expr: |-
        # The pods on each device.
        max by (cluster, node, device, namespace, pod, model) (
          label_replace(label_replace(label_replace(label_replace(
            (
              max by (cluster, instance, id, namespace, pod_name, model_name) (
                label_replace(label_join(
                  max by (cluster, instance, id, namespace, exported_namespace, pod_name, model_name) (
                    vnpu_pod_aicore_utilization
                  ),
                  "all_namespace", "\t", "namespace", "exported_namespace"),
                  "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
                )
              )
              or on (cluster, instance, id, namespace, pod_name)
                max by (cluster, instance, id, namespace, pod_name, model_name) (
                  label_replace(label_join(
                    max by (cluster, instance, id, namespace, exported_namespace, pod_name, model_name) (
                      container_npu_utilization{pod_name!~"not_displayed_for_multi_pod|"}
                    ),
                    "all_namespace", "\t", "namespace", "exported_namespace"),
                    "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
                  )
                )
            ) * 0 + 1,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "pod", "$1", "pod_name", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
    - record: dashgen:ascend_chip:holder_utilization
      expr: |-
        # How busy each pod keeps its devices.
        max by (cluster, node, device, namespace, pod, model) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, instance, id, namespace, pod_name, model_name) (
              label_replace(label_join(
                max by (cluster, instance, id, namespace, exported_namespace, pod_name, model_name) (
                  vnpu_pod_aicore_utilization
                ),
                "all_namespace", "\t", "namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            )
            or on (cluster, instance, id, namespace, pod_name)
              max by (cluster, instance, id, namespace, pod_name, model_name) (
                label_replace(label_join(
                  max by (cluster, instance, id, namespace, exported_namespace, pod_name, model_name) (
                    container_npu_utilization{pod_name!~"not_displayed_for_multi_pod|"}
                  ),
                  "all_namespace", "\t", "namespace", "exported_namespace"),
                  "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
                )
              ),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "pod", "$1", "pod_name", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        ) / 100
    - record: dashgen:ascend_chip:last_seen
      expr: |-
        # When each device last reported.
        topk by (cluster, node, device, vdie_id) (1,
          max by (cluster, node, device, vdie_id, pcie_bus_info, model) (dashgen:ascend_chip:seen) * 0 + time()
          or on (cluster, node, device, vdie_id) max by (cluster, node, device, vdie_id, pcie_bus_info, model) (
            last_over_time(dashgen:ascend_chip:last_seen[30m])
          ) > time() - 90000
        )
    - record: dashgen:ascend_chip:node_last_seen
      expr: |-
        # When each node last reported.
        max by (cluster, node) (dashgen:ascend_chip:last_seen)
    - record: dashgen:ascend_chip:watched_since
      expr: |-
        # Since when these rules have seen devices in each cluster.
        (
          max by (cluster) (dashgen:ascend_chip:node_last_seen) * 0
          + max by (cluster) (min_over_time(dashgen:ascend_chip:watched_since[30m]))
        )
        or max by (cluster) (dashgen:ascend_chip:node_last_seen) * 0 + time()
    - record: dashgen:ascend_chip:arrived
      expr: |-
        # When each device joined its node, if that was within 25h.
        max by (cluster, node, device, vdie_id) (min_over_time(dashgen:ascend_chip:arrived[30m])) > time() - 90000
        or (
          max by (cluster, node, device, vdie_id) (dashgen:ascend_chip:seen)
          unless on (cluster, node, device, vdie_id) last_over_time(dashgen:ascend_chip:last_seen[30m] offset 2m)
          # At first, none is newer than another.
          and on (cluster) max by (cluster) (dashgen:ascend_chip:watched_since) <= time() - 120
        ) * 0 + time()
    - record: dashgen:ascend_exporter:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left (node) label_replace(
              topk by (cluster, job, instance) (1, max by (cluster, job, instance) (machine_npu_nums > 0)),
              "node", "$1", "instance", "(.*)"
            ) * 0
          ) + time()
          or on (cluster, job, instance, namespace, pod, container) (
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:ascend_exporter:last_served[30m])
            ) > time() - 90000
            or on (cluster, job, instance, namespace, pod, container) (
              max by (cluster, job, instance, namespace, pod, container, node) (
                last_over_time(dashgen:ascend_exporter:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:ascend_exporter:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container, node) (dashgen:ascend_exporter:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or on (cluster, job, instance, namespace, pod, container) (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:ascend_exporter:last_served
            unless on (cluster, namespace, pod)
              (dashgen:ascend_exporter:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:ascend_exporter:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:ascend_exporter:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:ascend_exporter:empty[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:ascend_exporter:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:ascend_exporter:targets[15m])
            )
          )
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            last_over_time(dashgen:ascend_exporter:empty[15m]) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:ascend_exporter:dead[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:ascend_chip:node_seen
      expr: |-
        # When each node last reported, unless it has left the fleet.
        max by (cluster, node) (dashgen:ascend_chip:node_last_seen) > time() - 900
        or (
          max by (cluster, node) (dashgen:ascend_chip:node_last_seen)
          and on (cluster, node) (
            max by (cluster, job, instance, node) (last_over_time(dashgen:ascend_exporter:dead[15m]) > -Inf)
            or on (cluster, job, instance)
              max by (cluster, job, instance, node) (last_over_time(dashgen:ascend_exporter:empty[15m]) > -Inf)
          )
        )
    - record: dashgen:ascend_chip:missing
      expr: |-
        # Devices that their node's last report lacked.
        max by (cluster, node, device, vdie_id, pcie_bus_info, model) (dashgen:ascend_chip:last_seen)
        < on (cluster, node) group_left () max by (cluster, node) (dashgen:ascend_chip:node_seen)
    - record: dashgen:ascend_chip:replaced
      expr: |-
        # Missing devices that other hardware has replaced.
        # No device that reports now was there with it.
        (
          (
            max by (cluster, node, device, vdie_id) (dashgen:ascend_chip:missing)
            < on (cluster, node) group_left () min by (cluster, node) (
              max by (cluster, node, device, vdie_id) (dashgen:ascend_chip:arrived)
              unless on (cluster, node, device, vdie_id) dashgen:ascend_chip:missing
            )
          )
          unless on (cluster, node) (
            dashgen:ascend_chip:last_seen
            unless on (cluster, node, device, vdie_id) dashgen:ascend_chip:arrived
            unless on (cluster, node, device, vdie_id) dashgen:ascend_chip:missing
          )
        )
        # A newer device has taken its place.
        or (
          max by (cluster, node, device, vdie_id) (dashgen:ascend_chip:missing)
          < on (cluster, node, device) group_left () max by (cluster, node, device) (dashgen:ascend_chip:arrived)
        )
    - record: dashgen:ascend_chip:info
      expr: |-
        # The devices that the site has, lost ones included.
        (
          max by (cluster, node, device, vdie_id, pcie_bus_info, model) (dashgen:ascend_chip:last_seen)
          and on (cluster, node) dashgen:ascend_chip:node_seen
          unless on (cluster, node, device, vdie_id) dashgen:ascend_chip:replaced
        ) * 0 + 1
    - alert: NPUFaultCodeFatal
      expr: |-
        max by (cluster, node, device, vdie_id, code) (
          dashgen:ascend_chip:codes{code=~"0x40F84E00|0x80E0020B|0x80E18402"}
        )
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      labels:
        severity: critical
        catalog: ascend
      annotations:
        summary: >-
          NPU {{ $labels.device }} of {{ $labels.node }} has failed with code {{ $labels.code }}
          ({{ if eq $labels.code "0x40F84E00" }}device heartbeat lost
          {{- else if eq $labels.code "0x80E00209" }}HBM above 95 °C
          {{- else if eq $labels.code "0x80E0020B" }}HBM fatally hot
          {{- else if eq $labels.code "0x80E01801" }}uncorrectable HBM error
          {{- else if eq $labels.code "0x80E18401" }}16 or more HBM rows retired
          {{- else if eq $labels.code "0x80E18402" }}64 HBM rows retired
          {{- else if eq $labels.code "0x81078603" }}port went down
          {{- else }}not catalogued{{ end }}).
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          The chip must be reset or taken out of service. Drain the node.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUFaultCodeFatal', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUFaultCode
      expr: |-
        max by (cluster, node, device, vdie_id, code) (
          dashgen:ascend_chip:codes{code!~"0x40F84E00|0x80E0020B|0x80E18402|0x80E18401|0x81078603"}
        )
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          NPU {{ $labels.device }} of {{ $labels.node }} has fault code {{ $labels.code }}
          ({{ if eq $labels.code "0x40F84E00" }}device heartbeat lost
          {{- else if eq $labels.code "0x80E00209" }}HBM above 95 °C
          {{- else if eq $labels.code "0x80E0020B" }}HBM fatally hot
          {{- else if eq $labels.code "0x80E01801" }}uncorrectable HBM error
          {{- else if eq $labels.code "0x80E18401" }}16 or more HBM rows retired
          {{- else if eq $labels.code "0x80E18402" }}64 HBM rows retired
          {{- else if eq $labels.code "0x81078603" }}port went down
          {{- else }}not catalogued{{ end }}).
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          The code has stood for some minutes. Read its level and text with npu-smi info -t health.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUFaultCode', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
  - name: dashgen-ascend-2
    rules:
    - record: dashgen:ascend_chip:unhealthy
      expr: |-
        # Chips with a driver alarm.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (max_over_time(npu_chip_info_health_status[5m])) == 0
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:unhealthy[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_info_health_status)
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUUnhealthy
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:unhealthy[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The driver reports NPU {{ $labels.device }} of {{ $labels.node }} as unhealthy.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          The alarm may be minor or critical. Read its level and code with npu-smi info -t health.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUUnhealthy', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:unreadable
      expr: |-
        # Chips whose health cannot be read.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_info_health_status) == -1
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:unreadable[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_info_health_status)
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUHealthUnreadable
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:unreadable[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The health of NPU {{ $labels.device }} on {{ $labels.node }} cannot be read.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          A fault of this chip would go unseen. Run npu-smi info, and read the exporter's log.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUHealthUnreadable', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:lost
      expr: |-
        # Devices that have gone from a node that reports.
        (
          max by (cluster, node, device, vdie_id, pcie_bus_info, model) (dashgen:ascend_chip:missing)
          < on (cluster, node) group_left () max by (cluster, node) (dashgen:ascend_chip:node_seen) - 180
        )
        unless on (cluster, node, device, vdie_id) dashgen:ascend_chip:replaced
    - alert: NPULost
      expr: |-
        max by (cluster, node, device, vdie_id, model) (dashgen:ascend_chip:lost)
        # It was missing before, too.
        and on (cluster, node, device, vdie_id) last_over_time(dashgen:ascend_chip:lost[15m] offset 2m)
      labels:
        severity: critical
        catalog: ascend
      annotations:
        summary: >-
          NPU {{ $labels.device }} of {{ $labels.node }} has disappeared.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          The exporter reports the node's other devices, but no longer this one. Drain the node and run npu-smi info.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPULost', cluster=%q, node=%q, device=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUsAllLost
      expr: max by (cluster, job, instance, node) (last_over_time(dashgen:ascend_exporter:empty[15m]) > -Inf)
      for: "10m"
      labels:
        severity: critical
        catalog: ascend
      annotations:
        summary: >-
          NPU-Exporter at {{ $labels.instance }} answers, but lists no device.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          The node has lost all its devices, or the exporter cannot reach the driver. Run npu-smi info there, and drain
          the node if it fails.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-ascend?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUsAllLost', cluster=%q, node=%q, instance=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.instance | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUExporterDown
      expr: max by (cluster, job, instance, node) (last_over_time(dashgen:ascend_exporter:dead[15m]) > -Inf)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          NPU-Exporter at {{ $labels.instance }} is not answering.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          No alert can fire for its devices. Check that the node is up, then the exporter's pod and log.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-ascend?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUExporterDown', cluster=%q, node=%q, instance=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.instance | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_exporter:stale
      expr: |-
        # Nodes that count chips and have no reading of any.
        max by (cluster, node) (
          label_replace(
            max by (cluster, instance) (machine_npu_nums) > 0
            unless on (cluster, instance) npu_chip_info_health_status,
            "node", "$1", "instance", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node) (last_over_time(dashgen:ascend_exporter:stale[15m]) > -Inf)
          and on (cluster, node)
            label_replace(max by (cluster, instance) (machine_npu_nums), "node", "$1", "instance", "(.*)")
        ) - Inf
    - alert: NPUReadingsStale
      expr: max by (cluster, node) (last_over_time(dashgen:ascend_exporter:stale[15m]) > -Inf)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          No chip of {{ $labels.node }} has a current reading.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          The exporter answers and counts {{ $value | humanize }} chips. Check the node's clock, then whether npu-smi
          hangs.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUReadingsStale', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_power:changes
      expr: |-
        # How often readings that never rest have changed lately.
        max by (cluster, node, model) (
          label_replace(label_replace(
            max by (cluster, instance, model_name) (changes(npu_chip_info_power[15m]))
            and on (cluster, instance) last_over_time(npu_chip_info_utilization[15m]) > 0,
            "node", "$1", "instance", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
    - record: dashgen:ascend_power:last_changed
      expr: |-
        # When those readings last changed.
        topk by (cluster, node, model) (1,
          (max by (cluster, node, model) (dashgen:ascend_power:changes) > 5) * 0 + time()
          or (
            max by (cluster, node, model) (last_over_time(dashgen:ascend_power:last_changed[30m])) > time() - 90000
            or (
              max by (cluster, node, model) (last_over_time(dashgen:ascend_power:last_changed[30m]))
              and on (cluster, node, model) dashgen:ascend_power:changes
            )
          )
        )
    - alert: NPUExporterFrozen
      expr: |-
        max by (cluster, node, model) (dashgen:ascend_power:changes) == 0
        and on (cluster, node, model) dashgen:ascend_power:last_changed
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          NPU-Exporter on {{ $labels.node }} repeats old readings.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          Its numbers look healthy but have stopped changing. Restart the exporter.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUExporterFrozen', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUHelperSeriesMissing
      expr: |-
        count by (cluster) (max by (cluster, instance) (npu_chip_info_health_status))
        unless on (cluster) dashgen:ascend_chip:info
      for: "15m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The helper series of the Ascend alerts are not being recorded.
        description: >-
          Most of those alerts cannot fire. Check that the recording rules beside them load and are stored.
        dashboard_path: >-
          /d/dashgen-ascend?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUHelperSeriesMissing', cluster=%q} or vector(time())) - 3600"
          $labels.cluster | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:idle
      expr: |-
        # Pods that hold a device without using it.
        max by (cluster, node, device, namespace, pod, model) (
          last_over_time(dashgen:ascend_chip:holder_utilization[3m])
        ) < 0.05
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, node, device, namespace, pod) (
          max by (cluster, node, device, namespace, pod, model) (last_over_time(dashgen:ascend_chip:idle[15m]) > -Inf)
          and on (cluster, node, device) dashgen:ascend_chip:seen
        ) - Inf
    - alert: NPUAllocatedButIdle
      expr: max by (cluster, node, device, namespace, pod, model) (last_over_time(dashgen:ascend_chip:idle[15m]) > -Inf)
      for: "25m"
      labels:
        severity: info
        catalog: ascend
      annotations:
        summary: >-
          Pod {{ $labels.namespace }}/{{ $labels.pod }} holds NPU {{ $labels.device }} of {{ $labels.node }} without
          using it.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          Utilization is {{ $value | humanizePercentage }} and has stayed below 5%. Ask the owner whether the pod can
          stop.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUAllocatedButIdle', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}
        job_path: >-
          {{ if $labels.pod -}} /d/dashgen-job?var-workload={{ reReplaceAll
          "^(.+?)(-master|-worker|-head|-node)?((-[^aeiouy013-]{8,10}|(-[0-9]+){0,2})-[^aeiouy013-]{5}|-[0-9]+)?$" "$1"
          $labels.pod | urlquery -}} &var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or
          $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUAllocatedButIdle', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}{{ end }}
    - record: dashgen:ascend_chip:ecc_unrepaired
      expr: |-
        # Uncorrected errors that were seen to happen.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_info_hbm_ecc_double_bit_error_cnt > 0),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        and on (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            (
              max by (cluster, instance, id, vdie_id) (npu_chip_info_hbm_ecc_double_bit_error_cnt)
              - max by (cluster, instance, id, vdie_id) (npu_chip_info_hbm_ecc_double_bit_error_cnt offset 10m)
            ) > 0,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
          or last_over_time(dashgen:ascend_chip:ecc_unrepaired[30m])
        )
    - alert: NPUUncorrectedECC
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:ecc_unrepaired[15m]))
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      labels:
        severity: critical
        catalog: ascend
      annotations:
        summary: >-
          NPU {{ $labels.device }} of {{ $labels.node }} has had an uncorrectable memory error.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          The count since boot is {{ $value | humanize }}. Restart the job from a checkpoint, and drain and reboot the
          node.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-hardware-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUUncorrectedECC', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:retired_pages
      expr: |-
        # Pages retired after uncorrectable errors, if any.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (
              last_over_time(npu_chip_info_hbm_ecc_double_bit_isolated_pages_cnt[15m]) > 0
            ),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
    - alert: NPUHBMWornOut
      expr: |-
        max by (cluster, node, device, vdie_id) (dashgen:ascend_chip:retired_pages >= 64)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The HBM of NPU {{ $labels.device }} on {{ $labels.node }} is worn out.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          It has retired {{ $value | humanize }} pages, and the limit is 64. Have the chip replaced.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-hardware-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUHBMWornOut', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
  - name: dashgen-ascend-3
    rules:
    - alert: NPUHBMPagesRetired
      expr: |-
        (
          max by (cluster, node, device, vdie_id) (dashgen:ascend_chip:retired_pages >= 16)
          or max by (cluster, node, device, vdie_id) (dashgen:ascend_chip:codes{code="0x80E18401"})
        )
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: info
        catalog: ascend
      annotations:
        summary: >-
          The HBM of NPU {{ $labels.device }} on {{ $labels.node }} is wearing.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          It has retired 16 or more pages, or the driver says so. Have a spare ready.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-hardware-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUHBMPagesRetired', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:too_hot
      expr: |-
        # Chips above the temperature limit.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_info_temperature > 90)
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:too_hot[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_info_temperature)
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUTemperatureHigh
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:too_hot[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          NPU {{ $labels.device }} of {{ $labels.node }} is too hot.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          It is at {{ $value | humanize }} °C, above 90 °C. Check the node's fans and airflow.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUTemperatureHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:hbm_too_hot
      expr: |-
        # Chips whose HBM is too hot.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_info_hbm_temperature > 95)
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:hbm_too_hot[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_info_hbm_temperature)
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUHBMTemperatureHigh
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:hbm_too_hot[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The HBM of NPU {{ $labels.device }} on {{ $labels.node }} is too hot.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          It is at {{ $value | humanize }} °C, above 95 °C. Check the node's fans and airflow.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-hardware-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUHBMTemperatureHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:last_up
      expr: |-
        # When ports that stopped being up last were.
        topk by (cluster, node, device, vdie_id, udie, port) (1,
          max by (cluster, node, device, vdie_id, udie, port, model) (
            label_replace(label_replace(label_replace(
              (
                max by (cluster, instance, id, vdie_id, udie, port, model_name) (npu_chip_info_link_status offset 5m)
                == 1
                unless on (cluster, instance, id, vdie_id, udie, port)
                  max by (cluster, instance, id, vdie_id, udie, port) (npu_chip_info_link_status) == 1
              ) * 0 + time(),
              "node", "$1", "instance", "(.*)"),
              "device", "$1", "id", "(.*)"),
              "model", "$1", "model_name", "(.*)"
            )
          )
          or on (cluster, node, device, vdie_id, udie, port)
            max by (cluster, node, device, vdie_id, udie, port, model) (
              last_over_time(dashgen:ascend_chip:last_up[30m])
            ) > time() - 90000
        )
    - record: dashgen:ascend_chip:link_down
      expr: |-
        # Ports that are down and were up before.
        (
          (
            max by (cluster, node, device, vdie_id, udie, port) (
              label_replace(label_replace(
                max by (cluster, instance, id, vdie_id, udie, port) (max_over_time(npu_chip_info_link_status[5m]))
                == 0
                and on (cluster, instance, id, vdie_id) npu_chip_link_up_num > 0,
                "node", "$1", "instance", "(.*)"),
                "device", "$1", "id", "(.*)"
              )
            )
            or (
              max by (cluster, node, device, vdie_id, udie, port) (
                label_replace(label_replace(
                  max by (cluster, instance, id, vdie_id, udie, port) (max_over_time(npu_chip_info_link_status[5m]))
                  == 0,
                  "node", "$1", "instance", "(.*)"),
                  "device", "$1", "id", "(.*)"
                )
              )
              and on (cluster, node, device, vdie_id, udie, port) dashgen:ascend_chip:last_up
            )
          )
          and on (cluster, node)
            label_replace(max by (cluster, instance) (machine_npu_nums), "node", "$1", "instance", "(.*)")
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id, udie, port) (
            last_over_time(dashgen:ascend_chip:link_down[15m]) > -Inf
          )
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_info_link_status)
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPULinkDown
      expr: |-
        max by (cluster, node, device, vdie_id, udie, port) (
          last_over_time(dashgen:ascend_chip:link_down[15m]) > -Inf
        )
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: critical
        catalog: ascend
      annotations:
        summary: >-
          A port of NPU {{ $labels.device }} on {{ $labels.node }} is down.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          It was up before. Jobs that span nodes cannot use this chip. Check the cable and the switch port.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-ports-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPULinkDown', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:link_ups_before
      expr: |-
        # The earlier count of ports that have just come up again.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_link_up_num offset 10m > 0)
            < max by (cluster, instance, id, vdie_id) (npu_chip_link_up_num),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
    - record: dashgen:ascend_chip:flaps
      expr: |-
        # How often those ports have come up within a day.
        max by (cluster, node, device, vdie_id, model) (
          label_replace(
            (
              max by (cluster, node, device, vdie_id, model_name) (
                label_replace(label_replace(
                  max by (cluster, instance, id, vdie_id, model_name) (npu_chip_link_up_num),
                  "node", "$1", "instance", "(.*)"),
                  "device", "$1", "id", "(.*)"
                )
              )
              - on (cluster, node, device, vdie_id) group_left ()
                max by (cluster, node, device, vdie_id) (min_over_time(dashgen:ascend_chip:link_ups_before[24h]))
            )
            and on (cluster, node, device, vdie_id) dashgen:ascend_chip:link_ups_before,
            "model", "$1", "model_name", "(.*)"
          )
        )
    - alert: NPULinkFlapping
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:flaps[15m]) >= 5)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The port of NPU {{ $labels.device }} on {{ $labels.node }} is flapping.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          It has come up {{ $value | humanize }} times in 24 hours. Check its fibre and optical module.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-ports-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPULinkFlapping', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:probe_failing
      expr: |-
        # Ports that are up and fail their probe.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (max_over_time(npu_chip_info_network_status[5m])) == 0
            and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_info_link_status) == 1
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:probe_failing[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_info_network_status)
            and on (cluster, instance, id) npu_chip_info_link_status
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUNetworkProbeFailing
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:probe_failing[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          NPU {{ $labels.device }} of {{ $labels.node }} cannot reach its RoCE network.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          The port is up, but its probe fails. Check its address, gateway and probe target with hccn_tool.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-ports-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUNetworkProbeFailing', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:port_errors
      expr: |-
        # Damaged packets in 10 minutes.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (
              (
                max by (cluster, instance, id, vdie_id, kind) (
                  label_replace(
                    {
                      __name__=~"npu_chip_(info_rx_fcs_num|mac_rx_bad_pkt_num|mac_tx_bad_pkt_num|roce_rx_err_pkt_num|roce_tx_err_pkt_num|roce_verification_err_num)"
                    },
                    "kind", "$1", "__name__", "(.+)"
                  )
                ) >= 0
              )
              - (
                max by (cluster, instance, id, vdie_id, kind) (
                  label_replace(
                    {
                      __name__=~"npu_chip_(info_rx_fcs_num|mac_rx_bad_pkt_num|mac_tx_bad_pkt_num|roce_rx_err_pkt_num|roce_tx_err_pkt_num|roce_verification_err_num)"
                    } offset 10m,
                    "kind", "$1", "__name__", "(.+)"
                  )
                ) >= 0
              )
            ) > 10
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:port_errors[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_mac_rx_bad_pkt_num)
            and on (cluster, instance, id, vdie_id) npu_chip_mac_rx_bad_pkt_num offset 10m
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUPortErrors
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:port_errors[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "20m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The port of NPU {{ $labels.device }} on {{ $labels.node }} keeps seeing damaged packets.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          {{ $value | humanize }} in 10 minutes, above 10. Check its fibre and optical module.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-ports-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUPortErrors', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:retransmitted
      expr: |-
        # The share of packets sent twice.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            (
              (
                max by (cluster, instance, id, vdie_id) (npu_chip_roce_new_pkt_rty_num)
                - max by (cluster, instance, id, vdie_id) (npu_chip_roce_new_pkt_rty_num offset 10m)
              )
              / (
                (
                  max by (cluster, instance, id, vdie_id) (npu_chip_roce_tx_all_pkt_num)
                  - max by (cluster, instance, id, vdie_id) (npu_chip_roce_tx_all_pkt_num offset 10m)
                ) > 0
              )
            ) > 0.001
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:retransmitted[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_roce_tx_all_pkt_num)
            and on (cluster, instance, id, vdie_id) npu_chip_roce_tx_all_pkt_num offset 10m
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPURetransmissionsHigh
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:retransmitted[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "20m"
      labels:
        severity: info
        catalog: ascend
      annotations:
        summary: >-
          NPU {{ $labels.device }} of {{ $labels.node }} sends many RoCE packets twice.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          It repeats {{ $value | humanizePercentage }} of its packets, above 0.1%. Look for drops in the fabric.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-ports-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPURetransmissionsHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:hccs_errors
      expr: |-
        # CRC errors of HCCS links in 10 minutes.
        max by (cluster, node, device, vdie_id, kind) (
          label_replace(label_replace(
            (
              (
                max by (cluster, instance, id, vdie_id, kind) (
                  label_replace(
                    {__name__=~"npu_chip_info_hccs_statistic_info_crc_err_cnt_(0|1|2|3|4|5|6|7)"},
                    "kind", "$1", "__name__", "(.+)"
                  )
                ) >= 0
              )
              - (
                max by (cluster, instance, id, vdie_id, kind) (
                  label_replace(
                    {__name__=~"npu_chip_info_hccs_statistic_info_crc_err_cnt_(0|1|2|3|4|5|6|7)"} offset 10m,
                    "kind", "$1", "__name__", "(.+)"
                  )
                ) >= 0
              )
            ) > 10
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id, kind) (last_over_time(dashgen:ascend_chip:hccs_errors[15m]) > -Inf)
          and on (cluster, node, device, vdie_id, kind) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id, kind) (
              label_replace(
                {__name__=~"npu_chip_info_hccs_statistic_info_crc_err_cnt_(0|1|2|3|4|5|6|7)"},
                "kind", "$1", "__name__", "(.+)"
              )
            ) >= 0
            and max by (cluster, instance, id, vdie_id, kind) (
              label_replace(
                {__name__=~"npu_chip_info_hccs_statistic_info_crc_err_cnt_(0|1|2|3|4|5|6|7)"} offset 10m,
                "kind", "$1", "__name__", "(.+)"
              )
            ) >= 0
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUHCCSErrors
      expr: |-
        max by (cluster, node, device, vdie_id, link, model) (
          label_replace(
            max by (cluster, node, device, vdie_id, kind) (
              last_over_time(dashgen:ascend_chip:hccs_errors[15m]) > -Inf
            )
            * on (cluster, node, device, vdie_id) group_left (model)
              topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info),
            "link", "$1", "kind", ".*_(.)"
          )
        )
      for: "20m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          HCCS link {{ $labels.link }} of NPU {{ $labels.device }} on {{ $labels.node }} keeps seeing CRC errors.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          {{ $value | humanize }} in 10 minutes, above 10. Plan to drain the node.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-hardware-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUHCCSErrors', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:sio_errors
      expr: |-
        # Die-to-die CRC errors in 10 minutes.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (
              (
                max by (cluster, instance, id, vdie_id, kind) (
                  label_replace(
                    {__name__=~"npu_chip_info_sio_crc_(rx_err_cnt|tx_err_cnt)"},
                    "kind", "$1", "__name__", "(.+)"
                  )
                ) >= 0
              )
              - (
                max by (cluster, instance, id, vdie_id, kind) (
                  label_replace(
                    {__name__=~"npu_chip_info_sio_crc_(rx_err_cnt|tx_err_cnt)"} offset 10m,
                    "kind", "$1", "__name__", "(.+)"
                  )
                ) >= 0
              )
            ) > 10
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:sio_errors[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (
              max by (cluster, instance, id, vdie_id, kind) (
                label_replace(
                  {__name__=~"npu_chip_info_sio_crc_(rx_err_cnt|tx_err_cnt)"},
                  "kind", "$1", "__name__", "(.+)"
                )
              ) >= 0
              and max by (cluster, instance, id, vdie_id, kind) (
                label_replace(
                  {__name__=~"npu_chip_info_sio_crc_(rx_err_cnt|tx_err_cnt)"} offset 10m,
                  "kind", "$1", "__name__", "(.+)"
                )
              ) >= 0
            )
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
  - name: dashgen-ascend-4
    rules:
    - alert: NPUSIOErrors
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:sio_errors[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "20m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The die-to-die link of NPU {{ $labels.device }} on {{ $labels.node }} keeps seeing CRC errors.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          {{ $value | humanize }} in 10 minutes, above 10. Plan to drain the node.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-hardware-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUSIOErrors', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:last_fitted
      expr: |-
        # When optical modules that went were last there.
        topk by (cluster, node, device, vdie_id) (1,
          max by (cluster, node, device, vdie_id, model) (
            label_replace(label_replace(label_replace(
              (
                max by (cluster, instance, id, vdie_id, model_name) (npu_chip_optical_state offset 5m) == 1
                unless on (cluster, instance, id, vdie_id)
                  max by (cluster, instance, id, vdie_id) (npu_chip_optical_state) == 1
              ) * 0 + time(),
              "node", "$1", "instance", "(.*)"),
              "device", "$1", "id", "(.*)"),
              "model", "$1", "model_name", "(.*)"
            )
          )
          or on (cluster, node, device, vdie_id)
            max by (cluster, node, device, vdie_id, model) (last_over_time(dashgen:ascend_chip:last_fitted[30m]))
            > time() - 90000
        )
    - record: dashgen:ascend_chip:module_gone
      expr: |-
        # Ports that had an optical module and have none.
        (
          max by (cluster, node, device, vdie_id) (
            label_replace(label_replace(
              max by (cluster, instance, id, vdie_id) (npu_chip_optical_state) == 0,
              "node", "$1", "instance", "(.*)"),
              "device", "$1", "id", "(.*)"
            )
          )
          and on (cluster, node, device, vdie_id) dashgen:ascend_chip:last_fitted
          and on (cluster, node)
            label_replace(max by (cluster, instance) (machine_npu_nums), "node", "$1", "instance", "(.*)")
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:module_gone[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_optical_state)
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUOpticalModuleMissing
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:module_gone[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The optical module of NPU {{ $labels.device }} on {{ $labels.node }} has gone.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          It was pulled or has failed. Reseat or replace it.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-ports-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalModuleMissing', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:light_in_low
      expr: |-
        # The worst lane of each port that receives little light.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            (
              min by (cluster, instance, id, vdie_id) (
                max by (cluster, instance, id, vdie_id, lane) (
                  label_replace({__name__=~"npu_chip_optical_rx_power_(0|1|2|3)"}, "lane", "$1", "__name__", "(.+)")
                )
              ) < 0.6
              and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_optical_state) == 1
              and on (cluster, instance, id) (
                max by (cluster, instance, id) (npu_chip_link_up_num) > 0
                or max by (cluster, instance, id) (npu_chip_info_link_status) == 1
              )
              and on (cluster, instance) machine_npu_nums
            ) / 1000,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:light_in_low[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_optical_state)
            and on (cluster, instance, id) npu_chip_info_link_status
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUOpticalReceiveLow
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:light_in_low[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The port of NPU {{ $labels.device }} on {{ $labels.node }} receives little light.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          A lane is past the limit of 0.6 mW; the node's ports page shows which. Clean and reseat the fibre at both
          ends. Then swap the fibre, the module and the switch port, one at a time.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-ports-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalReceiveLow', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:light_in_very_low
      expr: |-
        # The worst lane of each port that receives almost no light.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            (
              min by (cluster, instance, id, vdie_id) (
                max by (cluster, instance, id, vdie_id, lane) (
                  label_replace({__name__=~"npu_chip_optical_rx_power_(0|1|2|3)"}, "lane", "$1", "__name__", "(.+)")
                )
              ) < 0.1445
              and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_optical_state) == 1
              and on (cluster, instance, id) (
                max by (cluster, instance, id) (npu_chip_link_up_num) > 0
                or max by (cluster, instance, id) (npu_chip_info_link_status) == 1
              )
              and on (cluster, instance) machine_npu_nums
            ) / 1000,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:light_in_very_low[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_optical_state)
            and on (cluster, instance, id) npu_chip_info_link_status
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUOpticalReceiveVeryLow
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:light_in_very_low[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The port of NPU {{ $labels.device }} on {{ $labels.node }} receives almost no light.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          A lane is past the limit of 0.1445 mW; the node's ports page shows which. Clean and reseat the fibre at both
          ends. Then swap the fibre, the module and the switch port, one at a time.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-ports-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalReceiveVeryLow', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:light_in_high
      expr: |-
        # The worst lane of each port that receives too much light.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            (
              max by (cluster, instance, id, vdie_id) ({__name__=~"npu_chip_optical_rx_power_(0|1|2|3)"}) > 2.3
              and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_optical_state) == 1
              and on (cluster, instance, id) (
                max by (cluster, instance, id) (npu_chip_link_up_num) > 0
                or max by (cluster, instance, id) (npu_chip_info_link_status) == 1
              )
              and on (cluster, instance) machine_npu_nums
            ) / 1000,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:light_in_high[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_optical_state)
            and on (cluster, instance, id) npu_chip_info_link_status
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUOpticalReceiveHigh
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:light_in_high[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The port of NPU {{ $labels.device }} on {{ $labels.node }} receives too much light.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          A lane is past the limit of 2.3 mW; the node's ports page shows which. Check that the modules at both ends are
          of one type, and replace the far one if it sends too much.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-ports-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalReceiveHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:light_out_low
      expr: |-
        # The worst lane of each port that sends too little light.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            (
              min by (cluster, instance, id, vdie_id) (
                max by (cluster, instance, id, vdie_id, lane) (
                  label_replace({__name__=~"npu_chip_optical_tx_power_(0|1|2|3)"}, "lane", "$1", "__name__", "(.+)")
                )
              ) < 0.2
              and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_optical_state) == 1
              and on (cluster, instance, id) (
                max by (cluster, instance, id) (npu_chip_link_up_num) > 0
                or max by (cluster, instance, id) (npu_chip_info_link_status) == 1
              )
              and on (cluster, instance) machine_npu_nums
            ) / 1000,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:light_out_low[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_optical_state)
            and on (cluster, instance, id) npu_chip_info_link_status
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUOpticalSendLow
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:light_out_low[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The port of NPU {{ $labels.device }} on {{ $labels.node }} sends too little light.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          A lane is past the limit of 0.2 mW; the node's ports page shows which. Reseat the module, and replace it if
          the reading stays.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-ports-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalSendLow', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_chip:light_out_high
      expr: |-
        # The worst lane of each port that sends too much light.
        max by (cluster, node, device, vdie_id) (
          label_replace(label_replace(
            (
              max by (cluster, instance, id, vdie_id) ({__name__=~"npu_chip_optical_tx_power_(0|1|2|3)"}) > 2.5
              and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_optical_state) == 1
              and on (cluster, instance, id) (
                max by (cluster, instance, id) (npu_chip_link_up_num) > 0
                or max by (cluster, instance, id) (npu_chip_info_link_status) == 1
              )
              and on (cluster, instance) machine_npu_nums
            ) / 1000,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:light_out_high[15m]) > -Inf)
          and on (cluster, node, device, vdie_id) label_replace(label_replace(
            max by (cluster, instance, id, vdie_id) (npu_chip_optical_state)
            and on (cluster, instance, id) npu_chip_info_link_status
            and on (cluster, instance) machine_npu_nums,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        ) - Inf
    - alert: NPUOpticalSendHigh
      expr: |-
        max by (cluster, node, device, vdie_id) (last_over_time(dashgen:ascend_chip:light_out_high[15m]) > -Inf)
        * on (cluster, node, device, vdie_id) group_left (model)
          topk by (cluster, node, device, vdie_id) (1, dashgen:ascend_chip:info)
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          The port of NPU {{ $labels.device }} on {{ $labels.node }} sends too much light.
          {{- range printf "topk(1, dashgen:ascend_exporter:node_name{cluster=%q, node=%q, kubernetes_node!=%q})"
          $labels.cluster $labels.node $labels.node | query }} The node is {{ .Labels.kubernetes_node }}.{{ end }}
        description: >-
          A lane is past the limit of 2.5 mW; the node's ports page shows which. Reseat the module, and replace it if
          the reading stays.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:ascend_chip:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-ascend-ports-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalSendHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
