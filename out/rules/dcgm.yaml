# Written by dashgen. Edits here are lost at the next build.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: dashgen-dcgm
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: dashgen
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  groups:
  - name: dashgen-dcgm
    rules:
    - record: dashgen:dcgm_xid:shown
      expr: |-
        # The XID codes of the last 6 minutes.
        present_over_time(
          count_values by (cluster, UUID, uuid) ("xid",
            max by (cluster, UUID, uuid, err_code) (DCGM_FI_DEV_XID_ERRORS > 0 or DCGM_FI_DEV_XID_ERROR > 0)
          )[6m:15s]
        )
        or (
          max by (cluster, UUID, uuid, xid) (max_over_time(DCGM_EXP_XID_ERRORS_COUNT[5m]) > 0)
          or max by (cluster, UUID, uuid, xid) (last_over_time(DCGM_EXP_XID_ERRORS_TOTAL[5m]))
        )
    - record: dashgen:dcgm_gpu:seen
      expr: |-
        # The GPUs that report now.
        max by (cluster, UUID, uuid, pci_bus_id, job, instance, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            group by (cluster, UUID, uuid, pci_bus_id, job, instance, Hostname, hostname, gpu, modelName) (
              {__name__=~"DCGM_FI_DEV_(SM_CLOCK|SM_CLOCK_HERTZ|FB_USED|FB_USED_BYTES|GPU_TEMP|GPU_TEMP_CELSIUS)"}
            ),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
    - record: dashgen:dcgm_gpu:holders
      expr: |-
        # The pods on each device.
        max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            (
              label_replace(label_join(label_replace(label_join(
                group by (cluster, UUID, uuid, GPU_I_ID, namespace, pod_namespace, exported_namespace, pod,
                    pod_name, exported_pod, Hostname, hostname, gpu, modelName, instance) (
                  {__name__=~"DCGM_FI_DEV_(FB_USED|FB_USED_BYTES|SM_CLOCK|SM_CLOCK_HERTZ)"}
                ),
                "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
              # Only series with `pod`.
              unless on (pod) vector(1)
            )
            unless on (cluster, instance, pod) up{pod!=""},
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
    - record: dashgen:dcgm_gpu:holder_utilization
      expr: |-
        # How busy each pod keeps its devices.
        max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            (
              label_replace(label_join(label_replace(label_join(
                max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod_namespace, exported_namespace, pod, pod_name,
                    exported_pod, Hostname, hostname, gpu, modelName, instance) (
                  DCGM_FI_DEV_GPU_UTIL{GPU_I_ID=""} <= 100
                  or (DCGM_FI_DEV_GPU_UTIL_RATIO{GPU_I_ID=""} <= 1) * 100
                  or DCGM_FI_PROF_GR_ENGINE_ACTIVE * 100
                  or DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO * 100
                ),
                "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
              # Only series with `pod`.
              unless on (pod) vector(1)
            )
            unless on (cluster, instance, pod) up{pod!=""},
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        ) / 100
    - record: dashgen:dcgm_gpu:holder_fraction
      expr: |-
        # The part of a divided or shared GPU that each pod holds.
        (
          max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, model, node) (dashgen:dcgm_gpu:holders{GPU_I_ID!=""})
          / on (cluster, UUID, uuid, GPU_I_ID) group_left () count by (cluster, UUID, uuid, GPU_I_ID) (
            max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (dashgen:dcgm_gpu:holders{GPU_I_ID!=""})
          )
          / on (cluster, UUID, uuid) group_left () count by (cluster, UUID, uuid) (
            max by (cluster, UUID, uuid, GPU_I_ID) (
              DCGM_FI_DEV_FB_USED{GPU_I_ID!=""} or DCGM_FI_DEV_FB_USED_BYTES{GPU_I_ID!=""}
            )
          )
        )
        or on (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (
          max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, model, node) (dashgen:dcgm_gpu:holders)
          / on (cluster, UUID, uuid, GPU_I_ID) group_left () (
            count by (cluster, UUID, uuid, GPU_I_ID) (
              max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (dashgen:dcgm_gpu:holders)
            ) > 1
          )
        )
    - record: dashgen:dcgm_gpu:last_seen
      expr: |-
        # When each device last reported.
        topk by (cluster, UUID, uuid) (1,
          max by (cluster, UUID, uuid, pci_bus_id, node, device, model) (dashgen:dcgm_gpu:seen) * 0 + time()
          or on (cluster, UUID, uuid) max by (cluster, UUID, uuid, pci_bus_id, node, device, model) (
            last_over_time(dashgen:dcgm_gpu:last_seen[30m])
          ) > time() - 90000
        )
    - record: dashgen:dcgm_gpu:node_last_seen
      expr: |-
        # When each node last reported.
        max by (cluster, node) (dashgen:dcgm_gpu:last_seen)
    - record: dashgen:dcgm_gpu:watched_since
      expr: |-
        # Since when these rules have seen devices in each cluster.
        (
          max by (cluster) (dashgen:dcgm_gpu:node_last_seen) * 0
          + max by (cluster) (min_over_time(dashgen:dcgm_gpu:watched_since[30m]))
        )
        or max by (cluster) (dashgen:dcgm_gpu:node_last_seen) * 0 + time()
    - record: dashgen:dcgm_gpu:arrived
      expr: |-
        # When each device joined its node, if that was within 25h.
        max by (cluster, UUID, uuid, node, device) (min_over_time(dashgen:dcgm_gpu:arrived[30m])) > time() - 90000
        or on (cluster, UUID, uuid, node) (
          max by (cluster, UUID, uuid, node, device) (dashgen:dcgm_gpu:seen)
          unless on (cluster, UUID, uuid, node) last_over_time(dashgen:dcgm_gpu:last_seen[30m] offset 2m)
          # At first, none is newer than another.
          and on (cluster) max by (cluster) (dashgen:dcgm_gpu:watched_since) <= time() - 120
        ) * 0 + time()
    - record: dashgen:dcgm_exporter:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left (node)
              topk by (cluster, job, instance) (1, max by (cluster, job, instance, node) (dashgen:dcgm_gpu:seen)) * 0
          ) + time()
          or on (cluster, job, instance, namespace, pod, container) (
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:dcgm_exporter:last_served[30m])
            ) > time() - 90000
            or on (cluster, job, instance, namespace, pod, container) (
              max by (cluster, job, instance, namespace, pod, container, node) (
                last_over_time(dashgen:dcgm_exporter:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:dcgm_exporter:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container, node) (dashgen:dcgm_exporter:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or on (cluster, job, instance, namespace, pod, container) (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:dcgm_exporter:last_served
            unless on (cluster, namespace, pod)
              (dashgen:dcgm_exporter:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:dcgm_exporter:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:dcgm_exporter:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:dcgm_exporter:empty[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:dcgm_exporter:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container, node) (
              last_over_time(dashgen:dcgm_exporter:targets[15m])
            )
          )
          and on (cluster, job, instance, namespace, pod, container)
            max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            last_over_time(dashgen:dcgm_exporter:empty[15m]) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, job, instance, namespace, pod, container) (
          max by (cluster, job, instance, namespace, pod, container, node) (
            last_over_time(dashgen:dcgm_exporter:dead[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:dcgm_gpu:node_seen
      expr: |-
        # When each node last reported, unless it has left the fleet.
        max by (cluster, node) (dashgen:dcgm_gpu:node_last_seen) > time() - 900
        or (
          max by (cluster, node) (dashgen:dcgm_gpu:node_last_seen)
          and on (cluster, node) (
            max by (cluster, job, instance, node) (last_over_time(dashgen:dcgm_exporter:dead[15m]) > -Inf)
            or on (cluster, job, instance)
              max by (cluster, job, instance, node) (last_over_time(dashgen:dcgm_exporter:empty[15m]) > -Inf)
          )
        )
    - record: dashgen:dcgm_gpu:missing
      expr: |-
        # Devices that their node's last report lacked.
        max by (cluster, UUID, uuid, pci_bus_id, node, device, model) (dashgen:dcgm_gpu:last_seen)
        < on (cluster, node) group_left () max by (cluster, node) (dashgen:dcgm_gpu:node_seen)
    - record: dashgen:dcgm_gpu:replaced
      expr: |-
        # Missing devices that other hardware has replaced.
        # No device that reports now was there with it.
        max by (cluster, UUID, uuid) (
          (
            max by (cluster, UUID, uuid, node) (dashgen:dcgm_gpu:missing)
            < on (cluster, node) group_left () min by (cluster, node) (
              max by (cluster, UUID, uuid, node) (dashgen:dcgm_gpu:arrived)
              unless on (cluster, UUID, uuid) dashgen:dcgm_gpu:missing
            )
          )
          unless on (cluster, node) (
            dashgen:dcgm_gpu:last_seen
            unless on (cluster, UUID, uuid, node) dashgen:dcgm_gpu:arrived
            unless on (cluster, UUID, uuid) dashgen:dcgm_gpu:missing
          )
        )
        # A newer device has taken its place.
        or max by (cluster, UUID, uuid) (
          max by (cluster, UUID, uuid, node, device) (dashgen:dcgm_gpu:missing)
          < on (cluster, node, device) group_left () max by (cluster, node, device) (dashgen:dcgm_gpu:arrived)
        )
    - record: dashgen:dcgm_gpu:info
      expr: |-
        # The devices that the site has, lost ones included.
        (
          max by (cluster, UUID, uuid, pci_bus_id, node, device, model) (dashgen:dcgm_gpu:last_seen)
          and on (cluster, node) dashgen:dcgm_gpu:node_seen
          unless on (cluster, UUID, uuid) dashgen:dcgm_gpu:replaced
        ) * 0 + 1
    - record: dashgen:dcgm_xid:since
      expr: |-
        # Since when each code has been shown.
        (
          # 0 marks the end.
          (
            max by (cluster, UUID, uuid, xid) (last_over_time(dashgen:dcgm_xid:since[30m])) > 0
            unless on (cluster, UUID, uuid, xid) dashgen:dcgm_xid:shown
            and on (cluster, UUID, uuid)
              (dashgen:dcgm_gpu:seen and on (cluster, UUID, uuid) last_over_time(dashgen:dcgm_gpu:seen[3m] offset 3m))
          ) * 0
        )
        or (
          (
            max by (cluster, UUID, uuid, xid) (last_over_time(dashgen:dcgm_xid:since[30m])) > 0
            and on (cluster, UUID, uuid) dashgen:dcgm_gpu:info
          )
          or max by (cluster, UUID, uuid, xid) (dashgen:dcgm_xid:shown) * 0 + time()
        )
    - record: dashgen:dcgm_xid:fatal
      expr: |-
        # Fatal codes, until the GPU shows no code at all.
        (
          max by (cluster, UUID, uuid, xid) (last_over_time(dashgen:dcgm_xid:fatal[30m])) > 0
          and on (cluster, UUID, uuid) max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_xid:since[30m])) > 0
          unless on (cluster, UUID, uuid) dashgen:dcgm_gpu:replaced
        )
        or (
          # One code a GPU: those that follow are the same incident.
          (
            topk by (cluster, UUID, uuid) (1,
              max by (cluster, UUID, uuid, xid) (
                dashgen:dcgm_xid:shown{xid=~"48|62|64|74|79|95|110|119|120|136|140|143|156|158"}
              )
            )
            unless on (cluster, UUID, uuid) (
              max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_xid:fatal[30m])) > 0
              and max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_xid:since[30m])) > 0
              unless on (cluster, UUID, uuid) dashgen:dcgm_gpu:replaced
            )
          )
          or (
            # 0 marks the end.
            (max by (cluster, UUID, uuid, xid) (last_over_time(dashgen:dcgm_xid:fatal[30m])) > 0) * 0
          )
        )
    - record: dashgen:dcgm_xid:new
      expr: |-
        # Codes that have appeared lately, on a GPU that was watched before.
        (
          (
            max by (cluster, UUID, uuid, xid) (dashgen:dcgm_xid:since) > time() - 1800
            > on (cluster) group_left () max by (cluster) (dashgen:dcgm_gpu:watched_since) + 120
          )
          unless (
            max by (cluster, UUID, uuid, xid) (dashgen:dcgm_xid:since)
            <= on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:arrived) + 120
          )
        )
        # The exporter's own counts also see a repeat.
        or (
          max by (cluster, UUID, uuid, xid) (max_over_time(DCGM_EXP_XID_ERRORS_COUNT[25m]) > 0)
          or (
            max by (cluster, UUID, uuid, xid) (last_over_time(DCGM_EXP_XID_ERRORS_TOTAL[15m]))
            > max by (cluster, UUID, uuid, xid) (last_over_time(DCGM_EXP_XID_ERRORS_TOTAL[15m] offset 30m))
          )
        )
  - name: dashgen-dcgm-2
    rules:
    - record: dashgen:dcgm_gpu:recovery_action
      expr: |-
        # What the driver asks for, if anything.
        max by (cluster, UUID, uuid) (last_over_time(DCGM_FI_DEV_GET_GPU_RECOVERY_ACTION[15m]) > 0)
    - record: dashgen:dcgm_gpu:ecc_errors
      expr: |-
        # Uncorrected ECC errors.
        max by (cluster, UUID, uuid) (DCGM_FI_DEV_ECC_DBE_VOL_TOTAL > 0)
        # A 0 counts once it has lasted.
        or (
          max by (cluster, UUID, uuid) (max_over_time(DCGM_FI_DEV_ECC_DBE_VOL_TOTAL[3m])) == 0
          and max by (cluster, UUID, uuid) (DCGM_FI_DEV_ECC_DBE_VOL_TOTAL offset 3m) == 0
        )
    - record: dashgen:dcgm_gpu:new_ecc_errors
      expr: |-
        # New uncorrected ECC errors, for GPUs that have had one lately.
        max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:ecc_errors[15m])) > 0
        and max by (cluster, UUID, uuid) (changes(dashgen:dcgm_gpu:ecc_errors[25m])) > 0
    - record: dashgen:dcgm_gpu:row_remap_failed
      expr: |-
        # GPUs whose row remap has failed.
        max by (cluster, UUID, uuid) (
          last_over_time(DCGM_FI_DEV_ROW_REMAP_FAILURE[15m]) > 0
          or last_over_time(DCGM_FI_DEV_ROW_REMAP_FAILED[15m]) > 0
        )
    - record: dashgen:dcgm_gpu:sram_errors
      expr: |-
        # GPUs that have too many SRAM errors.
        max by (cluster, UUID, uuid) (last_over_time(DCGM_FI_DEV_THRESHOLD_SRM[15m]) > 0)
    - record: dashgen:dcgm_gpu:repair_pending
      expr: |-
        # GPUs whose memory repair waits for a reset.
        max by (cluster, UUID, uuid) (
          last_over_time(DCGM_FI_DEV_ROW_REMAP_PENDING[15m]) > 0
          or last_over_time(DCGM_FI_DEV_RETIRED_PENDING[15m]) > 0
          or last_over_time(DCGM_FI_DEV_PAGE_RETIRED_PENDING[15m]) > 0
        )
    - record: dashgen:dcgm_gpu:remapped_rows
      expr: |-
        # Rows remapped after uncorrected errors, if any.
        max by (cluster, UUID, uuid) (
          last_over_time(DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS[15m]) > 0
          or last_over_time(DCGM_FI_DEV_ROW_REMAP_UNCORRECTABLE_TOTAL[15m]) > 0
        )
    - record: dashgen:dcgm_gpu:retired_pages
      expr: |-
        # Memory pages that are out of use, if any.
        (
          max by (cluster, UUID, uuid) (
            last_over_time(DCGM_FI_DEV_RETIRED_DBE[15m]) or last_over_time(DCGM_FI_DEV_PAGE_RETIRED_DBE_TOTAL[15m])
          )
          + max by (cluster, UUID, uuid) (
            last_over_time(DCGM_FI_DEV_RETIRED_SBE[15m]) or last_over_time(DCGM_FI_DEV_PAGE_RETIRED_SBE_TOTAL[15m])
          )
        ) > 0
    - record: dashgen:dcgm_gpu:retiring_pages
      expr: |-
        # Pages retired after uncorrected errors, where they are many and grew by more than one in a week.
        max by (cluster, UUID, uuid) (
          last_over_time(DCGM_FI_DEV_RETIRED_DBE[15m]) or last_over_time(DCGM_FI_DEV_PAGE_RETIRED_DBE_TOTAL[15m])
        ) > 15
        and (
          max by (cluster, UUID, uuid) (
            last_over_time(DCGM_FI_DEV_RETIRED_DBE[15m]) or last_over_time(DCGM_FI_DEV_PAGE_RETIRED_DBE_TOTAL[15m])
          )
          - max by (cluster, UUID, uuid) (
            last_over_time(DCGM_FI_DEV_RETIRED_DBE[15m] offset 1w)
            or last_over_time(DCGM_FI_DEV_PAGE_RETIRED_DBE_TOTAL[15m] offset 1w)
          )
        ) > 1
    - record: dashgen:dcgm_gpu:nvlink_flit_crc_rate
      expr: |-
        # Flow-control CRC errors on all links, a second.
        max by (cluster, UUID, uuid) (
          (
            deriv(DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL[5m])
            or deriv(DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_TOTAL[5m])
          ) > 0
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:nvlink_flit_crc_rate[15m]) > -Inf)
          and on (cluster, UUID, uuid) (
            deriv(DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL[5m])
            or deriv(DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_TOTAL[5m])
          )
        ) - Inf
    - record: dashgen:dcgm_gpu:nvlink_data_crc_rate
      expr: |-
        # Data CRC errors on all links, a second.
        max by (cluster, UUID, uuid) (
          (
            deriv(DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL[5m])
            or deriv(DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_TOTAL[5m])
          ) > 0
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:nvlink_data_crc_rate[15m]) > -Inf)
          and on (cluster, UUID, uuid) (
            deriv(DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL[5m])
            or deriv(DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_TOTAL[5m])
          )
        ) - Inf
    - record: dashgen:dcgm_gpu:nvlink_link_crc_rate
      expr: |-
        # Data-link CRC errors, a second.
        max by (cluster, UUID, uuid) (
          (deriv(DCGM_FI_DEV_NVLINK_ERROR_DL_CRC[5m]) or deriv(DCGM_FI_DEV_NVLINK_CRC_ERROR_TOTAL[5m])) > 0
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:nvlink_link_crc_rate[15m]) > -Inf)
          and on (cluster, UUID, uuid)
            (deriv(DCGM_FI_DEV_NVLINK_ERROR_DL_CRC[5m]) or deriv(DCGM_FI_DEV_NVLINK_CRC_ERROR_TOTAL[5m]))
        ) - Inf
    - record: dashgen:dcgm_gpu:nvlink_crc_rate
      expr: |-
        # The highest of those rates.
        max by (cluster, UUID, uuid) (
          label_replace(
            max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:nvlink_flit_crc_rate[15m]) > -Inf),
            "field", "0", "", ""
          )
          or (
            label_replace(
              max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:nvlink_data_crc_rate[15m]) > -Inf),
              "field", "1", "", ""
            )
            or label_replace(
              max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:nvlink_link_crc_rate[15m]) > -Inf),
              "field", "2", "", ""
            )
          )
        )
    - record: dashgen:dcgm_gpu:nvlink_retries
      expr: |-
        # NVLink replays and recoveries so far.
        sum by (cluster, UUID, uuid) (
          label_replace(
            max by (cluster, UUID, uuid) (
              DCGM_FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL or DCGM_FI_DEV_NVLINK_REPLAY_ERROR_TOTAL
            ),
            "field", "0", "", ""
          )
          or (
            label_replace(
              max by (cluster, UUID, uuid) (
                DCGM_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL or DCGM_FI_DEV_NVLINK_RECOVERY_ERROR_TOTAL
              ),
              "field", "1", "", ""
            )
            or label_replace(
              max by (cluster, UUID, uuid) (DCGM_FI_DEV_NVLINK_ERROR_DL_REPLAY or DCGM_FI_DEV_NVLINK_REPLAY_TOTAL),
              "field", "2", "", ""
            )
            or label_replace(
              max by (cluster, UUID, uuid) (
                DCGM_FI_DEV_NVLINK_ERROR_DL_RECOVERY or DCGM_FI_DEV_NVLINK_RECOVERY_TOTAL
              ),
              "field", "3", "", ""
            )
            or label_replace(
              max by (cluster, UUID, uuid) (
                DCGM_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS or DCGM_FI_DEV_NVLINK_RECOVERY_EVENT_TOTAL
              ),
              "field", "4", "", ""
            )
          )
        )
    - record: dashgen:dcgm_gpu:new_nvlink_retries
      expr: |-
        # NVLink replays and recoveries of the last 15 minutes, if any.
        (
          max by (cluster, UUID, uuid) (max_over_time(dashgen:dcgm_gpu:nvlink_retries[15m]))
          - max by (cluster, UUID, uuid) (max_over_time(dashgen:dcgm_gpu:nvlink_retries[15m] offset 15m))
        ) > 0
    - record: dashgen:dcgm_gpu:failed_recoveries
      expr: |-
        # Failed NVLink recoveries.
        max by (cluster, UUID, uuid) (
          DCGM_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS > 0 or DCGM_FI_DEV_NVLINK_RECOVERY_FAILED_TOTAL > 0
        )
        # A 0 counts once it has lasted.
        or (
          max by (cluster, UUID, uuid) (
            max_over_time(DCGM_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS[3m])
            or max_over_time(DCGM_FI_DEV_NVLINK_RECOVERY_FAILED_TOTAL[3m])
          ) == 0
          and max by (cluster, UUID, uuid) (
            DCGM_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS offset 3m
            or DCGM_FI_DEV_NVLINK_RECOVERY_FAILED_TOTAL offset 3m
          ) == 0
        )
    - record: dashgen:dcgm_gpu:new_failed_recoveries
      expr: |-
        # New failed NVLink recoveries, for GPUs that have had one lately.
        max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:failed_recoveries[15m])) > 0
        and max by (cluster, UUID, uuid) (changes(dashgen:dcgm_gpu:failed_recoveries[25m])) > 0
    - record: dashgen:dcgm_gpu:pcie_replay_rate
      expr: |-
        # PCIe replays a minute.
        max by (cluster, UUID, uuid) (
          (deriv(DCGM_FI_DEV_PCIE_REPLAY_COUNTER[5m]) or deriv(DCGM_FI_DEV_PCIE_REPLAY_TOTAL[5m])) > 0
        ) * 60
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:pcie_replay_rate[15m]) > -Inf)
          and on (cluster, UUID, uuid)
            (deriv(DCGM_FI_DEV_PCIE_REPLAY_COUNTER[5m]) or deriv(DCGM_FI_DEV_PCIE_REPLAY_TOTAL[5m]))
        ) - Inf
    - record: dashgen:dcgm_gpu:fabric_manager_not_ready
      expr: |-
        # GPUs that Fabric Manager has not set up.
        # The states 1 (not started), 2 (starting) and 4 (failed).
        max by (cluster, UUID, uuid) (last_over_time(DCGM_FI_DEV_FABRIC_MANAGER_STATUS[15m])) > 0 != 3 < 5
    - record: dashgen:dcgm_gpu:fabric_unhealthy
      expr: |-
        # GPUs that report a fault of the fabric.
        max by (cluster, UUID, uuid) (last_over_time(DCGM_FI_DEV_FABRIC_HEALTH_SUMMARY[15m])) >= 2
  - name: dashgen-dcgm-3
    rules:
    - record: dashgen:dcgm_gpu:throttled
      expr: |-
        # GPUs slowed by heat or power.
        # Bit 8 is set: a hardware slowdown.
        max by (cluster, UUID, uuid) (
          max_over_time(DCGM_FI_DEV_CLOCK_THROTTLE_REASONS[4m]) or max_over_time(DCGM_FI_DEV_CLOCKS_EVENT_REASONS[4m])
        ) % 16 >= 8
        or (
          # Bit 32, 64 or 128 is set: a thermal slowdown or the power brake.
          max by (cluster, UUID, uuid) (
            max_over_time(DCGM_FI_DEV_CLOCK_THROTTLE_REASONS[4m])
            or max_over_time(DCGM_FI_DEV_CLOCKS_EVENT_REASONS[4m])
          ) % 256 >= 32
          or max by (cluster, UUID, uuid) (
            last_over_time(
              DCGM_EXP_CLOCK_EVENTS_COUNT{clock_event=~"hw_slowdown|sw_thermal|hw_thermal|hw_power_brake"}[3m]
            )
          ) > 0
          or max by (cluster, UUID, uuid) (
            increase(DCGM_EXP_CLOCK_EVENTS_TOTAL{clock_event=~"hw_slowdown|sw_thermal|hw_thermal|hw_power_brake"}[5m])
          ) > 0
          # -Inf marks the end, but not while the exporter is silent.
          or (
            max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:throttled[15m]) > -Inf)
            and on (cluster, UUID, uuid) (
              last_over_time(DCGM_FI_DEV_CLOCK_THROTTLE_REASONS[2m])
              or last_over_time(DCGM_FI_DEV_CLOCKS_EVENT_REASONS[2m])
              or last_over_time(DCGM_EXP_CLOCK_EVENTS_COUNT[2m])
              or last_over_time(DCGM_EXP_CLOCK_EVENTS_TOTAL[2m])
            )
          ) - Inf
        )
    - record: dashgen:dcgm_gpu:too_hot
      expr: |-
        # GPUs above the temperature limit.
        max by (cluster, UUID, uuid) ((DCGM_FI_DEV_GPU_TEMP or DCGM_FI_DEV_GPU_TEMP_CELSIUS) > 85)
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:too_hot[15m]) > -Inf)
          and on (cluster, UUID, uuid) (DCGM_FI_DEV_GPU_TEMP or DCGM_FI_DEV_GPU_TEMP_CELSIUS)
        ) - Inf
    - record: dashgen:dcgm_gpu:memory_too_hot
      expr: |-
        # GPUs whose memory is above its temperature limit.
        max by (cluster, UUID, uuid) ((DCGM_FI_DEV_MEMORY_TEMP > 0 or DCGM_FI_DEV_MEMORY_TEMP_CELSIUS > 0) > 95)
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:memory_too_hot[15m]) > -Inf)
          and on (cluster, UUID, uuid) (DCGM_FI_DEV_MEMORY_TEMP > 0 or DCGM_FI_DEV_MEMORY_TEMP_CELSIUS > 0)
        ) - Inf
    - record: dashgen:dcgm_gpu:suspect
      expr: |-
        # The devices that show any sign of a fault. Alerts join these few rather than the whole fleet.
        (
          max by (cluster, UUID, uuid, pci_bus_id, node, device, model) (dashgen:dcgm_gpu:info)
          and on (cluster, UUID, uuid) (
            max by (cluster, UUID, uuid) (dashgen:dcgm_xid:fatal) > 0
            or (
              dashgen:dcgm_xid:new
              or dashgen:dcgm_gpu:recovery_action
              or dashgen:dcgm_gpu:new_ecc_errors
              or dashgen:dcgm_gpu:row_remap_failed
              or dashgen:dcgm_gpu:sram_errors
              or dashgen:dcgm_gpu:repair_pending
              or dashgen:dcgm_gpu:remapped_rows
              or dashgen:dcgm_gpu:retired_pages
              or dashgen:dcgm_gpu:retiring_pages
              or dashgen:dcgm_gpu:nvlink_crc_rate
              or dashgen:dcgm_gpu:new_nvlink_retries
              or dashgen:dcgm_gpu:new_failed_recoveries
              or last_over_time(dashgen:dcgm_gpu:pcie_replay_rate[15m]) > -Inf
              or dashgen:dcgm_gpu:fabric_manager_not_ready
              or dashgen:dcgm_gpu:fabric_unhealthy
              or last_over_time(dashgen:dcgm_gpu:throttled[15m]) > -Inf
              or last_over_time(dashgen:dcgm_gpu:too_hot[15m]) > -Inf
              or last_over_time(dashgen:dcgm_gpu:memory_too_hot[15m]) > -Inf
            )
          )
        )
        or on (cluster, UUID, uuid) (
          # After a restart this may run before the list of devices is made again.
          (
            max by (cluster, UUID, uuid, pci_bus_id, node, device, model) (
              last_over_time(dashgen:dcgm_gpu:suspect{node!=""}[15m])
            )
            unless on (cluster) dashgen:dcgm_gpu:node_last_seen
          )
          # One series that shows that this rule runs.
          or on (cluster, UUID, uuid) group by (cluster) (dashgen:dcgm_gpu:info{device="0"})
        )
    - alert: GPUXidFatal
      expr: |-
        (max by (cluster, UUID, uuid, xid) (dashgen:dcgm_xid:fatal) > 0)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      labels:
        severity: critical
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has failed with XID {{ $labels.xid }}.
        description: >-
          XID {{ $labels.xid }} ({{ if eq $labels.xid "48" }}double-bit ECC error; first step: drain and reset the GPU
          {{- else if eq $labels.xid "62" }}micro-controller halt; first step: drain and reset the GPU
          {{- else if eq $labels.xid "64" }}row remap or page retirement failed; first step: drain and reset the GPU
          {{- else if eq $labels.xid "74" }}NVLink error; first step: read the kernel log and diagnose the link
          {{- else if eq $labels.xid "79" }}fallen off the bus; first step: drain and reboot the node
          {{- else if eq $labels.xid "95" }}uncontained memory error; first step: drain and reset the GPU
          {{- else if eq $labels.xid "110" }}security fault; first step: drain and reset the GPU
          {{- else if eq $labels.xid "119" }}GSP call timeout; first step: drain and reset the GPU
          {{- else if eq $labels.xid "120" }}GSP error; first step: drain and reset the GPU
          {{- else if eq $labels.xid "136" }}link training failed; first step: drain and reset the GPU
          {{- else if eq $labels.xid "140" }}unrecovered ECC error; first step: drain and reset the GPU
          {{- else if eq $labels.xid "143" }}GPU failed to initialise; first step: drain and reset the GPU
          {{- else if eq $labels.xid "156" }}resource retired; first step: drain and reset the GPU
          {{- else if eq $labels.xid "158" }}fatal GPU timeout; first step: drain and reset the GPU
          {{- else }}not catalogued{{ end }}). Jobs on this {{ $labels.model }} are dead or hung: keep new ones off the
          node.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUXidFatal', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUXidError
      expr: |-
        max by (cluster, UUID, uuid, xid) (
          dashgen:dcgm_xid:new{xid!~"48|62|64|74|79|95|110|119|120|136|140|143|156|158|11|13|25|31|43|45|69|137"}
        )
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} reported XID {{ $labels.xid }}.
        description: >-
          XID {{ $labels.xid }} ({{ if eq $labels.xid "8" }}channel timeout; first step: restart the application
          {{- else if eq $labels.xid "32" }}corrupt command stream; first step: restart the application
          {{- else if eq $labels.xid "37" }}firmware error; first step: nothing at once
          {{- else if eq $labels.xid "38" }}firmware error; first step: nothing at once
          {{- else if eq $labels.xid "44" }}fault in context switch; first step: nothing at once
          {{- else if eq $labels.xid "46" }}GPU timeout; first step: drain and reset the GPU
          {{- else if eq $labels.xid "54" }}auxiliary power missing; first step: inspect the hardware
          {{- else if eq $labels.xid "63" }}row remap or page retirement recorded; first step: nothing at once
          {{- else if eq $labels.xid "68" }}video decoder exception; first step: restart the application
          {{- else if eq $labels.xid "78" }}vGPU failed to start; first step: update the software
          {{- else if eq $labels.xid "80" }}corrupt data sent to the GPU; first step: restart the application
          {{- else if eq $labels.xid "92" }}many single-bit ECC errors; first step: nothing at once
          {{- else if eq $labels.xid "93" }}InfoROM wear limit; first step: nothing at once
          {{- else if eq $labels.xid "94" }}contained memory error; first step: restart the application
          {{- else if eq $labels.xid "109" }}context switch timeout; first step: drain and reset the GPU
          {{- else if eq $labels.xid "121" }}C2C link error; first step: nothing at once
          {{- else if eq $labels.xid "144" }}NVLink 5 SAW error; first step: read the kernel log and diagnose the link
          {{- else if eq $labels.xid "145" }}NVLink 5 RLW error; first step: read the kernel log and diagnose the link
          {{- else if eq $labels.xid "146" }}NVLink 5 TLW error; first step: read the kernel log and diagnose the link
          {{- else if eq $labels.xid "147" }}NVLink 5 TREX error; first step: read the kernel log and diagnose the link
          {{- else if eq $labels.xid "148" }}NVLink 5 NVLPW error; first step: read the kernel log and diagnose the link
          {{- else if eq $labels.xid "149" }}NVLink 5 NETIR error; first step: read the kernel log and diagnose the link
          {{- else if eq $labels.xid "150" }}NVLink 5 MSE error; first step: read the kernel log and diagnose the link
          {{- else if eq $labels.xid "151" }}key rotation error; first step: reboot the virtual machine
          {{- else if eq $labels.xid "154" }}recovery action changed; first step: act on the XID that came with it
          {{- else if eq $labels.xid "155" }}NVLink software-defined error; first step: drain and reset the GPU
          {{- else if eq $labels.xid "157" }}resource retirement failed; first step: nothing at once
          {{- else if eq $labels.xid "160" }}memory channel marked for repair; first step: nothing at once
          {{- else if eq $labels.xid "161" }}memory channel repair failed; first step: nothing at once
          {{- else if eq $labels.xid "171" }}uncorrectable DRAM error; first step: act on the XID that came with it
          {{- else if eq $labels.xid "172" }}uncorrectable SRAM error; first step: act on the XID that came with it
          {{- else }}not catalogued{{ end }}). Read the node's kernel log, and check the job that ran there.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUXidError', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUXidApplication
      expr: |-
        max by (cluster, UUID, uuid, xid) (dashgen:dcgm_xid:new{xid=~"11|13|25|31|43|45|69|137"})
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      labels:
        severity: info
        catalog: dcgm
      annotations:
        summary: A program caused XID {{ $labels.xid }} on GPU {{ $labels.device }} of {{ $labels.node }}.
        description: >-
          XID {{ $labels.xid }} ({{ if eq $labels.xid "11" }}bad command stream; first step: restart the application
          {{- else if eq $labels.xid "13" }}graphics engine exception; first step: restart the application
          {{- else if eq $labels.xid "25" }}illegal command stream; first step: restart the application
          {{- else if eq $labels.xid "31" }}memory page fault; first step: restart the application
          {{- else if eq $labels.xid "43" }}channel stopped after a software fault; first step: nothing at once
          {{- else if eq $labels.xid "45" }}cleanup after an earlier error; first step: act on the XID that came with it
          {{- else if eq $labels.xid "69" }}graphics engine class error; first step: restart the application
          {{- else if eq $labels.xid "137" }}NVLink privilege error; first step: nothing at once
          {{- else }}not catalogued{{ end }}). The hardware is probably fine; tell the workload's owner.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUXidApplication', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPURecoveryRequested
      expr: |-
        count_values by (cluster, UUID, uuid, node, device, model) ("action",
          max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:recovery_action)
          * on (cluster, UUID, uuid) group_left (node, device, model)
            topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
        )
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: The driver asks for GPU {{ $labels.device }} of {{ $labels.node }} to be recovered.
        description: >-
          It advises: {{ if eq $labels.action "1" }}reset GPU
          {{- else if eq $labels.action "2" }}reboot node
          {{- else if eq $labels.action "3" }}drain P2P
          {{- else if eq $labels.action "4" }}drain and reset
          {{- else }}not catalogued{{ end }}. Keep new jobs off the node until that is done.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPURecoveryRequested', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:dcgm_gpu:lost
      expr: |-
        # Devices that have gone from a node that reports.
        (
          max by (cluster, UUID, uuid, pci_bus_id, node, device, model) (dashgen:dcgm_gpu:missing)
          < on (cluster, node) group_left () max by (cluster, node) (dashgen:dcgm_gpu:node_seen) - 180
        )
        unless on (cluster, UUID, uuid) dashgen:dcgm_gpu:replaced
    - alert: GPULost
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (dashgen:dcgm_gpu:lost)
        # It was missing before, too.
        and on (cluster, UUID, uuid) last_over_time(dashgen:dcgm_gpu:lost[15m] offset 2m)
      labels:
        severity: critical
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has disappeared.
        description: >-
          The exporter reports the node's other devices, but no longer this one. Drain the node and run nvidia-smi -L.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPULost', cluster=%q, node=%q, device=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUsAllLost
      expr: max by (cluster, job, instance, node) (last_over_time(dashgen:dcgm_exporter:empty[15m]) > -Inf)
      for: "10m"
      labels:
        severity: critical
        catalog: dcgm
      annotations:
        summary: dcgm-exporter at {{ $labels.instance }} answers, but lists no device.
        description: >-
          The node has lost all its devices, or the exporter cannot reach the driver. Run nvidia-smi -L there, and drain
          the node if it fails.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-dcgm?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUsAllLost', cluster=%q, node=%q, instance=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.instance | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: DCGMExporterDown
      expr: max by (cluster, job, instance, node) (last_over_time(dashgen:dcgm_exporter:dead[15m]) > -Inf)
      for: "10m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: dcgm-exporter at {{ $labels.instance }} is not answering.
        description: >-
          No alert can fire for its devices. Check that the node is up, then the exporter's pod and log.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/{{ if $labels.node -}} dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &{{ else -}}
          dashgen-dcgm?{{ end -}} var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='DCGMExporterDown', cluster=%q, node=%q, instance=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.instance | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:dcgm_energy:changes
      expr: |-
        # How often readings that never rest have changed lately.
        max by (cluster, node) (
          label_replace(label_replace(
            max by (cluster, Hostname, hostname) (
              changes(DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION[15m]) or changes(DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL[15m])
            ),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"
          )
        )
    - record: dashgen:dcgm_energy:last_changed
      expr: |-
        # When those readings last changed.
        topk by (cluster, node) (1,
          (max by (cluster, node) (dashgen:dcgm_energy:changes) > 0) * 0 + time()
          or (
            max by (cluster, node) (last_over_time(dashgen:dcgm_energy:last_changed[30m])) > time() - 90000
            or (
              max by (cluster, node) (last_over_time(dashgen:dcgm_energy:last_changed[30m]))
              and on (cluster, node) dashgen:dcgm_energy:changes
            )
          )
        )
    - alert: DCGMExporterFrozen
      expr: |-
        max by (cluster, node) (dashgen:dcgm_energy:changes) == 0
        and on (cluster, node) dashgen:dcgm_energy:last_changed
      for: "10m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: dcgm-exporter on {{ $labels.node }} repeats old readings.
        description: >-
          Its numbers look healthy but have stopped changing. Restart the exporter.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='DCGMExporterFrozen', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: DCGMHelperSeriesMissing
      expr: |-
        count by (cluster) (
          group by (cluster) (
            {
              __name__=~"DCGM_FI_DEV_(SM_CLOCK|SM_CLOCK_HERTZ|FB_USED|FB_USED_BYTES|GPU_TEMP|GPU_TEMP_CELSIUS)",
              gpu="0"
            }
          )
        )
        unless on (cluster) dashgen:dcgm_gpu:suspect
      for: "15m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: The helper series of the DCGM alerts are not being recorded.
        description: >-
          Most of those alerts cannot fire. Check that the recording rules beside them load and are stored.
        dashboard_path: >-
          /d/dashgen-dcgm?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='DCGMHelperSeriesMissing', cluster=%q} or vector(time())) - 3600"
          $labels.cluster | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:dcgm_gpu:idle
      expr: |-
        # Pods that hold a device without using it.
        max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, device, model) (
          last_over_time(dashgen:dcgm_gpu:holder_utilization[3m])
        ) < 0.05
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (
          max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, device, model) (
            last_over_time(dashgen:dcgm_gpu:idle[15m]) > -Inf
          )
          and on (cluster, UUID, uuid) dashgen:dcgm_gpu:seen
        ) - Inf
    - alert: GPUAllocatedButIdle
      expr: |-
        max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, device, model) (
          last_over_time(dashgen:dcgm_gpu:idle[15m]) > -Inf
        )
        unless on (cluster, namespace, pod)
          label_replace(max by (cluster, namespace, node) (dashgen:slurm_node:last_seen), "pod", "$1", "node", "(.*)")
        unless on (cluster, namespace, node) dashgen:slurm_node:last_seen
      for: "25m"
      labels:
        severity: info
        catalog: dcgm
      annotations:
        summary: >-
          Pod {{ $labels.namespace }}/{{ $labels.pod }} holds GPU {{ $labels.device }} of {{ $labels.node }} without
          using it.
        description: >-
          Utilization is {{ $value | humanizePercentage }} and has stayed below 5%. Ask the owner whether the pod can
          stop.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUAllocatedButIdle', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}
        job_path: >-
          {{ if $labels.pod -}} /d/dashgen-job?var-workload={{ reReplaceAll
          "^(.+?)(-master|-worker|-head|-node)?((-[^aeiouy013-]{8,10}|(-[0-9]+){0,2})-[^aeiouy013-]{5}|-[0-9]+)?$" "$1"
          $labels.pod | urlquery -}} &var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or
          $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUAllocatedButIdle', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}{{ end }}
    - alert: GPUUncorrectedECC
      expr: |-
        max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:new_ecc_errors)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      labels:
        severity: critical
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} had an uncorrected memory error.
        description: >-
          That makes {{ $value | humanize }} since the driver loaded. Its results may be wrong: drain the node and reset
          it.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUUncorrectedECC', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPURowRemapFailure
      expr: |-
        max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:row_remap_failed)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} could not repair its memory.
        description: >-
          A row remap failed on this {{ $labels.model }}, which is grounds for replacement. Drain the node today.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPURowRemapFailure', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
  - name: dashgen-dcgm-4
    rules:
    - alert: GPURemappedRowsExhausted
      expr: |-
        max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:remapped_rows >= 512)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has run out of spare memory rows.
        description: >-
          {{ $value | humanize }} rows were remapped after uncorrected errors; the limit is 512. Plan its replacement.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPURemappedRowsExhausted', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUMemoryRepairPending
      expr: |-
        max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:repair_pending)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} needs a reset to repair its memory.
        description: >-
          A bad memory row or page stays in use until the GPU is reset. Reset it when the present job ends.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUMemoryRepairPending', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUSramThresholdExceeded
      expr: |-
        max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:sram_errors)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has too many SRAM errors.
        description: >-
          Uncorrected SRAM errors on this {{ $labels.model }} passed the limit for replacement. Drain the node today.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUSramThresholdExceeded', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPURetiredPagesHigh
      expr: |-
        (
          max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:retired_pages >= 63)
          or max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:retiring_pages)
        )
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has retired too many memory pages.
        description: >-
          {{ $value | humanize }} pages are retired: the table is full, or errors keep coming. Plan its replacement.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPURetiredPagesHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUNVLinkFailing
      expr: |-
        max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:nvlink_crc_rate >= 100)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      for: "10m"
      labels:
        severity: critical
        catalog: dcgm
      annotations:
        summary: An NVLink of GPU {{ $labels.device }} on {{ $labels.node }} is failing.
        description: >-
          {{ $value | humanize }}/s CRC errors, against a limit of 100/s. Drain the node: jobs across its GPUs will
          crawl.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUNVLinkFailing', cluster=%q, node=%q, device=%q} or vector(time()))
          - 3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUNVLinkErrors
      expr: |-
        max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:new_nvlink_retries > 0)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: An NVLink of GPU {{ $labels.device }} on {{ $labels.node }} had to replay or recover.
        description: >-
          {{ $value | humanize }} replays or recoveries in 15 minutes. Check the job's speed and the link's counters.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUNVLinkErrors', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUNVLinkCRCErrors
      expr: |-
        max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:nvlink_crc_rate > 0)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      for: "15m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: An NVLink of GPU {{ $labels.device }} on {{ $labels.node }} keeps having CRC errors.
        description: >-
          {{ $value | humanize }}/s CRC errors. The link still works by resending; find it with nvidia-smi nvlink -e.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUNVLinkCRCErrors', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:dcgm_gpu:pcie_replay_limit
      expr: |-
        # The replays a minute that a link before Gen5 may have.
        (
          (max by (cluster, UUID, uuid) (last_over_time(DCGM_FI_DEV_PCIE_MAX_LINK_GEN[15m])) == 4) * 0 + 16
          or (max by (cluster, UUID, uuid) (last_over_time(DCGM_FI_DEV_PCIE_MAX_LINK_GEN[15m])) <= 3) * 0 + 8
        )
        and on (cluster, UUID, uuid) last_over_time(dashgen:dcgm_gpu:pcie_replay_rate[15m]) > -Inf
    - alert: GPUPCIeReplaysHigh
      expr: |-
        (
          max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:pcie_replay_rate[15m]) > -Inf > 31)
          or (
            max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:pcie_replay_rate[15m]) > -Inf)
            > max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:pcie_replay_limit)
          )
        )
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      for: "10m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: The PCIe link of GPU {{ $labels.device }} on {{ $labels.node }} keeps resending.
        description: >-
          {{ $value | humanize }}/min replays. Check the link's speed and width, and have the card and riser reseated.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUPCIeReplaysHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUNVLinkRecoveryFailed
      expr: |-
        max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:new_failed_recoveries)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      labels:
        severity: critical
        catalog: dcgm
      annotations:
        summary: An NVLink of GPU {{ $labels.device }} on {{ $labels.node }} could not recover.
        description: >-
          The link is down, and jobs that span this GPU fail or crawl. Drain the node.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUNVLinkRecoveryFailed', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUFabricManagerNotReady
      expr: |-
        count by (cluster, node) (
          max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:fabric_manager_not_ready)
          * on (cluster, UUID, uuid) group_left (node) topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
        )
      for: "15m"
      labels:
        severity: critical
        catalog: dcgm
      annotations:
        summary: Fabric Manager has not set up the GPUs of {{ $labels.node }}.
        description: >-
          CUDA cannot start on {{ $value | humanize }} of them. Drain the node, and check the Fabric Manager's log.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUFabricManagerNotReady', cluster=%q, node=%q} or vector(time())) -
          3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUFabricUnhealthy
      expr: |-
        count by (cluster, node) (
          max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:fabric_unhealthy)
          * on (cluster, UUID, uuid) group_left (node) topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
        )
      for: "10m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: The NVLink fabric of {{ $labels.node }} is unhealthy or has lost capacity.
        description: >-
          {{ $value | humanize }} of its GPUs report it. Jobs across GPUs run slower or fail: check the links and
          switches.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q,
          node=%q}[30m]))" $labels.cluster $labels.node | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUFabricUnhealthy', cluster=%q, node=%q} or vector(time())) - 3600"
          $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUTemperatureHigh
      expr: |-
        max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:too_hot[15m]) > -Inf)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      for: "10m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} is close to thermal slowdown.
        description: >-
          This {{ $labels.model }} is at {{ $value | humanize }} °C, above 85 °C. Check the node's fans and airflow.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUTemperatureHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUMemoryTemperatureHigh
      expr: |-
        max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:memory_too_hot[15m]) > -Inf)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      for: "10m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: The memory of GPU {{ $labels.device }} on {{ $labels.node }} is too hot.
        description: >-
          It is at {{ $value | humanize }} °C, above 95 °C. Check the node's fans and airflow.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUMemoryTemperatureHigh', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: GPUThrottled
      expr: |-
        max by (cluster, UUID, uuid) (last_over_time(dashgen:dcgm_gpu:throttled[15m]) > -Inf)
        * on (cluster, UUID, uuid) group_left (node, device, model)
          topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:suspect)
      for: "10m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: Heat or the power supply is slowing GPU {{ $labels.device }} of {{ $labels.node }}.
        description: >-
          Its clocks are held down, and a distributed job runs at its pace. Check cooling and power supplies.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders{cluster=%q, UUID=%q,
          uuid=%q}[30m]))" $labels.cluster $labels.UUID $labels.uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='GPUThrottled', cluster=%q, node=%q, device=%q} or vector(time())) -
          3600" $labels.cluster $labels.node $labels.device | query }}{{ printf "%.0f000" .Value }}{{ end }}
