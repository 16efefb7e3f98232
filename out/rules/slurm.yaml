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
    - record: dashgen:slurm_exporter_350d86:last_served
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
              last_over_time(dashgen:slurm_exporter_350d86:last_served[30m])
            ) > time() - 90000
            or (
              max by (cluster, job, instance, namespace, pod, container) (
                last_over_time(dashgen:slurm_exporter_350d86:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:slurm_exporter_350d86:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container) (dashgen:slurm_exporter_350d86:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:slurm_exporter_350d86:last_served
            unless on (cluster, namespace, pod) (
              dashgen:slurm_exporter_350d86:last_served and on (cluster, job, instance, namespace, pod, container) up
            )
          ) * 0
        )
    - record: dashgen:slurm_exporter_350d86:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:slurm_exporter_350d86:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:slurm_exporter_350d86:empty[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - record: dashgen:slurm_exporter_350d86:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:slurm_exporter_350d86:targets[15m])
            )
          )
          and max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:slurm_exporter_350d86:empty[15m])
          ) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:slurm_exporter_350d86:dead[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - alert: SlurmSyncerDown
      expr: |-
        max by (cluster, job, instance, namespace) (up)
        and on (cluster, job, instance)
          max by (cluster, job, instance) (last_over_time(dashgen:slurm_exporter_350d86:dead[15m])) > -Inf
        unless on (cluster, namespace) slurm_scheduler_dbd_queue
      for: "10m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: The SUNK syncer at {{ $labels.instance }} is not answering.
        description: No Slurm alert can fire for {{ $labels.namespace }}. Check the syncer's pod and log.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmSyncerDown', cluster=%q, instance=%q, namespace=%q} or
          vector(time())) - 3600" $labels.cluster $labels.instance $labels.namespace | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmMetricsMissing
      expr: |-
        max by (cluster, namespace) (present_over_time(slurm_scheduler_dbd_queue[25h]))
        unless on (cluster, namespace) (slurm_nodes_idle and on (cluster, job, instance) slurm_scheduler_dbd_queue)
        unless on (cluster, namespace) (
          up
          and on (cluster, job, instance)
            max by (cluster, job, instance) (last_over_time(dashgen:slurm_exporter_350d86:dead[15m])) > -Inf
          unless on (cluster, namespace) slurm_scheduler_dbd_queue
        )
      for: "10m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: Slurm's metrics have stopped in {{ $labels.namespace }}.
        description: 'The syncer answers without them, or is gone. Run scontrol ping: slurmctld itself may be down.'
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmMetricsMissing', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmManyNodesDown
      expr: |-
        (
          (
            max by (cluster, namespace) (slurm_nodes_down and on (cluster, job, instance) slurm_scheduler_dbd_queue)
            > 1
          )
          / count by (cluster, namespace) (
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
        ) > 0.25
      for: "10m"
      labels:
        severity: critical
        catalog: slurm
      annotations:
        summary: '{{ $value | humanizePercentage }} of the Slurm nodes in {{ $labels.namespace }} are down.'
        description: 'That is over 25%. Look for one cause: the network, a rollout or a lost node pool.'
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmManyNodesDown', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmNodeDown
      expr: |-
        max by (cluster, namespace, node) (
          label_replace(label_join(
            max by (cluster, namespace, node, exported_node) (
              slurm_node_state{state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]"} > 0
              and on (cluster, job, instance) slurm_scheduler_dbd_queue
            ),
            "all_node", "\t", "node", "exported_node"),
            "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
          )
        )
        or (
          max by (cluster, namespace) (slurm_nodes_down and on (cluster, job, instance) slurm_scheduler_dbd_queue) > 0
          unless on (cluster, namespace) (
            slurm_node_state{state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]"} > 0
            and on (cluster, job, instance) slurm_scheduler_dbd_queue
          )
        ) * 0 + 1
      for: "15m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: 'A Slurm node in {{ $labels.namespace }} is down: {{ $labels.node }}'
        description: It takes no jobs, and those it ran have failed. Run sinfo -R, then check its slurmd pod.
        dashboard_path: >-
          /d/dashgen-slurm-node?var-namespace={{ or $labels.namespace "All" | urlquery -}}
          &var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster $externalLabels.cluster "All" |
          urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmNodeDown', cluster=%q, node=%q, namespace=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmManyNodesDrained
      expr: |-
        (
          (
            max by (cluster, namespace) (slurm_nodes_drain and on (cluster, job, instance) slurm_scheduler_dbd_queue)
            > 1
          )
          / count by (cluster, namespace) (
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
        ) > 0.25
      for: "20m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: '{{ $value | humanizePercentage }} of the Slurm nodes in {{ $labels.namespace }} are drained.'
        description: That is over 25%. Run sinfo -R and look for one reason, such as a failing prolog.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmManyNodesDrained', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmNodeDrained
      expr: |-
        (
          max by (cluster, namespace, node) (
            label_replace(label_join(
              max by (cluster, namespace, node, exported_node) (
                slurm_node_state{state=~"(?i).*drain.*"} > 0
                and on (cluster, job, instance) slurm_scheduler_dbd_queue
              ),
              "all_node", "\t", "node", "exported_node"),
              "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
          )
          unless (
            max by (cluster, namespace, node) (
              label_replace(label_join(
                max by (cluster, namespace, node, exported_node) (
                  slurm_node_gpu_alloc and on (cluster, job, instance) slurm_scheduler_dbd_queue
                ),
                "all_node", "\t", "node", "exported_node"),
                "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            ) > 0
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
          unless on (cluster, namespace, node) (
            label_replace(label_join(
              max by (cluster, namespace, node, exported_node) (
                slurm_node_state{state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]"} > 0
                and on (cluster, job, instance) slurm_scheduler_dbd_queue
              ),
              "all_node", "\t", "node", "exported_node"),
              "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
            or label_replace(label_join(
              max by (cluster, namespace, node, exported_node) (
                slurm_node_state{state=~"(?i).*maint.*"} > 0
                and on (cluster, job, instance) slurm_scheduler_dbd_queue
              ),
              "all_node", "\t", "node", "exported_node"),
              "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
          )
        )
        or (
          max by (cluster, namespace) (slurm_nodes_drain and on (cluster, job, instance) slurm_scheduler_dbd_queue)
          > 0
          unless on (cluster, namespace) (
            (slurm_node_state{state=~"(?i).*drain.*"} > 0 and on (cluster, job, instance) slurm_scheduler_dbd_queue)
            or (
              (
                slurm_node_state{state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]"} > 0
                and on (cluster, job, instance) slurm_scheduler_dbd_queue
              )
              or (
                slurm_node_state{state=~"(?i).*maint.*"} > 0 and on (cluster, job, instance) slurm_scheduler_dbd_queue
              )
            )
          )
        ) * 0 + 1
      for: "25m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: 'A Slurm node in {{ $labels.namespace }} stays drained: {{ $labels.node }}'
        description: It waits for a person. Read the reason with sinfo -R, then repair or resume it.
        dashboard_path: >-
          /d/dashgen-slurm-node?var-namespace={{ or $labels.namespace "All" | urlquery -}}
          &var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster $externalLabels.cluster "All" |
          urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmNodeDrained', cluster=%q, node=%q, namespace=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.namespace | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmAccountingBacklog
      expr: max by (cluster, namespace) (slurm_scheduler_dbd_queue) > 5000
      for: "5m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: '{{ $value | humanize }} accounting messages wait for slurmdbd in {{ $labels.namespace }}.'
        description: That is over 5000, and at MaxDBDMsgs records are lost. Check slurmdbd and its database now.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmAccountingBacklog', cluster=%q, namespace=%q} or vector(time()))
          - 3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmControllerThreadsHigh
      expr: |-
        max by (cluster, namespace) (
          avg_over_time(slurm_scheduler_threads[5m])
          and on (cluster, job, instance) present_over_time(slurm_scheduler_dbd_queue[5m])
        ) > 230
      for: "10m"
      labels:
        severity: warning
        catalog: slurm
      annotations:
        summary: slurmctld in {{ $labels.namespace }} runs {{ $value | humanize }} server threads.
        description: That is over 230, of at most 256. Run sdiag and find who sends the most RPCs.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmControllerThreadsHigh', cluster=%q, namespace=%q} or
          vector(time())) - 3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmJobLimitNear
      expr: |-
        (
          max by (cluster, namespace) (slurm_queue_pending and on (cluster, job, instance) slurm_scheduler_dbd_queue)
          + max by (cluster, namespace) (
            slurm_queue_running and on (cluster, job, instance) slurm_scheduler_dbd_queue
          )
        ) > 9000
      for: "10m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: Slurm in {{ $labels.namespace }} holds {{ $value | humanize }} pending and running jobs.
        description: That is over 9000. Submissions fail at MaxJobCount, which is 10000 by default.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmJobLimitNear', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmSchedulerSlow
      expr: |-
        max by (cluster, namespace) (
          avg_over_time(slurm_scheduler_cycle_last_seconds[10m])
          and on (cluster, job, instance) present_over_time(slurm_scheduler_dbd_queue[10m])
        ) > 1.5
      for: "10m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: Slurm's main scheduling pass takes {{ $value | humanizeDuration }} in {{ $labels.namespace }}.
        description: That is over 1.5 s, and max_sched_time ends a pass at 2 s by default. Look at the queue's size.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmSchedulerSlow', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmBackfillSlow
      expr: |-
        max by (cluster, namespace) (
          avg_over_time(slurm_scheduler_backfill_cycle_last_seconds[10m])
          and on (cluster, job, instance) present_over_time(slurm_scheduler_dbd_queue[10m])
        ) > 20
        and
          max by (cluster, namespace) (slurm_queue_pending and on (cluster, job, instance) slurm_scheduler_dbd_queue)
          > 0
      for: "10m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: Slurm's backfill pass takes {{ $value | humanizeDuration }} in {{ $labels.namespace }}.
        description: That is over 20 s, and bf_max_time ends a pass at 30 s by default, sleeps included.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmBackfillSlow', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmBackfillDepthLimit
      expr: |-
        max by (cluster, namespace) (
          slurm_scheduler_backfill_depth_mean and on (cluster, job, instance) slurm_scheduler_dbd_queue
        ) > 450
        <= max by (cluster, namespace) (slurm_queue_pending and on (cluster, job, instance) slurm_scheduler_dbd_queue)
      for: "15m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: Slurm's backfill examines {{ $value | humanize }} jobs a pass in {{ $labels.namespace }}.
        description: That is over 450, and bf_max_job_test ends a pass at 500 jobs by default.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmBackfillDepthLimit', cluster=%q, namespace=%q} or vector(time()))
          - 3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
