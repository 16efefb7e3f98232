# Written by dashgen. Edits here are lost at the next build.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: dashgen-fabric
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: dashgen
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  groups:
  - name: dashgen-fabric
    rules:
    - record: dashgen:fabric_host:last_seen
      expr: |-
        # When each node_exporter last answered, and its node's name.
        topk by (cluster, instance) (1,
          max by (cluster, instance, node) (
            label_replace(label_replace(label_join(
              topk by (cluster, instance) (1,
                max by (cluster, instance, node, nodename) (node_uname_info)
                or on (cluster, instance) group by (cluster, instance, node) (
                  node_scrape_collector_success{collector="infiniband"} or node_infiniband_state_id
                )
              ),
              "joined_node", ":", "node", "nodename", "instance"),
              "node", "$1", "joined_node", "::(.*)"),
              "node", "$1", "joined_node", ":([^:]+):.*"
            )
          ) * 0 + time()
          or on (cluster, instance)
            max by (cluster, instance, node) (last_over_time(dashgen:fabric_host:last_seen[30m])) > time() - 90000
        )
    - record: dashgen:fabric_port:rate
      expr: |-
        # Each port's rate in bits a second, or 0 if it is not active.
        max by (cluster, node, device, port, board_id) (
          (
            (
              max by (cluster, instance, device, port) (node_infiniband_rate_bytes_per_second)
              and max by (cluster, instance, device, port) (node_infiniband_state_id) >= 4
            )
            or max by (cluster, instance, device, port) (node_infiniband_state_id) * 0
          )
          * on (cluster, instance, device) group_left (board_id) topk by (cluster, instance, device) (1,
            max by (cluster, instance, device, board_id) (
              node_infiniband_info{hca_type!~"MT(411[468]|412[0246]|41683)"}
            )
            or on (cluster, instance, device) (
              max by (cluster, instance, device, board_id) (node_infiniband_info)
              unless on (cluster, instance) node_infiniband_info{hca_type!~"MT(411[468]|412[0246]|41683)"}
            )
          )
          * on (cluster, instance) group_left (node)
            topk by (cluster, instance) (1, max by (cluster, instance, node) (dashgen:fabric_host:last_seen) * 0 + 1)
        ) * 8
    - record: dashgen:fabric_port:last_at_best
      expr: |-
        # When each port last had its best rate.
        topk by (cluster, node, device, port, board_id) (1,
          (
            max by (cluster, node, device, port, board_id) (dashgen:fabric_port:rate)
            >= max by (cluster, node, device, port, board_id) (dashgen:fabric_port:best_rate)
          ) * 0 + time()
          or max by (cluster, node, device, port, board_id) (last_over_time(dashgen:fabric_port:last_at_best[30m]))
          > time() - 90000
        )
    - record: dashgen:fabric_port:best_rate
      expr: |-
        # Each port's best rate of the last day.
        # -1 forgets a node that has left the fleet, or has none of the adapters that it had.
        (
          max by (cluster, node, device, port, board_id) (dashgen:fabric_port:best_rate) >= 0
          unless on (cluster, node) (
            (
              max by (cluster, instance, node) (dashgen:fabric_host:last_seen) > time() - 1800
              or on (cluster, instance) (
                max by (cluster, instance, node) (dashgen:fabric_host:last_seen)
                and on (cluster, instance) last_over_time(max by (cluster, instance) (up)[15m:5m])
              )
            )
            unless on (cluster, node) (
              dashgen:fabric_port:rate
              unless on (cluster, node) (
                dashgen:fabric_port:best_rate and on (cluster, node, device, port, board_id) dashgen:fabric_port:rate
              )
            )
          )
        ) * 0 - 1
        or (
          (
            max by (cluster, node, device, port, board_id) (dashgen:fabric_port:rate)
            > max by (cluster, node, device, port, board_id) (dashgen:fabric_port:best_rate)
          )
          or (
            max by (cluster, node, device, port, board_id) (last_over_time(dashgen:fabric_port:best_rate[30m])) >= 0
            and on (cluster, node, device, port, board_id) last_over_time(dashgen:fabric_port:last_at_best[30m])
          )
          or max by (cluster, node, device, port, board_id) (dashgen:fabric_port:rate)
        )
    - record: dashgen:fabric_port:down
      expr: |-
        # Ports that were active and now are not, or have gone, on a node that lists others.
        (
          max by (cluster, node, device, port) (dashgen:fabric_port:best_rate) > 0
          and on (cluster, node) dashgen:fabric_port:rate
          unless max by (cluster, node, device, port) (dashgen:fabric_port:rate) > 0
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, port) (last_over_time(dashgen:fabric_port:down[15m]) > -Inf)
          and on (cluster, node) dashgen:fabric_port:rate
        ) - Inf
    - alert: FabricPortDown
      expr: max by (cluster, node, device, port) (last_over_time(dashgen:fabric_port:down[15m]) > -Inf)
      for: "15m"
      labels:
        severity: critical
        catalog: fabric
      annotations:
        summary: Port {{ $labels.port }} of {{ $labels.device }} on {{ $labels.node }} is down.
        description: It was active, and now is not or has gone. Drain the node and run ibstat there.
        dashboard_path: >-
          /d/dashgen-fabric-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='FabricPortDown', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:fabric_port:slow
      expr: |-
        # Ports below their best rate.
        max by (cluster, node, device, port) (
          max by (cluster, node, device, port, board_id) (dashgen:fabric_port:rate) > 0
          < max by (cluster, node, device, port, board_id) (dashgen:fabric_port:best_rate)
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device, port) (last_over_time(dashgen:fabric_port:slow[15m]) > -Inf)
          and on (cluster, node) dashgen:fabric_port:rate
        ) - Inf
    - alert: FabricPortSlow
      expr: max by (cluster, node, device, port) (last_over_time(dashgen:fabric_port:slow[15m]) > -Inf)
      for: "10m"
      labels:
        severity: warning
        catalog: fabric
      annotations:
        summary: >-
          Port {{ $labels.port }} of {{ $labels.device }} on {{ $labels.node }} runs below its earlier rate.
        description: >-
          The link has trained at {{ $value | humanize }} bit/s. Drain the node and have the cable checked.
        dashboard_path: >-
          /d/dashgen-fabric-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='FabricPortSlow', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:fabric_port:link_losses
      expr: |-
        # Link losses so far.
        max by (cluster, node, device, port, board_id) (
          max by (cluster, instance, device, port) (node_infiniband_link_downed_total)
          * on (cluster, instance, device) group_left (board_id) topk by (cluster, instance, device) (1,
            max by (cluster, instance, device, board_id) (
              node_infiniband_info{hca_type!~"MT(411[468]|412[0246]|41683)"}
            )
            or on (cluster, instance, device) (
              max by (cluster, instance, device, board_id) (node_infiniband_info)
              unless on (cluster, instance) node_infiniband_info{hca_type!~"MT(411[468]|412[0246]|41683)"}
            )
          )
          * on (cluster, instance) group_left (node)
            topk by (cluster, instance) (1, max by (cluster, instance, node) (dashgen:fabric_host:last_seen) * 0 + 1)
        )
    - alert: FabricPortFlapping
      expr: |-
        max by (cluster, node, device, port) (
          max by (cluster, node, device, port, board_id) (last_over_time(dashgen:fabric_port:link_losses[15m]))
          - min_over_time(max by (cluster, node, device, port, board_id) (dashgen:fabric_port:link_losses)[1h:5m])
        ) >= 2
        unless max by (cluster, node, device, port) (max_over_time(dashgen:fabric_port:rate[6m])) == 0
      for: "10m"
      labels:
        severity: warning
        catalog: fabric
      annotations:
        summary: Port {{ $labels.port }} of {{ $labels.device }} on {{ $labels.node }} keeps losing its link.
        description: >-
          It lost the link {{ $value | humanize }} times within an hour. Drain the node and have the cable checked.
        dashboard_path: >-
          /d/dashgen-fabric-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='FabricPortFlapping', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:fabric_port:symbol_errors
      expr: |-
        # Symbol errors so far.
        max by (cluster, node, device, port, board_id) (
          max by (cluster, instance, device, port) (node_infiniband_symbol_error_total)
          * on (cluster, instance, device) group_left (board_id) topk by (cluster, instance, device) (1,
            max by (cluster, instance, device, board_id) (
              node_infiniband_info{hca_type!~"MT(411[468]|412[0246]|41683)"}
            )
            or on (cluster, instance, device) (
              max by (cluster, instance, device, board_id) (node_infiniband_info)
              unless on (cluster, instance) node_infiniband_info{hca_type!~"MT(411[468]|412[0246]|41683)"}
            )
          )
          * on (cluster, instance) group_left (node)
            topk by (cluster, instance) (1, max by (cluster, instance, node) (dashgen:fabric_host:last_seen) * 0 + 1)
        )
    - alert: FabricSymbolErrors
      expr: |-
        max by (cluster, node, device, port) (
          max by (cluster, node, device, port, board_id) (last_over_time(dashgen:fabric_port:symbol_errors[15m]))
          - min_over_time(max by (cluster, node, device, port, board_id) (dashgen:fabric_port:symbol_errors)[1h:5m])
        ) > 120
        unless max by (cluster, node, device, port) (max_over_time(dashgen:fabric_port:rate[6m])) == 0
      for: "10m"
      labels:
        severity: warning
        catalog: fabric
      annotations:
        summary: Port {{ $labels.port }} of {{ $labels.device }} on {{ $labels.node }} is receiving corrupt data.
        description: '{{ $value | humanize }} symbol errors within an hour, above 120. Have its cable checked.'
        dashboard_path: >-
          /d/dashgen-fabric-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='FabricSymbolErrors', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:fabric_port:integrity_errors
      expr: |-
        # Link integrity errors and buffer overruns so far.
        max by (cluster, node, device, port, board_id) (
          (
            max by (cluster, instance, device, port) (node_infiniband_local_link_integrity_errors_total)
            + max by (cluster, instance, device, port) (node_infiniband_excessive_buffer_overrun_errors_total)
          )
          * on (cluster, instance, device) group_left (board_id) topk by (cluster, instance, device) (1,
            max by (cluster, instance, device, board_id) (
              node_infiniband_info{hca_type!~"MT(411[468]|412[0246]|41683)"}
            )
            or on (cluster, instance, device) (
              max by (cluster, instance, device, board_id) (node_infiniband_info)
              unless on (cluster, instance) node_infiniband_info{hca_type!~"MT(411[468]|412[0246]|41683)"}
            )
          )
          * on (cluster, instance) group_left (node)
            topk by (cluster, instance) (1, max by (cluster, instance, node) (dashgen:fabric_host:last_seen) * 0 + 1)
        )
    - alert: FabricLinkIntegrityErrors
      expr: |-
        max by (cluster, node, device, port) (
          max by (cluster, node, device, port, board_id) (last_over_time(dashgen:fabric_port:integrity_errors[15m]))
          -
            min_over_time(
              max by (cluster, node, device, port, board_id) (dashgen:fabric_port:integrity_errors)[1h:5m]
            )
        ) > 0
        unless max by (cluster, node, device, port) (max_over_time(dashgen:fabric_port:rate[6m])) == 0
      for: "10m"
      labels:
        severity: warning
        catalog: fabric
      annotations:
        summary: >-
          Port {{ $labels.port }} of {{ $labels.device }} on {{ $labels.node }} has passed its own error limits.
        description: >-
          {{ $value | humanize }} link integrity errors or buffer overruns within an hour. Have its cable checked.
        dashboard_path: >-
          /d/dashgen-fabric-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='FabricLinkIntegrityErrors', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:fabric_exporter:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left (node) topk by (cluster, job, instance) (1,
              group by (cluster, job, instance) (node_infiniband_state_id)
              * on (cluster, instance) group_left (node) topk by (cluster, instance) (1,
                max by (cluster, instance, node) (dashgen:fabric_host:last_seen) * 0 + 1
              )
            ) * 0
          ) + time()
          or on (cluster, job, instance, namespace, pod, container) (
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:fabric_exporter:last_served[30m])
            ) > time() - 90000
            or on (cluster, job, instance, namespace, pod, container) (
              max by (cluster, job, instance, namespace, pod, container, node) (
                last_over_time(dashgen:fabric_exporter:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:fabric_exporter:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container, node) (dashgen:fabric_exporter:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or on (cluster, job, instance, namespace, pod, container) (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:fabric_exporter:last_served
            unless on (cluster, namespace, pod)
              (dashgen:fabric_exporter:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:fabric_exporter:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:fabric_exporter:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:fabric_exporter:empty[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:fabric_host:in_use
      expr: |-
        # Targets whose node has used a port.
        max by (cluster, instance) (
          topk by (cluster, instance) (1, max by (cluster, instance, node) (dashgen:fabric_host:last_seen) * 0 + 1)
          and on (cluster, node) max by (cluster, node) (dashgen:fabric_port:best_rate) > 0
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, instance) (last_over_time(dashgen:fabric_host:in_use[15m]) > -Inf)
          and on (cluster, instance) dashgen:fabric_host:last_seen
        ) - Inf
    - alert: FabricPortsAllLost
      expr: |-
        max by (cluster, job, instance, node) (last_over_time(dashgen:fabric_exporter:empty[15m]) > -Inf)
        and on (cluster, instance) last_over_time(dashgen:fabric_host:in_use[15m]) > -Inf
      for: "10m"
      labels:
        severity: critical
        catalog: fabric
      annotations:
        summary: node_exporter at {{ $labels.instance }} answers, but lists no device.
        description: >-
          The node has lost all its devices, or the exporter cannot reach the driver. Run ibstat there, and drain the
          node if it lists nothing.
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-fabric-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-fabric?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='FabricPortsAllLost', cluster=%q, node=%q, instance=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.instance | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:fabric_exporter:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:fabric_exporter:targets[15m])
            )
          )
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            last_over_time(dashgen:fabric_exporter:empty[15m]) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:fabric_exporter:dead[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
  - name: dashgen-fabric-2
    rules:
    - alert: FabricExporterDown
      expr: |-
        max by (cluster, job, instance, node) (last_over_time(dashgen:fabric_exporter:dead[15m]) > -Inf)
        and on (cluster, instance) last_over_time(dashgen:fabric_host:in_use[15m]) > -Inf
      for: "10m"
      labels:
        severity: warning
        catalog: fabric
      annotations:
        summary: node_exporter at {{ $labels.instance }} is not answering.
        description: No alert can fire for its devices. Check that the node is up, then the exporter's pod and log.
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-fabric-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-fabric?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='FabricExporterDown', cluster=%q, node=%q, instance=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.instance | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: FabricHelperSeriesMissing
      expr: |-
        count by (cluster) (group by (cluster, job, instance) (node_infiniband_state_id))
        unless on (cluster) dashgen:fabric_port:best_rate
      for: "15m"
      labels:
        severity: warning
        catalog: fabric
      annotations:
        summary: The helper series of the fabric alerts are not being recorded.
        description: >-
          Most of those alerts cannot fire. Check that the recording rules beside them load and are stored.
        dashboard_path: >-
          /d/dashgen-fabric?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='FabricHelperSeriesMissing', cluster=%q} or vector(time())) - 3600"
          $labels.cluster | query }}{{ printf "%.0f000" .Value }}{{ end }}
