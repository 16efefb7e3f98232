# Written by dashgen. Edits here are lost at the next build.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: dashgen-amd
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: dashgen
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  groups:
  - name: dashgen-amd
    rules:
    - record: dashgen:amd_gpu:seen
      expr: |-
        # The devices that report now.
        max by (cluster, node, device, serial_number, identity, model) (
          label_replace(label_replace(label_replace(label_replace(label_join(
            max by (cluster, hostname, device, serial_number, card_model, gpu_compute_partition_type) (
              label_replace(
                group by (cluster, hostname, gpu_id, serial_number, card_model, gpu_compute_partition_type) (
                  {
                    __name__=~"gpu_total_vram|amd_gpu_total_vram", hostname!="", gpu_id!="",
                    gpu_partition_id=~"0|NA|4294967295|"
                  }
                ),
                "device", "$1", "gpu_id", "(.*)"
              )
            ),
            "joined_identity", ":", "gpu_compute_partition_type", "serial_number", "device"),
            "identity", "$1/$2", "joined_identity", ".*:(.*):(.*)"),
            "identity", "$1", "joined_identity", "(?:spx|dpx|tpx|qpx|cpx):(.*[1-9].*):.*"),
            "node", "$1", "hostname", "(.*)"),
            "model", "$1", "card_model", "(.*)"
          )
        )
    - record: dashgen:amd_partition:holders
      expr: |-
        # The pods on each partition but a GPU's first.
        max by (cluster, node, device, gpu_partition_id, namespace, pod, serial_number) (
          label_replace(label_replace(
            max by (cluster, hostname, gpu_id, gpu_partition_id, namespace, pod, serial_number) (
              (
                label_replace(label_join(label_replace(label_join(
                  max by (cluster, hostname, gpu_id, gpu_partition_id, namespace, exported_namespace, pod,
                      exported_pod, serial_number, instance) (
                    gpu_total_vram{gpu_partition_id=~"[1-9]"} or amd_gpu_total_vram{gpu_partition_id=~"[1-9]"}
                  ),
                  "all_namespace", "\t", "namespace", "exported_namespace"),
                  "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                  "all_pod", "\t", "pod", "exported_pod"),
                  "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                )
                # Only series with `pod`.
                unless on (pod) vector(1)
              )
              unless on (cluster, instance, pod) up{pod!=""}
            ) * 0 + 1,
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
    - record: dashgen:amd_gpu:partition_holders
      expr: |-
        # The pods on each partition but a GPU's first, under the index of their GPU.
        max by (cluster, node, device, gpu_partition_id, namespace, pod) (
          label_replace(
            max by (cluster, node, gpu_partition_id, namespace, pod, serial_number) (dashgen:amd_partition:holders)
            * on (cluster, node, serial_number) group_left (gpu_id) max by (cluster, node, serial_number, gpu_id) (
              label_replace(
                topk by (cluster, hostname, serial_number) (1,
                  group by (cluster, hostname, serial_number, gpu_id) (
                    {
                      __name__=~"gpu_total_vram|amd_gpu_total_vram", gpu_partition_id="0",
                      gpu_compute_partition_type=~"dpx|tpx|qpx|cpx"
                    }
                  )
                ),
                "node", "$1", "hostname", "(.*)"
              )
            ),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
    - record: dashgen:amd_gpu:holders
      expr: |-
        # The pods on each device.
        max by (cluster, node, device, gpu_partition_id, namespace, pod, model) (
          label_replace(
            max by (cluster, node, device, gpu_partition_id, namespace, pod, card_model) (
              label_replace(label_replace(
                max by (cluster, hostname, gpu_id, gpu_partition_id, namespace, pod, card_model) (
                  (
                    label_replace(label_join(label_replace(label_join(
                      max by (cluster, hostname, gpu_id, gpu_partition_id, namespace, exported_namespace, pod,
                          exported_pod, card_model, instance) (
                        gpu_total_vram{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}
                        or amd_gpu_total_vram{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}
                      ),
                      "all_namespace", "\t", "namespace", "exported_namespace"),
                      "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                      "all_pod", "\t", "pod", "exported_pod"),
                      "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                    )
                    # Only series with `pod`.
                    unless on (pod) vector(1)
                  )
                  unless on (cluster, instance, pod) up{pod!=""}
                ) * 0 + 1,
                "node", "$1", "hostname", "(.*)"),
                "device", "$1", "gpu_id", "(.*)"
              )
            )
            or on (cluster, node, device, gpu_partition_id, namespace, pod)
              max by (cluster, node, device, gpu_partition_id, namespace, pod) (dashgen:amd_gpu:partition_holders),
            "model", "$1", "card_model", "(.*)"
          )
        )
    - record: dashgen:amd_gpu:holder_utilization
      expr: |-
        # How busy each pod keeps its devices.
        max by (cluster, node, device, gpu_partition_id, namespace, pod, model) (
          label_replace(label_replace(label_replace(
            (
              label_replace(label_join(label_replace(label_join(
                max by (cluster, hostname, gpu_id, gpu_partition_id, namespace, exported_namespace, pod,
                    exported_pod, card_model, instance) (
                  gpu_gfx_activity{hostname!="", gpu_id!="", gpu_compute_partition_type!~"dpx|tpx|qpx|cpx"} <= 100
                  or amd_gpu_gfx_activity{hostname!="", gpu_id!="", gpu_compute_partition_type!~"dpx|tpx|qpx|cpx"}
                  <= 100
                ),
                "all_namespace", "\t", "namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                "all_pod", "\t", "pod", "exported_pod"),
                "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
              # Only series with `pod`.
              unless on (pod) vector(1)
            )
            unless on (cluster, instance, pod) up{pod!=""},
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"),
            "model", "$1", "card_model", "(.*)"
          )
        ) / 100
    - record: dashgen:amd_gpu:holder_fraction
      expr: |-
        # The part of a divided or shared GPU that each pod holds.
        (
          max by (cluster, node, device, gpu_partition_id, namespace, pod) (dashgen:amd_gpu:holders)
          / on (cluster, node, device, gpu_partition_id) group_left ()
            count by (cluster, node, device, gpu_partition_id) (
              max by (cluster, node, device, gpu_partition_id, namespace, pod) (dashgen:amd_gpu:holders)
            )
          / on (cluster, node, device) group_left () (
            max by (cluster, node, device) (
              label_replace(label_replace(
                count by (cluster, hostname, gpu_id) (
                  max by (cluster, hostname, gpu_id, gpu_partition_id) (
                    group by (cluster, hostname, serial_number, gpu_partition_id) (
                      {__name__=~"gpu_total_vram|amd_gpu_total_vram", gpu_partition_id=~"[1-9]"}
                    )
                    * on (cluster, hostname, serial_number) group_left (gpu_id)
                      topk by (cluster, hostname, serial_number) (1,
                        group by (cluster, hostname, serial_number, gpu_id) (
                          {
                            __name__=~"gpu_total_vram|amd_gpu_total_vram", gpu_partition_id="0",
                            gpu_compute_partition_type=~"dpx|tpx|qpx|cpx"
                          }
                        )
                      )
                  )
                ) + 1,
                "node", "$1", "hostname", "(.*)"),
                "device", "$1", "gpu_id", "(.*)"
              )
            )
            or max by (cluster, node, device) (dashgen:amd_gpu:holders)
          )
        ) < 1
    - record: dashgen:amd_gpu:last_seen
      expr: |-
        # When each device last reported.
        topk by (cluster, node, identity) (1,
          max by (cluster, node, device, identity, serial_number, model) (dashgen:amd_gpu:seen) * 0 + time()
          or on (cluster, node, identity) max by (cluster, node, identity, device, serial_number, model) (
            last_over_time(dashgen:amd_gpu:last_seen[30m])
          ) > time() - 90000
        )
    - record: dashgen:amd_gpu:node_last_seen
      expr: |-
        # When each node last reported.
        max by (cluster, node) (dashgen:amd_gpu:last_seen)
    - record: dashgen:amd_gpu:watched_since
      expr: |-
        # Since when these rules have seen devices in each cluster.
        (
          max by (cluster) (dashgen:amd_gpu:node_last_seen) * 0
          + max by (cluster) (min_over_time(dashgen:amd_gpu:watched_since[30m]))
        )
        or max by (cluster) (dashgen:amd_gpu:node_last_seen) * 0 + time()
    - record: dashgen:amd_gpu:arrived
      expr: |-
        # When each device joined its node, if that was within 25h.
        max by (cluster, node, identity, device) (min_over_time(dashgen:amd_gpu:arrived[30m])) > time() - 90000
        or on (cluster, node, identity) (
          max by (cluster, node, device, identity) (dashgen:amd_gpu:seen)
          unless on (cluster, node, identity) last_over_time(dashgen:amd_gpu:last_seen[30m] offset 2m)
          # At first, none is newer than another.
          and on (cluster) max by (cluster) (dashgen:amd_gpu:watched_since) <= time() - 120
        ) * 0 + time()
    - record: dashgen:amd_exporter:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          max by (cluster, job, instance, namespace, pod, container, node) (
            label_replace(
              (
                (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
                * on (cluster, job, instance) group_left (hostname) topk by (cluster, job, instance) (1,
                  group by (cluster, job, instance, hostname) (
                    {__name__=~"gpu_total_vram|amd_gpu_total_vram", hostname!="", gpu_id!=""}
                  )
                ) * 0
              ) + time(),
              "node", "$1", "hostname", "(.*)"
            )
          )
          or on (cluster, job, instance, namespace, pod, container) (
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:amd_exporter:last_served[30m])
            ) > time() - 90000
            or on (cluster, job, instance, namespace, pod, container) (
              max by (cluster, job, instance, namespace, pod, container, node) (
                last_over_time(dashgen:amd_exporter:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:amd_exporter:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container, node) (dashgen:amd_exporter:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or on (cluster, job, instance, namespace, pod, container) (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:amd_exporter:last_served
            unless on (cluster, namespace, pod)
              (dashgen:amd_exporter:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:amd_exporter:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:amd_exporter:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:amd_exporter:empty[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:amd_exporter:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:amd_exporter:targets[15m])
            )
          )
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            last_over_time(dashgen:amd_exporter:empty[15m]) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:amd_exporter:dead[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:amd_gpu:node_seen
      expr: |-
        # When each node last reported, unless it has left the fleet.
        max by (cluster, node) (dashgen:amd_gpu:node_last_seen) > time() - 900
        or (
          max by (cluster, node) (dashgen:amd_gpu:node_last_seen)
          and on (cluster, node) (
            max by (cluster, job, instance, node) (last_over_time(dashgen:amd_exporter:dead[15m]) > -Inf)
            or on (cluster, job, instance)
              max by (cluster, job, instance, node) (last_over_time(dashgen:amd_exporter:empty[15m]) > -Inf)
          )
        )
    - record: dashgen:amd_gpu:missing
      expr: |-
        # Devices that their node's last report lacked.
        max by (cluster, node, identity, device, serial_number, model) (dashgen:amd_gpu:last_seen)
        < on (cluster, node) group_left () max by (cluster, node) (dashgen:amd_gpu:node_seen)
    - record: dashgen:amd_gpu:replaced
      expr: |-
        # Missing devices that other hardware has replaced.
        # No device that reports now was there with it.
        (
          (
            max by (cluster, node, identity) (dashgen:amd_gpu:missing)
            < on (cluster, node) group_left () min by (cluster, node) (
              max by (cluster, node, identity) (dashgen:amd_gpu:arrived)
              unless on (cluster, node, identity) dashgen:amd_gpu:missing
            )
          )
          unless on (cluster, node) (
            dashgen:amd_gpu:last_seen
            unless on (cluster, node, identity) dashgen:amd_gpu:arrived
            unless on (cluster, node, identity) dashgen:amd_gpu:missing
          )
        )
        # A newer device has taken its place.
        or max by (cluster, node, identity) (
          max by (cluster, node, identity, device) (dashgen:amd_gpu:missing)
          < on (cluster, node, device) group_left () max by (cluster, node, device) (dashgen:amd_gpu:arrived)
        )
    - record: dashgen:amd_gpu:info
      expr: |-
        # The devices that the site has, lost ones included.
        (
          max by (cluster, node, identity, device, serial_number, model) (dashgen:amd_gpu:last_seen)
          and on (cluster, node) dashgen:amd_gpu:node_seen
          unless on (cluster, node, identity) dashgen:amd_gpu:replaced
        ) * 0 + 1
    - record: dashgen:amd_gpu:lost
      expr: |-
        # Devices that have gone from a node that reports.
        (
          max by (cluster, node, identity, device, serial_number, model) (dashgen:amd_gpu:missing)
          < on (cluster, node) group_left () max by (cluster, node) (dashgen:amd_gpu:node_seen) - 180
        )
        unless on (cluster, node, identity) dashgen:amd_gpu:replaced
    - alert: AMDGPULost
      expr: |-
        max by (cluster, node, identity, device, model) (dashgen:amd_gpu:lost)
        # It was missing before, too.
        and on (cluster, node, identity) last_over_time(dashgen:amd_gpu:lost[15m] offset 2m)
      labels:
        severity: critical
        catalog: amd
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has disappeared.
        description: >-
          The exporter reports the node's other devices, but no longer this one. Drain the node and run amd-smi list.
          After a reboot, another GPU may have this index.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:amd_gpu:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDGPULost', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
  - name: dashgen-amd-2
    rules:
    - alert: AMDGPUsAllLost
      expr: max by (cluster, job, instance, node) (last_over_time(dashgen:amd_exporter:empty[15m]) > -Inf)
      for: "10m"
      labels:
        severity: critical
        catalog: amd
      annotations:
        summary: AMD's metrics exporter at {{ $labels.instance }} answers, but lists no device.
        description: >-
          The node has lost all its devices, or the exporter cannot reach the driver. Run amd-smi list there, and drain
          the node if it fails.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:amd_gpu:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-amd?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDGPUsAllLost', cluster=%q, node=%q, instance=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.instance | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: AMDExporterDown
      expr: max by (cluster, job, instance, node) (last_over_time(dashgen:amd_exporter:dead[15m]) > -Inf)
      for: "10m"
      labels:
        severity: warning
        catalog: amd
      annotations:
        summary: AMD's metrics exporter at {{ $labels.instance }} is not answering.
        description: >-
          No alert can fire for its devices. Check that the node is up, then the exporter's pod and log.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:amd_gpu:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-amd?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDExporterDown', cluster=%q, node=%q, instance=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.instance | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:amd_energy:changes
      expr: |-
        # How often readings that never rest have changed lately.
        max by (cluster, node) (
          label_replace(
            max by (cluster, hostname) (
              changes(gpu_energy_consumed{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}[10m])
              or
                changes(amd_gpu_energy_consumed{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}[10m])
            ),
            "node", "$1", "hostname", "(.*)"
          )
        )
    - record: dashgen:amd_energy:last_changed
      expr: |-
        # When those readings last changed.
        topk by (cluster, node) (1,
          (max by (cluster, node) (dashgen:amd_energy:changes) > 0) * 0 + time()
          or (
            max by (cluster, node) (last_over_time(dashgen:amd_energy:last_changed[30m])) > time() - 90000
            or (
              max by (cluster, node) (last_over_time(dashgen:amd_energy:last_changed[30m]))
              and on (cluster, node) dashgen:amd_energy:changes
            )
          )
        )
    - alert: AMDExporterFrozen
      expr: |-
        max by (cluster, node) (dashgen:amd_energy:changes) == 0
        and on (cluster, node) dashgen:amd_energy:last_changed
      for: "10m"
      labels:
        severity: warning
        catalog: amd
      annotations:
        summary: AMD's metrics exporter on {{ $labels.node }} repeats old readings.
        description: >-
          Its numbers look healthy but have stopped changing. Restart the exporter.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:amd_gpu:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDExporterFrozen', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: AMDHelperSeriesMissing
      expr: |-
        count by (cluster) (
          group by (cluster, job, instance) (
            {__name__=~"gpu_total_vram|amd_gpu_total_vram", hostname!="", gpu_id!=""}
          )
        )
        unless on (cluster) dashgen:amd_gpu:info
      for: "15m"
      labels:
        severity: warning
        catalog: amd
      annotations:
        summary: The helper series of the AMD alerts are not being recorded.
        description: >-
          Most of those alerts cannot fire. Check that the recording rules beside them load and are stored.
        dashboard_path: >-
          /d/dashgen-amd?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDHelperSeriesMissing', cluster=%q} or vector(time())) - 3600"
          $labels.cluster | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:amd_gpu:idle
      expr: |-
        # Pods that hold a device without using it.
        max by (cluster, node, device, gpu_partition_id, namespace, pod, model) (
          last_over_time(dashgen:amd_gpu:holder_utilization[3m])
        ) < 0.05
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, node, device, gpu_partition_id, namespace, pod) (
          max by (cluster, node, device, gpu_partition_id, namespace, pod, model) (
            last_over_time(dashgen:amd_gpu:idle[15m]) > -Inf
          )
          and on (cluster, node, device) dashgen:amd_gpu:seen
        ) - Inf
    - alert: AMDGPUAllocatedButIdle
      expr: |-
        max by (cluster, node, device, gpu_partition_id, namespace, pod, model) (
          last_over_time(dashgen:amd_gpu:idle[15m]) > -Inf
        )
        unless on (cluster, namespace, pod)
          label_replace(max by (cluster, namespace, node) (dashgen:slurm_node:last_seen), "pod", "$1", "node", "(.*)")
        unless on (cluster, namespace, node) dashgen:slurm_node:last_seen
      for: "25m"
      labels:
        severity: info
        catalog: amd
      annotations:
        summary: >-
          Pod {{ $labels.namespace }}/{{ $labels.pod }} holds GPU {{ $labels.device }} of {{ $labels.node }} without
          using it.
        description: >-
          Utilization is {{ $value | humanizePercentage }} and has stayed below 5%. Ask the owner whether the pod can
          stop.
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDGPUAllocatedButIdle', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}
        job_path: >-
          {{ if $labels.pod -}} /d/dashgen-job?var-workload={{ reReplaceAll
          "^(.+?)(-master|-worker|-head|-node)?((-[^aeiouy013-]{8,10}|(-[0-9]+){0,2})-[^aeiouy013-]{5}|-[0-9]+)?$" "$1"
          $labels.pod | urlquery -}} &var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or
          $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDGPUAllocatedButIdle', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}{{ end }}
    - record: dashgen:amd_gpu:ecc_errors
      expr: |-
        # Uncorrected ECC errors.
        max by (cluster, node, device, serial_number) (
          label_replace(label_replace(
            max by (cluster, hostname, gpu_id, serial_number) (
              gpu_ecc_uncorrect_total{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"} > 0
              or amd_gpu_ecc_uncorrect_total{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"} > 0
            )
            # A 0 counts once it has lasted.
            or (
              max by (cluster, hostname, gpu_id, serial_number) (
                max_over_time(
                  gpu_ecc_uncorrect_total{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}[3m]
                )
                or max_over_time(
                  amd_gpu_ecc_uncorrect_total{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}[3m]
                )
              ) == 0
              and max by (cluster, hostname, gpu_id, serial_number) (
                gpu_ecc_uncorrect_total{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"} offset 3m
                or
                  amd_gpu_ecc_uncorrect_total{
                    hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"
                  } offset 3m
              ) == 0
            ),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
    - alert: AMDGPUUncorrectedECC
      expr: |-
        (
          max by (cluster, node, device, serial_number) (last_over_time(dashgen:amd_gpu:ecc_errors[15m])) > 0
          and max by (cluster, node, device, serial_number) (changes(dashgen:amd_gpu:ecc_errors[15m])) > 0
        )
        * on (cluster, node, device) group_left (model) topk by (cluster, node, device) (1, dashgen:amd_gpu:info)
      labels:
        severity: critical
        catalog: amd
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} had an uncorrected error.
        description: >-
          That makes {{ $value | humanize }} so far. Its results may be wrong: drain the node and reset it.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:amd_gpu:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDGPUUncorrectedECC', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:amd_gpu:unhealthy
      expr: |-
        # GPUs with an unhealthy partition.
        max by (cluster, node, device) (
          label_replace(label_replace(
            min by (cluster, hostname, gpu_id) (
              gpu_health{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}
              or amd_gpu_health{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}
            ) == 0
            or max by (cluster, hostname, gpu_id) (
              (
                min by (cluster, hostname, serial_number) (
                  gpu_health{gpu_partition_id=~"[1-9]"} or amd_gpu_health{gpu_partition_id=~"[1-9]"}
                ) == 0
              )
              * on (cluster, hostname, serial_number) group_left (gpu_id)
                topk by (cluster, hostname, serial_number) (1,
                  group by (cluster, hostname, serial_number, gpu_id) (
                    {
                      __name__=~"gpu_total_vram|amd_gpu_total_vram", gpu_partition_id="0",
                      gpu_compute_partition_type=~"dpx|tpx|qpx|cpx"
                    }
                  )
                )
            ),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device) (last_over_time(dashgen:amd_gpu:unhealthy[15m]) > -Inf)
          and on (cluster, node, device) dashgen:amd_gpu:seen
        ) - Inf
    - alert: AMDGPUUnhealthy
      expr: |-
        max by (cluster, node, device) (last_over_time(dashgen:amd_gpu:unhealthy[15m]) > -Inf)
        * on (cluster, node, device) group_left (model) topk by (cluster, node, device) (1, dashgen:amd_gpu:info)
      labels:
        severity: warning
        catalog: amd
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} is marked unhealthy.
        description: >-
          It has an uncorrected error or a fatal error record, and gets no new pods. Read the record with amd-smi ras
          --cper.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:amd_gpu:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDGPUUnhealthy', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:amd_gpu:deferred_errors
      expr: |-
        # Deferred ECC errors.
        max by (cluster, node, device, serial_number) (
          label_replace(label_replace(
            max by (cluster, hostname, gpu_id, serial_number) (
              gpu_ecc_deferred_total{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"} > 0
              or amd_gpu_ecc_deferred_total{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"} > 0
            )
            # A 0 counts once it has lasted.
            or (
              max by (cluster, hostname, gpu_id, serial_number) (
                max_over_time(
                  gpu_ecc_deferred_total{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}[3m]
                )
                or max_over_time(
                  amd_gpu_ecc_deferred_total{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}[3m]
                )
              ) == 0
              and max by (cluster, hostname, gpu_id, serial_number) (
                gpu_ecc_deferred_total{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"} offset 3m
                or
                  amd_gpu_ecc_deferred_total{
                    hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"
                  } offset 3m
              ) == 0
            ),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
    - alert: AMDGPUDeferredECC
      expr: |-
        (
          max by (cluster, node, device, serial_number) (last_over_time(dashgen:amd_gpu:deferred_errors[15m])) > 0
          and max by (cluster, node, device, serial_number) (changes(dashgen:amd_gpu:deferred_errors[15m])) > 0
        )
        * on (cluster, node, device) group_left (model) topk by (cluster, node, device) (1, dashgen:amd_gpu:info)
      labels:
        severity: warning
        catalog: amd
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has found corrupt data that nothing has read yet.
        description: >-
          That makes {{ $value | humanize }} deferred errors. Reset the GPU when the present job ends.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:amd_gpu:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDGPUDeferredECC', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:amd_gpu:corrected_errors
      expr: |-
        # Corrected errors in 10 minutes.
        max by (cluster, node, device, serial_number) (
          label_replace(label_replace(
            (
              max by (cluster, hostname, gpu_id, serial_number) (gpu_ecc_correct_total or amd_gpu_ecc_correct_total)
              - max by (cluster, hostname, gpu_id, serial_number) (
                gpu_ecc_correct_total offset 10m or amd_gpu_ecc_correct_total offset 10m
              )
            ) > 0,
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
    - alert: AMDGPUCorrectedErrors
      expr: |-
        max by (cluster, node, device, serial_number) (last_over_time(dashgen:amd_gpu:corrected_errors[10m]) > 0)
        * on (cluster, node, device) group_left (model) topk by (cluster, node, device) (1, dashgen:amd_gpu:info)
      for: "25m"
      labels:
        severity: info
        catalog: amd
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} keeps having corrected errors.
        description: >-
          {{ $value | humanize }} in 10 minutes. Results are still right; find the block with amd-smi metric
          --ecc-blocks.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:amd_gpu:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDGPUCorrectedErrors', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:amd_gpu:too_hot
      expr: |-
        # GPUs above the temperature limit.
        max by (cluster, node, device) (
          label_replace(label_replace(
            max by (cluster, hostname, gpu_id) ((gpu_junction_temperature or amd_gpu_junction_temperature) > 95),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device) (last_over_time(dashgen:amd_gpu:too_hot[15m]) > -Inf)
          and on (cluster, node, device) label_replace(label_replace(
            max by (cluster, hostname, gpu_id) (gpu_junction_temperature or amd_gpu_junction_temperature),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        ) - Inf
    - alert: AMDGPUTemperatureHigh
      expr: |-
        max by (cluster, node, device) (last_over_time(dashgen:amd_gpu:too_hot[15m]) > -Inf)
        * on (cluster, node, device) group_left (model) topk by (cluster, node, device) (1, dashgen:amd_gpu:info)
      for: "10m"
      labels:
        severity: warning
        catalog: amd
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} is close to thermal slowdown.
        description: >-
          Its junction is at {{ $value | humanize }} °C, above 95 °C. Check the node's fans and airflow.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:amd_gpu:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDGPUTemperatureHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:amd_gpu:memory_too_hot
      expr: |-
        # GPUs whose memory is too hot.
        max by (cluster, node, device) (
          label_replace(label_replace(
            max by (cluster, hostname, gpu_id) ((gpu_memory_temperature or amd_gpu_memory_temperature) >= 95),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device) (last_over_time(dashgen:amd_gpu:memory_too_hot[15m]) > -Inf)
          and on (cluster, node, device) label_replace(label_replace(
            max by (cluster, hostname, gpu_id) (gpu_memory_temperature or amd_gpu_memory_temperature),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        ) - Inf
    - alert: AMDGPUMemoryTemperatureHigh
      expr: |-
        max by (cluster, node, device) (last_over_time(dashgen:amd_gpu:memory_too_hot[15m]) > -Inf)
        * on (cluster, node, device) group_left (model) topk by (cluster, node, device) (1, dashgen:amd_gpu:info)
      for: "10m"
      labels:
        severity: warning
        catalog: amd
      annotations:
        summary: The memory of GPU {{ $labels.device }} on {{ $labels.node }} is too hot.
        description: >-
          It is at {{ $value | humanize }} °C, and the limit is 95 °C. Check the node's fans and airflow.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:amd_gpu:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDGPUMemoryTemperatureHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
  - name: dashgen-amd-3
    rules:
    - record: dashgen:amd_gpu:die_throttled
      expr: |-
        # The share of time that die heat has slowed each GPU.
        max by (cluster, node, device) (
          label_replace(label_replace(
            (
              sum by (cluster, hostname, gpu_id) (rate(gpu_violation_soc_thermal_residency_accumulated[11m]) > 0)
              or (
                sum by (cluster, hostname, gpu_id) (
                  rate(amd_gpu_violation_soc_thermal_residency_accumulated[11m]) > 0
                )
                or sum by (cluster, hostname, gpu_id) (
                  rate(gpu_violation_socket_thermal_residency_accumulated[11m]) > 0
                )
                or sum by (cluster, hostname, gpu_id) (
                  rate(amd_gpu_violation_socket_thermal_residency_accumulated[11m]) > 0
                )
              )
            )
            / (
              sum by (cluster, hostname, gpu_id) (rate(gpu_violation_current_accumulated_counter[11m]))
              or sum by (cluster, hostname, gpu_id) (rate(amd_gpu_violation_current_accumulated_counter[11m]))
            ),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
    - record: dashgen:amd_gpu:memory_throttled
      expr: |-
        # The share of time that memory heat has slowed each GPU.
        max by (cluster, node, device) (
          label_replace(label_replace(
            (
              sum by (cluster, hostname, gpu_id) (rate(gpu_violation_hbm_thermal_residency_accumulated[11m]) > 0)
              or sum by (cluster, hostname, gpu_id) (
                rate(amd_gpu_violation_hbm_thermal_residency_accumulated[11m]) > 0
              )
            )
            / (
              sum by (cluster, hostname, gpu_id) (rate(gpu_violation_current_accumulated_counter[11m]))
              or sum by (cluster, hostname, gpu_id) (rate(amd_gpu_violation_current_accumulated_counter[11m]))
            ),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
    - record: dashgen:amd_gpu:regulator_throttled
      expr: |-
        # The share of time that regulator heat has slowed each GPU.
        max by (cluster, node, device) (
          label_replace(label_replace(
            (
              sum by (cluster, hostname, gpu_id) (rate(gpu_violation_vr_thermal_tracking_accumulated[11m]) > 0)
              or (
                sum by (cluster, hostname, gpu_id) (rate(amd_gpu_violation_vr_thermal_tracking_accumulated[11m]) > 0)
                or sum by (cluster, hostname, gpu_id) (rate(gpu_violation_vr_thermal_residency_accumulated[11m]) > 0)
                or sum by (cluster, hostname, gpu_id) (
                  rate(amd_gpu_violation_vr_thermal_residency_accumulated[11m]) > 0
                )
              )
            )
            / (
              sum by (cluster, hostname, gpu_id) (rate(gpu_violation_current_accumulated_counter[11m]))
              or sum by (cluster, hostname, gpu_id) (rate(amd_gpu_violation_current_accumulated_counter[11m]))
            ),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
    - record: dashgen:amd_gpu:processor_throttled
      expr: |-
        # The share of time that processor heat has slowed each GPU.
        max by (cluster, node, device) (
          label_replace(label_replace(
            (
              sum by (cluster, hostname, gpu_id) (rate(gpu_violation_proc_hot_residency_accumulated[11m]) > 0)
              or (
                sum by (cluster, hostname, gpu_id) (rate(amd_gpu_violation_proc_hot_residency_accumulated[11m]) > 0)
                or sum by (cluster, hostname, gpu_id) (
                  rate(gpu_violation_processor_hot_residency_accumulated[11m]) > 0
                )
                or sum by (cluster, hostname, gpu_id) (
                  rate(amd_gpu_violation_processor_hot_residency_accumulated[11m]) > 0
                )
              )
            )
            / (
              sum by (cluster, hostname, gpu_id) (rate(gpu_violation_current_accumulated_counter[11m]))
              or sum by (cluster, hostname, gpu_id) (rate(amd_gpu_violation_current_accumulated_counter[11m]))
            ),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
    - alert: AMDGPUThrottled
      expr: |-
        (
          max by (cluster, node, device) (dashgen:amd_gpu:die_throttled > 0.25)
          or (
            max by (cluster, node, device) (dashgen:amd_gpu:memory_throttled > 0.25)
            or max by (cluster, node, device) (dashgen:amd_gpu:regulator_throttled > 0.25)
            or max by (cluster, node, device) (dashgen:amd_gpu:processor_throttled > 0.25)
          )
        )
        * on (cluster, node, device) group_left (model) topk by (cluster, node, device) (1, dashgen:amd_gpu:info)
      for: "10m"
      labels:
        severity: warning
        catalog: amd
      annotations:
        summary: Heat is slowing GPU {{ $labels.device }} of {{ $labels.node }}.
        description: >-
          It was throttled {{ $value | humanizePercentage }} of the time, above 25%. Check the node's cooling.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:amd_gpu:holders{cluster=%q, node=%q,
          device=%q}[30m]))" $labels.cluster $labels.node $labels.device | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='AMDGPUThrottled', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_amd:unhealthy
      expr: |-
        # GPUs that the exporter calls unhealthy.
        max by (cluster, node, device) (
          label_replace(label_replace(
            min by (cluster, hostname, gpu_id) (
              gpu_health{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}
              or amd_gpu_health{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}
            ) == 0
            or max by (cluster, hostname, gpu_id) (
              (
                min by (cluster, hostname, serial_number) (
                  gpu_health{gpu_partition_id=~"[1-9]"} or amd_gpu_health{gpu_partition_id=~"[1-9]"}
                ) == 0
              )
              * on (cluster, hostname, serial_number) group_left (gpu_id)
                topk by (cluster, hostname, serial_number) (1,
                  group by (cluster, hostname, serial_number, gpu_id) (
                    {
                      __name__=~"gpu_total_vram|amd_gpu_total_vram", gpu_partition_id="0",
                      gpu_compute_partition_type=~"dpx|tpx|qpx|cpx"
                    }
                  )
                )
            ),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
