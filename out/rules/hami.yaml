# Written by dashgen. Edits here are lost at the next build.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: dashgen-hami
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: dashgen
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  groups:
  - name: dashgen-hami
    rules:
    - record: dashgen:hami_exporter_666c0d:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left () topk by (cluster, job, instance) (1,
              group by (cluster, job, instance) (GPUDeviceMemoryLimit or hami_gpu_memory_limit_bytes)
            ) * 0
          ) + time()
          or (
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:hami_exporter_666c0d:last_served[30m])
            ) > time() - 90000
            or (
              max by (cluster, job, instance, namespace, pod, container) (
                last_over_time(dashgen:hami_exporter_666c0d:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:hami_exporter_666c0d:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container) (dashgen:hami_exporter_666c0d:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:hami_exporter_666c0d:last_served
            unless on (cluster, namespace, pod)
              (dashgen:hami_exporter_666c0d:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:hami_exporter_666c0d:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:hami_exporter_666c0d:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:hami_exporter_666c0d:empty[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - record: dashgen:hami_exporter_666c0d:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:hami_exporter_666c0d:targets[15m])
            )
          )
          and max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:hami_exporter_666c0d:empty[15m])
          ) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:hami_exporter_666c0d:dead[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - alert: HAMiSchedulerDown
      expr: |-
        (
          max by (cluster, job, instance) (last_over_time(dashgen:hami_exporter_666c0d:dead[15m])) > -Inf
          unless on (cluster) (
            (present_over_time(GPUDeviceMemoryLimit[25h]) or present_over_time(hami_gpu_memory_limit_bytes[25h]))
            and on (cluster, job, instance) max by (cluster, job, instance) (up) == 1
          )
        )
        or (
          (
            count by (cluster) (
              max by (cluster, job, instance) (
                present_over_time(GPUDeviceMemoryLimit[25h]) or present_over_time(hami_gpu_memory_limit_bytes[25h])
              )
            )
            unless max by (cluster) (last_over_time(dashgen:hami_exporter_666c0d:dead[15m])) > -Inf
            unless on (cluster) (
              (present_over_time(GPUDeviceMemoryLimit[25h]) or present_over_time(hami_gpu_memory_limit_bytes[25h]))
              and on (cluster, job, instance) max by (cluster, job, instance) (up) == 1
            )
            unless on (cluster) (
              hami_build_info
              unless on (cluster, job, instance) (
                present_over_time(HostCoreUtilization[25h]) or present_over_time(hami_host_gpu_utilization_ratio[25h])
              )
              unless on (cluster) (HostCoreUtilization or hami_host_gpu_utilization_ratio)
            )
          )
          or max by (cluster) (hami_scheduler_is_leader) == 0
        )
      for: "5m"
      labels:
        severity: critical
        catalog: hami
      annotations:
        summary: No HAMi scheduler is working.
        description: >-
          New pods that ask for a shared device stay pending. Check the hami-scheduler pods and their logs.
        dashboard_path: >-
          /d/dashgen-hami?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiSchedulerDown', cluster=%q, instance=%q} or vector(time())) -
          3600" $labels.cluster $labels.instance | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:hami_exporter_d0c5ce:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left (node) topk by (cluster, job, instance) (1,
              max by (cluster, job, instance, node) (
                label_replace(
                  group by (cluster, job, instance, nodeid) (HostCoreUtilization),
                  "node", "$1", "nodeid", "(.*)"
                )
              )
              or on (cluster, job, instance) group by (cluster, job, instance, node) (hami_host_gpu_utilization_ratio)
            ) * 0
          ) + time()
          or on (cluster, job, instance, namespace, pod, container) (
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:hami_exporter_d0c5ce:last_served[30m])
            ) > time() - 90000
            or on (cluster, job, instance, namespace, pod, container) (
              max by (cluster, job, instance, namespace, pod, container, node) (
                last_over_time(dashgen:hami_exporter_d0c5ce:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:hami_exporter_d0c5ce:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container, node) (dashgen:hami_exporter_d0c5ce:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or on (cluster, job, instance, namespace, pod, container) (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:hami_exporter_d0c5ce:last_served
            unless on (cluster, namespace, pod)
              (dashgen:hami_exporter_d0c5ce:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:hami_exporter_d0c5ce:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:hami_exporter_d0c5ce:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:hami_exporter_d0c5ce:empty[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - record: dashgen:hami_exporter_d0c5ce:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:hami_exporter_d0c5ce:targets[15m])
            )
          )
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:hami_exporter_d0c5ce:empty[15m])
            ) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:hami_exporter_d0c5ce:dead[15m])
          ) > -Inf
          and on (cluster) up
        ) - Inf
    - alert: HAMiExporterDown
      expr: |-
        (
          max by (cluster, job, instance, node) (last_over_time(dashgen:hami_exporter_d0c5ce:dead[15m])) > -Inf
          or on (cluster, job, instance)
            max by (cluster, job, instance) (last_over_time(dashgen:hami_exporter_666c0d:dead[15m])) > -Inf
        )
        unless on (cluster, job, instance) (
          max by (cluster, job, instance) (last_over_time(dashgen:hami_exporter_666c0d:dead[15m])) > -Inf
          unless on (cluster) (
            (present_over_time(GPUDeviceMemoryLimit[25h]) or present_over_time(hami_gpu_memory_limit_bytes[25h]))
            and on (cluster, job, instance) max by (cluster, job, instance) (up) == 1
          )
        )
      for: "10m"
      labels:
        severity: warning
        catalog: hami
      annotations:
        summary: The HAMi monitor or scheduler replica at {{ $labels.instance }} is not answering.
        description: >-
          Find the pod with this address, and check its node and log. Port 9394 is a monitor, 9395 a scheduler.
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-hami-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-hami?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiExporterDown', cluster=%q, node=%q, instance=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.instance | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: HAMiNodeUnregistered
      expr: |-
        count by (cluster, job, instance, node) (
          max by (cluster, job, instance, device_uuid, node) (
            label_replace(label_replace(
              max by (cluster, job, instance, deviceuuid, nodeid) (HostCoreUtilization),
              "device_uuid", "$1", "deviceuuid", "(.*)"),
              "node", "$1", "nodeid", "(.*)"
            )
          )
          or on (cluster, job, instance, device_uuid)
            max by (cluster, job, instance, device_uuid, node) (hami_host_gpu_utilization_ratio)
        )
        unless on (cluster, job, instance) (
          (
            label_replace(
              max by (cluster, job, instance, deviceuuid) (HostCoreUtilization),
              "device_uuid", "$1", "deviceuuid", "(.*)"
            )
            or hami_host_gpu_utilization_ratio
          )
          and on (cluster, device_uuid) (
            label_replace(
              max by (cluster, deviceuuid) (GPUDeviceMemoryLimit),
              "device_uuid", "$1", "deviceuuid", "(.*)"
            )
            or hami_gpu_memory_limit_bytes
          )
        )
        and on (cluster) (
          (present_over_time(GPUDeviceMemoryLimit[25h]) or present_over_time(hami_gpu_memory_limit_bytes[25h]))
          and on (cluster, job, instance) max by (cluster, job, instance) (up) == 1
        )
      for: "15m"
      labels:
        severity: warning
        catalog: hami
      annotations:
        summary: HAMi's scheduler lists none of the GPUs that the monitor at {{ $labels.instance }} sees.
        description: >-
          Its {{ $value | humanize }} GPUs take no new pods. Check the device plugin, which runs in the monitor's pod.
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-hami-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-hami?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiNodeUnregistered', cluster=%q, node=%q, instance=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.instance | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: HAMiDeviceLost
      expr: |-
        max by (cluster, node, device) (
          (
            (
              max by (cluster, device_uuid, node, device) (
                label_replace(label_replace(label_replace(
                  max by (cluster, deviceuuid, nodeid, deviceidx) (present_over_time(GPUDeviceMemoryLimit[25h])),
                  "device_uuid", "$1", "deviceuuid", "(.*)"),
                  "node", "$1", "nodeid", "(.*)"),
                  "device", "$1", "deviceidx", "(.*)"
                )
              )
              or max by (cluster, device_uuid, node, device) (
                label_replace(
                  max by (cluster, device_uuid, node, device_index) (
                    present_over_time(hami_gpu_memory_limit_bytes[25h])
                  ),
                  "device", "$1", "device_index", "(.*)"
                )
              )
            )
            unless on (cluster, device_uuid) (
              label_replace(
                max by (cluster, deviceuuid) (GPUDeviceMemoryLimit),
                "device_uuid", "$1", "deviceuuid", "(.*)"
              )
              or hami_gpu_memory_limit_bytes
            )
            unless on (cluster, node, device) (
              max by (cluster, device_uuid, node, device) (
                label_replace(label_replace(label_replace(
                  max by (cluster, deviceuuid, nodeid, deviceidx) (GPUDeviceMemoryLimit),
                  "device_uuid", "$1", "deviceuuid", "(.*)"),
                  "node", "$1", "nodeid", "(.*)"),
                  "device", "$1", "deviceidx", "(.*)"
                )
              )
              or on (cluster, device_uuid) max by (cluster, device_uuid, node, device) (
                label_replace(
                  max by (cluster, device_uuid, node, device_index) (hami_gpu_memory_limit_bytes),
                  "device", "$1", "device_index", "(.*)"
                )
              )
            )
            and on (cluster, node) (
              max by (cluster, device_uuid, node) (
                label_replace(label_replace(
                  max by (cluster, deviceuuid, nodeid) (GPUDeviceMemoryLimit),
                  "device_uuid", "$1", "deviceuuid", "(.*)"),
                  "node", "$1", "nodeid", "(.*)"
                )
              )
              or on (cluster, device_uuid) max by (cluster, device_uuid, node) (hami_gpu_memory_limit_bytes)
            )
          )
          or (
            (
              max by (cluster, device_uuid, node, device) (
                label_replace(label_replace(label_replace(
                  max by (cluster, deviceuuid, nodeid, deviceidx) (present_over_time(GPUDeviceMemoryLimit[25h])),
                  "device_uuid", "$1", "deviceuuid", "(.*)"),
                  "node", "$1", "nodeid", "(.*)"),
                  "device", "$1", "deviceidx", "(.*)"
                )
              )
              or max by (cluster, device_uuid, node, device) (
                label_replace(
                  max by (cluster, device_uuid, node, device_index) (
                    present_over_time(hami_gpu_memory_limit_bytes[25h])
                  ),
                  "device", "$1", "device_index", "(.*)"
                )
              )
            )
            unless on (cluster, device_uuid) (
              label_replace(
                max by (cluster, deviceuuid) (GPUDeviceMemoryLimit),
                "device_uuid", "$1", "deviceuuid", "(.*)"
              )
              or hami_gpu_memory_limit_bytes
            )
            and on (cluster, device_uuid) (
              (
                label_replace(
                  max by (cluster, job, instance, deviceuuid) (present_over_time(HostCoreUtilization[25h])),
                  "device_uuid", "$1", "deviceuuid", "(.*)"
                )
                or present_over_time(hami_host_gpu_utilization_ratio[25h])
              )
              and on (cluster, job, instance) max by (cluster, job, instance) (up) == 1
              unless on (cluster, device_uuid) (
                label_replace(
                  max by (cluster, deviceuuid) (HostCoreUtilization),
                  "device_uuid", "$1", "deviceuuid", "(.*)"
                )
                or hami_host_gpu_utilization_ratio
              )
              unless on (cluster, job, instance) (HostCoreUtilization or hami_host_gpu_utilization_ratio)
            )
          )
        )
      for: "10m"
      labels:
        severity: warning
        catalog: hami
      annotations:
        summary: HAMi's scheduler no longer lists device {{ $labels.device }} of {{ $labels.node }}.
        description: The node is still there. Check that the driver sees the device, then the device plugin's log.
        dashboard_path: >-
          /d/dashgen-hami-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiDeviceLost', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: HAMiUsageMissing
      expr: |-
        count by (cluster, node) (
          (
            max by (cluster, device_uuid, node) (
              label_replace(label_replace(
                max by (cluster, deviceuuid, nodeid) (GPUDeviceMemoryLimit),
                "device_uuid", "$1", "deviceuuid", "(.*)"),
                "node", "$1", "nodeid", "(.*)"
              )
            )
            or on (cluster, device_uuid) max by (cluster, device_uuid, node) (hami_gpu_memory_limit_bytes)
          )
          and on (cluster, device_uuid) (
            label_replace(
              max by (cluster, deviceuuid) (present_over_time(HostCoreUtilization[25h])),
              "device_uuid", "$1", "deviceuuid", "(.*)"
            )
            or present_over_time(hami_host_gpu_utilization_ratio[25h])
          )
          unless on (cluster, device_uuid) (
            label_replace(
              max by (cluster, deviceuuid) (HostCoreUtilization),
              "device_uuid", "$1", "deviceuuid", "(.*)"
            )
            or hami_host_gpu_utilization_ratio
          )
          unless on (cluster, device_uuid) (
            (
              label_replace(
                max by (cluster, job, instance, deviceuuid) (present_over_time(HostCoreUtilization[25h])),
                "device_uuid", "$1", "deviceuuid", "(.*)"
              )
              or present_over_time(hami_host_gpu_utilization_ratio[25h])
            )
            and on (cluster, job, instance) max by (cluster, job, instance) (up) == 0
          )
        )
      for: "15m"
      labels:
        severity: warning
        catalog: hami
      annotations:
        summary: HAMi's monitor has stopped reporting GPUs of {{ $labels.node }}.
        description: >-
          The scheduler still offers {{ $value | humanize }} GPUs whose use is unknown. Run nvidia-smi on the node.
        dashboard_path: >-
          /d/dashgen-hami-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiUsageMissing', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: HAMiMemoryNearlyAllocated
      expr: |-
        (
          sum by (cluster, model) (
            (
              max by (cluster, device_uuid) (
                label_replace(
                  max by (cluster, deviceuuid) (GPUDeviceMemoryAllocated),
                  "device_uuid", "$1", "deviceuuid", "(.*)"
                )
              )
              or max by (cluster, device_uuid) (hami_gpu_memory_allocated_bytes)
            )
            + on (cluster, device_uuid) group_left (model) topk by (cluster, device_uuid) (1,
              max by (cluster, device_uuid, model) (
                label_replace(label_replace(
                  max by (cluster, deviceuuid, devicetype) (GPUDeviceMemoryLimit{devicetype!=""}),
                  "device_uuid", "$1", "deviceuuid", "(.*)"),
                  "model", "$1", "devicetype", "(.*)"
                )
              )
              or on (cluster, device_uuid) (
                max by (cluster, device_uuid, model) (
                  label_replace(
                    max by (cluster, device_uuid, device_type) (hami_gpu_memory_limit_bytes{device_type!=""}),
                    "model", "$1", "device_type", "(.*)"
                  )
                )
                or on (cluster, device_uuid) max by (cluster, device_uuid, model) (
                  label_replace(label_replace(
                    max by (cluster, deviceuuid, devicetype) (nodeGPUOverview),
                    "device_uuid", "$1", "deviceuuid", "(.*)"),
                    "model", "$1", "devicetype", "(.*)"
                  )
                )
                or on (cluster, device_uuid) max by (cluster, device_uuid, model) (
                  label_replace(
                    max by (cluster, device_uuid, device_type) (hami_node_gpu_overview),
                    "model", "$1", "device_type", "(.*)"
                  )
                )
              )
            ) * 0
          )
          / (
            sum by (cluster, model) (
              (
                max by (cluster, device_uuid) (
                  label_replace(
                    max by (cluster, deviceuuid) (GPUDeviceMemoryLimit),
                    "device_uuid", "$1", "deviceuuid", "(.*)"
                  )
                )
                or max by (cluster, device_uuid) (hami_gpu_memory_limit_bytes)
              )
              + on (cluster, device_uuid) group_left (model) topk by (cluster, device_uuid) (1,
                max by (cluster, device_uuid, model) (
                  label_replace(label_replace(
                    max by (cluster, deviceuuid, devicetype) (GPUDeviceMemoryLimit{devicetype!=""}),
                    "device_uuid", "$1", "deviceuuid", "(.*)"),
                    "model", "$1", "devicetype", "(.*)"
                  )
                )
                or on (cluster, device_uuid) (
                  max by (cluster, device_uuid, model) (
                    label_replace(
                      max by (cluster, device_uuid, device_type) (hami_gpu_memory_limit_bytes{device_type!=""}),
                      "model", "$1", "device_type", "(.*)"
                    )
                  )
                  or on (cluster, device_uuid) max by (cluster, device_uuid, model) (
                    label_replace(label_replace(
                      max by (cluster, deviceuuid, devicetype) (nodeGPUOverview),
                      "device_uuid", "$1", "deviceuuid", "(.*)"),
                      "model", "$1", "devicetype", "(.*)"
                    )
                  )
                  or on (cluster, device_uuid) max by (cluster, device_uuid, model) (
                    label_replace(
                      max by (cluster, device_uuid, device_type) (hami_node_gpu_overview),
                      "model", "$1", "device_type", "(.*)"
                    )
                  )
                )
              ) * 0
            ) > 0
          )
        ) > 0.95
      for: "15m"
      labels:
        severity: info
        catalog: hami
      annotations:
        summary: Nearly all memory of the {{ $labels.model }} devices is promised.
        description: >-
          {{ $value | humanizePercentage }} is promised, over 95%. Look for pods that use far less than they asked for.
        dashboard_path: >-
          /d/dashgen-hami?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiMemoryNearlyAllocated', cluster=%q} or vector(time())) - 3600"
          $labels.cluster | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: HAMiCoresNearlyAllocated
      expr: |-
        (
          sum by (cluster, model) (
            (
              max by (cluster, device_uuid) (
                label_replace(
                  max by (cluster, deviceuuid) (GPUDeviceCoreAllocated),
                  "device_uuid", "$1", "deviceuuid", "(.*)"
                )
              )
              or max by (cluster, device_uuid) (hami_gpu_core_allocated_ratio)
            )
            + on (cluster, device_uuid) group_left (model) topk by (cluster, device_uuid) (1,
              max by (cluster, device_uuid, model) (
                label_replace(label_replace(
                  max by (cluster, deviceuuid, devicetype) (GPUDeviceMemoryLimit{devicetype!=""}),
                  "device_uuid", "$1", "deviceuuid", "(.*)"),
                  "model", "$1", "devicetype", "(.*)"
                )
              )
              or on (cluster, device_uuid) (
                max by (cluster, device_uuid, model) (
                  label_replace(
                    max by (cluster, device_uuid, device_type) (hami_gpu_memory_limit_bytes{device_type!=""}),
                    "model", "$1", "device_type", "(.*)"
                  )
                )
                or on (cluster, device_uuid) max by (cluster, device_uuid, model) (
                  label_replace(label_replace(
                    max by (cluster, deviceuuid, devicetype) (nodeGPUOverview),
                    "device_uuid", "$1", "deviceuuid", "(.*)"),
                    "model", "$1", "devicetype", "(.*)"
                  )
                )
                or on (cluster, device_uuid) max by (cluster, device_uuid, model) (
                  label_replace(
                    max by (cluster, device_uuid, device_type) (hami_node_gpu_overview),
                    "model", "$1", "device_type", "(.*)"
                  )
                )
              )
            ) * 0
          )
          / (
            sum by (cluster, model) (
              (
                max by (cluster, device_uuid) (
                  label_replace(
                    max by (cluster, deviceuuid) (GPUDeviceCoreLimit),
                    "device_uuid", "$1", "deviceuuid", "(.*)"
                  )
                )
                or max by (cluster, device_uuid) (hami_gpu_core_limit_ratio)
              )
              + on (cluster, device_uuid) group_left (model) topk by (cluster, device_uuid) (1,
                max by (cluster, device_uuid, model) (
                  label_replace(label_replace(
                    max by (cluster, deviceuuid, devicetype) (GPUDeviceMemoryLimit{devicetype!=""}),
                    "device_uuid", "$1", "deviceuuid", "(.*)"),
                    "model", "$1", "devicetype", "(.*)"
                  )
                )
                or on (cluster, device_uuid) (
                  max by (cluster, device_uuid, model) (
                    label_replace(
                      max by (cluster, device_uuid, device_type) (hami_gpu_memory_limit_bytes{device_type!=""}),
                      "model", "$1", "device_type", "(.*)"
                    )
                  )
                  or on (cluster, device_uuid) max by (cluster, device_uuid, model) (
                    label_replace(label_replace(
                      max by (cluster, deviceuuid, devicetype) (nodeGPUOverview),
                      "device_uuid", "$1", "deviceuuid", "(.*)"),
                      "model", "$1", "devicetype", "(.*)"
                    )
                  )
                  or on (cluster, device_uuid) max by (cluster, device_uuid, model) (
                    label_replace(
                      max by (cluster, device_uuid, device_type) (hami_node_gpu_overview),
                      "model", "$1", "device_type", "(.*)"
                    )
                  )
                )
              ) * 0
            ) > 0
          )
        ) > 0.95
      for: "15m"
      labels:
        severity: info
        catalog: hami
      annotations:
        summary: Nearly all compute of the {{ $labels.model }} devices is promised.
        description: >-
          {{ $value | humanizePercentage }} is promised, over 95%. Compare with real utilization before adding nodes.
        dashboard_path: >-
          /d/dashgen-hami?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiCoresNearlyAllocated', cluster=%q} or vector(time())) - 3600"
          $labels.cluster | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: HAMiQuotaNearlyFull
      expr: |-
        (
          (
            max by (cluster, namespace, quota_name) (
              label_replace(label_replace(
                max by (cluster, quotanamespace, quotaName) (QuotaUsed),
                "namespace", "$1", "quotanamespace", "(.*)"),
                "quota_name", "$1", "quotaName", "(.*)"
              )
            )
            or max by (cluster, namespace, quota_name) (
              label_replace(label_join(
                max by (cluster, namespace, exported_namespace, quota_name) (hami_resource_quota_used),
                "all_namespace", "\t", "namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            )
          )
          / (
            max by (cluster, namespace, quota_name) (
              label_replace(label_join(
                max by (cluster, namespace, exported_namespace, quota_name) (hami_resource_quota_limit),
                "all_namespace", "\t", "namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            ) > 0
          )
        ) > 0.9 <= 1
      for: "15m"
      labels:
        severity: info
        catalog: hami
      annotations:
        summary: Namespace {{ $labels.namespace }} has nearly used up its quota of {{ $labels.quota_name }}.
        description: >-
          It holds {{ $value | humanizePercentage }} of the quota, over 90%. Tell its owners before their pods stay
          pending.
        dashboard_path: >-
          /d/dashgen-hami?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiQuotaNearlyFull', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: HAMiQuotaExceeded
      expr: |-
        (
          max by (cluster, namespace, quota_name) (
            label_replace(label_replace(
              max by (cluster, quotanamespace, quotaName) (QuotaUsed),
              "namespace", "$1", "quotanamespace", "(.*)"),
              "quota_name", "$1", "quotaName", "(.*)"
            )
          )
          or max by (cluster, namespace, quota_name) (
            label_replace(label_join(
              max by (cluster, namespace, exported_namespace, quota_name) (hami_resource_quota_used),
              "all_namespace", "\t", "namespace", "exported_namespace"),
              "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
          )
        )
        > max by (cluster, namespace, quota_name) (
          label_replace(label_join(
            max by (cluster, namespace, exported_namespace, quota_name) (hami_resource_quota_limit),
            "all_namespace", "\t", "namespace", "exported_namespace"),
            "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
          )
        )
      for: "15m"
      labels:
        severity: info
        catalog: hami
      annotations:
        summary: Namespace {{ $labels.namespace }} holds more {{ $labels.quota_name }} than its quota allows.
        description: It holds {{ $value | humanize }}. Check whether the quota was lowered under running pods.
        dashboard_path: >-
          /d/dashgen-hami?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiQuotaExceeded', cluster=%q, namespace=%q} or vector(time())) -
          3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: HAMiContainerNearMemoryCap
      expr: |-
        (
          (
            (
              max by (cluster, device_uuid, namespace, pod, container, vdevice_index) (
                label_replace(label_replace(label_replace(label_replace(label_replace(
                  max by (cluster, deviceuuid, podnamespace, podname, ctrname, vdeviceid) (
                    vGPU_device_memory_usage_in_bytes
                  ),
                  "device_uuid", "$1", "deviceuuid", "(.*)"),
                  "namespace", "$1", "podnamespace", "(.*)"),
                  "pod", "$1", "podname", "(.*)"),
                  "container", "$1", "ctrname", "(.*)"),
                  "vdevice_index", "$1", "vdeviceid", "(.*)"
                )
              )
              or max by (cluster, device_uuid, namespace, pod, container, vdevice_index) (
                label_replace(label_join(label_replace(label_join(label_replace(label_join(
                  max by (cluster, device_uuid, namespace, exported_namespace, pod, exported_pod, container,
                      exported_container, vdevice_index) (
                    hami_vgpu_memory_used_bytes
                  ),
                  "all_namespace", "\t", "namespace", "exported_namespace"),
                  "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                  "all_pod", "\t", "pod", "exported_pod"),
                  "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"),
                  "all_container", "\t", "container", "exported_container"),
                  "container", "$1", "all_container", "(?:.*\t)?([^\t]+)\t*|\t*"
                )
              )
            )
            / (
              (
                max by (cluster, device_uuid, namespace, pod, container, vdevice_index) (
                  label_replace(label_replace(label_replace(label_replace(label_replace(
                    max by (cluster, deviceuuid, podnamespace, podname, ctrname, vdeviceid) (
                      vGPU_device_memory_limit_in_bytes
                    ),
                    "device_uuid", "$1", "deviceuuid", "(.*)"),
                    "namespace", "$1", "podnamespace", "(.*)"),
                    "pod", "$1", "podname", "(.*)"),
                    "container", "$1", "ctrname", "(.*)"),
                    "vdevice_index", "$1", "vdeviceid", "(.*)"
                  )
                )
                or max by (cluster, device_uuid, namespace, pod, container, vdevice_index) (
                  label_replace(label_join(label_replace(label_join(label_replace(label_join(
                    max by (cluster, device_uuid, namespace, exported_namespace, pod, exported_pod, container,
                        exported_container, vdevice_index) (
                      hami_vgpu_memory_limit_bytes
                    ),
                    "all_namespace", "\t", "namespace", "exported_namespace"),
                    "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                    "all_pod", "\t", "pod", "exported_pod"),
                    "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"),
                    "all_container", "\t", "container", "exported_container"),
                    "container", "$1", "all_container", "(?:.*\t)?([^\t]+)\t*|\t*"
                  )
                )
              ) > 0
            )
          ) > 0.95
        )
        + on (cluster, device_uuid) group_left (node, device) topk by (cluster, device_uuid) (1,
          max by (cluster, device_uuid, node, device) (
            label_replace(label_replace(label_replace(
              max by (cluster, deviceuuid, nodeid, deviceidx) (GPUDeviceMemoryLimit),
              "device_uuid", "$1", "deviceuuid", "(.*)"),
              "node", "$1", "nodeid", "(.*)"),
              "device", "$1", "deviceidx", "(.*)"
            )
          )
          or on (cluster, device_uuid) (
            max by (cluster, device_uuid, node, device) (
              label_replace(
                max by (cluster, device_uuid, node, device_index) (hami_gpu_memory_limit_bytes),
                "device", "$1", "device_index", "(.*)"
              )
            )
            or on (cluster, device_uuid) (
              max by (cluster, device_uuid, node, device) (
                label_replace(label_replace(label_replace(
                  max by (cluster, deviceuuid, nodeid, deviceidx) (HostCoreUtilization),
                  "device_uuid", "$1", "deviceuuid", "(.*)"),
                  "node", "$1", "nodeid", "(.*)"),
                  "device", "$1", "deviceidx", "(.*)"
                )
              )
              or on (cluster, device_uuid) max by (cluster, device_uuid, node, device) (
                label_replace(
                  max by (cluster, device_uuid, node, device_index) (hami_host_gpu_utilization_ratio),
                  "device", "$1", "device_index", "(.*)"
                )
              )
            ) / 100
          )
        ) * 0
      for: "5m"
      labels:
        severity: info
        catalog: hami
      annotations:
        summary: >-
          Container {{ $labels.container }} of {{ $labels.namespace }}/{{ $labels.pod }} is close to its GPU memory cap.
        description: >-
          It uses {{ $value | humanizePercentage }} of its cap, over 95%. If that is still growing, raise the pod's
          request.
        dashboard_path: >-
          /d/dashgen-hami-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiContainerNearMemoryCap', cluster=%q, node=%q, device=%q,
          namespace=%q, pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace
          $labels.pod | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: HAMiMemoryHeldButIdle
      expr: |-
        (
          (
            max by (cluster, device_uuid, namespace, pod, container, vdevice_index) (
              label_replace(label_replace(label_replace(label_replace(label_replace(
                max by (cluster, deviceuuid, podnamespace, podname, ctrname, vdeviceid) (
                  Device_last_kernel_of_container
                ),
                "device_uuid", "$1", "deviceuuid", "(.*)"),
                "namespace", "$1", "podnamespace", "(.*)"),
                "pod", "$1", "podname", "(.*)"),
                "container", "$1", "ctrname", "(.*)"),
                "vdevice_index", "$1", "vdeviceid", "(.*)"
              )
            )
            or max by (cluster, device_uuid, namespace, pod, container, vdevice_index) (
              label_replace(label_join(label_replace(label_join(label_replace(label_join(
                max by (cluster, device_uuid, namespace, exported_namespace, pod, exported_pod, container,
                    exported_container, vdevice_index) (
                  hami_container_last_kernel_elapsed_seconds
                ),
                "all_namespace", "\t", "namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                "all_pod", "\t", "pod", "exported_pod"),
                "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"),
                "all_container", "\t", "container", "exported_container"),
                "container", "$1", "all_container", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            )
          ) > 7200
          and (
            max by (cluster, device_uuid, namespace, pod, container, vdevice_index) (
              label_replace(label_replace(label_replace(label_replace(label_replace(
                max by (cluster, deviceuuid, podnamespace, podname, ctrname, vdeviceid) (
                  vGPU_device_memory_usage_in_bytes
                ),
                "device_uuid", "$1", "deviceuuid", "(.*)"),
                "namespace", "$1", "podnamespace", "(.*)"),
                "pod", "$1", "podname", "(.*)"),
                "container", "$1", "ctrname", "(.*)"),
                "vdevice_index", "$1", "vdeviceid", "(.*)"
              )
            )
            or max by (cluster, device_uuid, namespace, pod, container, vdevice_index) (
              label_replace(label_join(label_replace(label_join(label_replace(label_join(
                max by (cluster, device_uuid, namespace, exported_namespace, pod, exported_pod, container,
                    exported_container, vdevice_index) (
                  hami_vgpu_memory_used_bytes
                ),
                "all_namespace", "\t", "namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                "all_pod", "\t", "pod", "exported_pod"),
                "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"),
                "all_container", "\t", "container", "exported_container"),
                "container", "$1", "all_container", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            )
          ) > 0
        )
        + on (cluster, device_uuid) group_left (node, device) topk by (cluster, device_uuid) (1,
          max by (cluster, device_uuid, node, device) (
            label_replace(label_replace(label_replace(
              max by (cluster, deviceuuid, nodeid, deviceidx) (GPUDeviceMemoryLimit),
              "device_uuid", "$1", "deviceuuid", "(.*)"),
              "node", "$1", "nodeid", "(.*)"),
              "device", "$1", "deviceidx", "(.*)"
            )
          )
          or on (cluster, device_uuid) (
            max by (cluster, device_uuid, node, device) (
              label_replace(
                max by (cluster, device_uuid, node, device_index) (hami_gpu_memory_limit_bytes),
                "device", "$1", "device_index", "(.*)"
              )
            )
            or on (cluster, device_uuid) (
              max by (cluster, device_uuid, node, device) (
                label_replace(label_replace(label_replace(
                  max by (cluster, deviceuuid, nodeid, deviceidx) (HostCoreUtilization),
                  "device_uuid", "$1", "deviceuuid", "(.*)"),
                  "node", "$1", "nodeid", "(.*)"),
                  "device", "$1", "deviceidx", "(.*)"
                )
              )
              or on (cluster, device_uuid) max by (cluster, device_uuid, node, device) (
                label_replace(
                  max by (cluster, device_uuid, node, device_index) (hami_host_gpu_utilization_ratio),
                  "device", "$1", "device_index", "(.*)"
                )
              )
            ) / 100
          )
        ) * 0
      for: "5m"
      labels:
        severity: info
        catalog: hami
      annotations:
        summary: >-
          Container {{ $labels.container }} of {{ $labels.namespace }}/{{ $labels.pod }} holds GPU memory and runs
          nothing.
        description: >-
          Its last kernel was {{ $value | humanizeDuration }} ago, over 7200 s. Ask the owner whether the pod can stop.
        dashboard_path: >-
          /d/dashgen-hami-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiMemoryHeldButIdle', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}
