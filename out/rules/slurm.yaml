# Written by dashgen. Edits here are lost at the next build.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: dashgen-slurm
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: dashgen
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  groups:
  - name: dashgen-slurm
    rules:
    - record: dashgen:slurm_node:last_seen
      expr: |-
        # When Slurm last listed each node.
        topk by (cluster, namespace, node) (1,
          max by (cluster, namespace, node) (
            label_replace(label_join(
              group by (cluster, namespace, node, exported_node) (
                (slurm_node_state > 0 and on (cluster, job, instance) slurm_scheduler_dbd_queue)
                or (slurm_node_gpu_total and on (cluster, job, instance) slurm_scheduler_dbd_queue)
                or slurm_node_cpus
              ),
              "all_node", "\t", "node", "exported_node"),
              "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
          ) * 0 + time()
          or max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:last_seen[30m])) > time() - 90000
        )
    - record: dashgen:slurm_syncer:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left ()
              topk by (cluster, job, instance) (1, group by (cluster, job, instance) (slurm_scheduler_dbd_queue)) * 0
          ) + time()
          or (
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:slurm_syncer:last_served[30m])
            ) > time() - 90000
            or (
              max by (cluster, job, instance, namespace, pod, container) (
                last_over_time(dashgen:slurm_syncer:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:slurm_syncer:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container) (dashgen:slurm_syncer:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:slurm_syncer:last_served
            unless on (cluster, namespace, pod)
              (dashgen:slurm_syncer:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:slurm_syncer:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:slurm_syncer:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:slurm_syncer:empty[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:slurm_syncer:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:slurm_syncer:targets[15m])
            )
          )
          and max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            last_over_time(dashgen:slurm_syncer:empty[15m]) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:slurm_syncer:dead[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:slurmctld:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left () topk by (cluster, job, instance) (1,
              group by (cluster, job, instance) (
                {__name__=~"slurm_(nodes_noresp|jobs_hold|partitions|slurmdbd_queue_size)"}
              )
            ) * 0
          ) + time()
          or (
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:slurmctld:last_served[30m])
            ) > time() - 90000
            or (
              max by (cluster, job, instance, namespace, pod, container) (
                last_over_time(dashgen:slurmctld:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:slurmctld:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container) (dashgen:slurmctld:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:slurmctld:last_served
            unless on (cluster, namespace, pod)
              (dashgen:slurmctld:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:slurmctld:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:slurmctld:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:slurmctld:empty[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:slurmctld:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:slurmctld:targets[15m])
            )
          )
          and max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            last_over_time(dashgen:slurmctld:empty[15m]) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:slurmctld:dead[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - alert: SlurmSyncerDown
      expr: |-
        max by (cluster, job, instance, namespace) (last_over_time(dashgen:slurm_syncer:dead[15m]) > -Inf)
        unless on (cluster, namespace) slurm_scheduler_dbd_queue
        unless on (cluster, instance) last_over_time(dashgen:slurmctld:dead[15m]) > -Inf
      for: "10m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: The SUNK syncer at {{ $labels.instance }} is not answering.
        description: >-
          Slurm's alerts for {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }} have lost their data.
          Check the syncer's pod and log.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmSyncerDown', cluster=%q, instance=%q, namespace=%q} or
          vector(time())) - 3600" $labels.cluster $labels.instance $labels.namespace | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmControllerDown
      expr: |-
        max by (cluster, instance, namespace) (last_over_time(dashgen:slurmctld:dead[15m]) > -Inf)
        unless on (cluster, instance)
          (slurm_nodes_noresp or slurm_jobs_hold or slurm_partitions or slurm_slurmdbd_queue_size)
      for: "10m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: slurmctld at {{ $labels.instance }} is not answering.
        description: If it is down and has no backup, no job can start. Run scontrol ping.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmControllerDown', cluster=%q, instance=%q, namespace=%q} or
          vector(time())) - 3600" $labels.cluster $labels.instance $labels.namespace | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_cluster:last_seen
      expr: |-
        # When each Slurm cluster last reported its nodes, its jobs and its scheduler.
        topk by (cluster, namespace, part) (1,
          (
            label_replace(
              group by (cluster, namespace) (
                (slurm_nodes_idle and on (cluster, job, instance) slurm_scheduler_dbd_queue)
                or (slurm_nodes_idle and on (cluster, job, instance) slurm_nodes_noresp)
              ),
              "part", "nodes", "", ""
            )
            or (
              label_replace(
                group by (cluster, namespace) (
                  (slurm_queue_running and on (cluster, job, instance) slurm_scheduler_dbd_queue)
                  or (slurm_jobs_running and on (cluster, job, instance) slurm_jobs_hold)
                ),
                "part", "jobs", "", ""
              )
              or label_replace(
                group by (cluster, namespace) ({__name__=~"slurm_scheduler_dbd_queue|slurm_slurmdbd_queue_size"}),
                "part", "scheduler", "", ""
              )
            )
          ) * 0 + time()
          or max by (cluster, namespace, part) (last_over_time(dashgen:slurm_cluster:last_seen[30m])) > time() - 90000
        )
    - record: dashgen:slurm_cluster:incomplete
      expr: |-
        # Slurm clusters that have stopped reporting a part, or whose syncer serves nothing or no nodes.
        max by (cluster, namespace) (
          max by (cluster, namespace, part) (dashgen:slurm_cluster:last_seen) <= time() - 480
        )
        or (
          max by (cluster, namespace) (last_over_time(dashgen:slurm_syncer:empty[15m]) > -Inf)
          or (
            max by (cluster, namespace) (last_over_time(slurm_scheduler_dbd_queue[15m]))
            unless on (cluster, namespace) dashgen:slurm_cluster:last_seen{part="nodes"}
          )
        )
    - record: dashgen:slurm_cluster:unreachable
      expr: |-
        # 1 for each Slurm cluster with a source that does not answer, and 0 for the others.
        group by (cluster, namespace) (
          (
            max by (cluster, instance, namespace) (last_over_time(dashgen:slurm_syncer:dead[15m]) > -Inf)
            unless on (cluster, namespace) slurm_scheduler_dbd_queue
            unless on (cluster, instance) last_over_time(dashgen:slurmctld:dead[15m]) > -Inf
          )
          or (
            max by (cluster, instance, namespace) (last_over_time(dashgen:slurmctld:dead[15m]) > -Inf)
            unless on (cluster, instance)
              (slurm_nodes_noresp or slurm_jobs_hold or slurm_partitions or slurm_slurmdbd_queue_size)
          )
        )
        or max by (cluster, namespace) (dashgen:slurm_cluster:last_seen) * 0
    - alert: SlurmMetricsMissing
      expr: |-
        max by (cluster, namespace) (dashgen:slurm_cluster:incomplete)
        # A source that stays dead has its own alert.
        unless max by (cluster, namespace) (min_over_time(dashgen:slurm_cluster:unreachable[10m])) > 0
      for: "10m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: >-
          Slurm's metrics have stopped in {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }}.
        description: >-
          Their source answers without some or all of them, or is gone. Run scontrol ping: slurmctld itself may be down.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmMetricsMissing', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_source:changes
      expr: |-
        # How often readings that never rest have changed lately.
        label_replace(
          max by (cluster, namespace) (
            changes(slurm_controller_rpc_count[15m])
            and on (cluster, job, instance) present_over_time(slurm_scheduler_dbd_queue[15m])
          ),
          "source", "syncer", "", ""
        )
        or label_replace(
          max by (cluster, namespace) (changes(slurm_sched_stats_timestamp[15m])),
          "source", "slurmctld", "", ""
        )
    - record: dashgen:slurm_source:last_changed
      expr: |-
        # When those readings last changed.
        topk by (cluster, namespace, source) (1,
          (max by (cluster, namespace, source) (dashgen:slurm_source:changes) > 0) * 0 + time()
          or (
            max by (cluster, namespace, source) (last_over_time(dashgen:slurm_source:last_changed[30m]))
            > time() - 90000
            or (
              max by (cluster, namespace, source) (last_over_time(dashgen:slurm_source:last_changed[30m]))
              and on (cluster, namespace, source) dashgen:slurm_source:changes
            )
          )
        )
    - alert: SlurmMetricsFrozen
      expr: |-
        max by (cluster, namespace, source) (dashgen:slurm_source:changes) == 0
        and on (cluster, namespace, source) dashgen:slurm_source:last_changed
      for: "10m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: >-
          Slurm's metrics from the {{ $labels.source }} in {{ with $labels.namespace }}{{ . }}{{ else }}this
          cluster{{ end }} have stopped changing.
        description: They look healthy but are old. Run scontrol ping, then restart the syncer or check any proxy.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmMetricsFrozen', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmHelperSeriesMissing
      expr: |-
        count by (cluster) (max by (cluster, namespace) (slurm_scheduler_dbd_queue or slurm_slurmdbd_queue_size))
        unless on (cluster) dashgen:slurm_cluster:unreachable
      for: "15m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: The helper series of the Slurm alerts are not being recorded.
        description: >-
          Most of those alerts cannot fire. Check that the recording rules beside them load and are stored.
        dashboard_path: >-
          /d/dashgen-slurm?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmHelperSeriesMissing', cluster=%q} or vector(time())) - 3600"
          $labels.cluster | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_cluster:down_share
      expr: |-
        # The share of the nodes that are down; 0 for just one.
        (
          max by (cluster, namespace) (
            (slurm_nodes_down and on (cluster, job, instance) slurm_scheduler_dbd_queue)
            or (slurm_nodes_down and on (cluster, job, instance) slurm_nodes_noresp)
          ) > 1
          or max by (cluster, namespace) (
            (slurm_nodes_down and on (cluster, job, instance) slurm_scheduler_dbd_queue)
            or (slurm_nodes_down and on (cluster, job, instance) slurm_nodes_noresp)
          ) * 0
        )
        / (
          count by (cluster, namespace) (
            max by (cluster, namespace, node) (
              label_replace(label_join(
                max by (cluster, namespace, node, exported_node) (
                  slurm_node_state > 0 and on (cluster, job, instance) slurm_scheduler_dbd_queue
                ),
                "all_node", "\t", "node", "exported_node"),
                "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            )
          )
          or max by (cluster, namespace) (slurm_nodes)
        )
  - name: dashgen-slurm-2
    rules:
    - alert: SlurmManyNodesDown
      expr: max by (cluster, namespace) (last_over_time(dashgen:slurm_cluster:down_share[15m]) > 0.25)
      for: "10m"
      labels:
        severity: critical
        catalog: slurm
      annotations:
        summary: >-
          {{ $value | humanizePercentage }} of the Slurm nodes in {{ with $labels.namespace }}{{ . }}{{ else }}this
          cluster{{ end }} are down.
        description: 'That is over 25%. Look for one cause: the network, a rollout or a lost node pool.'
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmManyNodesDown', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_node:state
      expr: |-
        # Each node's partitions and states, by the syncer.
        max by (cluster, namespace, node, partition, state) (
          label_replace(label_join(
            max by (cluster, namespace, node, exported_node, partition, state) (
              slurm_node_state > 0 and on (cluster, job, instance) slurm_scheduler_dbd_queue
            ),
            "all_node", "\t", "node", "exported_node"),
            "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
          )
        )
    - record: dashgen:slurm_node:down
      expr: |-
        # Nodes that the syncer shows as down.
        max by (cluster, namespace, node) (
          dashgen:slurm_node:state{state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]"}
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:down[15m]) > -Inf)
          and on (cluster, namespace) dashgen:slurm_node:state
        ) - Inf
    - record: dashgen:slurm_cluster:down
      expr: |-
        # The count of nodes that are down.
        max by (cluster, namespace) (
          (slurm_nodes_down and on (cluster, job, instance) slurm_scheduler_dbd_queue)
          or (slurm_nodes_down and on (cluster, job, instance) slurm_nodes_noresp)
        )
    - alert: SlurmNodeDown
      expr: |-
        max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:down[15m]) > -Inf)
        or (
          max by (cluster, namespace) (last_over_time(dashgen:slurm_cluster:down[15m])) > 0
          unless on (cluster, namespace)
            last_over_time(dashgen:slurm_node:state{state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]"}[15m])
        )
      for: "15m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: >-
          A Slurm node in {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }} is down:
          {{ with $labels.node }}{{ . }}{{ else }}sinfo -R names it{{ end }}
        description: It takes no jobs, and those it ran have failed. Run sinfo -R, then check its slurmd.
        dashboard_path: >-
          /d/dashgen-slurm-node?var-namespace={{ or $labels.namespace "All" | urlquery -}}
          &var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster $externalLabels.cluster "All" |
          urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmNodeDown', cluster=%q, node=%q, namespace=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_cluster:drained_share
      expr: |-
        # The share of the nodes that are drained; 0 for just one.
        (
          (
            max by (cluster, namespace) (slurm_nodes_drain and on (cluster, job, instance) slurm_scheduler_dbd_queue)
            or max by (cluster, namespace) (slurm_nodes_drained) + max by (cluster, namespace) (slurm_nodes_draining)
          ) > 1
          or (
            max by (cluster, namespace) (slurm_nodes_drain and on (cluster, job, instance) slurm_scheduler_dbd_queue)
            or max by (cluster, namespace) (slurm_nodes_drained) + max by (cluster, namespace) (slurm_nodes_draining)
          ) * 0
        )
        / (
          count by (cluster, namespace) (
            max by (cluster, namespace, node) (
              label_replace(label_join(
                max by (cluster, namespace, node, exported_node) (
                  slurm_node_state > 0 and on (cluster, job, instance) slurm_scheduler_dbd_queue
                ),
                "all_node", "\t", "node", "exported_node"),
                "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            )
          )
          or max by (cluster, namespace) (slurm_nodes)
        )
    - alert: SlurmManyNodesDrained
      expr: max by (cluster, namespace) (last_over_time(dashgen:slurm_cluster:drained_share[15m]) > 0.25)
      for: "20m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: >-
          {{ $value | humanizePercentage }} of the Slurm nodes in {{ with $labels.namespace }}{{ . }}{{ else }}this
          cluster{{ end }} are drained.
        description: That is over 25%. Run sinfo -R and look for one reason, such as a failing prolog.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmManyNodesDrained', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_node:gpus_allocated
      expr: |-
        # The GPUs that jobs hold on each node.
        max by (cluster, namespace, node) (
          label_replace(label_join(
            max by (cluster, namespace, node, exported_node) (
              (slurm_node_gpu_alloc and on (cluster, job, instance) slurm_scheduler_dbd_queue)
              or slurm_node_gpus_alloc
            ),
            "all_node", "\t", "node", "exported_node"),
            "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
          )
        )
    - record: dashgen:slurm_node:drained
      expr: |-
        # Nodes that the syncer shows as drained.
        (
          max by (cluster, namespace, node) (dashgen:slurm_node:state{state=~"(?i).*drain.*"})
          unless (
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_allocated[3m])) > 0
            or max by (cluster, namespace, node) (
              label_replace(label_join(
                max by (cluster, namespace, node, exported_node) (
                  slurm_node_cpu_alloc and on (cluster, job, instance) slurm_scheduler_dbd_queue
                ),
                "all_node", "\t", "node", "exported_node"),
                "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            ) > 0
          )
          unless on (cluster, namespace, node)
            dashgen:slurm_node:state{state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]|(?i).*maint.*"}
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:drained[15m]) > -Inf)
          and on (cluster, namespace) dashgen:slurm_node:state
        ) - Inf
    - record: dashgen:slurm_cluster:drained
      expr: |-
        # The count of nodes that are drained.
        (
          max by (cluster, namespace) (slurm_nodes_drained)
          - max by (cluster, namespace) (slurm_nodes_maint and on (cluster, job, instance) slurm_nodes_noresp)
        )
        or max by (cluster, namespace) (slurm_nodes_drain and on (cluster, job, instance) slurm_scheduler_dbd_queue)
    - alert: SlurmNodeDrained
      expr: |-
        max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:drained[15m]) > -Inf)
        or (
          max by (cluster, namespace) (last_over_time(dashgen:slurm_cluster:drained[15m])) > 0
          unless on (cluster, namespace) last_over_time(
            dashgen:slurm_node:state{
              state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]|(?i).*drain.*|(?i).*maint.*"
            }[15m]
          )
        )
      for: "25m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: >-
          A Slurm node in {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }} stays drained:
          {{ with $labels.node }}{{ . }}{{ else }}sinfo -R names it{{ end }}
        description: It waits for a person. Read the reason with sinfo -R, then repair or resume it.
        dashboard_path: >-
          /d/dashgen-slurm-node?var-namespace={{ or $labels.namespace "All" | urlquery -}}
          &var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster $externalLabels.cluster "All" |
          urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmNodeDrained', cluster=%q, node=%q, namespace=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.namespace | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_cluster:accounting_queue
      expr: |-
        # Messages that wait for slurmdbd.
        max by (cluster, namespace) (slurm_scheduler_dbd_queue or slurm_slurmdbd_queue_size)
    - alert: SlurmAccountingBacklog
      expr: max by (cluster, namespace) (last_over_time(dashgen:slurm_cluster:accounting_queue[15m]) > 5000)
      for: "10m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: >-
          {{ $value | humanize }} accounting messages wait for slurmdbd in
          {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }}.
        description: That is over 5000, and at MaxDBDMsgs records are lost. Check slurmdbd and its database now.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmAccountingBacklog', cluster=%q, namespace=%q} or vector(time()))
          - 3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_cluster:threads
      expr: |-
        # The server threads of slurmctld.
        max by (cluster, namespace) (
          (slurm_scheduler_threads and on (cluster, job, instance) slurm_scheduler_dbd_queue)
          or slurm_server_thread_cnt
        )
    - alert: SlurmControllerThreadsHigh
      expr: max by (cluster, namespace) (avg_over_time(dashgen:slurm_cluster:threads[15m]) > 230)
      for: "10m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: >-
          slurmctld in {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }} runs {{ $value | humanize }}
          server threads.
        description: That is over 230, of at most 256. Run sdiag and find who sends the most RPCs.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmControllerThreadsHigh', cluster=%q, namespace=%q} or
          vector(time())) - 3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_cluster:jobs
      expr: |-
        # Jobs that wait or run.
        max by (cluster, namespace) (
          (slurm_queue_pending and on (cluster, job, instance) slurm_scheduler_dbd_queue)
          or (slurm_jobs_pending and on (cluster, job, instance) slurm_jobs_hold)
        )
        + max by (cluster, namespace) (
          (slurm_queue_running and on (cluster, job, instance) slurm_scheduler_dbd_queue)
          or (slurm_jobs_running and on (cluster, job, instance) slurm_jobs_hold)
        )
    - alert: SlurmJobLimitNear
      expr: max by (cluster, namespace) (last_over_time(dashgen:slurm_cluster:jobs[15m]) > 9000)
      for: "10m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: >-
          Slurm in {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }} holds {{ $value | humanize }}
          pending and running jobs.
        description: That is over 9000. Submissions fail at MaxJobCount, which is 10000 by default.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmJobLimitNear', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_cluster:main_pass_seconds
      expr: |-
        # The length of the latest main pass.
        max by (cluster, namespace) (
          (slurm_scheduler_cycle_last_seconds and on (cluster, job, instance) slurm_scheduler_dbd_queue)
          or slurm_schedule_cycle_last / 1000000
        )
    - alert: SlurmSchedulerSlow
      expr: max by (cluster, namespace) (avg_over_time(dashgen:slurm_cluster:main_pass_seconds[15m]) > 1.5)
      for: "10m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: >-
          Slurm's main scheduling pass takes {{ $value | humanizeDuration }} in
          {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }}.
        description: That is over 1.5 s, and max_sched_time ends a pass at 2 s by default. Look at the queue's size.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmSchedulerSlow', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_cluster:backfill_seconds
      expr: |-
        # The length of the latest backfill pass.
        max by (cluster, namespace) (
          (slurm_scheduler_backfill_cycle_last_seconds and on (cluster, job, instance) slurm_scheduler_dbd_queue)
          or slurm_bf_cycle_last / 1000000
        )
  - name: dashgen-slurm-3
    rules:
    - record: dashgen:slurm_cluster:jobs_pending
      expr: |-
        # Jobs that wait.
        max by (cluster, namespace) (
          (slurm_queue_pending and on (cluster, job, instance) slurm_scheduler_dbd_queue)
          or (slurm_jobs_pending and on (cluster, job, instance) slurm_jobs_hold)
        )
    - alert: SlurmBackfillSlow
      expr: |-
        max by (cluster, namespace) (avg_over_time(dashgen:slurm_cluster:backfill_seconds[15m]) > 20)
        and max by (cluster, namespace) (last_over_time(dashgen:slurm_cluster:jobs_pending[15m])) > 0
      for: "10m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: >-
          Slurm's backfill pass takes {{ $value | humanizeDuration }} in
          {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }}.
        description: That is over 20 s, and bf_max_time ends a pass at 30 s by default, sleeps included.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmBackfillSlow', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_cluster:backfill_depth
      expr: |-
        # The day's mean of the jobs in a backfill pass.
        max by (cluster, namespace) (
          (slurm_scheduler_backfill_depth_mean and on (cluster, job, instance) slurm_scheduler_dbd_queue)
          or slurm_bf_depth_mean
        )
    - alert: SlurmBackfillDepthLimit
      expr: |-
        max by (cluster, namespace) (last_over_time(dashgen:slurm_cluster:backfill_depth[15m]) > 450)
        <= max by (cluster, namespace) (last_over_time(dashgen:slurm_cluster:jobs_pending[15m]))
      for: "15m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: >-
          Slurm's backfill examines {{ $value | humanize }} jobs a pass in
          {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }}.
        description: That is over 450, and bf_max_job_test ends a pass at 500 jobs by default.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmBackfillDepthLimit', cluster=%q, namespace=%q} or vector(time()))
          - 3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_node:gpus
      expr: |-
        # The GPUs that Slurm knows on each node.
        max by (cluster, namespace, node) (
          label_replace(label_join(
            max by (cluster, namespace, node, exported_node) (
              (slurm_node_gpu_total and on (cluster, job, instance) slurm_scheduler_dbd_queue) or slurm_node_gpus > 0
            ),
            "all_node", "\t", "node", "exported_node"),
            "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
          )
        )
    - record: dashgen:slurm_node:unstated
      expr: |-
        # The CPUs that jobs hold on each node that only slurmctld reports. It counts states, and gives no node's own.
        max by (cluster, namespace, node) (
          label_replace(label_join(
            max by (cluster, namespace, node, exported_node) (slurm_node_cpus_alloc),
            "all_node", "\t", "node", "exported_node"),
            "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
          )
        )
        unless on (cluster, namespace) last_over_time(slurm_scheduler_dbd_queue[15m])
    - record: dashgen:slurm_node:closed
      expr: |-
        # 1 for each node that is closed to new jobs, or by slurmctld's counts may be, and 0 for the others.
        max by (cluster, namespace, node) (
          dashgen:slurm_node:state{
            state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]|.*(drain|fail|err|inval|maint).*"
          }
        )
        or (
          max by (cluster, namespace, node) (dashgen:slurm_node:state) * 0
          or (
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:unstated[3m]))
            # The most CPUs that jobs can hold on a node in one of these states.
            <= on (cluster, namespace) group_left () (
              max by (cluster, namespace) (
                slurm_nodes_draining > 0
                or (slurm_nodes_fail > 0 and on (cluster, job, instance) slurm_nodes_noresp)
                or (slurm_nodes_maint > 0 and on (cluster, job, instance) slurm_nodes_noresp)
              ) + Inf
              or max by (cluster, namespace) (
                slurm_nodes_drained > 0
                or (slurm_nodes_down > 0 and on (cluster, job, instance) slurm_nodes_noresp)
                or slurm_nodes_future > 0
                or slurm_nodes_noresp > 0
              ) * 0
            )
          ) * 0 + 1
          or (
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:unstated[3m]))
            and on (cluster, namespace) slurm_nodes_noresp
          ) * 0
        )
    - record: dashgen:slurm_job:user
      expr: |-
        # Whose each job with GPUs is.
        (
          max by (cluster, namespace, id, user, account) (
            slurm_job_gpus_allocated and on (cluster, job, instance) slurm_scheduler_dbd_queue
          ) > 0
        ) * 0
    - record: dashgen:slurm_node:sole_job
      expr: |-
        # The GPUs of a node's job where it has just one with GPUs, and 0 without an `id` for the syncer's other
        # nodes.
        (
          max by (cluster, namespace, id, node, user, account) (
            label_replace(label_join(
              max by (cluster, namespace, id, node, exported_node, user, account) (
                slurm_job_gpus_allocated and on (cluster, job, instance) slurm_scheduler_dbd_queue
              ),
              "all_node", "\t", "node", "exported_node"),
              "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
          ) > 0
          and on (cluster, namespace, node) count by (cluster, namespace, node) (
            max by (cluster, namespace, id, node) (
              label_replace(label_join(
                max by (cluster, namespace, id, node, exported_node) (
                  slurm_job_gpus_allocated and on (cluster, job, instance) slurm_scheduler_dbd_queue
                ),
                "all_node", "\t", "node", "exported_node"),
                "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            ) > 0
          ) == 1
        )
        or on (cluster, namespace, node) max by (cluster, namespace, node) (
          label_replace(label_join(
            max by (cluster, namespace, node, exported_node) (
              slurm_node_gpu_total and on (cluster, job, instance) slurm_scheduler_dbd_queue
            ),
            "all_node", "\t", "node", "exported_node"),
            "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
          )
        ) * 0
    - record: dashgen:slurm_node:withheld
      expr: |-
        # 1 for each node that is closed or kept for certain jobs, or by slurmctld's counts may be, and 0 for the
        # others.
        max by (cluster, namespace, node) (
          dashgen:slurm_node:state{
            state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]|.*(drain|fail|err|inval|maint).*|.*(resv|reserved|planned|reboot).*"
          }
        )
        or (
          max by (cluster, namespace, node) (dashgen:slurm_node:state) * 0
          or (
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:unstated[3m]))
            # The most CPUs that jobs can hold on a node in one of these states.
            <= on (cluster, namespace) group_left () (
              max by (cluster, namespace) (
                slurm_nodes_draining > 0
                or (slurm_nodes_fail > 0 and on (cluster, job, instance) slurm_nodes_noresp)
                or (slurm_nodes_maint > 0 and on (cluster, job, instance) slurm_nodes_noresp)
                or (slurm_nodes_resv > 0 and on (cluster, job, instance) slurm_nodes_noresp)
              ) + Inf
              or max by (cluster, namespace) (
                slurm_nodes_drained > 0
                or (slurm_nodes_down > 0 and on (cluster, job, instance) slurm_nodes_noresp)
                or slurm_nodes_future > 0
                or slurm_nodes_noresp > 0
                or (slurm_nodes_planned > 0 and on (cluster, job, instance) slurm_nodes_noresp)
              ) * 0
            )
          ) * 0 + 1
          or (
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:unstated[3m]))
            and on (cluster, namespace) slurm_nodes_noresp
          ) * 0
        )
    - record: dashgen:slurm_partition:idle_nodes_gpus
      expr: |-
        # From slurmctld's counts, the fewest GPUs that the partition's idle and open nodes can have.
        (
          max by (cluster, namespace, partition) (slurm_partition_gpus > 0)
          - (
            (
              max by (cluster, namespace, partition) (slurm_partition_nodes)
              - max by (cluster, namespace, partition) (slurm_partition_nodes_idle)
              + max by (cluster, namespace, partition) (slurm_partition_nodes_drained)
              + max by (cluster, namespace, partition) (slurm_partition_nodes_fail)
              + max by (cluster, namespace, partition) (slurm_partition_nodes_no_resp)
              + max by (cluster, namespace, partition) (slurm_partition_nodes_resv)
              + max by (cluster, namespace, partition) (slurm_partition_nodes_planned)
            )
            * on (cluster, namespace) group_left ()
              max by (cluster, namespace) (last_over_time(dashgen:slurm_node:gpus[3m]))
          )
        )
        unless on (cluster, namespace) last_over_time(slurm_scheduler_dbd_queue[15m])
    - record: dashgen:slurm_partition:waiting
      expr: |-
        # Pending jobs. The syncer's count is 0 if all wait for another job, and slurmctld's leaves out held ones.
        (
          sum by (cluster, namespace, partition) (
            max by (cluster, namespace, partition, account, user) (
              slurm_jobs_pending and on (cluster, job, instance) slurm_scheduler_dbd_queue
            )
          )
          unless on (cluster, namespace) (
            max by (cluster, namespace) (
              slurm_queue_pending and on (cluster, job, instance) slurm_scheduler_dbd_queue
            )
            <= max by (cluster, namespace) (
              slurm_queue_pending_dependency and on (cluster, job, instance) slurm_scheduler_dbd_queue
            )
          )
        )
        or (
          max by (cluster, namespace, partition) (
            slurm_node_state > 0 and on (cluster, job, instance) slurm_scheduler_dbd_queue
          ) * 0
          or (
            (
              max by (cluster, namespace, partition) (
                slurm_partition_jobs_pending and on (cluster, job, instance) slurm_partitions
              )
              - max by (cluster, namespace, partition) (slurm_partition_jobs_hold)
            )
            unless on (cluster, namespace) last_over_time(slurm_scheduler_dbd_queue[15m])
          )
        )
