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
    - alert: NPUFaultCodeFatal
      expr: |-
        max by (cluster, node, device, model, code) (
          label_replace(label_replace(label_replace(
            label_replace(label_replace(
              # The code in hexadecimal.
              max by (cluster, instance, id, model_name, code) (
                label_join(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(
                  label_replace(label_replace(label_replace(
                    count_values by (cluster, instance, id, model_name) ("code",
                      (
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) > 0
                      )
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 16
                      ) * 84
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 256
                      ) * 8400
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 4096
                      ) * 840000
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 65536
                      ) * 84000000
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 1048576
                      ) * 8400000000
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 16777216
                      ) * 840000000000
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 268435456
                      ) * 84000000000000 + 2020202020202020
                    ),
                    "code", "$1 ABCDEF", "code", "(.+)"),
                    "hex0", "0x$1$2$3$4$5$6$7", "code",
                    ".{0}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                    "hex1", "$1$2$3$4$5$6$7", "code",
                    ".{2}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"
                  ),
                  "hex2", "$1$2$3$4$5$6$7", "code",
                  ".{4}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "hex3", "$1$2$3$4$5$6$7", "code",
                  ".{6}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "hex4", "$1$2$3$4$5$6$7", "code",
                  ".{8}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "hex5", "$1$2$3$4$5$6$7", "code",
                  ".{10}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "hex6", "$1$2$3$4$5$6$7", "code",
                  ".{12}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "hex7", "$1$2$3$4$5$6$7", "code",
                  ".{14}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "code", "", "hex0", "hex1", "hex2", "hex3", "hex4", "hex5", "hex6", "hex7"
                )
              ),
              "unmatched_code", "1", "", ""),
              "unmatched_code", "", "code", "0x40F84E00|0x80E0020B|0x80E18402"
            )
            and on (unmatched_code) vector(1),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "1m"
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
        description: The chip must be reset or taken out of service. Drain the node.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUFaultCodeFatal', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUFaultCode
      expr: |-
        max by (cluster, node, device, model, code) (
          label_replace(label_replace(label_replace(
            label_replace(label_replace(
              # The code in hexadecimal.
              max by (cluster, instance, id, model_name, code) (
                label_join(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(
                  label_replace(label_replace(label_replace(
                    count_values by (cluster, instance, id, model_name) ("code",
                      (
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) > 0
                      )
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 16
                      ) * 84
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 256
                      ) * 8400
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 4096
                      ) * 840000
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 65536
                      ) * 84000000
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 1048576
                      ) * 8400000000
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 16777216
                      ) * 840000000000
                      + floor(
                        max by (cluster, instance, id, slot, model_name) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) / 268435456
                      ) * 84000000000000 + 2020202020202020
                    ),
                    "code", "$1 ABCDEF", "code", "(.+)"),
                    "hex0", "0x$1$2$3$4$5$6$7", "code",
                    ".{0}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                    "hex1", "$1$2$3$4$5$6$7", "code",
                    ".{2}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"
                  ),
                  "hex2", "$1$2$3$4$5$6$7", "code",
                  ".{4}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "hex3", "$1$2$3$4$5$6$7", "code",
                  ".{6}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "hex4", "$1$2$3$4$5$6$7", "code",
                  ".{8}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "hex5", "$1$2$3$4$5$6$7", "code",
                  ".{10}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "hex6", "$1$2$3$4$5$6$7", "code",
                  ".{12}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "hex7", "$1$2$3$4$5$6$7", "code",
                  ".{14}(?:2(.)|30.*(A)|31.*(B)|32.*(C)|33.*(D)|34.*(E)|35.*(F)).*"),
                  "code", "", "hex0", "hex1", "hex2", "hex3", "hex4", "hex5", "hex6", "hex7"
                )
              ),
              "unmatched_code", "1", "", ""),
              "unmatched_code", "", "code", "0x40F84E00|0x80E0020B|0x80E18402|0x80E18401|0x81078603"
            )
            unless on (unmatched_code) vector(1),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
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
        description: The code has stood for some minutes. Read its level and text with npu-smi info -t health.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUFaultCode', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUUnhealthy
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, model_name) (npu_chip_info_health_status) == 0,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "6m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The driver reports NPU {{ $labels.device }} of {{ $labels.node }} as unhealthy.
        description: The alarm may be minor or critical. Read its level and code with npu-smi info -t health.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUUnhealthy', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUHealthUnreadable
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, model_name) (npu_chip_info_health_status) == -1,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "15m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The health of NPU {{ $labels.device }} on {{ $labels.node }} cannot be read.
        description: A fault of this chip would go unseen. Run npu-smi info, and read the exporter's log.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUHealthUnreadable', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_device_9215eb:seen
      expr: |-
        # The devices that report now.
        max by (cluster, node, device, job, instance, model) (
          label_replace(label_replace(label_replace(
            group by (cluster, instance, id, job, model_name) (npu_chip_info_health_status),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
    - record: dashgen:ascend_device_9215eb:last_seen
      expr: |-
        # When each device last reported.
        topk by (cluster, node, device) (1,
          max by (cluster, node, device, job, instance, model) (dashgen:ascend_device_9215eb:seen) * 0 + time()
          or on (cluster, node, device) max by (cluster, node, device, job, instance, model) (
            last_over_time(dashgen:ascend_device_9215eb:last_seen[30m])
          ) > time() - 90000
        )
    - record: dashgen:ascend_exporter_60bfbe:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left (node) label_replace(
              topk by (cluster, job, instance) (1, group by (cluster, job, instance) (npu_chip_info_health_status)),
              "node", "$1", "instance", "(.*)"
            ) * 0
          ) + time()
          or on (cluster, job, instance, namespace, pod, container) (
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:ascend_exporter_60bfbe:last_served[30m])
            ) > time() - 90000
            or on (cluster, job, instance, namespace, pod, container) (
              max by (cluster, job, instance, namespace, pod, container, node) (
                last_over_time(dashgen:ascend_exporter_60bfbe:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:ascend_exporter_60bfbe:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container, node) (
            dashgen:ascend_exporter_60bfbe:last_served
          )
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or on (cluster, job, instance, namespace, pod, container) (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:ascend_exporter_60bfbe:last_served
            unless on (cluster, namespace, pod) (
              dashgen:ascend_exporter_60bfbe:last_served and on (cluster, job, instance, namespace, pod, container) up
            )
          ) * 0
        )
    - record: dashgen:ascend_exporter_60bfbe:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:ascend_exporter_60bfbe:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:ascend_exporter_60bfbe:empty[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - record: dashgen:ascend_exporter_60bfbe:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:ascend_exporter_60bfbe:targets[15m])
            )
          )
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:ascend_exporter_60bfbe:empty[15m])
            ) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:ascend_exporter_60bfbe:dead[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - record: dashgen:ascend_device_9215eb:node_seen
      expr: |-
        # When each node last reported, unless it has left the fleet.
        max by (cluster, node) (dashgen:ascend_device_9215eb:last_seen) > time() - 900
        or (
          max by (cluster, node) (dashgen:ascend_device_9215eb:last_seen)
          and on (cluster, node) (
            max by (cluster, job, instance, node) (last_over_time(dashgen:ascend_exporter_60bfbe:dead[15m])) > -Inf
            or on (cluster, job, instance)
              max by (cluster, job, instance, node) (last_over_time(dashgen:ascend_exporter_60bfbe:empty[15m])) > -Inf
          )
        )
    - record: dashgen:ascend_device_9215eb:first_seen
      expr: |-
        # Since when each device has been on its node.
        (
          max by (cluster, node, device) (dashgen:ascend_device_9215eb:last_seen) * 0
          + max by (cluster, node, device) (min_over_time(dashgen:ascend_device_9215eb:first_seen[30m]))
        )
        or max by (cluster, node, device) (dashgen:ascend_device_9215eb:last_seen) * 0 + time()
    - record: dashgen:ascend_device_9215eb:info
      expr: |-
        # The devices that the site has, lost ones included.
        (
          (
            max by (cluster, node, device, job, instance, model) (dashgen:ascend_device_9215eb:last_seen)
            # A device that reports now was there already.
            >= on (cluster, node) group_left () min by (cluster, node) (
              max by (cluster, node, device) (dashgen:ascend_device_9215eb:first_seen)
              and (
                max by (cluster, node, device) (dashgen:ascend_device_9215eb:last_seen)
                >= on (cluster, node) group_left () max by (cluster, node) (dashgen:ascend_device_9215eb:node_seen)
              )
            )
          )
          # A newer device has taken its place.
          unless on (cluster, node, device) (
            max by (cluster, node, device) (dashgen:ascend_device_9215eb:last_seen)
            < max by (cluster, node, device) (dashgen:ascend_device_9215eb:first_seen)
          )
        ) * 0 + 1
    - record: dashgen:ascend_device_9215eb:lost
      expr: |-
        # Devices that have gone from a node that reports.
        (
          max by (cluster, node, device, job, instance, model) (dashgen:ascend_device_9215eb:last_seen)
          < on (cluster, node) group_left () max by (cluster, node) (dashgen:ascend_device_9215eb:node_seen) - 180
        )
        and on (cluster, node, device) dashgen:ascend_device_9215eb:info
    - alert: NPULost
      expr: |-
        (
          max by (cluster, node, device, model) (dashgen:ascend_device_9215eb:lost)
          or on (cluster, node, device) (
            max by (cluster, node, device, model) (dashgen:ascend_device_9215eb:info)
            and on (cluster, node)
              max by (cluster, node) (last_over_time(dashgen:ascend_exporter_60bfbe:empty[15m])) > -Inf
          )
        )
        unless on (cluster, node) label_replace(
          max by (cluster, instance) (machine_npu_nums) > 0 unless on (cluster, instance) npu_chip_info_health_status,
          "node", "$1", "instance", "(.*)"
        )
      for: "5m"
      labels:
        severity: critical
        catalog: ascend
      annotations:
        summary: NPU {{ $labels.device }} of {{ $labels.node }} has disappeared.
        description: The exporter answers but no longer reports this chip. Drain the node and run npu-smi info.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPULost', cluster=%q, node=%q, device=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:ascend_exporter_3f999b:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left (node) label_replace(
              topk by (cluster, job, instance) (1, group by (cluster, job, instance) (machine_npu_nums)),
              "node", "$1", "instance", "(.*)"
            ) * 0
          ) + time()
          or on (cluster, job, instance, namespace, pod, container) (
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:ascend_exporter_3f999b:last_served[30m])
            ) > time() - 90000
            or on (cluster, job, instance, namespace, pod, container) (
              max by (cluster, job, instance, namespace, pod, container, node) (
                last_over_time(dashgen:ascend_exporter_3f999b:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:ascend_exporter_3f999b:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container, node) (
            dashgen:ascend_exporter_3f999b:last_served
          )
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or on (cluster, job, instance, namespace, pod, container) (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:ascend_exporter_3f999b:last_served
            unless on (cluster, namespace, pod) (
              dashgen:ascend_exporter_3f999b:last_served and on (cluster, job, instance, namespace, pod, container) up
            )
          ) * 0
        )
    - record: dashgen:ascend_exporter_3f999b:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:ascend_exporter_3f999b:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:ascend_exporter_3f999b:empty[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - record: dashgen:ascend_exporter_3f999b:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:ascend_exporter_3f999b:targets[15m])
            )
          )
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:ascend_exporter_3f999b:empty[15m])
            ) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:ascend_exporter_3f999b:dead[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - alert: NPUExporterDown
      expr: max by (cluster, job, instance, node) (last_over_time(dashgen:ascend_exporter_3f999b:dead[15m])) > -Inf
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: NPU-Exporter at {{ $labels.instance }} is not answering.
        description: No NPU alert can fire for this node. Check that it is up, then the exporter's pod and log.
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-ascend?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUExporterDown', cluster=%q, node=%q, instance=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.instance | query }}{{ printf "%.0f000" .Value }}{{ end }}
  - name: dashgen-ascend-2
    rules:
    - alert: NPUReadingsStale
      expr: |-
        max by (cluster, node) (
          label_replace(
            max by (cluster, instance) (machine_npu_nums) > 0
            unless on (cluster, instance) npu_chip_info_health_status,
            "node", "$1", "instance", "(.*)"
          )
        )
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: No chip of {{ $labels.node }} has a current reading.
        description: >-
          The exporter answers and counts {{ $value | humanize }} chips. Check the node's clock, then whether npu-smi
          hangs.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUReadingsStale', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUAllocatedButIdle
      expr: |-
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
            ) < 5,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "pod", "$1", "pod_name", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        ) / 100
      for: "25m"
      labels:
        severity: info
        catalog: ascend
      annotations:
        summary: >-
          Pod {{ $labels.namespace }}/{{ $labels.pod }} holds NPU {{ $labels.device }} of {{ $labels.node }} without
          using it.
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
    - alert: NPUUncorrectedECC
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, model_name) (npu_chip_info_hbm_ecc_double_bit_error_cnt) > 0,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "1m"
      labels:
        severity: critical
        catalog: ascend
      annotations:
        summary: NPU {{ $labels.device }} of {{ $labels.node }} has had an uncorrectable memory error.
        description: >-
          The count since boot is {{ $value | humanize }}. Restart the job from a checkpoint, and drain and reboot the
          node.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUUncorrectedECC', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUHBMWornOut
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, model_name) (npu_chip_info_hbm_ecc_double_bit_isolated_pages_cnt) >= 64,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The HBM of NPU {{ $labels.device }} on {{ $labels.node }} is worn out.
        description: It has retired {{ $value | humanize }} pages, and the limit is 64. Have the chip replaced.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUHBMWornOut', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUHBMPagesRetired
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, model_name) (npu_chip_info_hbm_ecc_double_bit_isolated_pages_cnt) >= 16
            or on (cluster, instance, id) max by (cluster, instance, id, model_name) (
              label_replace(label_replace(
                count_values by (cluster, instance, id, model_name) ("code",
                  max by (cluster, instance, id, slot, model_name) (
                    label_replace(
                      {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                      "slot", "$1", "__name__", "(.+)"
                    )
                  ) > 0
                ),
                "unmatched_code", "1", "", ""),
                "unmatched_code", "", "code", "2162263041"
              )
              and on (unmatched_code) vector(1)
            ),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "10m"
      labels:
        severity: info
        catalog: ascend
      annotations:
        summary: The HBM of NPU {{ $labels.device }} on {{ $labels.node }} is wearing.
        description: It has retired 16 or more pages, or the driver says so. Have a spare ready.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUHBMPagesRetired', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUTemperatureHigh
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, model_name) (npu_chip_info_temperature) > 90,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "6m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: NPU {{ $labels.device }} of {{ $labels.node }} is too hot.
        description: It is at {{ $value | humanize }} °C, above 90 °C. Check the node's fans and airflow.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUTemperatureHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUHBMTemperatureHigh
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, model_name) (npu_chip_info_hbm_temperature) > 95,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "6m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The HBM of NPU {{ $labels.device }} on {{ $labels.node }} is too hot.
        description: It is at {{ $value | humanize }} °C, above 95 °C. Check the node's fans and airflow.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUHBMTemperatureHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPULinkDown
      expr: |-
        max by (cluster, node, device, udie, port, model) (
          label_replace(label_replace(label_replace(
            (
              (
                max by (cluster, instance, id, udie, port, model_name) (npu_chip_info_link_status) == 0
                and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_link_up_num) > 0
              )
              or on (cluster, instance, id, udie, port) (
                max by (cluster, instance, id, udie, port, model_name) (npu_chip_info_link_status) == 0
                and on (cluster, instance, id, udie, port)
                  max by (cluster, instance, id, udie, port) (max_over_time(npu_chip_info_link_status[25h])) == 1
              )
            )
            unless on (cluster, instance)
              (present_over_time(machine_npu_nums[10m]) unless on (cluster, instance) machine_npu_nums),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: critical
        catalog: ascend
      annotations:
        summary: A port of NPU {{ $labels.device }} on {{ $labels.node }} is down.
        description: >-
          It was up before. Jobs that span nodes cannot use this chip. Check the cable and the switch port.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPULinkDown', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPULinkFlapping
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            (
              max by (cluster, instance, id, model_name) (npu_chip_link_up_num)
              - on (cluster, instance, id) group_left ()
                min by (cluster, instance, id) (min_over_time(npu_chip_link_up_num[24h]))
            ) >= 5
            and on (cluster, instance, id) (
              max by (cluster, instance, id) (npu_chip_link_up_num)
              - min by (cluster, instance, id) (min_over_time(npu_chip_link_up_num[25m]))
            ) > 0,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "6m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The port of NPU {{ $labels.device }} on {{ $labels.node }} is flapping.
        description: It has come up {{ $value | humanize }} times in 24 hours. Check its fibre and optical module.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPULinkFlapping', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUNetworkProbeFailing
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, model_name) (npu_chip_info_network_status) == 0
            and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_info_link_status) == 1,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: NPU {{ $labels.device }} of {{ $labels.node }} cannot reach its RoCE network.
        description: The port is up, but its probe fails. Check its address, gateway and probe target with hccn_tool.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUNetworkProbeFailing', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUPortErrors
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, model_name) (
              label_replace(
                max by (cluster, instance, id, model_name) (increase(npu_chip_info_rx_fcs_num[10m])),
                "counter", "0", "", ""
              )
              or on (cluster, instance, id, counter) (
                label_replace(
                  max by (cluster, instance, id, model_name) (increase(npu_chip_mac_rx_bad_pkt_num[10m])),
                  "counter", "1", "", ""
                )
                or on (cluster, instance, id, counter) label_replace(
                  max by (cluster, instance, id, model_name) (increase(npu_chip_mac_tx_bad_pkt_num[10m])),
                  "counter", "2", "", ""
                )
                or on (cluster, instance, id, counter) label_replace(
                  max by (cluster, instance, id, model_name) (increase(npu_chip_roce_rx_err_pkt_num[10m])),
                  "counter", "3", "", ""
                )
                or on (cluster, instance, id, counter) label_replace(
                  max by (cluster, instance, id, model_name) (increase(npu_chip_roce_tx_err_pkt_num[10m])),
                  "counter", "4", "", ""
                )
                or on (cluster, instance, id, counter) label_replace(
                  max by (cluster, instance, id, model_name) (increase(npu_chip_roce_verification_err_num[10m])),
                  "counter", "5", "", ""
                )
              )
            ) > 10,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "15m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The port of NPU {{ $labels.device }} on {{ $labels.node }} keeps seeing damaged packets.
        description: About {{ $value | humanize }} in 10 minutes, above 10. Check its fibre and optical module.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUPortErrors', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPURetransmissionsHigh
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            (
              max by (cluster, instance, id, model_name) (rate(npu_chip_roce_new_pkt_rty_num[5m]))
              / on (cluster, instance, id) group_left ()
                (max by (cluster, instance, id) (rate(npu_chip_roce_tx_all_pkt_num[5m])) > 0)
            ) > 0.001,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "15m"
      labels:
        severity: info
        catalog: ascend
      annotations:
        summary: NPU {{ $labels.device }} of {{ $labels.node }} sends many RoCE packets twice.
        description: >-
          It repeats {{ $value | humanizePercentage }} of its packets, above 0.1%. Look for drops in the fabric.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPURetransmissionsHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUHCCSErrors
      expr: |-
        max by (cluster, node, device, link, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, link, model_name) (
              label_replace(
                increase((npu_chip_info_hccs_statistic_info_crc_err_cnt_0 >= 0)[10m:1m]),
                "link", "0", "", ""
              )
              or label_replace(
                increase((npu_chip_info_hccs_statistic_info_crc_err_cnt_1 >= 0)[10m:1m]),
                "link", "1", "", ""
              )
              or label_replace(
                increase((npu_chip_info_hccs_statistic_info_crc_err_cnt_2 >= 0)[10m:1m]),
                "link", "2", "", ""
              )
              or label_replace(
                increase((npu_chip_info_hccs_statistic_info_crc_err_cnt_3 >= 0)[10m:1m]),
                "link", "3", "", ""
              )
              or label_replace(
                increase((npu_chip_info_hccs_statistic_info_crc_err_cnt_4 >= 0)[10m:1m]),
                "link", "4", "", ""
              )
              or label_replace(
                increase((npu_chip_info_hccs_statistic_info_crc_err_cnt_5 >= 0)[10m:1m]),
                "link", "5", "", ""
              )
              or label_replace(
                increase((npu_chip_info_hccs_statistic_info_crc_err_cnt_6 >= 0)[10m:1m]),
                "link", "6", "", ""
              )
              or label_replace(
                increase((npu_chip_info_hccs_statistic_info_crc_err_cnt_7 >= 0)[10m:1m]),
                "link", "7", "", ""
              )
            ) > 10,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "15m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: >-
          HCCS link {{ $labels.link }} of NPU {{ $labels.device }} on {{ $labels.node }} keeps seeing CRC errors.
        description: About {{ $value | humanize }} in 10 minutes, above 10. Plan to drain the node.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUHCCSErrors', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUSIOErrors
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, model_name) (
              label_replace(
                max by (cluster, instance, id, model_name) (increase(npu_chip_info_sio_crc_rx_err_cnt[10m])),
                "counter", "0", "", ""
              )
              or on (cluster, instance, id, counter) label_replace(
                max by (cluster, instance, id, model_name) (increase(npu_chip_info_sio_crc_tx_err_cnt[10m])),
                "counter", "1", "", ""
              )
            ) > 10,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "15m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The die-to-die link of NPU {{ $labels.device }} on {{ $labels.node }} keeps seeing CRC errors.
        description: About {{ $value | humanize }} in 10 minutes, above 10. Plan to drain the node.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUSIOErrors', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUOpticalModuleMissing
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            max by (cluster, instance, id, model_name) (npu_chip_optical_state) == 0
            and on (cluster, instance, id)
              max by (cluster, instance, id) (max_over_time(npu_chip_optical_state[25h])) == 1,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The optical module of NPU {{ $labels.device }} on {{ $labels.node }} has gone.
        description: It was pulled or has failed. Reseat or replace it.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalModuleMissing', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUOpticalReceiveLow
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            min by (cluster, instance, id, model_name) (
              max by (cluster, instance, id, lane, model_name) (
                label_replace(npu_chip_optical_rx_power_0, "lane", "0", "", "")
                or label_replace(npu_chip_optical_rx_power_1, "lane", "1", "", "")
                or label_replace(npu_chip_optical_rx_power_2, "lane", "2", "", "")
                or label_replace(npu_chip_optical_rx_power_3, "lane", "3", "", "")
              )
              and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_optical_state) == 1
              and on (cluster, instance, id) (
                max by (cluster, instance, id) (npu_chip_link_up_num) > 0
                or max by (cluster, instance, id) (npu_chip_info_link_status) == 1
              )
            ) < 0.6,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        ) / 1000
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The port of NPU {{ $labels.device }} on {{ $labels.node }} receives little light.
        description: >-
          A lane is past the limit of 0.6 mW; the node's ports page shows which. Clean and reseat the fibre at both
          ends. Then swap the fibre, the module and the switch port, one at a time.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalReceiveLow', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUOpticalReceiveVeryLow
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            min by (cluster, instance, id, model_name) (
              max by (cluster, instance, id, lane, model_name) (
                label_replace(npu_chip_optical_rx_power_0, "lane", "0", "", "")
                or label_replace(npu_chip_optical_rx_power_1, "lane", "1", "", "")
                or label_replace(npu_chip_optical_rx_power_2, "lane", "2", "", "")
                or label_replace(npu_chip_optical_rx_power_3, "lane", "3", "", "")
              )
              and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_optical_state) == 1
              and on (cluster, instance, id) (
                max by (cluster, instance, id) (npu_chip_link_up_num) > 0
                or max by (cluster, instance, id) (npu_chip_info_link_status) == 1
              )
            ) < 0.1445,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        ) / 1000
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The port of NPU {{ $labels.device }} on {{ $labels.node }} receives almost no light.
        description: >-
          A lane is past the limit of 0.1445 mW; the node's ports page shows which. Clean and reseat the fibre at both
          ends. Then swap the fibre, the module and the switch port, one at a time.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalReceiveVeryLow', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUOpticalReceiveHigh
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            (
              max by (cluster, instance, id, model_name) (
                label_replace(npu_chip_optical_rx_power_0, "lane", "0", "", "")
                or label_replace(npu_chip_optical_rx_power_1, "lane", "1", "", "")
                or label_replace(npu_chip_optical_rx_power_2, "lane", "2", "", "")
                or label_replace(npu_chip_optical_rx_power_3, "lane", "3", "", "")
              )
              and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_optical_state) == 1
              and on (cluster, instance, id) (
                max by (cluster, instance, id) (npu_chip_link_up_num) > 0
                or max by (cluster, instance, id) (npu_chip_info_link_status) == 1
              )
            ) > 2.3,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        ) / 1000
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The port of NPU {{ $labels.device }} on {{ $labels.node }} receives too much light.
        description: >-
          A lane is past the limit of 2.3 mW; the node's ports page shows which. Check that the modules at both ends are
          of one type, and replace the far one if it sends too much.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalReceiveHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUOpticalSendLow
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            min by (cluster, instance, id, model_name) (
              max by (cluster, instance, id, lane, model_name) (
                label_replace(npu_chip_optical_tx_power_0, "lane", "0", "", "")
                or label_replace(npu_chip_optical_tx_power_1, "lane", "1", "", "")
                or label_replace(npu_chip_optical_tx_power_2, "lane", "2", "", "")
                or label_replace(npu_chip_optical_tx_power_3, "lane", "3", "", "")
              )
              and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_optical_state) == 1
              and on (cluster, instance, id) (
                max by (cluster, instance, id) (npu_chip_link_up_num) > 0
                or max by (cluster, instance, id) (npu_chip_info_link_status) == 1
              )
            ) < 0.2,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        ) / 1000
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The port of NPU {{ $labels.device }} on {{ $labels.node }} sends too little light.
        description: >-
          A lane is past the limit of 0.2 mW; the node's ports page shows which. Reseat the module, and replace it if
          the reading stays.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalSendLow', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: NPUOpticalSendHigh
      expr: |-
        max by (cluster, node, device, model) (
          label_replace(label_replace(label_replace(
            (
              max by (cluster, instance, id, model_name) (
                label_replace(npu_chip_optical_tx_power_0, "lane", "0", "", "")
                or label_replace(npu_chip_optical_tx_power_1, "lane", "1", "", "")
                or label_replace(npu_chip_optical_tx_power_2, "lane", "2", "", "")
                or label_replace(npu_chip_optical_tx_power_3, "lane", "3", "", "")
              )
              and on (cluster, instance, id) max by (cluster, instance, id) (npu_chip_optical_state) == 1
              and on (cluster, instance, id) (
                max by (cluster, instance, id) (npu_chip_link_up_num) > 0
                or max by (cluster, instance, id) (npu_chip_info_link_status) == 1
              )
            ) > 2.5,
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        ) / 1000
      for: "10m"
      labels:
        severity: warning
        catalog: ascend
      annotations:
        summary: The port of NPU {{ $labels.device }} on {{ $labels.node }} sends too much light.
        description: >-
          A lane is past the limit of 2.5 mW; the node's ports page shows which. Reseat the module, and replace it if
          the reading stays.
        dashboard_path: >-
          /d/dashgen-ascend-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='NPUOpticalSendHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
  - name: dashgen-ascend-3
    rules:
    - record: dashgen:ascend:flagged
      expr: |-
        # Devices whose own metrics show a fault.
        max by (cluster, node, device) (
          label_replace(label_replace(
            group by (cluster, instance, id) (
              (
                max by (cluster, instance, id) (npu_chip_info_health_status) == 0
                or (
                  max by (cluster, instance, id) (
                    label_replace(label_replace(
                      count_values by (cluster, instance, id) ("code",
                        max by (cluster, instance, id, slot) (
                          label_replace(
                            {__name__=~"npu_chip_info_error_code(|_1|_2|_3|_4|_5|_6|_7|_8|_9)"},
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) > 0
                      ),
                      "unmatched_code", "1", "", ""),
                      "unmatched_code", "", "code", "1090014720|2162164235|2162263042"
                    )
                    and on (unmatched_code) vector(1)
                  )
                  or max by (cluster, instance, id) (npu_chip_info_hbm_ecc_double_bit_error_cnt) > 0
                )
              )
              unless on (cluster, instance)
                (present_over_time(machine_npu_nums[10m]) unless on (cluster, instance) machine_npu_nums)
            ),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "id", "(.*)"
          )
        )
    - record: dashgen:ascend:faulty
      expr: |-
        # 1 for each device that has a fault, is lost or has an alert, and 0 for each node without alerts.
        max by (cluster, node, device, model) (
          label_replace(
            group by (cluster, node, device, model_name) (
              (
                max by (cluster, node, device, model_name) (
                  label_replace(label_replace(
                    max by (cluster, instance, id, model_name) (npu_chip_info_health_status)
                    unless on (cluster, instance)
                      (present_over_time(machine_npu_nums[10m]) unless on (cluster, instance) machine_npu_nums),
                    "node", "$1", "instance", "(.*)"),
                    "device", "$1", "id", "(.*)"
                  )
                )
                and on (cluster, node, device) (
                  ALERTS{alertstate="firing", catalog="ascend", severity!="info", device!=""}
                  or dashgen:ascend:flagged
                )
              )
              or on (cluster, node, device) max by (cluster, node, device, model_name) (
                label_replace(
                  # An alert on a node's hardware counts for all its devices.
                  max by (cluster, node, id, model_name) (
                    label_replace(
                      max by (cluster, instance, id, model_name) (npu_chip_info_health_status)
                      unless on (cluster, instance)
                        (present_over_time(machine_npu_nums[10m]) unless on (cluster, instance) machine_npu_nums),
                      "node", "$1", "instance", "(.*)"
                    )
                  )
                  and on (cluster, node) ALERTS{alertstate="firing", catalog="ascend", severity!="info", device=""},
                  "device", "$1", "id", "(.*)"
                )
              )
            )
            or (
              (
                max by (cluster, node, device) (
                  ALERTS{alertstate="firing", catalog="ascend", severity!="info", device!=""}
                )
                unless on (cluster, node, device) label_replace(label_replace(
                  max by (cluster, instance, id) (npu_chip_info_health_status)
                  unless on (cluster, instance)
                    (present_over_time(machine_npu_nums[10m]) unless on (cluster, instance) machine_npu_nums),
                  "node", "$1", "instance", "(.*)"),
                  "device", "$1", "id", "(.*)"
                )
              )
              or (
                max by (cluster, node, model_name) (
                  label_replace(
                    group by (cluster, instance, model_name) (
                      max by (cluster, instance, model_name) (npu_chip_info_health_status)
                      unless on (cluster, instance)
                        (present_over_time(machine_npu_nums[10m]) unless on (cluster, instance) machine_npu_nums)
                    ),
                    "node", "$1", "instance", "(.*)"
                  )
                )
                unless on (cluster, node) ALERTS{alertstate="firing", catalog="ascend", severity!="info"}
              ) * 0
            ),
            "model", "$1", "model_name", "(.*)"
          )
        )
