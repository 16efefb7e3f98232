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
    - alert: GPUXidFatal
      expr: |-
        max by (cluster, UUID, uuid, node, device, model, xid) (
          label_replace(label_replace(label_replace(label_replace(
            label_replace(label_replace(
              (
                (
                  count_values by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) ("xid",
                    max by (cluster, UUID, uuid, err_code, Hostname, hostname, gpu, modelName) (
                      max_over_time(DCGM_FI_DEV_XID_ERRORS{err_code!=""}[30m]) > 0
                      or max_over_time(DCGM_FI_DEV_XID_ERROR{err_code!=""}[30m]) > 0
                    )
                  )
                  or on (cluster, UUID, uuid, xid) present_over_time(
                    count_values by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) ("xid",
                      max by (cluster, UUID, uuid, err_code, Hostname, hostname, gpu, modelName) (
                        DCGM_FI_DEV_XID_ERRORS{err_code=""} > 0 or DCGM_FI_DEV_XID_ERROR{err_code=""} > 0
                      )
                    )[30m:30s]
                  )
                )
                unless on (cluster, UUID, uuid, xid) (
                  count_values by (cluster, UUID, uuid) ("xid",
                    max by (cluster, UUID, uuid, err_code) (
                      DCGM_FI_DEV_XID_ERRORS offset 30m > 0 or DCGM_FI_DEV_XID_ERROR offset 30m > 0
                    )
                  )
                  or (
                    count_values by (cluster, UUID, uuid) ("xid",
                      max by (cluster, UUID, uuid, err_code) (
                        last_over_time(DCGM_FI_DEV_XID_ERRORS[90m] offset 30m) > 0
                        or last_over_time(DCGM_FI_DEV_XID_ERROR[90m] offset 30m) > 0
                      )
                    )
                    unless on (cluster, UUID, uuid)
                      (DCGM_FI_DEV_SM_CLOCK offset 30m or DCGM_FI_DEV_SM_CLOCK_HERTZ offset 30m)
                  )
                )
              )
              or on (cluster, UUID, uuid, xid) (
                max by (cluster, UUID, uuid, xid, Hostname, hostname, gpu, modelName) (
                  max_over_time(DCGM_EXP_XID_ERRORS_COUNT[25m])
                ) > 0
                or on (cluster, UUID, uuid, xid) (
                  max by (cluster, UUID, uuid, xid, Hostname, hostname, gpu, modelName) (DCGM_EXP_XID_ERRORS_TOTAL)
                  unless on (cluster, UUID, uuid, xid) (
                    max by (cluster, UUID, uuid, xid) (DCGM_EXP_XID_ERRORS_TOTAL)
                    <= max by (cluster, UUID, uuid, xid) (last_over_time(DCGM_EXP_XID_ERRORS_TOTAL[2h] offset 30m))
                  )
                )
                or on (cluster, UUID, uuid, xid)
                  count_values by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) ("xid",
                    max by (cluster, UUID, uuid, err_code, Hostname, hostname, gpu, modelName) (
                      DCGM_FI_DEV_XID_ERRORS > 0 or DCGM_FI_DEV_XID_ERROR > 0
                    )
                    and on (cluster, UUID, uuid, err_code) (
                      (
                        (
                          (
                            (
                              sum by (cluster, UUID, uuid, GPU_I_ID, err_code) (
                                count_over_time(DCGM_FI_DEV_XID_ERRORS{err_code!="", err_code!="0"}[30m])
                              )
                              or sum by (cluster, UUID, uuid, GPU_I_ID, err_code) (
                                count_over_time(DCGM_FI_DEV_XID_ERROR{err_code!="", err_code!="0"}[30m])
                              )
                            )
                            - on (cluster, UUID, uuid, GPU_I_ID) group_left () (
                              sum by (cluster, UUID, uuid, GPU_I_ID) (count_over_time(DCGM_FI_DEV_SM_CLOCK[30m]))
                              or sum by (cluster, UUID, uuid, GPU_I_ID) (
                                count_over_time(DCGM_FI_DEV_SM_CLOCK_HERTZ[30m])
                              )
                            )
                          ) < -1
                        )
                        unless on (cluster, UUID, uuid) (
                          DCGM_FI_DEV_XID_ERRORS{err_code=""} offset 30m
                          or DCGM_FI_DEV_XID_ERROR{err_code=""} offset 30m
                        )
                      )
                      or max by (cluster, UUID, uuid, err_code) (
                        min_over_time(DCGM_FI_DEV_XID_ERRORS{err_code=""}[30m])
                        or min_over_time(DCGM_FI_DEV_XID_ERROR{err_code=""}[30m])
                      ) == 0
                    )
                  )
              ),
              "unmatched_xid", "1", "", ""),
              "unmatched_xid", "", "xid", "48|64|74|79|95|119|120|140"
            )
            and on (unmatched_xid) vector(1),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      labels:
        severity: critical
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has failed with XID {{ $labels.xid }}.
        description: >-
          XID {{ $labels.xid }} ({{ if eq $labels.xid "48" }}double-bit ECC error; first step: drain and reset the GPU
          {{- else if eq $labels.xid "64" }}row remap or page retirement failed; first step: drain and reset the GPU
          {{- else if eq $labels.xid "74" }}NVLink error; first step: read the kernel log and diagnose the link
          {{- else if eq $labels.xid "79" }}fallen off the bus; first step: drain and reboot the node
          {{- else if eq $labels.xid "95" }}uncontained memory error; first step: drain and reset the GPU
          {{- else if eq $labels.xid "119" }}GSP call timeout; first step: drain and reset the GPU
          {{- else if eq $labels.xid "120" }}GSP error; first step: drain and reset the GPU
          {{- else if eq $labels.xid "140" }}unrecovered ECC error; first step: drain and reset the GPU
          {{- else }}not catalogued{{ end }}). Jobs on this {{ $labels.model }} are dead or hung: keep new ones off the
          node.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUXidError
      expr: |-
        max by (cluster, UUID, uuid, node, device, model, xid) (
          label_replace(label_replace(label_replace(label_replace(
            label_replace(label_replace(
              (
                (
                  count_values by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) ("xid",
                    max by (cluster, UUID, uuid, err_code, Hostname, hostname, gpu, modelName) (
                      max_over_time(DCGM_FI_DEV_XID_ERRORS{err_code!=""}[30m]) > 0
                      or max_over_time(DCGM_FI_DEV_XID_ERROR{err_code!=""}[30m]) > 0
                    )
                  )
                  or on (cluster, UUID, uuid, xid) present_over_time(
                    count_values by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) ("xid",
                      max by (cluster, UUID, uuid, err_code, Hostname, hostname, gpu, modelName) (
                        DCGM_FI_DEV_XID_ERRORS{err_code=""} > 0 or DCGM_FI_DEV_XID_ERROR{err_code=""} > 0
                      )
                    )[30m:30s]
                  )
                )
                unless on (cluster, UUID, uuid, xid) (
                  count_values by (cluster, UUID, uuid) ("xid",
                    max by (cluster, UUID, uuid, err_code) (
                      DCGM_FI_DEV_XID_ERRORS offset 30m > 0 or DCGM_FI_DEV_XID_ERROR offset 30m > 0
                    )
                  )
                  or (
                    count_values by (cluster, UUID, uuid) ("xid",
                      max by (cluster, UUID, uuid, err_code) (
                        last_over_time(DCGM_FI_DEV_XID_ERRORS[90m] offset 30m) > 0
                        or last_over_time(DCGM_FI_DEV_XID_ERROR[90m] offset 30m) > 0
                      )
                    )
                    unless on (cluster, UUID, uuid)
                      (DCGM_FI_DEV_SM_CLOCK offset 30m or DCGM_FI_DEV_SM_CLOCK_HERTZ offset 30m)
                  )
                )
              )
              or on (cluster, UUID, uuid, xid) (
                max by (cluster, UUID, uuid, xid, Hostname, hostname, gpu, modelName) (
                  max_over_time(DCGM_EXP_XID_ERRORS_COUNT[25m])
                ) > 0
                or on (cluster, UUID, uuid, xid) (
                  max by (cluster, UUID, uuid, xid, Hostname, hostname, gpu, modelName) (DCGM_EXP_XID_ERRORS_TOTAL)
                  unless on (cluster, UUID, uuid, xid) (
                    max by (cluster, UUID, uuid, xid) (DCGM_EXP_XID_ERRORS_TOTAL)
                    <= max by (cluster, UUID, uuid, xid) (last_over_time(DCGM_EXP_XID_ERRORS_TOTAL[2h] offset 30m))
                  )
                )
              ),
              "unmatched_xid", "1", "", ""),
              "unmatched_xid", "", "xid", "48|64|74|79|95|119|120|140|11|13|25|31|43|45|69|137"
            )
            unless on (unmatched_xid) vector(1),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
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
          {{- else if eq $labels.xid "62" }}micro-controller halt; first step: drain and reset the GPU
          {{- else if eq $labels.xid "63" }}row remap or page retirement recorded; first step: nothing at once
          {{- else if eq $labels.xid "68" }}video decoder exception; first step: restart the application
          {{- else if eq $labels.xid "78" }}vGPU failed to start; first step: update the software
          {{- else if eq $labels.xid "80" }}corrupt data sent to the GPU; first step: restart the application
          {{- else if eq $labels.xid "92" }}many single-bit ECC errors; first step: nothing at once
          {{- else if eq $labels.xid "93" }}InfoROM wear limit; first step: nothing at once
          {{- else if eq $labels.xid "94" }}contained memory error; first step: restart the application
          {{- else if eq $labels.xid "109" }}context switch timeout; first step: drain and reset the GPU
          {{- else if eq $labels.xid "110" }}security fault; first step: drain and reset the GPU
          {{- else if eq $labels.xid "121" }}C2C link error; first step: nothing at once
          {{- else if eq $labels.xid "136" }}link training failed; first step: drain and reset the GPU
          {{- else if eq $labels.xid "143" }}GPU failed to initialise; first step: drain and reset the GPU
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
          {{- else if eq $labels.xid "156" }}resource retired; first step: drain and reset the GPU
          {{- else if eq $labels.xid "157" }}resource retirement failed; first step: nothing at once
          {{- else if eq $labels.xid "158" }}fatal GPU timeout; first step: drain and reset the GPU
          {{- else if eq $labels.xid "160" }}memory channel marked for repair; first step: nothing at once
          {{- else if eq $labels.xid "161" }}memory channel repair failed; first step: nothing at once
          {{- else if eq $labels.xid "171" }}uncorrectable DRAM error; first step: act on the XID that came with it
          {{- else if eq $labels.xid "172" }}uncorrectable SRAM error; first step: act on the XID that came with it
          {{- else }}not catalogued{{ end }}). Read the node's kernel log, and check the job that ran there.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUXidApplication
      expr: |-
        max by (cluster, UUID, uuid, node, device, model, xid) (
          label_replace(label_replace(label_replace(label_replace(
            label_replace(label_replace(
              count_values by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) ("xid",
                max by (cluster, UUID, uuid, err_code, Hostname, hostname, gpu, modelName) (
                  DCGM_FI_DEV_XID_ERRORS > 0 or DCGM_FI_DEV_XID_ERROR > 0
                )
              )
              unless on (cluster, UUID, uuid, xid) count_values by (cluster, UUID, uuid) ("xid",
                max by (cluster, UUID, uuid, err_code) (
                  DCGM_FI_DEV_XID_ERRORS offset 30m > 0 or DCGM_FI_DEV_XID_ERROR offset 30m > 0
                )
              ),
              "unmatched_xid", "1", "", ""),
              "unmatched_xid", "", "xid", "11|13|25|31|43|45|69|137"
            )
            and on (unmatched_xid) vector(1),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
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
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPULost
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(
            max by (cluster, UUID, uuid, node, gpu, modelName) (
              label_replace(label_replace(
                max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                  present_over_time(DCGM_FI_DEV_SM_CLOCK[7h]) or present_over_time(DCGM_FI_DEV_SM_CLOCK_HERTZ[7h])
                )
                unless on (cluster, UUID, uuid) (DCGM_FI_DEV_SM_CLOCK or DCGM_FI_DEV_SM_CLOCK_HERTZ),
                "node", "$1", "Hostname", "(.*)"),
                "node", "$1", "hostname", "(.+)"
              )
            )
            and on (cluster, node) (
              label_replace(label_replace(
                max by (cluster, UUID, uuid, Hostname, hostname, gpu) (
                  present_over_time(DCGM_FI_DEV_SM_CLOCK[7h]) or present_over_time(DCGM_FI_DEV_SM_CLOCK_HERTZ[7h])
                ),
                "node", "$1", "Hostname", "(.*)"),
                "node", "$1", "hostname", "(.+)"
              )
              unless on (cluster, node, gpu) label_replace(label_replace(
                max by (cluster, UUID, uuid, Hostname, hostname, gpu) (
                  DCGM_FI_DEV_SM_CLOCK or DCGM_FI_DEV_SM_CLOCK_HERTZ
                ),
                "node", "$1", "Hostname", "(.*)"),
                "node", "$1", "hostname", "(.+)"
              )
            )
            and on (cluster, node) (
              label_replace(label_replace(
                max by (cluster, Hostname, hostname) (DCGM_FI_DEV_SM_CLOCK or DCGM_FI_DEV_SM_CLOCK_HERTZ),
                "node", "$1", "Hostname", "(.*)"),
                "node", "$1", "hostname", "(.+)"
              )
              or (
                label_replace(label_replace(
                  max by (cluster, job, instance, Hostname, hostname) (
                    present_over_time(DCGM_FI_DEV_SM_CLOCK[7h]) or present_over_time(DCGM_FI_DEV_SM_CLOCK_HERTZ[7h])
                  ),
                  "node", "$1", "Hostname", "(.*)"),
                  "node", "$1", "hostname", "(.+)"
                )
                and on (cluster, job, instance) (
                  max by (cluster, job, instance) (up) == 1
                  unless on (cluster, job, instance) (DCGM_FI_DEV_SM_CLOCK or DCGM_FI_DEV_SM_CLOCK_HERTZ)
                )
              )
            ),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: critical
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has disappeared.
        description: >-
          The exporter answers but no longer reports this {{ $labels.model }}. Drain the node and run nvidia-smi -L.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: DCGMExporterDown
      expr: |-
        max by (cluster, job, instance, node) (
          label_replace(label_replace(
            topk by (cluster, instance) (1,
              max by (cluster, job, instance, Hostname, hostname) (
                present_over_time(DCGM_FI_DEV_SM_CLOCK[7h]) or present_over_time(DCGM_FI_DEV_SM_CLOCK_HERTZ[7h])
              )
              and on (cluster, job, instance) max by (cluster, job, instance) (up) == 0
            ),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"
          )
        )
      for: "10m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: dcgm-exporter at {{ $labels.instance }} is not answering.
        description: >-
          No GPU alert can fire for this node ({{ $labels.node }}). Check that it is up, then the exporter's pod and
          log.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUAllocatedButIdle
      expr: |-
        max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            (
              (
                max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, Hostname, hostname, gpu, modelName) (
                  (
                    label_replace(label_replace(
                      max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, Hostname, hostname, gpu, modelName,
                          instance) (
                        label_replace(label_join(label_replace(label_join(
                          max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod_namespace, exported_namespace, pod,
                              pod_name, exported_pod, Hostname, hostname, gpu, modelName, instance) (
                            DCGM_FI_DEV_GPU_UTIL or DCGM_FI_DEV_GPU_UTIL_RATIO * 100
                          ),
                          "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                          "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                          "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                          "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                        )
                      ),
                      "unmatched_pod", "1", "", ""),
                      "unmatched_pod", "", "pod", ".+"
                    )
                    and on (unmatched_pod) vector(1)
                  )
                  unless on (cluster, instance, pod) up{pod!=""}
                )
                or on (cluster, UUID, uuid, GPU_I_ID, namespace, pod)
                  max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, Hostname, hostname, gpu, modelName) (
                    (
                      label_replace(label_replace(
                        max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, Hostname, hostname, gpu, modelName,
                            instance) (
                          label_replace(label_join(label_replace(label_join(
                            max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod_namespace, exported_namespace,
                                pod, pod_name, exported_pod, Hostname, hostname, gpu, modelName, instance) (
                              DCGM_FI_PROF_GR_ENGINE_ACTIVE{GPU_I_ID!=""}
                              or DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO{GPU_I_ID!=""}
                            ),
                            "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                            "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                            "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                            "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                          )
                        ),
                        "unmatched_pod", "1", "", ""),
                        "unmatched_pod", "", "pod", ".+"
                      )
                      and on (unmatched_pod) vector(1)
                    )
                    unless on (cluster, instance, pod) up{pod!=""}
                  ) * 100
              ) < 5
            )
            unless on (cluster, namespace, pod) label_replace(
              max by (cluster, namespace, node) (
                label_replace(label_join(
                  max by (cluster, namespace, node, exported_node) (
                    slurm_node_gpu_total and on (cluster, job, instance) slurm_scheduler_dbd_queue
                  ),
                  "all_node", "\t", "node", "exported_node"),
                  "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                )
              )
              or last_over_time(
                max by (cluster, namespace, node) (
                  label_replace(label_join(
                    max by (cluster, namespace, node, exported_node) (
                      slurm_node_gpu_total and on (cluster, job, instance) slurm_scheduler_dbd_queue
                    ),
                    "all_node", "\t", "node", "exported_node"),
                    "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                  )
                )[7h:15m]
              ),
              "pod", "$1", "node", "(.*)"
            ),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        ) / 100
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
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUUncorrectedECC
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            (
              max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (DCGM_FI_DEV_ECC_DBE_VOL_TOTAL)
              - on (cluster, UUID, uuid) group_left () min by (cluster, UUID, uuid) (
                min_over_time(DCGM_FI_DEV_ECC_DBE_VOL_TOTAL[25m])
              )
            ) > 0,
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      labels:
        severity: critical
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} had an uncorrected memory error.
        description: >-
          {{ $value | humanize }} new uncorrected ECC error(s). Its results may be wrong: drain the node and reset it.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPURowRemapFailure
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
              DCGM_FI_DEV_ROW_REMAP_FAILURE or DCGM_FI_DEV_ROW_REMAP_FAILED
            ) > 0,
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} could not repair its memory.
        description: >-
          A row remap failed on this {{ $labels.model }}, which is grounds for replacement. Drain the node today.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPURemappedRowsExhausted
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
              DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS or DCGM_FI_DEV_ROW_REMAP_UNCORRECTABLE_TOTAL
            ) >= 512,
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has run out of spare memory rows.
        description: >-
          {{ $value | humanize }} rows were remapped after uncorrected errors; the limit is 512. Plan its replacement.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUMemoryRepairPending
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (DCGM_FI_DEV_ROW_REMAP_PENDING) > 0
            or on (cluster, UUID, uuid) max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
              DCGM_FI_DEV_RETIRED_PENDING or DCGM_FI_DEV_PAGE_RETIRED_PENDING
            ) > 0,
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} needs a reset to repair its memory.
        description: >-
          A bad memory row or page stays in use until the GPU is reset. Reset it when the present job ends.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUSramThresholdExceeded
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (DCGM_FI_DEV_THRESHOLD_SRM) > 0,
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has too many SRAM errors.
        description: >-
          Uncorrected SRAM errors on this {{ $labels.model }} passed the limit for replacement. Drain the node today.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPURetiredPagesHigh
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            (
              (
                max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                  DCGM_FI_DEV_RETIRED_DBE or DCGM_FI_DEV_PAGE_RETIRED_DBE_TOTAL
                )
                + on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                  DCGM_FI_DEV_RETIRED_SBE or DCGM_FI_DEV_PAGE_RETIRED_SBE_TOTAL
                )
              ) >= 63
            )
            or on (cluster, UUID, uuid) (
              max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                DCGM_FI_DEV_RETIRED_DBE or DCGM_FI_DEV_PAGE_RETIRED_DBE_TOTAL
              ) > 15
              and on (cluster, UUID, uuid) (
                (
                  max by (cluster, UUID, uuid) (DCGM_FI_DEV_RETIRED_DBE or DCGM_FI_DEV_PAGE_RETIRED_DBE_TOTAL)
                  - max by (cluster, UUID, uuid) (
                    DCGM_FI_DEV_RETIRED_DBE offset 1w or DCGM_FI_DEV_PAGE_RETIRED_DBE_TOTAL offset 1w
                  )
                ) > 1
              )
            ),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} has retired too many memory pages.
        description: >-
          {{ $value | humanize }} pages are retired: the table is full, or errors keep coming. Plan its replacement.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUNVLinkFailing
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
              label_replace(
                (
                  max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                    DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL or DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_TOTAL
                  )
                  - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                    DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL offset 5m
                    or DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_TOTAL offset 5m
                  )
                ) >= 0,
                "field", "0", "", ""
              )
              or on (cluster, UUID, uuid, field) (
                label_replace(
                  (
                    max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                      DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL or DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_TOTAL
                    )
                    - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                      DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL offset 5m
                      or DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_TOTAL offset 5m
                    )
                  ) >= 0,
                  "field", "1", "", ""
                )
                or on (cluster, UUID, uuid, field) label_replace(
                  (
                    max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                      DCGM_FI_DEV_NVLINK_ERROR_DL_CRC or DCGM_FI_DEV_NVLINK_CRC_ERROR_TOTAL
                    )
                    - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                      DCGM_FI_DEV_NVLINK_ERROR_DL_CRC offset 5m or DCGM_FI_DEV_NVLINK_CRC_ERROR_TOTAL offset 5m
                    )
                  ) >= 0,
                  "field", "2", "", ""
                )
              )
            ) >= 30000,
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        ) / 300
      for: "5m"
      labels:
        severity: critical
        catalog: dcgm
      annotations:
        summary: An NVLink of GPU {{ $labels.device }} on {{ $labels.node }} is failing.
        description: >-
          {{ $value | humanize }}/s CRC errors, against a limit of 100/s. Drain the node: jobs across its GPUs will
          crawl.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUNVLinkErrors
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
              label_replace(
                max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                  DCGM_FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL or DCGM_FI_DEV_NVLINK_REPLAY_ERROR_TOTAL
                )
                - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                  max_over_time(DCGM_FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL[5m] offset 15m)
                  or max_over_time(DCGM_FI_DEV_NVLINK_REPLAY_ERROR_TOTAL[5m] offset 15m)
                ),
                "field", "0", "", ""
              )
              or on (cluster, UUID, uuid, field) (
                label_replace(
                  max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                    DCGM_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL or DCGM_FI_DEV_NVLINK_RECOVERY_ERROR_TOTAL
                  )
                  - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                    max_over_time(DCGM_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL[5m] offset 15m)
                    or max_over_time(DCGM_FI_DEV_NVLINK_RECOVERY_ERROR_TOTAL[5m] offset 15m)
                  ),
                  "field", "1", "", ""
                )
                or on (cluster, UUID, uuid, field) label_replace(
                  max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                    DCGM_FI_DEV_NVLINK_ERROR_DL_REPLAY or DCGM_FI_DEV_NVLINK_REPLAY_TOTAL
                  )
                  - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                    max_over_time(DCGM_FI_DEV_NVLINK_ERROR_DL_REPLAY[5m] offset 15m)
                    or max_over_time(DCGM_FI_DEV_NVLINK_REPLAY_TOTAL[5m] offset 15m)
                  ),
                  "field", "2", "", ""
                )
                or on (cluster, UUID, uuid, field) label_replace(
                  max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                    DCGM_FI_DEV_NVLINK_ERROR_DL_RECOVERY or DCGM_FI_DEV_NVLINK_RECOVERY_TOTAL
                  )
                  - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                    max_over_time(DCGM_FI_DEV_NVLINK_ERROR_DL_RECOVERY[5m] offset 15m)
                    or max_over_time(DCGM_FI_DEV_NVLINK_RECOVERY_TOTAL[5m] offset 15m)
                  ),
                  "field", "3", "", ""
                )
                or on (cluster, UUID, uuid, field) label_replace(
                  max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                    DCGM_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS or DCGM_FI_DEV_NVLINK_RECOVERY_EVENT_TOTAL
                  )
                  - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                    max_over_time(DCGM_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS[5m] offset 15m)
                    or max_over_time(DCGM_FI_DEV_NVLINK_RECOVERY_EVENT_TOTAL[5m] offset 15m)
                  ),
                  "field", "4", "", ""
                )
              )
            ) > 0,
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: An NVLink of GPU {{ $labels.device }} on {{ $labels.node }} had to replay or recover.
        description: >-
          {{ $value | humanize }} replays or recoveries in 15 minutes. Check the job's speed and the link's counters.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUNVLinkCRCErrors
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
              label_replace(
                (
                  max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                    DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL or DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_TOTAL
                  )
                  - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                    DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL offset 5m
                    or DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_TOTAL offset 5m
                  )
                ) >= 0,
                "field", "0", "", ""
              )
              or on (cluster, UUID, uuid, field) (
                label_replace(
                  (
                    max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                      DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL or DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_TOTAL
                    )
                    - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                      DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL offset 5m
                      or DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_TOTAL offset 5m
                    )
                  ) >= 0,
                  "field", "1", "", ""
                )
                or on (cluster, UUID, uuid, field) label_replace(
                  (
                    max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                      DCGM_FI_DEV_NVLINK_ERROR_DL_CRC or DCGM_FI_DEV_NVLINK_CRC_ERROR_TOTAL
                    )
                    - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                      DCGM_FI_DEV_NVLINK_ERROR_DL_CRC offset 5m or DCGM_FI_DEV_NVLINK_CRC_ERROR_TOTAL offset 5m
                    )
                  ) >= 0,
                  "field", "2", "", ""
                )
              )
            ) > 0,
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        ) / 300
      for: "15m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: An NVLink of GPU {{ $labels.device }} on {{ $labels.node }} keeps having CRC errors.
        description: >-
          {{ $value | humanize }}/s CRC errors. The link still works by resending; find it with nvidia-smi nvlink -e.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUPCIeReplaysHigh
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            (
              (
                max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                  DCGM_FI_DEV_PCIE_REPLAY_COUNTER or DCGM_FI_DEV_PCIE_REPLAY_TOTAL
                )
                - on (cluster, UUID, uuid) group_left () max by (cluster, UUID, uuid) (
                  DCGM_FI_DEV_PCIE_REPLAY_COUNTER offset 5m or DCGM_FI_DEV_PCIE_REPLAY_TOTAL offset 5m
                )
              ) >= 0 > 155
            )
            or on (cluster, UUID, uuid) (
              (
                max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                  rate(DCGM_FI_DEV_PCIE_REPLAY_COUNTER[5m]) or rate(DCGM_FI_DEV_PCIE_REPLAY_TOTAL[5m])
                )
                > on (cluster, UUID, uuid) group_left () (
                  (
                    (max by (cluster, UUID, uuid) (DCGM_FI_DEV_PCIE_MAX_LINK_GEN) == 4) * 0 + 16
                    or (max by (cluster, UUID, uuid) (DCGM_FI_DEV_PCIE_MAX_LINK_GEN) <= 3) * 0 + 8
                  ) / 60
                )
              ) * 300
            ),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        ) / 5
      for: "10m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: The PCIe link of GPU {{ $labels.device }} on {{ $labels.node }} keeps resending.
        description: >-
          {{ $value | humanize }}/min replays. Check the link's speed and width, and have the card and riser reseated.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUTemperatureHigh
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            (
              max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                DCGM_FI_DEV_GPU_TEMP or DCGM_FI_DEV_GPU_TEMP_CELSIUS
              )
              or on (cluster, UUID, uuid) max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                last_over_time(DCGM_FI_DEV_GPU_TEMP[4m]) or last_over_time(DCGM_FI_DEV_GPU_TEMP_CELSIUS[4m])
              )
            ) > 85,
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: GPU {{ $labels.device }} of {{ $labels.node }} is close to thermal slowdown.
        description: >-
          This {{ $labels.model }} is at {{ $value | humanize }} °C, above 85 °C. Check the node's fans and airflow.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUMemoryTemperatureHigh
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
              DCGM_FI_DEV_MEMORY_TEMP > 0 or DCGM_FI_DEV_MEMORY_TEMP_CELSIUS > 0
            ) > 95,
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      for: "5m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: The memory of GPU {{ $labels.device }} on {{ $labels.node }} is too hot.
        description: It is at {{ $value | humanize }} °C, above 95 °C. Check the node's fans and airflow.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
    - alert: GPUThrottled
      expr: |-
        max by (cluster, UUID, uuid, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
              max_over_time(DCGM_FI_DEV_CLOCK_THROTTLE_REASONS[4m])
              or max_over_time(DCGM_FI_DEV_CLOCKS_EVENT_REASONS[4m])
            ) % 16 >= 8
            or on (cluster, UUID, uuid) (
              max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                max_over_time(DCGM_FI_DEV_CLOCK_THROTTLE_REASONS[4m])
                or max_over_time(DCGM_FI_DEV_CLOCKS_EVENT_REASONS[4m])
              ) % 256 >= 32
              or on (cluster, UUID, uuid) max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                DCGM_EXP_CLOCK_EVENTS_COUNT{clock_event=~"hw_slowdown|sw_thermal|hw_thermal|hw_power_brake"}
              ) > 0
              or on (cluster, UUID, uuid) max by (cluster, UUID, uuid, Hostname, hostname, gpu, modelName) (
                increase(
                  DCGM_EXP_CLOCK_EVENTS_TOTAL{clock_event=~"hw_slowdown|sw_thermal|hw_thermal|hw_power_brake"}[5m]
                )
              ) > 0
            ),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      for: "10m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: Heat or the power supply is slowing GPU {{ $labels.device }} of {{ $labels.node }}.
        description: >-
          Its clocks are held down, and a distributed job runs at its pace. Check cooling and power supplies.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery }}&var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}
