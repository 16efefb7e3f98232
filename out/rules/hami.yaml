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
    - record: dashgen:hami_scheduler:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left () topk by (cluster, job, instance) (1,
              group by (cluster, job, instance) ({__name__=~"GPUDeviceMemoryLimit|hami_gpu_memory_limit_bytes"})
            ) * 0
          ) + time()
          or (
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:hami_scheduler:last_served[30m])
            ) > time() - 90000
            or (
              max by (cluster, job, instance, namespace, pod, container) (
                last_over_time(dashgen:hami_scheduler:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:hami_scheduler:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container) (dashgen:hami_scheduler:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:hami_scheduler:last_served
            unless on (cluster, namespace, pod)
              (dashgen:hami_scheduler:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:hami_scheduler:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:hami_scheduler:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:hami_scheduler:empty[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:hami_scheduler:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:hami_scheduler:targets[15m])
            )
          )
          and max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            last_over_time(dashgen:hami_scheduler:empty[15m]) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:hami_scheduler:dead[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:hami_scheduler:last_listed
      expr: |-
        # The scheduler that last listed devices, and when.
        topk by (cluster) (1,
          max by (cluster, instance) (
            topk by (cluster) (1,
              (
                group by (cluster, job, instance) ({__name__=~"GPUDeviceMemoryLimit|hami_gpu_memory_limit_bytes"})
                unless max by (cluster, job, instance) (hami_scheduler_is_leader) == 0
              ) * 0 + time()
            )
          )
          or on (cluster) (
            max by (cluster, instance) (last_over_time(dashgen:hami_scheduler:last_listed[30m])) > time() - 90000
            or on (cluster) (
              max by (cluster, instance) (last_over_time(dashgen:hami_scheduler:last_listed[30m]))
              and on (cluster) last_over_time(dashgen:hami_scheduler:dead[15m]) > -Inf
            )
            or on (cluster) max by (cluster, instance) (
              topk by (cluster) (1, (max by (cluster, job, instance) (hami_scheduler_is_leader) == 0) * 0 + time())
            )
          )
        )
    - record: dashgen:hami_monitor:last_served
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
              last_over_time(dashgen:hami_monitor:last_served[30m])
            ) > time() - 90000
            or on (cluster, job, instance, namespace, pod, container) (
              max by (cluster, job, instance, namespace, pod, container, node) (
                last_over_time(dashgen:hami_monitor:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:hami_monitor:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container, node) (dashgen:hami_monitor:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or on (cluster, job, instance, namespace, pod, container) (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:hami_monitor:last_served
            unless on (cluster, namespace, pod)
              (dashgen:hami_monitor:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:hami_device:last_measured
      expr: |-
        # When a monitor last reported each GPU.
        topk by (cluster, device_uuid) (1,
          (
            max by (cluster, device_uuid, instance, node, device) (
              label_replace(label_replace(label_replace(
                group by (cluster, deviceuuid, instance, nodeid, deviceidx) (HostCoreUtilization),
                "device_uuid", "$1", "deviceuuid", "(.*)"),
                "node", "$1", "nodeid", "(.*)"),
                "device", "$1", "deviceidx", "(.*)"
              )
            )
            or on (cluster, device_uuid) max by (cluster, device_uuid, instance, node, device) (
              label_replace(
                group by (cluster, device_uuid, instance, node, device_index) (hami_host_gpu_utilization_ratio),
                "device", "$1", "device_index", "(.*)"
              )
            )
          ) * 0 + time()
          or on (cluster, device_uuid) max by (cluster, device_uuid, instance, node, device) (
            last_over_time(dashgen:hami_device:last_measured[30m])
          ) > time() - 90000
        )
    - record: dashgen:hami_scheduler:working
      expr: |-
        # Schedulers that list devices, or that answer while there is no GPU to list.
        count by (cluster) (
          (
            group by (cluster, job, instance) ({__name__=~"GPUDeviceMemoryLimit|hami_gpu_memory_limit_bytes"})
            unless max by (cluster, job, instance) (hami_scheduler_is_leader) == 0
          )
          or (
            (
              (
                max by (cluster, job, instance) (dashgen:hami_scheduler:targets)
                and max by (cluster, job, instance) (up) == 1
              )
              or (
                group by (cluster, job, instance) ({__name__=~"hami_build_info|hami_scheduler_is_leader"})
                unless on (cluster, job, instance) dashgen:hami_monitor:targets
              )
            )
            unless max by (cluster, job, instance) (hami_scheduler_is_leader) == 0
            unless on (cluster) max by (cluster, device_uuid) (dashgen:hami_device:last_measured) > time() - 720
          )
        )
    - alert: HAMiSchedulerDown
      expr: |-
        max by (cluster, instance) (dashgen:hami_scheduler:last_listed)
        unless on (cluster) dashgen:hami_scheduler:working
      for: "15m"
      labels:
        severity: critical
        catalog: hami
      annotations:
        summary: No HAMi scheduler is working.
        description: >-
          New pods that share a device stay pending. Check the hami-scheduler pods; the last was {{ $labels.instance }}.
        dashboard_path: >-
          /d/dashgen-hami?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiSchedulerDown', cluster=%q, instance=%q} or vector(time())) -
          3600" $labels.cluster $labels.instance | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:hami_monitor:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:hami_monitor:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:hami_monitor:empty[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:hami_monitor:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:hami_monitor:targets[15m])
            )
          )
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            last_over_time(dashgen:hami_monitor:empty[15m]) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:hami_monitor:dead[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - alert: HAMiExporterDown
      expr: |-
        (
          max by (cluster, job, instance, node) (last_over_time(dashgen:hami_monitor:dead[15m]) > -Inf)
          unless on (cluster, instance) last_over_time(dashgen:hami_scheduler:targets[15m])
        )
        or on (cluster, job, instance) (
          max by (cluster, job, instance) (last_over_time(dashgen:hami_scheduler:dead[15m]) > -Inf)
          and on (cluster) last_over_time(dashgen:hami_scheduler:working[12m])
        )
      for: "15m"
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
    - alert: HAMiMonitorSeesNoGPU
      expr: max by (cluster, job, instance, node) (last_over_time(dashgen:hami_monitor:empty[15m]) > -Inf)
      for: "10m"
      labels:
        severity: warning
        catalog: hami
      annotations:
        summary: HAMi's monitor at {{ $labels.instance }} answers, but lists no device.
        description: >-
          The node has lost all its devices, or the exporter cannot reach the driver. Run nvidia-smi -L there, and drain
          the node if it fails.
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-hami-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-hami?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiMonitorSeesNoGPU', cluster=%q, node=%q, instance=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.instance | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:hami_device:seen
      expr: |-
        # The devices that report now.
        max by (cluster, device_uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, deviceuuid, nodeid, deviceidx, devicetype) (nodeGPUOverview),
            "device_uuid", "$1", "deviceuuid", "(.*)"),
            "node", "$1", "nodeid", "(.*)"),
            "device", "$1", "deviceidx", "(.*)"),
            "model", "$1", "devicetype", "(.*)"
          )
        )
        or on (cluster, device_uuid) (
          max by (cluster, device_uuid, node, device, model) (
            label_replace(label_replace(
              max by (cluster, device_uuid, node, device_index, device_type) (hami_node_gpu_overview),
              "device", "$1", "device_index", "(.*)"),
              "model", "$1", "device_type", "(.*)"
            )
          )
          or on (cluster, device_uuid) max by (cluster, device_uuid, node, device, model) (
            label_replace(label_replace(label_replace(label_replace(
              max by (cluster, deviceuuid, nodeid, deviceidx, devicetype) (GPUDeviceMemoryLimit),
              "device_uuid", "$1", "deviceuuid", "(.*)"),
              "node", "$1", "nodeid", "(.*)"),
              "device", "$1", "deviceidx", "(.*)"),
              "model", "$1", "devicetype", "(.*)"
            )
          )
          or on (cluster, device_uuid) max by (cluster, device_uuid, node, device, model) (
            label_replace(label_replace(
              max by (cluster, device_uuid, node, device_index, device_type) (hami_gpu_memory_limit_bytes),
              "device", "$1", "device_index", "(.*)"),
              "model", "$1", "device_type", "(.*)"
            )
          )
        )
    - record: dashgen:hami_device:holders
      expr: |-
        # The pods on each device.
        max by (cluster, device_uuid, namespace, pod, container_index) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, deviceuuid, podnamespace, podname, containeridx) (vGPUPodsDeviceAllocated),
            "device_uuid", "$1", "deviceuuid", "(.*)"),
            "namespace", "$1", "podnamespace", "(.*)"),
            "pod", "$1", "podname", "(.*)"),
            "container_index", "$1", "containeridx", "(.*)"
          )
        )
        or (
          max by (cluster, device_uuid, namespace, pod, container_index) (
            label_replace(label_replace(label_replace(label_replace(
              max by (cluster, deviceuuid, podnamespace, podname, containeridx) (vGPUMemoryAllocated),
              "device_uuid", "$1", "deviceuuid", "(.*)"),
              "namespace", "$1", "podnamespace", "(.*)"),
              "pod", "$1", "podname", "(.*)"),
              "container_index", "$1", "containeridx", "(.*)"
            )
          )
          or max by (cluster, device_uuid, namespace, pod, container_index) (
            label_replace(label_join(label_replace(label_join(
              max by (cluster, device_uuid, namespace, exported_namespace, pod, exported_pod, container_index) (
                hami_vgpu_memory_allocated_bytes
              ),
              "all_namespace", "\t", "namespace", "exported_namespace"),
              "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
              "all_pod", "\t", "pod", "exported_pod"),
              "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
          )
        )
    - record: dashgen:hami_device:memory_promised
      expr: |-
        # Bytes promised to pods.
        max by (cluster, device_uuid) (
          label_replace(
            max by (cluster, deviceuuid) (GPUDeviceMemoryAllocated),
            "device_uuid", "$1", "deviceuuid", "(.*)"
          )
        )
        or max by (cluster, device_uuid) (hami_gpu_memory_allocated_bytes)
  - name: dashgen-hami-2
    rules:
    - record: dashgen:hami_device:last_seen
      expr: |-
        # When each device last reported.
        topk by (cluster, device_uuid) (1,
          max by (cluster, device_uuid, node, device, model) (dashgen:hami_device:seen) * 0 + time()
          or on (cluster, device_uuid)
            max by (cluster, device_uuid, node, device, model) (last_over_time(dashgen:hami_device:last_seen[30m]))
            > time() - 90000
        )
    - record: dashgen:hami_device:node_last_seen
      expr: |-
        # When each node last reported.
        max by (cluster, node) (dashgen:hami_device:last_seen)
    - record: dashgen:hami_device:watched_since
      expr: |-
        # Since when these rules have seen devices in each cluster.
        (
          max by (cluster) (dashgen:hami_device:node_last_seen) * 0
          + max by (cluster) (min_over_time(dashgen:hami_device:watched_since[30m]))
        )
        or max by (cluster) (dashgen:hami_device:node_last_seen) * 0 + time()
    - record: dashgen:hami_device:arrived
      expr: |-
        # When each device joined its node, if that was within 25h.
        max by (cluster, device_uuid, node, device) (min_over_time(dashgen:hami_device:arrived[30m])) > time() - 90000
        or on (cluster, device_uuid, node) (
          max by (cluster, device_uuid, node, device) (dashgen:hami_device:seen)
          unless on (cluster, device_uuid, node) last_over_time(dashgen:hami_device:last_seen[30m] offset 2m)
          # At first, none is newer than another.
          and on (cluster) max by (cluster) (dashgen:hami_device:watched_since) <= time() - 120
        ) * 0 + time()
    - record: dashgen:hami_node:unregistered
      expr: |-
        # GPUs of nodes that the scheduler does not list.
        count by (cluster, node) (
          label_replace(label_join(
            (
              max by (cluster, device_uuid, instance) (dashgen:hami_device:last_measured) > time() - 720
              unless on (cluster, instance) (
                dashgen:hami_device:last_measured
                # In the scheduler's last list.
                and on (cluster, device_uuid) (
                  max by (cluster, device_uuid) (dashgen:hami_device:last_seen) > time() - 720
                  >= on (cluster) group_left () max by (cluster) (dashgen:hami_device:last_seen)
                )
              )
              and on (cluster) max by (cluster) (dashgen:hami_device:last_seen) > time() - 720
            )
            + on (cluster, device_uuid) group_left (node) topk by (cluster, device_uuid) (1,
              max by (cluster, device_uuid, node) (dashgen:hami_device:last_seen)
              or on (cluster, device_uuid) max by (cluster, device_uuid, node) (dashgen:hami_device:last_measured)
            ) * 0,
            "joined_node", ":", "node", "instance"),
            "node", "$1", "joined_node", ":(.+)"
          )
        )
    - alert: HAMiNodeUnregistered
      expr: max by (cluster, node) (dashgen:hami_node:unregistered)
      for: "15m"
      labels:
        severity: warning
        catalog: hami
      annotations:
        summary: HAMi's scheduler lists none of the GPUs of {{ $labels.node }}.
        description: >-
          Its {{ $value | humanize }} GPUs take no new pods. Check the device plugin, which runs in the monitor's pod.
        dashboard_path: >-
          /d/dashgen-hami-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiNodeUnregistered', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:hami_device:node_seen
      expr: |-
        # When each node last reported, unless it has left the fleet.
        max by (cluster, node) (dashgen:hami_device:node_last_seen) > time() - 900
    - record: dashgen:hami_device:missing
      expr: |-
        # Devices that their node's last report lacked.
        max by (cluster, device_uuid, node, device, model) (dashgen:hami_device:last_seen)
        < on (cluster, node) group_left () max by (cluster, node) (dashgen:hami_device:node_seen)
    - record: dashgen:hami_device:replaced
      expr: |-
        # Missing devices that other hardware has replaced.
        # No device that reports now was there with it.
        max by (cluster, device_uuid) (
          (
            max by (cluster, device_uuid, node) (dashgen:hami_device:missing)
            < on (cluster, node) group_left () min by (cluster, node) (
              max by (cluster, device_uuid, node) (dashgen:hami_device:arrived)
              unless on (cluster, device_uuid) dashgen:hami_device:missing
            )
          )
          unless on (cluster, node) (
            dashgen:hami_device:last_seen
            unless on (cluster, device_uuid, node) dashgen:hami_device:arrived
            unless on (cluster, device_uuid) dashgen:hami_device:missing
          )
        )
        # A newer device has taken its place.
        or max by (cluster, device_uuid) (
          max by (cluster, device_uuid, node, device) (dashgen:hami_device:missing)
          < on (cluster, node, device) group_left () max by (cluster, node, device) (dashgen:hami_device:arrived)
        )
    - record: dashgen:hami_device:info
      expr: |-
        # The devices that the site has, lost ones included.
        (
          max by (cluster, device_uuid, node, device, model) (dashgen:hami_device:last_seen)
          and on (cluster, node) dashgen:hami_device:node_seen
          unless on (cluster, device_uuid) dashgen:hami_device:replaced
        ) * 0 + 1
    - record: dashgen:hami_device:lost
      expr: |-
        # Devices that have gone from a node that reports.
        (
          max by (cluster, device_uuid, node, device, model) (dashgen:hami_device:missing)
          < on (cluster, node) group_left () max by (cluster, node) (dashgen:hami_device:node_seen) - 180
        )
        unless on (cluster, device_uuid) dashgen:hami_device:replaced
    - alert: HAMiDeviceLost
      expr: max by (cluster, device_uuid, node, device, model) (dashgen:hami_device:lost)
      for: "10m"
      labels:
        severity: warning
        catalog: hami
      annotations:
        summary: HAMi's scheduler no longer lists device {{ $labels.device }} of {{ $labels.node }}.
        description: >-
          The node is still there. Check that the driver sees the device, then the device plugin's log.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:hami_device:holders{cluster=%q,
          device_uuid=%q}[30m]))" $labels.cluster $labels.device_uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-hami-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiDeviceLost', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:hami_node:unmeasured
      expr: |-
        # Listed GPUs that a monitor has stopped reporting.
        count by (cluster, node) (
          # In the scheduler's last list.
          (
            max by (cluster, device_uuid, node) (dashgen:hami_device:last_seen) > time() - 720
            >= on (cluster) group_left () max by (cluster) (dashgen:hami_device:last_seen)
          )
          and on (cluster, device_uuid) (
            (
              max by (cluster, device_uuid, instance) (dashgen:hami_device:last_measured)
              < on (cluster, instance) group_left ()
                max by (cluster, instance) (dashgen:hami_device:last_measured) - 180
            )
            # The whole node, unless its monitor has an alert.
            or (
              (
                max by (cluster, device_uuid, instance) (dashgen:hami_device:last_measured)
                < on (cluster, device_uuid) group_left () (
                  # In the scheduler's last list.
                  (
                    max by (cluster, device_uuid) (dashgen:hami_device:last_seen) > time() - 720
                    >= on (cluster) group_left () max by (cluster) (dashgen:hami_device:last_seen)
                  ) - 180
                )
              )
              unless on (cluster, instance) (
                last_over_time(dashgen:hami_monitor:dead[15m]) > -Inf
                or last_over_time(dashgen:hami_monitor:empty[15m]) > -Inf
              )
              unless on (cluster) (
                max by (cluster, job, instance, namespace, pod, container) (dashgen:hami_monitor:targets) == 0
                and on (cluster, job, instance, namespace, pod, container)
                  last_over_time(dashgen:hami_monitor:targets[15m] offset 7m)
              )
            )
          )
        )
    - alert: HAMiUsageMissing
      expr: max by (cluster, node) (dashgen:hami_node:unmeasured)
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
    - alert: HAMiHelperSeriesMissing
      expr: |-
        count by (cluster) (
          group by (cluster, job, instance) ({__name__=~"GPUDeviceMemoryLimit|hami_gpu_memory_limit_bytes"})
        )
        unless on (cluster) dashgen:hami_device:info
      for: "15m"
      labels:
        severity: warning
        catalog: hami
      annotations:
        summary: The helper series of the HAMi alerts are not being recorded.
        description: >-
          Most of those alerts cannot fire. Check that the recording rules beside them load and are stored.
        dashboard_path: >-
          /d/dashgen-hami?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiHelperSeriesMissing', cluster=%q} or vector(time())) - 3600"
          $labels.cluster | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:hami_model:memory_allocated
      expr: |-
        # The share of each model's memory that is promised.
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
          * on (cluster, device_uuid) group_left (model) topk by (cluster, device_uuid) (1, dashgen:hami_device:info)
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
            * on (cluster, device_uuid) group_left (model)
              topk by (cluster, device_uuid) (1, dashgen:hami_device:info)
          ) > 0
        )
    - alert: HAMiMemoryNearlyAllocated
      expr: max by (cluster, model) (last_over_time(dashgen:hami_model:memory_allocated[15m])) > 0.95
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
    - record: dashgen:hami_model:cores_allocated
      expr: |-
        # The share of each model's cores that is promised.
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
          * on (cluster, device_uuid) group_left (model) topk by (cluster, device_uuid) (1, dashgen:hami_device:info)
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
            * on (cluster, device_uuid) group_left (model)
              topk by (cluster, device_uuid) (1, dashgen:hami_device:info)
          ) > 0
        )
    - alert: HAMiCoresNearlyAllocated
      expr: max by (cluster, model) (last_over_time(dashgen:hami_model:cores_allocated[15m])) > 0.95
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
    - record: dashgen:hami_quota:share
      expr: |-
        # The share of each quota that is held.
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
  - name: dashgen-hami-3
    rules:
    - alert: HAMiQuotaNearlyFull
      expr: max by (cluster, namespace, quota_name) (last_over_time(dashgen:hami_quota:share[15m]) > 0.9) <= 1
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
    - record: dashgen:hami_quota:exceeded
      expr: |-
        # What is held, where that is over the quota.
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
          > max by (cluster, namespace, quota_name) (
            label_replace(label_join(
              max by (cluster, namespace, exported_namespace, quota_name) (hami_resource_quota_limit),
              "all_namespace", "\t", "namespace", "exported_namespace"),
              "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, namespace, quota_name) (last_over_time(dashgen:hami_quota:exceeded[15m]) > -Inf)
          and on (cluster) {__name__=~"GPUDeviceMemoryLimit|hami_gpu_memory_limit_bytes"}
        ) - Inf
    - alert: HAMiQuotaExceeded
      expr: max by (cluster, namespace, quota_name) (last_over_time(dashgen:hami_quota:exceeded[15m]) > -Inf)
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
    - record: dashgen:hami_container:near_cap_now
      expr: |-
        # Containers close to their memory cap.
        (
          max by (cluster, device_uuid, namespace, pod, container) (
            label_replace(label_replace(label_replace(label_replace(
              max by (cluster, deviceuuid, podnamespace, podname, ctrname) (
                vGPU_device_memory_usage_in_bytes / (vGPU_device_memory_limit_in_bytes > 0)
              ),
              "device_uuid", "$1", "deviceuuid", "(.*)"),
              "namespace", "$1", "podnamespace", "(.*)"),
              "pod", "$1", "podname", "(.*)"),
              "container", "$1", "ctrname", "(.*)"
            )
          )
          or max by (cluster, device_uuid, namespace, pod, container) (
            label_replace(label_join(label_replace(label_join(label_replace(label_join(
              max by (cluster, device_uuid, namespace, exported_namespace, pod, exported_pod, container,
                  exported_container) (
                hami_vgpu_memory_used_bytes / (hami_vgpu_memory_limit_bytes > 0)
              ),
              "all_namespace", "\t", "namespace", "exported_namespace"),
              "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
              "all_pod", "\t", "pod", "exported_pod"),
              "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"),
              "all_container", "\t", "container", "exported_container"),
              "container", "$1", "all_container", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
          )
        ) > 0.95
    - record: dashgen:hami_container:near_cap
      expr: |-
        # Containers close to their memory cap. They stay while their monitor is silent.
        max by (cluster, device_uuid, namespace, pod, container) (
          last_over_time(dashgen:hami_container:near_cap_now[2m])
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, device_uuid, namespace, pod, container) (
            last_over_time(dashgen:hami_container:near_cap[15m]) > -Inf
          )
          and on (cluster, device_uuid) (
            (
              label_replace(
                max by (cluster, deviceuuid) (HostCoreUtilization),
                "device_uuid", "$1", "deviceuuid", "(.*)"
              )
              or hami_host_gpu_utilization_ratio
            )
            and on (cluster, device_uuid) (
              label_replace(
                max by (cluster, deviceuuid) (HostCoreUtilization offset 2m),
                "device_uuid", "$1", "deviceuuid", "(.*)"
              )
              or hami_host_gpu_utilization_ratio offset 2m
            )
          )
        ) - Inf
    - alert: HAMiContainerNearMemoryCap
      expr: |-
        max by (cluster, device_uuid, namespace, pod, container) (
          last_over_time(dashgen:hami_container:near_cap[15m]) > -Inf
        )
        + on (cluster, device_uuid) group_left (node, device, model) topk by (cluster, device_uuid) (1,
          max by (cluster, device_uuid, node, device, model) (dashgen:hami_device:info)
          or on (cluster, device_uuid) max by (cluster, device_uuid, node, device) (dashgen:hami_device:last_measured)
        ) * 0
      for: "7m"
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
        job_path: >-
          {{ if $labels.pod -}} /d/dashgen-job?var-workload={{ reReplaceAll
          "^(.+?)(-master|-worker|-head|-node)?((-[^aeiouy013-]{8,10}|(-[0-9]+){0,2})-[^aeiouy013-]{5}|-[0-9]+)?$" "$1"
          $labels.pod | urlquery -}} &var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or
          $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiContainerNearMemoryCap', cluster=%q, node=%q, device=%q,
          namespace=%q, pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace
          $labels.pod | query }}{{ printf "%.0f000" .Value }}{{ end }}{{ end }}
    - record: dashgen:hami_container:idle_now
      expr: |-
        # Containers that hold memory and launch no kernel.
        (
          max by (cluster, device_uuid, namespace, pod, container) (
            label_replace(label_replace(label_replace(label_replace(
              max by (cluster, deviceuuid, podnamespace, podname, ctrname) (
                Device_last_kernel_of_container and vGPU_device_memory_usage_in_bytes > 0
              ),
              "device_uuid", "$1", "deviceuuid", "(.*)"),
              "namespace", "$1", "podnamespace", "(.*)"),
              "pod", "$1", "podname", "(.*)"),
              "container", "$1", "ctrname", "(.*)"
            )
          )
          or max by (cluster, device_uuid, namespace, pod, container) (
            label_replace(label_join(label_replace(label_join(label_replace(label_join(
              max by (cluster, device_uuid, namespace, exported_namespace, pod, exported_pod, container,
                  exported_container) (
                hami_container_last_kernel_elapsed_seconds and hami_vgpu_memory_used_bytes > 0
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
    - record: dashgen:hami_container:idle
      expr: |-
        # Containers that hold memory and launch no kernel. They stay while their monitor is silent.
        max by (cluster, device_uuid, namespace, pod, container) (last_over_time(dashgen:hami_container:idle_now[2m]))
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, device_uuid, namespace, pod, container) (
            last_over_time(dashgen:hami_container:idle[15m]) > -Inf
          )
          and on (cluster, device_uuid) (
            (
              label_replace(
                max by (cluster, deviceuuid) (HostCoreUtilization),
                "device_uuid", "$1", "deviceuuid", "(.*)"
              )
              or hami_host_gpu_utilization_ratio
            )
            and on (cluster, device_uuid) (
              label_replace(
                max by (cluster, deviceuuid) (HostCoreUtilization offset 2m),
                "device_uuid", "$1", "deviceuuid", "(.*)"
              )
              or hami_host_gpu_utilization_ratio offset 2m
            )
          )
        ) - Inf
    - alert: HAMiMemoryHeldButIdle
      expr: |-
        max by (cluster, device_uuid, namespace, pod, container) (
          last_over_time(dashgen:hami_container:idle[15m]) > -Inf
        )
        + on (cluster, device_uuid) group_left (node, device, model) topk by (cluster, device_uuid) (1,
          max by (cluster, device_uuid, node, device, model) (dashgen:hami_device:info)
          or on (cluster, device_uuid) max by (cluster, device_uuid, node, device) (dashgen:hami_device:last_measured)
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
        job_path: >-
          {{ if $labels.pod -}} /d/dashgen-job?var-workload={{ reReplaceAll
          "^(.+?)(-master|-worker|-head|-node)?((-[^aeiouy013-]{8,10}|(-[0-9]+){0,2})-[^aeiouy013-]{5}|-[0-9]+)?$" "$1"
          $labels.pod | urlquery -}} &var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or
          $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiMemoryHeldButIdle', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}{{ end }}
