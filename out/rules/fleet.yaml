# Written by dashgen. Edits here are lost at the next build.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: dashgen-fleet
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: dashgen
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  groups:
  - name: dashgen-fleet
    rules:
    - alert: SlurmFaultyGPUNotDrained
      expr: |-
        max by (cluster, UUID, uuid, namespace, pod, node, device, model) (
          label_replace(label_replace(label_replace(label_replace(
            (
              (
                max by (cluster, UUID, uuid, namespace, pod, Hostname, hostname, gpu, modelName) (
                  label_replace(label_join(label_replace(label_join(
                    max by (cluster, UUID, uuid, namespace, pod_namespace, exported_namespace, pod, pod_name,
                        exported_pod, Hostname, hostname, gpu, modelName) (
                      present_over_time(DCGM_FI_DEV_FB_USED[30m])
                      or present_over_time(DCGM_FI_DEV_FB_USED_BYTES[30m])
                    ),
                    "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                    "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                    "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                    "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                  )
                )
                and on (cluster, UUID, uuid) (
                  (
                    label_replace(label_replace(
                      max by (cluster, UUID, uuid, xid) (dashgen:dcgm_xid:new)
                      and on (cluster, UUID, uuid) topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:info),
                      "unmatched_xid", "1", "", ""),
                      "unmatched_xid", "", "xid", "48|62|64|74|79|95|110|119|120|136|140|143|156|158"
                    )
                    and on (unmatched_xid) vector(1)
                  )
                  or (
                    DCGM_FI_DEV_ROW_REMAP_FAILURE > 0
                    or DCGM_FI_DEV_ROW_REMAP_FAILED > 0
                    or DCGM_FI_DEV_ECC_DBE_VOL_TOTAL > 0
                    or DCGM_FI_DEV_THRESHOLD_SRM > 0
                  )
                )
              )
              or on (cluster, UUID, uuid, namespace, pod) (
                max by (cluster, UUID, uuid, namespace, pod, Hostname, hostname, gpu, modelName) (
                  label_replace(label_join(label_replace(label_join(
                    max by (cluster, UUID, uuid, namespace, pod_namespace, exported_namespace, pod, pod_name,
                        exported_pod, Hostname, hostname, gpu, modelName) (
                      present_over_time(DCGM_FI_DEV_FB_USED[25h])
                      or present_over_time(DCGM_FI_DEV_FB_USED_BYTES[25h])
                    ),
                    "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                    "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                    "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                    "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                  )
                )
                unless on (cluster, UUID, uuid) (
                  DCGM_FI_DEV_SM_CLOCK
                  or DCGM_FI_DEV_SM_CLOCK_HERTZ
                  or DCGM_FI_DEV_FB_USED
                  or DCGM_FI_DEV_FB_USED_BYTES
                  or DCGM_FI_DEV_GPU_TEMP
                  or DCGM_FI_DEV_GPU_TEMP_CELSIUS
                )
                and on (cluster, namespace, pod) (
                  count by (cluster, namespace, pod) (
                    max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (
                      label_replace(label_join(label_replace(label_join(
                        max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod_namespace, exported_namespace, pod,
                            pod_name, exported_pod) (
                          DCGM_FI_DEV_FB_USED or DCGM_FI_DEV_FB_USED_BYTES
                        ),
                        "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                        "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                        "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                        "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                      )
                    )
                  )
                  < max by (cluster, namespace, pod) (
                    label_replace(
                      max by (cluster, namespace, node) (
                        label_replace(label_join(
                          max by (cluster, namespace, node, exported_node) (
                            slurm_node_gpu_total and on (cluster, job, instance) slurm_scheduler_dbd_queue
                          ),
                          "all_node", "\t", "node", "exported_node"),
                          "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                        )
                      ),
                      "pod", "$1", "node", "(.*)"
                    )
                  )
                )
              )
            )
            and on (cluster, namespace, pod) label_replace(
              max by (cluster, namespace, node) (
                label_replace(label_join(
                  max by (cluster, namespace, node, exported_node) (
                    slurm_node_state > 0 and on (cluster, job, instance) slurm_scheduler_dbd_queue
                  ),
                  "all_node", "\t", "node", "exported_node"),
                  "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                )
              )
              unless on (cluster, namespace, node) label_replace(label_join(
                max by (cluster, namespace, node, exported_node) (
                  slurm_node_state{
                    state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]|.*(drain|fail|err|inval|maint).*"
                  } > 0
                  and on (cluster, job, instance) slurm_scheduler_dbd_queue
                ),
                "all_node", "\t", "node", "exported_node"),
                "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
              ),
              "pod", "$1", "node", "(.*)"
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
        summary: >-
          Slurm node {{ $labels.pod }} takes jobs although GPU {{ $labels.device }} of {{ $labels.node }} is faulty.
        description: >-
          New jobs can fail on it. In {{ $labels.namespace }}: scontrol update nodename={{ $labels.pod }} state=drain
          reason=gpu
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmFaultyGPUNotDrained', cluster=%q, node=%q, device=%q,
          namespace=%q, pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace
          $labels.pod | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmJobStraggler
      expr: |-
        max by (cluster, UUID, uuid, namespace, pod, id, node, device, model, user) (
          label_replace(label_replace(label_replace(label_replace(
            (
              max by (cluster, UUID, uuid, namespace, pod, id, Hostname, hostname, gpu, modelName, user) (
                max by (cluster, UUID, uuid, namespace, pod, hpc_job, Hostname, hostname, gpu, modelName) (
                  label_replace(label_join(label_replace(label_join(
                    max by (cluster, UUID, uuid, namespace, pod_namespace, exported_namespace, pod, pod_name,
                        exported_pod, hpc_job, Hostname, hostname, gpu, modelName) (
                      avg_over_time((DCGM_FI_DEV_GPU_UTIL <= 100)[10m:1m])
                      or avg_over_time((DCGM_FI_DEV_GPU_UTIL_RATIO <= 1)[10m:1m]) * 100
                    ),
                    "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                    "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                    "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                    "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                  )
                )
                + on (cluster, namespace, pod, hpc_job) group_left (id, user)
                  max by (cluster, namespace, pod, hpc_job, id, user) (
                    label_replace(
                      label_replace(
                        max by (cluster, namespace, id, node, user) (
                          label_replace(label_join(
                            max by (cluster, namespace, id, node, exported_node, user) (
                              slurm_job_gpus_allocated and on (cluster, job, instance) slurm_scheduler_dbd_queue
                            ),
                            "all_node", "\t", "node", "exported_node"),
                            "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                          )
                        ),
                        "hpc_job", "$1", "id", "(.*)"
                      ) * 0
                      or on (cluster, namespace, node, hpc_job) (
                        (
                          max by (cluster, namespace, id, node, user) (
                            label_replace(label_join(
                              max by (cluster, namespace, id, node, exported_node, user) (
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
                                  slurm_job_gpus_allocated
                                  and on (cluster, job, instance) slurm_scheduler_dbd_queue
                                ),
                                "all_node", "\t", "node", "exported_node"),
                                "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                              )
                            ) > 0
                          ) == 1
                        )
                        == on (cluster, namespace, node) group_left () max by (cluster, namespace, node) (
                          label_replace(label_join(
                            max by (cluster, namespace, node, exported_node) (
                              slurm_node_gpu_total and on (cluster, job, instance) slurm_scheduler_dbd_queue
                            ),
                            "all_node", "\t", "node", "exported_node"),
                            "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                          )
                        )
                      ) * 0,
                      "pod", "$1", "node", "(.*)"
                    )
                  ) * 100
              )
              / on (cluster, namespace, id) group_left () (
                quantile by (cluster, namespace, id) (0.5,
                  max by (cluster, UUID, uuid, namespace, pod, id) (
                    max by (cluster, UUID, uuid, namespace, pod, hpc_job) (
                      label_replace(label_join(label_replace(label_join(
                        max by (cluster, UUID, uuid, namespace, pod_namespace, exported_namespace, pod, pod_name,
                            exported_pod, hpc_job) (
                          avg_over_time((DCGM_FI_DEV_GPU_UTIL <= 100)[10m:1m])
                          or avg_over_time((DCGM_FI_DEV_GPU_UTIL_RATIO <= 1)[10m:1m]) * 100
                        ),
                        "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                        "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                        "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                        "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                      )
                    )
                    + on (cluster, namespace, pod, hpc_job) group_left (id)
                      max by (cluster, namespace, pod, hpc_job, id) (
                        label_replace(
                          label_replace(
                            max by (cluster, namespace, id, node) (
                              label_replace(label_join(
                                max by (cluster, namespace, id, node, exported_node) (
                                  slurm_job_gpus_allocated
                                  and on (cluster, job, instance) slurm_scheduler_dbd_queue
                                ),
                                "all_node", "\t", "node", "exported_node"),
                                "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                              )
                            ),
                            "hpc_job", "$1", "id", "(.*)"
                          ) * 0
                          or on (cluster, namespace, node, hpc_job) (
                            (
                              max by (cluster, namespace, id, node) (
                                label_replace(label_join(
                                  max by (cluster, namespace, id, node, exported_node) (
                                    slurm_job_gpus_allocated
                                    and on (cluster, job, instance) slurm_scheduler_dbd_queue
                                  ),
                                  "all_node", "\t", "node", "exported_node"),
                                  "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                                )
                              ) > 0
                              and on (cluster, namespace, node) count by (cluster, namespace, node) (
                                max by (cluster, namespace, id, node) (
                                  label_replace(label_join(
                                    max by (cluster, namespace, id, node, exported_node) (
                                      slurm_job_gpus_allocated
                                      and on (cluster, job, instance) slurm_scheduler_dbd_queue
                                    ),
                                    "all_node", "\t", "node", "exported_node"),
                                    "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                                  )
                                ) > 0
                              ) == 1
                            )
                            == on (cluster, namespace, node) group_left () max by (cluster, namespace, node) (
                              label_replace(label_join(
                                max by (cluster, namespace, node, exported_node) (
                                  slurm_node_gpu_total and on (cluster, job, instance) slurm_scheduler_dbd_queue
                                ),
                                "all_node", "\t", "node", "exported_node"),
                                "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                              )
                            )
                          ) * 0,
                          "pod", "$1", "node", "(.*)"
                        )
                      ) * 100
                  )
                ) > 50
              )
            ) < 0.5,
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "device", "$1", "gpu", "(.*)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
      for: "15m"
      labels:
        severity: info
        catalog: dcgm
      annotations:
        summary: >-
          GPU {{ $labels.device }} of {{ $labels.node }} lags the other GPUs of Slurm job {{ $labels.id }}.
        description: >-
          It is {{ $value | humanizePercentage }} as busy as their median, which is below 50%. Check its clocks and
          links; the job is {{ $labels.user }}'s, on {{ $labels.pod }}.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmJobStraggler', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmGPUsAllocatedButIdle
      expr: |-
        (
          max by (cluster, namespace, node) (
            label_replace(
              count by (cluster, namespace, pod) (
                (
                  max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (
                    label_replace(label_join(label_replace(label_join(
                      max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod_namespace, exported_namespace, pod,
                          pod_name, exported_pod) (
                        DCGM_FI_DEV_GPU_UTIL <= 100 or (DCGM_FI_DEV_GPU_UTIL_RATIO <= 1) * 100
                      ),
                      "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                      "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                      "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                      "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                    )
                  )
                  or max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (
                    label_replace(label_join(label_replace(label_join(
                      max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod_namespace, exported_namespace, pod,
                          pod_name, exported_pod) (
                        DCGM_FI_PROF_GR_ENGINE_ACTIVE{GPU_I_ID!=""}
                        or DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO{GPU_I_ID!=""}
                      ),
                      "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                      "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                      "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                      "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                    )
                  ) * 100
                ) < 5
              ),
              "node", "$1", "pod", "(.*)"
            )
          )
          - (
            (
              (
                max by (cluster, namespace, node) (
                  label_replace(
                    count by (cluster, namespace, pod) (
                      max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (
                        label_replace(label_join(label_replace(label_join(
                          max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod_namespace, exported_namespace, pod,
                              pod_name, exported_pod) (
                            DCGM_FI_DEV_GPU_UTIL <= 100 or DCGM_FI_DEV_GPU_UTIL_RATIO <= 1
                          ),
                          "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                          "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                          "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                          "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                        )
                      )
                      or max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (
                        label_replace(label_join(label_replace(label_join(
                          max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod_namespace, exported_namespace, pod,
                              pod_name, exported_pod) (
                            DCGM_FI_PROF_GR_ENGINE_ACTIVE{GPU_I_ID!=""}
                            or DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO{GPU_I_ID!=""}
                          ),
                          "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                          "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                          "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                          "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                        )
                      )
                    ),
                    "node", "$1", "pod", "(.*)"
                  )
                )
                > max by (cluster, namespace, node) (
                  label_replace(label_join(
                    max by (cluster, namespace, node, exported_node) (
                      slurm_node_gpu_total and on (cluster, job, instance) slurm_scheduler_dbd_queue
                    ),
                    "all_node", "\t", "node", "exported_node"),
                    "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                  )
                )
              )
              or max by (cluster, namespace, node) (
                label_replace(label_join(
                  max by (cluster, namespace, node, exported_node) (
                    slurm_node_gpu_total and on (cluster, job, instance) slurm_scheduler_dbd_queue
                  ),
                  "all_node", "\t", "node", "exported_node"),
                  "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                )
              )
            )
            - max by (cluster, namespace, node) (
              label_replace(label_join(
                max by (cluster, namespace, node, exported_node) (
                  slurm_node_gpu_alloc and on (cluster, job, instance) slurm_scheduler_dbd_queue
                ),
                "all_node", "\t", "node", "exported_node"),
                "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            )
          )
        ) > 0
      for: "25m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: Jobs hold {{ $value | humanize }} GPUs on Slurm node {{ $labels.node }} without using them.
        description: >-
          They have stayed below 5% utilization. Run squeue -w {{ $labels.node }} in {{ $labels.namespace }}; ask the
          owner.
        dashboard_path: >-
          /d/dashgen-slurm-node?var-namespace={{ or $labels.namespace "All" | urlquery -}}
          &var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster $externalLabels.cluster "All" |
          urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmGPUsAllocatedButIdle', cluster=%q, node=%q, namespace=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.namespace | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: SlurmJobsPendingWhileGPUsFree
      expr: |-
        sum by (cluster, namespace, partition) (
          max by (cluster, namespace, node, partition) (
            label_replace(label_join(
              max by (cluster, namespace, node, exported_node, partition) (
                slurm_node_state > 0 and on (cluster, job, instance) slurm_scheduler_dbd_queue
              ),
              "all_node", "\t", "node", "exported_node"),
              "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
          ) * 0
          + on (cluster, namespace, node) group_left () (
            (
              max by (cluster, namespace, node) (
                label_replace(label_join(
                  max by (cluster, namespace, node, exported_node) (
                    slurm_node_gpu_total and on (cluster, job, instance) slurm_scheduler_dbd_queue
                  ),
                  "all_node", "\t", "node", "exported_node"),
                  "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                )
              )
              - max by (cluster, namespace, node) (
                label_replace(label_join(
                  max by (cluster, namespace, node, exported_node) (
                    slurm_node_gpu_alloc and on (cluster, job, instance) slurm_scheduler_dbd_queue
                  ),
                  "all_node", "\t", "node", "exported_node"),
                  "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
                )
              )
            )
            unless on (cluster, namespace, node) label_replace(label_join(
              max by (cluster, namespace, node, exported_node) (
                slurm_node_state{
                  state=~"(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]|.*(drain|fail|err|inval|maint).*|.*(resv|reserved|planned|reboot).*"
                } > 0
                and on (cluster, job, instance) slurm_scheduler_dbd_queue
              ),
              "all_node", "\t", "node", "exported_node"),
              "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
            unless on (cluster, namespace, node) label_replace(
              count by (cluster, namespace, pod) (
                max by (cluster, UUID, uuid, namespace, pod) (
                  label_replace(label_join(label_replace(label_join(
                    max by (cluster, UUID, uuid, namespace, pod_namespace, exported_namespace, pod, pod_name,
                        exported_pod) (
                      DCGM_FI_DEV_FB_USED or DCGM_FI_DEV_FB_USED_BYTES
                    ),
                    "all_namespace", "\t", "namespace", "pod_namespace", "exported_namespace"),
                    "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                    "all_pod", "\t", "pod", "pod_name", "exported_pod"),
                    "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
                  )
                )
                and on (cluster, UUID, uuid) (
                  (
                    max by (cluster, UUID, uuid) (dashgen:dcgm_xid:fatal) > 0
                    and on (cluster, UUID, uuid) topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:info)
                  )
                  or (
                    DCGM_FI_DEV_ROW_REMAP_FAILURE > 0
                    or DCGM_FI_DEV_ROW_REMAP_FAILED > 0
                    or DCGM_FI_DEV_ECC_DBE_VOL_TOTAL > 0
                    or DCGM_FI_DEV_THRESHOLD_SRM > 0
                  )
                )
              ),
              "node", "$1", "pod", "(.*)"
            )
          )
        ) >= 8
        and (
          sum by (cluster, namespace, partition) (
            max by (cluster, namespace, partition, account, user) (
              slurm_jobs_pending and on (cluster, job, instance) slurm_scheduler_dbd_queue
            )
          ) > 0
          unless on (cluster, namespace) (
            max by (cluster, namespace) (
              slurm_queue_pending and on (cluster, job, instance) slurm_scheduler_dbd_queue
            )
            <= max by (cluster, namespace) (
              slurm_queue_pending_dependency and on (cluster, job, instance) slurm_scheduler_dbd_queue
            )
          )
        )
      for: "25m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: >-
          Jobs wait in partition {{ $labels.partition }} of {{ $labels.namespace }} while {{ $value | humanize }} usable
          GPUs are free.
        description: At least 8 have stayed free. Run squeue -t PD -p {{ $labels.partition }} and read the reasons.
        dashboard_path: >-
          /d/dashgen-slurm?var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmJobsPendingWhileGPUsFree', cluster=%q, namespace=%q} or
          vector(time())) - 3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:hami_device:memory_used
      expr: |-
        # Bytes that DCGM sees in use on HAMi's GPUs.
        (
          max by (cluster, device_uuid) (
            label_replace(label_join(
              sum by (cluster, UUID, uuid) (
                max by (cluster, UUID, uuid, GPU_I_ID) (DCGM_FI_DEV_FB_USED or DCGM_FI_DEV_FB_USED_BYTES / 1048576)
              ),
              "joined_device_uuid", ":", "UUID", "uuid"),
              "device_uuid", "$1", "joined_device_uuid", ":?([^:]+):?"
            )
          )
          and on (cluster, device_uuid) dashgen:hami_device:info
        ) * 1048576
    - alert: HAMiGPUMemoryPromisedButUnused
      expr: |-
        (
          max by (cluster, device_uuid) (last_over_time(dashgen:hami_device:memory_used[15m]))
          / (max by (cluster, device_uuid) (last_over_time(dashgen:hami_device:memory_promised[15m])) >= 4294967296)
          * on (cluster, device_uuid) group_left (node, device, model)
            topk by (cluster, device_uuid) (1, dashgen:hami_device:info)
        ) < 0.2
      for: "25m"
      labels:
        severity: info
        catalog: hami
      annotations:
        summary: >-
          Pods use {{ $value | humanizePercentage }} of the memory that HAMi promised them on GPU {{ $labels.device }}
          of {{ $labels.node }}.
        description: >-
          That is below 20%. Lower their nvidia.com/gpumem, so that more pods fit.
          {{- with printf "group by (namespace, pod) (last_over_time(dashgen:hami_device:holders{cluster=%q,
          device_uuid=%q}[30m]))" $labels.cluster $labels.device_uuid | query }} Recently held by
          {{- range $i, $pod := sortByLabel "pod" . }}{{ if lt $i 8 }}{{ if $i }},{{ end }}
          {{ printf "%.63s/%.253s" .Labels.namespace .Labels.pod }}
          {{- else if eq $i 8 }} and more{{ end }}{{ end }}.{{ end }}
        dashboard_path: >-
          /d/dashgen-hami-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='HAMiGPUMemoryPromisedButUnused', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
