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
    - record: dashgen:neuron_exporter:pod_node
      expr: |-
        # The node of each exporter's pod.
        max by (cluster, node, kubernetes_node) (
          max by (cluster, job, instance, namespace, pod) (up)
          * on (cluster, job, instance) group_left (node) label_replace(
            topk by (cluster, job, instance) (1,
              group by (cluster, job, instance) (
                hardware_ecc_events_total{event_type="mem_ecc_uncorrected"}
                and on (cluster, job, instance) neuron_hardware_info
              )
            ),
            "node", "$1", "instance", "(.*)"
          )
          * on (cluster, namespace, pod) group_left (kubernetes_node) topk by (cluster, namespace, pod) (1,
            max by (cluster, namespace, pod, kubernetes_node) (
              label_replace(label_replace(label_join(label_replace(label_join(
                max by (cluster, namespace, exported_namespace, pod, exported_pod, node) (
                  kube_pod_info{created_by_kind="DaemonSet"}
                ),
                "all_namespace", "\t", "namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                "all_pod", "\t", "pod", "exported_pod"),
                "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"),
                "kubernetes_node", "$1", "node", "(.*)"
              )
            )
          )
        )
    - record: dashgen:neuron_exporter:node_name
      expr: |-
        # The Kubernetes node of each exporter, and when that was last known.
        topk by (cluster, node) (1,
          (
            max by (cluster, node, kubernetes_node) (dashgen:neuron_exporter:pod_node)
            or on (cluster, node) max by (cluster, node, kubernetes_node) (
              label_replace(label_replace(
                topk by (cluster, job, instance) (1,
                  group by (cluster, job, instance) (
                    hardware_ecc_events_total{event_type="mem_ecc_uncorrected"}
                    and on (cluster, job, instance) neuron_hardware_info
                  )
                ),
                "node", "$1", "instance", "(.*)"),
                "host", "$1", "node", "\\[?(.*?)\\]?(?::[0-9]+)?"
              )
              * on (cluster, host) group_left (kubernetes_node)
                max by (cluster, host, kubernetes_node) (dashgen:kubernetes_node:hosts)
            )
          ) * 0 + time()
          or on (cluster, node)
            max by (cluster, node, kubernetes_node) (last_over_time(dashgen:neuron_exporter:node_name[30m]))
            > time() - 90000
        )
    - record: dashgen:ascend_exporter:pod_node
      expr: |-
        # The node of each exporter's pod.
        max by (cluster, node, kubernetes_node) (
          max by (cluster, job, instance, namespace, pod) (up)
          * on (cluster, job, instance) group_left (node) label_replace(
            topk by (cluster, job, instance) (1, max by (cluster, job, instance) (machine_npu_nums > 0)),
            "node", "$1", "instance", "(.*)"
          )
          * on (cluster, namespace, pod) group_left (kubernetes_node) topk by (cluster, namespace, pod) (1,
            max by (cluster, namespace, pod, kubernetes_node) (
              label_replace(label_replace(label_join(label_replace(label_join(
                max by (cluster, namespace, exported_namespace, pod, exported_pod, node) (
                  kube_pod_info{created_by_kind="DaemonSet"}
                ),
                "all_namespace", "\t", "namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
                "all_pod", "\t", "pod", "exported_pod"),
                "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"),
                "kubernetes_node", "$1", "node", "(.*)"
              )
            )
          )
        )
    - record: dashgen:ascend_exporter:node_name
      expr: |-
        # The Kubernetes node of each exporter, and when that was last known.
        topk by (cluster, node) (1,
          (
            max by (cluster, node, kubernetes_node) (dashgen:ascend_exporter:pod_node)
            or on (cluster, node) max by (cluster, node, kubernetes_node) (
              label_replace(label_replace(
                topk by (cluster, job, instance) (1, max by (cluster, job, instance) (machine_npu_nums > 0)),
                "node", "$1", "instance", "(.*)"),
                "host", "$1", "node", "\\[?(.*?)\\]?(?::[0-9]+)?"
              )
              * on (cluster, host) group_left (kubernetes_node)
                max by (cluster, host, kubernetes_node) (dashgen:kubernetes_node:hosts)
            )
          ) * 0 + time()
          or on (cluster, node)
            max by (cluster, node, kubernetes_node) (last_over_time(dashgen:ascend_exporter:node_name[30m]))
            > time() - 90000
        )
    - record: dashgen:dcgm:flagged
      expr: |-
        # Devices whose own metrics show a fault.
        group by (cluster, node, device) (
          (
            (
              max by (cluster, UUID, uuid) (dashgen:dcgm_xid:fatal) > 0
              or (
                max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:row_remap_failed)
                or max by (cluster, UUID, uuid) (dashgen:dcgm_gpu:sram_errors)
              )
            )
            * on (cluster, UUID, uuid) group_left (node, device)
              topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:info)
          )
          or on (cluster, UUID, uuid) max by (cluster, UUID, uuid, node, device) (
            label_replace(label_replace(label_replace(
              max by (cluster, UUID, uuid, Hostname, hostname, gpu) (DCGM_FI_DEV_ECC_DBE_VOL_TOTAL > 0),
              "node", "$1", "Hostname", "(.*)"),
              "node", "$1", "hostname", "(.+)"),
              "device", "$1", "gpu", "(.*)"
            )
          )
        )
    - record: dashgen:dcgm_gpu:still_flagged
      expr: |-
        # Devices whose own metrics show a fault that has an alert, also while their exporter is silent.
        (
          max by (cluster, node, device) (last_over_time(dashgen:dcgm:flagged[3m]))
          # An old error count is no news.
          and on (cluster, node, device) ALERTS{alertstate="firing", catalog="dcgm", severity=~"critical|warning"}
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device) (last_over_time(dashgen:dcgm_gpu:still_flagged[15m]) > -Inf)
          and on (cluster, node, device) dashgen:dcgm_gpu:seen
        ) - Inf
    - alert: KubernetesFaultyNVIDIADeviceOffered
      expr: |-
        (
          max by (cluster, node, device) (dashgen:dcgm_gpu:lost)
          or max by (cluster, node, device) (last_over_time(dashgen:dcgm_gpu:still_flagged[15m]) > -Inf)
        )
        and on (cluster, node) max by (cluster, node) (last_over_time(dashgen:kubernetes_node:takes_pods[12m])) > 0
      for: "15m"
      labels:
        severity: warning
        catalog: kubernetes
      annotations:
        summary: Node {{ $labels.node }} takes pods although its NVIDIA device {{ $labels.device }} is faulty.
        description: >-
          Its device plugin has withdrawn nothing, so new pods can fail on it. Run kubectl cordon {{ $labels.node }}.
        dashboard_path: >-
          /d/dashgen-kubernetes-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesFaultyNVIDIADeviceOffered', cluster=%q, node=%q, device=%q}
          or vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:amd:flagged
      expr: |-
        # Devices whose own metrics show a fault.
        max by (cluster, node, device) (
          label_replace(label_replace(
            group by (cluster, hostname, gpu_id) (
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
              )
            ),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
    - record: dashgen:amd_gpu:still_flagged
      expr: |-
        # Devices whose own metrics show a fault that has an alert, also while their exporter is silent.
        (
          max by (cluster, node, device) (last_over_time(dashgen:amd:flagged[3m]))
          # An old error count is no news.
          and on (cluster, node, device) ALERTS{alertstate="firing", catalog="amd", severity=~"critical|warning"}
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device) (last_over_time(dashgen:amd_gpu:still_flagged[15m]) > -Inf)
          and on (cluster, node, device) dashgen:amd_gpu:seen
        ) - Inf
    - alert: KubernetesFaultyAMDDeviceOffered
      expr: |-
        (
          max by (cluster, node, device, model) (dashgen:amd_gpu:lost)
          or on (cluster, node, device)
            max by (cluster, node, device) (last_over_time(dashgen:amd_gpu:still_flagged[15m]) > -Inf)
        )
        and on (cluster, node) max by (cluster, node) (last_over_time(dashgen:kubernetes_node:takes_pods[12m])) > 0
      for: "15m"
      labels:
        severity: warning
        catalog: kubernetes
      annotations:
        summary: Node {{ $labels.node }} takes pods although its AMD device {{ $labels.device }} is faulty.
        description: >-
          Its device plugin has withdrawn nothing, so new pods can fail on it. Run kubectl cordon {{ $labels.node }}.
        dashboard_path: >-
          /d/dashgen-kubernetes-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesFaultyAMDDeviceOffered', cluster=%q, node=%q, device=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:neuron:flagged
      expr: |-
        # Devices whose own metrics show a fault.
        max by (cluster, node, device) (
          label_replace(label_replace(
            group by (cluster, instance, neuron_device_index) (
              max by (cluster, instance, neuron_device_index) (
                hardware_ecc_events_total{event_type=~".*_uncorrected"}
                and on (cluster, job, instance) neuron_hardware_info
              ) > 0
            ),
            "node", "$1", "instance", "(.*)"),
            "device", "$1", "neuron_device_index", "(.*)"
          )
        )
    - record: dashgen:neuron_device:still_flagged
      expr: |-
        # Devices whose own metrics show a fault that has an alert, also while their exporter is silent.
        (
          max by (cluster, node, device) (last_over_time(dashgen:neuron:flagged[3m]))
          # An old error count is no news.
          and on (cluster, node, device) ALERTS{alertstate="firing", catalog="neuron", severity=~"critical|warning"}
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device) (last_over_time(dashgen:neuron_device:still_flagged[15m]) > -Inf)
          and on (cluster, node, device) dashgen:neuron_device:seen
        ) - Inf
    - alert: KubernetesFaultyNeuronDeviceOffered
      expr: |-
        max by (cluster, node, device) (
          label_replace(
            max by (cluster, kubernetes_node, device) (
              (
                max by (cluster, node, device) (dashgen:neuron_device:lost)
                or max by (cluster, node, device) (last_over_time(dashgen:neuron_device:still_flagged[15m]) > -Inf)
              )
              * on (cluster, node) group_left (kubernetes_node) topk by (cluster, node) (1,
                max by (cluster, node, kubernetes_node) (dashgen:neuron_exporter:node_name)
              )
            ),
            "node", "$1", "kubernetes_node", "(.*)"
          )
        )
        and on (cluster, node) max by (cluster, node) (last_over_time(dashgen:kubernetes_node:takes_pods[12m])) > 0
      for: "15m"
      labels:
        severity: warning
        catalog: kubernetes
      annotations:
        summary: Node {{ $labels.node }} takes pods although its Neuron device {{ $labels.device }} is faulty.
        description: >-
          Its device plugin has withdrawn nothing, so new pods can fail on it. Run kubectl cordon {{ $labels.node }}.
        dashboard_path: >-
          /d/dashgen-kubernetes-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesFaultyNeuronDeviceOffered', cluster=%q, node=%q, device=%q}
          or vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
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
                            {
                              __name__=~"npu_chip_info_error_(code|code_1|code_2|code_3|code_4|code_5|code_6|code_7|code_8|code_9)"
                            },
                            "slot", "$1", "__name__", "(.+)"
                          )
                        ) > 0
                      ),
                      "skip_code", "1", "", ""),
                      "skip_code", "", "code", "1090014720|2162164235|2162263042"
                    )
                    and on (skip_code) vector(1)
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
    - record: dashgen:ascend_chip:still_flagged
      expr: |-
        # Devices whose own metrics show a fault that has an alert, also while their exporter is silent.
        (
          max by (cluster, node, device) (last_over_time(dashgen:ascend:flagged[3m]))
          # An old error count is no news.
          and on (cluster, node, device) ALERTS{alertstate="firing", catalog="ascend", severity=~"critical|warning"}
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node, device) (last_over_time(dashgen:ascend_chip:still_flagged[15m]) > -Inf)
          and on (cluster, node, device) dashgen:ascend_chip:seen
        ) - Inf
    - alert: KubernetesFaultyAscendDeviceOffered
      expr: |-
        max by (cluster, node, device) (
          label_replace(
            max by (cluster, kubernetes_node, device) (
              (
                max by (cluster, node, device) (dashgen:ascend_chip:lost)
                or max by (cluster, node, device) (last_over_time(dashgen:ascend_chip:still_flagged[15m]) > -Inf)
              )
              * on (cluster, node) group_left (kubernetes_node) topk by (cluster, node) (1,
                max by (cluster, node, kubernetes_node) (dashgen:ascend_exporter:node_name)
              )
            ),
            "node", "$1", "kubernetes_node", "(.*)"
          )
        )
        and on (cluster, node) max by (cluster, node) (last_over_time(dashgen:kubernetes_node:takes_pods[12m])) > 0
      for: "15m"
      labels:
        severity: warning
        catalog: kubernetes
      annotations:
        summary: Node {{ $labels.node }} takes pods although its Ascend device {{ $labels.device }} is faulty.
        description: >-
          Its device plugin has withdrawn nothing, so new pods can fail on it. Run kubectl cordon {{ $labels.node }}.
        dashboard_path: >-
          /d/dashgen-kubernetes-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesFaultyAscendDeviceOffered', cluster=%q, node=%q, device=%q}
          or vector(time())) - 3600" $labels.cluster $labels.node $labels.device | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: KubernetesNVIDIADevicesUnseen
      expr: |-
        sum by (cluster, node) (
          max by (cluster, node, resource) (
            last_over_time(dashgen:kubernetes_node:requested{resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)"}[12m])
          )
        ) > 0
        unless on (cluster, node) dashgen:dcgm_gpu:info
        and on (cluster) dashgen:dcgm_gpu:info
      for: "13m"
      labels:
        severity: info
        catalog: kubernetes
      annotations:
        summary: >-
          Pods hold {{ $value | humanize }} NVIDIA accelerators on {{ $labels.node }}, where the exporter sees none.
        description: >-
          Their faults raise no alert. Check that the exporter runs on the node, and how it names the node.
        dashboard_path: >-
          /d/dashgen-kubernetes-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesNVIDIADevicesUnseen', cluster=%q, node=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: KubernetesAMDDevicesUnseen
      expr: |-
        sum by (cluster, node) (
          max by (cluster, node, resource) (
            last_over_time(dashgen:kubernetes_node:requested{resource=~"amd_com_(gpu|.px_nps.+)"}[12m])
          )
        ) > 0
        unless on (cluster, node) dashgen:amd_gpu:info
        and on (cluster) dashgen:amd_gpu:info
      for: "13m"
      labels:
        severity: info
        catalog: kubernetes
      annotations:
        summary: >-
          Pods hold {{ $value | humanize }} AMD accelerators on {{ $labels.node }}, where the exporter sees none.
        description: >-
          Their faults raise no alert. Check that the exporter runs on the node, and how it names the node.
        dashboard_path: >-
          /d/dashgen-kubernetes-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesAMDDevicesUnseen', cluster=%q, node=%q} or vector(time())) -
          3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: KubernetesNeuronDevicesUnseen
      expr: |-
        sum by (cluster, node) (
          max by (cluster, node, resource) (
            last_over_time(dashgen:kubernetes_node:requested{resource="aws_amazon_com_neuron"}[12m])
          )
        ) > 0
        unless on (cluster, node) label_replace(
          max by (cluster, kubernetes_node) (
            max by (cluster, node) (dashgen:neuron_device:info)
            * on (cluster, node) group_left (kubernetes_node) topk by (cluster, node) (1,
              max by (cluster, node, kubernetes_node) (dashgen:neuron_exporter:node_name)
            )
          ),
          "node", "$1", "kubernetes_node", "(.*)"
        )
        and on (cluster) dashgen:neuron_device:info
        and on (cluster) max by (cluster, node) (dashgen:neuron_exporter:node_name) > time() - 900
      for: "13m"
      labels:
        severity: info
        catalog: kubernetes
      annotations:
        summary: >-
          Pods hold {{ $value | humanize }} Neuron accelerators on {{ $labels.node }}, where the exporter sees none.
        description: >-
          Their faults raise no alert. Check that the exporter runs on the node, and how it names the node.
        dashboard_path: >-
          /d/dashgen-kubernetes-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesNeuronDevicesUnseen', cluster=%q, node=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: KubernetesAscendDevicesUnseen
      expr: |-
        sum by (cluster, node) (
          max by (cluster, node, resource) (
            last_over_time(dashgen:kubernetes_node:requested{resource=~"huawei_com_(npu|Ascend.+)"}[12m])
          )
        ) > 0
        unless on (cluster, node) label_replace(
          max by (cluster, kubernetes_node) (
            max by (cluster, node) (dashgen:ascend_chip:info)
            * on (cluster, node) group_left (kubernetes_node) topk by (cluster, node) (1,
              max by (cluster, node, kubernetes_node) (dashgen:ascend_exporter:node_name)
            )
          ),
          "node", "$1", "kubernetes_node", "(.*)"
        )
        and on (cluster) dashgen:ascend_chip:info
        and on (cluster) max by (cluster, node) (dashgen:ascend_exporter:node_name) > time() - 900
      for: "13m"
      labels:
        severity: info
        catalog: kubernetes
      annotations:
        summary: >-
          Pods hold {{ $value | humanize }} Ascend accelerators on {{ $labels.node }}, where the exporter sees none.
        description: >-
          Their faults raise no alert. Check that the exporter runs on the node, and how it names the node.
        dashboard_path: >-
          /d/dashgen-kubernetes-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesAscendDevicesUnseen', cluster=%q, node=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
  - name: dashgen-fleet-2
    rules:
    - record: dashgen:slurm_dcgm:hosts
      expr: |-
        # The Slurm node that has each host's name.
        topk by (cluster, node) (1,
          (
            label_replace(max by (cluster, node) (dashgen:dcgm_gpu:info), "pod", "$1", "node", "(.*)")
            or label_replace(max by (cluster, node) (dashgen:dcgm_gpu:info), "pod", "$1", "node", "([^.]*).*")
          )
          * on (cluster, pod) group_left (namespace) max by (cluster, pod, namespace) (
            label_replace(
              max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
              "pod", "$1", "node", "(.*)"
            )
            and on (cluster, pod) count by (cluster, pod) (
              max by (cluster, namespace, pod) (
                label_replace(
                  max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
                  "pod", "$1", "node", "(.*)"
                )
              )
            ) == 1
          )
        ) * 0
    - record: dashgen:slurm_dcgm:place
      expr: |-
        # 1 for each GPU of a Slurm node: one that its slurmd pod holds, or else one on the host of its name.
        max by (cluster, UUID, uuid, namespace, pod, node, device, model) (
          topk by (cluster, UUID, uuid) (1,
            max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (last_over_time(dashgen:dcgm_gpu:holders[3m]))
            and on (cluster, namespace, pod) label_replace(
              max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
              "pod", "$1", "node", "(.*)"
            )
          )
          * on (cluster, UUID, uuid) group_left (node, device, model)
            topk by (cluster, UUID, uuid) (1, dashgen:dcgm_gpu:info)
        )
        or on (cluster, UUID, uuid) topk by (cluster, UUID, uuid) (1,
          max by (cluster, UUID, uuid, node, device, model) (dashgen:dcgm_gpu:info)
          + on (cluster, node) group_left (namespace, pod)
            max by (cluster, node, namespace, pod) (dashgen:slurm_dcgm:hosts)
        )
    - record: dashgen:slurm_dcgm:last_place
      expr: |-
        # The Slurm node of each GPU that is faulty or silent, kept because a lost GPU names no pod.
        topk by (cluster, UUID, uuid) (1,
          (
            max by (cluster, UUID, uuid, namespace, pod, node, device, model) (dashgen:slurm_dcgm:place)
            or on (cluster, UUID, uuid) max by (cluster, UUID, uuid, namespace, pod, node, device, model) (
              last_over_time(dashgen:slurm_dcgm:last_place[30m])
            )
          )
          and on (cluster, UUID, uuid) (
            max by (cluster, UUID, uuid) (dashgen:dcgm_xid:fatal) > 0
            or (dashgen:dcgm_gpu:row_remap_failed or dashgen:dcgm_gpu:sram_errors or dashgen:dcgm_gpu:new_ecc_errors)
            or (dashgen:dcgm_gpu:info unless on (cluster, UUID, uuid) dashgen:dcgm_gpu:seen)
          )
        )
    - record: dashgen:slurm_dcgm:utilization
      expr: |-
        # How busy each GPU of a Slurm node is, with the job's `id` where the exporter names it.
        max by (cluster, UUID, uuid, GPU_I_ID, id) (
          label_replace(
            max by (cluster, UUID, uuid, GPU_I_ID, hpc_job) (
              DCGM_FI_DEV_GPU_UTIL{GPU_I_ID=""} <= 100
              or (DCGM_FI_DEV_GPU_UTIL_RATIO{GPU_I_ID=""} <= 1) * 100
              or DCGM_FI_PROF_GR_ENGINE_ACTIVE * 100
              or DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO * 100
            ),
            "id", "$1", "hpc_job", "(.*)"
          )
        )
        * on (cluster, UUID, uuid) group_left (namespace, pod, node, device, model)
          max by (cluster, UUID, uuid, namespace, pod, node, device, model) (dashgen:slurm_dcgm:place) / 100
    - record: dashgen:slurm_dcgm:gpus
      expr: |-
        # The GPUs that report on each Slurm node.
        max by (cluster, namespace, node) (
          label_replace(
            count by (cluster, namespace, pod) (
              max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (dashgen:slurm_dcgm:utilization)
            ),
            "node", "$1", "pod", "(.*)"
          )
        )
    - record: dashgen:slurm_dcgm:faulty
      expr: |-
        # The faulty and lost GPUs of Slurm nodes.
        (
          max by (cluster, UUID, uuid, namespace, pod, node, device, model) (dashgen:slurm_dcgm:last_place)
          and on (cluster, UUID, uuid) dashgen:dcgm_gpu:lost
          # Slurm no longer counts the lost GPU.
          unless on (cluster, namespace, pod) label_replace(
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_dcgm:gpus[15m]))
            >= max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[15m])),
            "pod", "$1", "node", "(.*)"
          )
        )
        or on (cluster, UUID, uuid) (
          max by (cluster, UUID, uuid, namespace, pod, node, device, model) (dashgen:slurm_dcgm:last_place)
          and on (cluster, UUID, uuid) (
            max by (cluster, UUID, uuid) (dashgen:dcgm_xid:fatal) > 0
            or (dashgen:dcgm_gpu:row_remap_failed or dashgen:dcgm_gpu:sram_errors or dashgen:dcgm_gpu:new_ecc_errors)
          )
          unless on (cluster, UUID, uuid) dashgen:dcgm_gpu:lost
        )
    - alert: SlurmFaultyGPUNotDrained
      expr: |-
        max by (cluster, UUID, uuid, namespace, pod, node, device, model) (dashgen:slurm_dcgm:faulty)
        and on (cluster, namespace, pod) label_replace(
          max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:closed[15m])) == 0,
          "pod", "$1", "node", "(.*)"
        )
      for: "10m"
      labels:
        severity: warning
        catalog: dcgm
      annotations:
        summary: >-
          Slurm node {{ $labels.pod }} takes jobs although GPU {{ $labels.device }} of {{ $labels.node }} is faulty.
        description: >-
          New jobs can fail on it. In {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }}: scontrol
          update nodename={{ $labels.pod }} state=drain reason=gpu
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmFaultyGPUNotDrained', cluster=%q, node=%q, device=%q,
          namespace=%q, pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace
          $labels.pod | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_dcgm:whole_node_job
      expr: |-
        # 0 for each node, with the `id` of the job that has all its GPUs, if one has.
        (
          (
            max by (cluster, namespace, node, id, user, account) (dashgen:slurm_node:sole_job)
            == on (cluster, namespace, node) group_left ()
              max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[15m]))
            # The node has no GPU that Slurm does not know.
            >= on (cluster, namespace, node) group_left ()
              max by (cluster, namespace, node) (last_over_time(dashgen:slurm_dcgm:gpus[15m]))
          )
          or on (cluster, namespace, node) (
            (
              max by (cluster, namespace, node) (dashgen:slurm_node:sole_job)
              or (
                max by (cluster, namespace, node) (dashgen:slurm_node:gpus_allocated)
                unless on (cluster, namespace) last_over_time(slurm_scheduler_dbd_queue[15m])
              )
            )
            and on (cluster, namespace, node) last_over_time(dashgen:slurm_dcgm:gpus[15m])
          )
        ) * 0
    - record: dashgen:slurm_dcgm:in_job
      expr: |-
        # Each Slurm GPU's utilization, with the `id` of the job that holds it where that is certain.
        (
          (
            (
              max by (cluster, UUID, uuid, GPU_I_ID, id, namespace, pod, node, device, model) (
                dashgen:slurm_dcgm:utilization{id!=""}
              )
              + on (cluster, namespace, id) group_left (user, account) topk by (cluster, namespace, id) (1,
                max by (cluster, namespace, id, user, account) (last_over_time(dashgen:slurm_job:user[15m]))
              )
            )
            or on (cluster, UUID, uuid, GPU_I_ID, id, namespace, pod) (
              max by (cluster, UUID, uuid, GPU_I_ID, id, namespace, pod, node, device, model) (
                dashgen:slurm_dcgm:utilization{id!=""}
              )
              unless on (cluster, namespace) topk by (cluster, namespace, id) (1,
                max by (cluster, namespace, id) (last_over_time(dashgen:slurm_job:user[15m]))
              )
            )
          )
          and on (cluster, namespace, pod) label_replace(
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_allocated[3m])) > 0,
            "pod", "$1", "node", "(.*)"
          )
        )
        or on (cluster, UUID, uuid, GPU_I_ID) (
          max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, device, model) (dashgen:slurm_dcgm:utilization)
          + on (cluster, namespace, pod) group_left (id, user, account)
            max by (cluster, namespace, pod, id, user, account) (
              label_replace(
                max by (cluster, namespace, node, id, user, account) (dashgen:slurm_dcgm:whole_node_job),
                "pod", "$1", "node", "(.*)"
              )
            )
        )
    - record: dashgen:slurm_dcgm:lagging
      expr: |-
        # GPUs that are far less busy than their job.
        (
          avg by (cluster, UUID, uuid, namespace, pod, id, user, account, node, device, model) (
            max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, id, user, account, node, device, model) (
              avg_over_time(dashgen:slurm_dcgm:in_job{id!=""}[10m])
            )
            and on (cluster, UUID, uuid, GPU_I_ID, namespace, pod, id) dashgen:slurm_dcgm:in_job{id!=""}
          )
          / on (cluster, namespace, id) group_left () (
            quantile by (cluster, namespace, id) (0.5,
              avg by (cluster, UUID, uuid, namespace, pod, id) (
                max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, id) (
                  avg_over_time(dashgen:slurm_dcgm:in_job{id!=""}[10m])
                )
                and on (cluster, UUID, uuid, GPU_I_ID, namespace, pod, id) dashgen:slurm_dcgm:in_job{id!=""}
              )
            ) > 0.5
          )
        ) < 0.5
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, UUID, uuid, namespace, pod, id) (
          max by (cluster, UUID, uuid, namespace, pod, id, user, account, node, device, model) (
            last_over_time(dashgen:slurm_dcgm:lagging[15m]) > -Inf
          )
          and on (cluster, UUID, uuid) dashgen:slurm_dcgm:in_job
        ) - Inf
    - alert: SlurmJobStraggler
      expr: |-
        max by (cluster, UUID, uuid, namespace, pod, id, node, device, model, user) (
          last_over_time(dashgen:slurm_dcgm:lagging[15m]) > -Inf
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
          links; the job is {{ with $labels.user }}{{ . }}{{ else }}an unknown user{{ end }}'s, on {{ $labels.pod }}.
        dashboard_path: >-
          /d/dashgen-dcgm-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmJobStraggler', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}
        job_path: >-
          {{ if $labels.id -}} /d/dashgen-job?var-workload={{ $labels.id | urlquery -}}
          &var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmJobStraggler', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}{{ end }}
    - record: dashgen:slurm_amd:hosts
      expr: |-
        # The Slurm node that has each host's name.
        topk by (cluster, node) (1,
          (
            label_replace(max by (cluster, node) (dashgen:amd_gpu:info), "pod", "$1", "node", "(.*)")
            or label_replace(max by (cluster, node) (dashgen:amd_gpu:info), "pod", "$1", "node", "([^.]*).*")
          )
          * on (cluster, pod) group_left (namespace) max by (cluster, pod, namespace) (
            label_replace(
              max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
              "pod", "$1", "node", "(.*)"
            )
            and on (cluster, pod) count by (cluster, pod) (
              max by (cluster, namespace, pod) (
                label_replace(
                  max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
                  "pod", "$1", "node", "(.*)"
                )
              )
            ) == 1
          )
        ) * 0
    - record: dashgen:slurm_amd:place
      expr: |-
        # 1 for each GPU of a Slurm node: one that its slurmd pod holds, or else one on the host of its name.
        max by (cluster, node, device, namespace, pod, model) (
          topk by (cluster, node, device) (1,
            max by (cluster, node, device, gpu_partition_id, namespace, pod) (
              last_over_time(dashgen:amd_gpu:holders[3m])
            )
            and on (cluster, namespace, pod) label_replace(
              max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
              "pod", "$1", "node", "(.*)"
            )
          )
          * on (cluster, node, device) group_left (model) topk by (cluster, node, device) (1, dashgen:amd_gpu:info)
        )
        or on (cluster, node, device) max by (cluster, node, device, namespace, pod, model) (
          topk by (cluster, node, device) (1,
            max by (cluster, node, device, identity, model) (dashgen:amd_gpu:info)
            + on (cluster, node) group_left (namespace, pod)
              max by (cluster, node, namespace, pod) (dashgen:slurm_amd:hosts)
          )
        )
    - record: dashgen:slurm_amd:last_place
      expr: |-
        # The Slurm node of each GPU that is faulty or silent, kept because a lost GPU names no pod.
        topk by (cluster, node, device) (1,
          (
            max by (cluster, node, device, namespace, pod, model) (dashgen:slurm_amd:place)
            or on (cluster, node, device) max by (cluster, node, device, namespace, pod, model) (
              last_over_time(dashgen:slurm_amd:last_place[30m])
            )
          )
          and on (cluster, node, device) (
            last_over_time(dashgen:slurm_amd:unhealthy[15m])
            or (dashgen:amd_gpu:info unless on (cluster, node, device) dashgen:amd_gpu:seen)
          )
        )
    - record: dashgen:slurm_amd:utilization
      expr: |-
        # How busy each GPU of a Slurm node is, with the job's `id` where the exporter names it.
        max by (cluster, node, device, id, user) (
          label_replace(label_replace(label_replace(label_replace(
            max by (cluster, hostname, gpu_id, job_id, job_user) (
              gpu_gfx_activity{hostname!="", gpu_id!="", gpu_compute_partition_type!~"dpx|tpx|qpx|cpx"} <= 100
              or amd_gpu_gfx_activity{hostname!="", gpu_id!="", gpu_compute_partition_type!~"dpx|tpx|qpx|cpx"} <= 100
            ),
            "id", "$1", "job_id", "(.*)"),
            "user", "$1", "job_user", "(.*)"),
            "node", "$1", "hostname", "(.*)"),
            "device", "$1", "gpu_id", "(.*)"
          )
        )
        * on (cluster, node, device) group_left (namespace, pod, model)
          max by (cluster, node, device, namespace, pod, model) (dashgen:slurm_amd:place) / 100
    - record: dashgen:slurm_amd:gpus
      expr: |-
        # The GPUs that report on each Slurm node.
        max by (cluster, namespace, node) (
          label_replace(
            count by (cluster, namespace, pod) (
              max by (cluster, node, device, namespace, pod) (dashgen:slurm_amd:utilization)
            ),
            "node", "$1", "pod", "(.*)"
          )
        )
    - record: dashgen:slurm_amd:faulty
      expr: |-
        # The faulty and lost GPUs of Slurm nodes.
        (
          max by (cluster, node, device, namespace, pod, model) (dashgen:slurm_amd:last_place)
          and on (cluster, node, device) dashgen:amd_gpu:lost
          # Slurm no longer counts the lost GPU.
          unless on (cluster, namespace, pod) label_replace(
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_amd:gpus[15m]))
            >= max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[15m])),
            "pod", "$1", "node", "(.*)"
          )
        )
        or on (cluster, node, device) (
          max by (cluster, node, device, namespace, pod, model) (dashgen:slurm_amd:last_place)
          and on (cluster, node, device) last_over_time(dashgen:slurm_amd:unhealthy[15m])
          unless on (cluster, node, device) dashgen:amd_gpu:lost
        )
    - alert: SlurmFaultyAMDGPUNotDrained
      expr: |-
        max by (cluster, node, device, namespace, pod, model) (dashgen:slurm_amd:faulty)
        and on (cluster, namespace, pod) label_replace(
          max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:closed[15m])) == 0,
          "pod", "$1", "node", "(.*)"
        )
      for: "10m"
      labels:
        severity: warning
        catalog: amd
      annotations:
        summary: >-
          Slurm node {{ $labels.pod }} takes jobs although GPU {{ $labels.device }} of {{ $labels.node }} is faulty.
        description: >-
          New jobs can fail on it. In {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }}: scontrol
          update nodename={{ $labels.pod }} state=drain reason=gpu
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmFaultyAMDGPUNotDrained', cluster=%q, node=%q, device=%q,
          namespace=%q, pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace
          $labels.pod | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_amd:whole_node_job
      expr: |-
        # 0 for each node, with the `id` of the job that has all its GPUs, if one has.
        (
          (
            max by (cluster, namespace, node, id, user, account) (dashgen:slurm_node:sole_job)
            == on (cluster, namespace, node) group_left ()
              max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[15m]))
            # The node has no GPU that Slurm does not know.
            >= on (cluster, namespace, node) group_left ()
              max by (cluster, namespace, node) (last_over_time(dashgen:slurm_amd:gpus[15m]))
          )
          or on (cluster, namespace, node) (
            (
              max by (cluster, namespace, node) (dashgen:slurm_node:sole_job)
              or (
                max by (cluster, namespace, node) (dashgen:slurm_node:gpus_allocated)
                unless on (cluster, namespace) last_over_time(slurm_scheduler_dbd_queue[15m])
              )
            )
            and on (cluster, namespace, node) last_over_time(dashgen:slurm_amd:gpus[15m])
          )
        ) * 0
    - record: dashgen:slurm_amd:in_job
      expr: |-
        # Each Slurm GPU's utilization, with the `id` of the job that holds it where that is certain.
        (
          (
            (
              max by (cluster, node, device, id, namespace, pod, model) (dashgen:slurm_amd:utilization{id!=""})
              + on (cluster, namespace, id) group_left (user, account) topk by (cluster, namespace, id) (1,
                max by (cluster, namespace, id, user, account) (last_over_time(dashgen:slurm_job:user[15m]))
              )
            )
            or on (cluster, node, device, id, namespace, pod) (
              max by (cluster, node, device, id, namespace, pod, model, user) (dashgen:slurm_amd:utilization{id!=""})
              unless on (cluster, namespace) topk by (cluster, namespace, id) (1,
                max by (cluster, namespace, id) (last_over_time(dashgen:slurm_job:user[15m]))
              )
            )
          )
          and on (cluster, namespace, pod) label_replace(
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_allocated[3m])) > 0,
            "pod", "$1", "node", "(.*)"
          )
        )
        or on (cluster, node, device) (
          max by (cluster, node, device, namespace, pod, model) (dashgen:slurm_amd:utilization)
          + on (cluster, namespace, pod) group_left (id, user, account)
            max by (cluster, namespace, pod, id, user, account) (
              label_replace(
                max by (cluster, namespace, node, id, user, account) (dashgen:slurm_amd:whole_node_job),
                "pod", "$1", "node", "(.*)"
              )
            )
        )
  - name: dashgen-fleet-3
    rules:
    - record: dashgen:slurm_amd:lagging
      expr: |-
        # GPUs that are far less busy than their job.
        (
          (
            max by (cluster, node, device, namespace, pod, id, user, account, model) (
              avg_over_time(dashgen:slurm_amd:in_job{id!=""}[10m])
            )
            and on (cluster, node, device, namespace, pod, id) dashgen:slurm_amd:in_job{id!=""}
          )
          / on (cluster, namespace, id) group_left () (
            quantile by (cluster, namespace, id) (0.5,
              max by (cluster, node, device, namespace, pod, id) (
                avg_over_time(dashgen:slurm_amd:in_job{id!=""}[10m])
              )
              and on (cluster, node, device, namespace, pod, id) dashgen:slurm_amd:in_job{id!=""}
            ) > 0.5
          )
        ) < 0.5
        # -Inf marks the end, but not while the exporter is silent.
        or on (cluster, node, device, namespace, pod, id) (
          max by (cluster, node, device, namespace, pod, id, user, account, model) (
            last_over_time(dashgen:slurm_amd:lagging[15m]) > -Inf
          )
          and on (cluster, node, device) dashgen:slurm_amd:in_job
        ) - Inf
    - alert: SlurmAMDJobStraggler
      expr: |-
        max by (cluster, node, device, namespace, pod, id, model, user) (
          last_over_time(dashgen:slurm_amd:lagging[15m]) > -Inf
        )
      for: "15m"
      labels:
        severity: info
        catalog: amd
      annotations:
        summary: >-
          GPU {{ $labels.device }} of {{ $labels.node }} lags the other GPUs of Slurm job {{ $labels.id }}.
        description: >-
          It is {{ $value | humanizePercentage }} as busy as their median, which is below 50%. Check its clocks and
          links; the job is {{ with $labels.user }}{{ . }}{{ else }}an unknown user{{ end }}'s, on {{ $labels.pod }}.
        dashboard_path: >-
          /d/dashgen-amd-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmAMDJobStraggler', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}
        job_path: >-
          {{ if $labels.id -}} /d/dashgen-job?var-workload={{ $labels.id | urlquery -}}
          &var-namespace={{ or $labels.namespace "All" | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmAMDJobStraggler', cluster=%q, node=%q, device=%q, namespace=%q,
          pod=%q} or vector(time())) - 3600" $labels.cluster $labels.node $labels.device $labels.namespace $labels.pod |
          query }}{{ printf "%.0f000" .Value }}{{ end }}{{ end }}
    - record: dashgen:slurm_node:gpus_unallocated
      expr: |-
        # The GPUs that no job holds on each node.
        (
          (
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[3m]))
            > (
              max by (cluster, namespace, node) (last_over_time(dashgen:slurm_dcgm:gpus[3m]))
              or max by (cluster, namespace, node) (last_over_time(dashgen:slurm_amd:gpus[3m]))
            )
          )
          or (
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_dcgm:gpus[3m]))
            or max by (cluster, namespace, node) (last_over_time(dashgen:slurm_amd:gpus[3m]))
          )
        )
        - max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_allocated[3m]))
    - record: dashgen:slurm_node:gpus_idle
      expr: |-
        # Allocated GPUs that are idle: the idle ones less the unallocated. A GPU with no reading is never taken for
        # idle.
        clamp_min(
          (
            max by (cluster, namespace, node) (
              label_replace(
                count by (cluster, namespace, pod) (
                  max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (dashgen:slurm_dcgm:utilization) < 0.05
                )
                or count by (cluster, namespace, pod) (
                  max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (dashgen:slurm_dcgm:utilization)
                ) * 0,
                "node", "$1", "pod", "(.*)"
              )
            )
            or max by (cluster, namespace, node) (
              label_replace(
                count by (cluster, namespace, pod) (
                  max by (cluster, node, device, namespace, pod) (dashgen:slurm_amd:utilization) < 0.05
                )
                or count by (cluster, namespace, pod) (
                  max by (cluster, node, device, namespace, pod) (dashgen:slurm_amd:utilization)
                ) * 0,
                "node", "$1", "pod", "(.*)"
              )
            )
          )
          - max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_unallocated[3m])),
          0
        )
    - alert: SlurmGPUsAllocatedButIdle
      expr: max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_idle[15m])) > 0
      for: "25m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: >-
          Jobs hold {{ $value | humanize }} GPUs on Slurm node {{ with $labels.node }}{{ . }}{{ else }}sinfo -R names
          it{{ end }} without using them.
        description: >-
          They have stayed below 5% utilization. Run squeue -w {{ with $labels.node }}{{ . }}{{ else }}sinfo -R names
          it{{ end }} in {{ with $labels.namespace }}{{ . }}{{ else }}this cluster{{ end }}; ask the owner.
        dashboard_path: >-
          /d/dashgen-slurm-node?var-namespace={{ or $labels.namespace "All" | urlquery -}}
          &var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster $externalLabels.cluster "All" |
          urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='SlurmGPUsAllocatedButIdle', cluster=%q, node=%q, namespace=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node $labels.namespace | query
          }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:slurm_node:gpus_usable
      expr: |-
        # Unallocated GPUs on nodes that are known to be on offer, and have no faulty GPU.
        (
          (
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[3m]))
            - max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_allocated[3m]))
          )
          and max by (cluster, namespace, node) (dashgen:slurm_node:withheld) == 0
          unless on (cluster, namespace, node) (
            label_replace(max by (cluster, namespace, pod) (dashgen:slurm_dcgm:faulty), "node", "$1", "pod", "(.*)")
            or label_replace(max by (cluster, namespace, pod) (dashgen:slurm_amd:faulty), "node", "$1", "pod", "(.*)")
          )
        )
        or (
          (
            max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[3m]))
            - max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_allocated[3m]))
          )
          and on (cluster, namespace, node) dashgen:slurm_node:withheld
        ) * 0
    - record: dashgen:slurm_partition:gpus_usable
      expr: |-
        # The usable GPUs of each partition; from slurmctld, the fewest that it can have.
        sum by (cluster, namespace, partition) (
          max by (cluster, namespace, node, partition) (last_over_time(dashgen:slurm_node:state[3m])) * 0
          + on (cluster, namespace, node) group_left ()
            max by (cluster, namespace, node) (dashgen:slurm_node:gpus_usable)
        )
        or clamp_min(
          (
            max by (cluster, namespace, partition) (dashgen:slurm_partition:idle_nodes_gpus)
            - on (cluster, namespace) group_left () sum by (cluster, namespace) (
              max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[3m]))
              and on (cluster, namespace, node) (
                label_replace(
                  max by (cluster, namespace, pod) (dashgen:slurm_dcgm:faulty),
                  "node", "$1", "pod", "(.*)"
                )
                or label_replace(
                  max by (cluster, namespace, pod) (dashgen:slurm_amd:faulty),
                  "node", "$1", "pod", "(.*)"
                )
              )
              and max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_allocated[3m])) == 0
            )
          )
          or max by (cluster, namespace, partition) (dashgen:slurm_partition:idle_nodes_gpus),
          0
        )
    - alert: SlurmJobsPendingWhileGPUsFree
      expr: |-
        max by (cluster, namespace, partition) (last_over_time(dashgen:slurm_partition:gpus_usable[15m]) >= 8)
        and max by (cluster, namespace, partition) (last_over_time(dashgen:slurm_partition:waiting[15m])) > 0
      for: "25m"
      labels:
        severity: info
        catalog: slurm
      annotations:
        summary: >-
          Jobs wait in partition {{ $labels.partition }} of {{ with $labels.namespace }}{{ . }}{{ else }}this
          cluster{{ end }} while {{ $value | humanize }} usable GPUs are free.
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
          1
          / (
            (max by (cluster, device_uuid) (last_over_time(dashgen:hami_device:memory_promised[15m])) >= 4294967296)
            / max by (cluster, device_uuid) (last_over_time(dashgen:hami_device:memory_used[15m]))
          )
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
    - record: dashgen:dcgm:faulty
      expr: |-
        # 1 for each device that has a fault, is lost or has an alert, and 0 for each node without alerts.
        group by (cluster, node, device, model) (
          (
            max by (cluster, UUID, uuid, node, device, model) (dashgen:dcgm_gpu:info)
            and on (cluster, node, device) (
              ALERTS{alertstate="firing", catalog="dcgm", severity!="info", device!=""}
              or (dashgen:dcgm_gpu:lost or dashgen:dcgm:flagged)
            )
          )
          # An alert on a node's hardware counts for all its devices.
          or on (cluster, UUID, uuid) (
            max by (cluster, UUID, uuid, node, device, model) (dashgen:dcgm_gpu:info)
            and on (cluster, node) ALERTS{
              alertstate="firing", catalog="dcgm", severity!="info", device="",
              alertname!~"DCGMExporterDown|DCGMExporterFrozen"
            }
          )
        )
        or (
          group by (cluster, node, model) (dashgen:dcgm_gpu:seen)
          unless on (cluster, node) ALERTS{alertstate="firing", catalog="dcgm", severity!="info"}
        ) * 0
    - record: dashgen:amd:faulty
      expr: |-
        # 1 for each device that has a fault, is lost or has an alert, and 0 for each node without alerts.
        group by (cluster, node, device, model) (
          (
            max by (cluster, node, device, identity, model) (dashgen:amd_gpu:info)
            and on (cluster, node, device) (
              ALERTS{alertstate="firing", catalog="amd", severity!="info", device!=""}
              or (dashgen:amd_gpu:lost or dashgen:amd:flagged)
            )
          )
          # An alert on a node's hardware counts for all its devices.
          or on (cluster, node, device, identity) (
            max by (cluster, node, device, identity, model) (dashgen:amd_gpu:info)
            and on (cluster, node) ALERTS{
              alertstate="firing", catalog="amd", severity!="info", device="",
              alertname!~"AMDExporterDown|AMDExporterFrozen"
            }
          )
        )
        or (
          group by (cluster, node, model) (dashgen:amd_gpu:seen)
          unless on (cluster, node) ALERTS{alertstate="firing", catalog="amd", severity!="info"}
        ) * 0
    - record: dashgen:neuron:faulty
      expr: |-
        # 1 for each device that has a fault, is lost or has an alert, and 0 for each node without alerts.
        group by (cluster, node, device, model) (
          (
            max by (cluster, node, device, instance_id, model) (dashgen:neuron_device:info)
            and on (cluster, node, device) (
              ALERTS{alertstate="firing", catalog="neuron", severity!="info", device!=""}
              or (dashgen:neuron_device:lost or dashgen:neuron:flagged)
            )
          )
          # An alert on a node's hardware counts for all its devices.
          or on (cluster, node, device, instance_id) (
            max by (cluster, node, device, instance_id, model) (dashgen:neuron_device:info)
            and on (cluster, node) ALERTS{
              alertstate="firing", catalog="neuron", severity!="info", device="",
              alertname!~"NeuronExporterDown|NeuronExporterFrozen|NeuronExecutionsMostlyFailing|NeuronExecutionsFailing|NeuronExecutionErrors"
            }
          )
        )
        or (
          group by (cluster, node, model) (dashgen:neuron_device:seen)
          unless on (cluster, node) ALERTS{alertstate="firing", catalog="neuron", severity!="info"}
        ) * 0
    - record: dashgen:ascend:faulty
      expr: |-
        # 1 for each device that has a fault, is lost or has an alert, and 0 for each node without alerts.
        group by (cluster, node, device, model) (
          (
            max by (cluster, node, device, vdie_id, model) (dashgen:ascend_chip:info)
            and on (cluster, node, device) (
              ALERTS{alertstate="firing", catalog="ascend", severity!="info", device!=""}
              or (dashgen:ascend_chip:lost or dashgen:ascend:flagged)
            )
          )
          # An alert on a node's hardware counts for all its devices.
          or on (cluster, node, device, vdie_id) (
            max by (cluster, node, device, vdie_id, model) (dashgen:ascend_chip:info)
            and on (cluster, node) ALERTS{
              alertstate="firing", catalog="ascend", severity!="info", device="",
              alertname!~"NPUExporterDown|NPUReadingsStale|NPUExporterFrozen"
            }
          )
        )
        or (
          group by (cluster, node, model) (dashgen:ascend_chip:seen)
          unless on (cluster, node) ALERTS{alertstate="firing", catalog="ascend", severity!="info"}
        ) * 0
    - record: dashgen:dcgm_node:board_watts
      expr: |-
        # What each node's boards draw.
        max by (cluster, node, model, catalog) (
          label_replace(label_replace(label_replace(label_replace(
            sum by (cluster, Hostname, hostname, modelName) (
              max by (cluster, UUID, uuid, Hostname, hostname, modelName) (
                DCGM_FI_DEV_POWER_USAGE or DCGM_FI_DEV_BOARD_POWER_WATTS
              )
            ),
            "catalog", "dcgm", "", ""),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "model", "$1", "modelName", "(.*)"
          )
        )
    - record: dashgen:amd_node:board_watts
      expr: |-
        # What each node's boards draw.
        max by (cluster, node, model, catalog) (
          label_replace(label_replace(label_replace(
            sum by (cluster, hostname, card_model) (
              max by (cluster, hostname, gpu_id, card_model) (
                gpu_power_usage{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}
                or amd_gpu_power_usage{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}
              ) > 0
            ),
            "catalog", "amd", "", ""),
            "node", "$1", "hostname", "(.*)"),
            "model", "$1", "card_model", "(.*)"
          )
        )
    - record: dashgen:ascend_node:board_watts
      expr: |-
        # What each node's boards draw.
        max by (cluster, node, model, catalog) (
          label_replace(label_replace(label_replace(
            sum by (cluster, instance, model_name) (
              (
                max by (cluster, instance, id, model_name) (npu_chip_info_power{model_name!~".*310P.*|"})
                or on (cluster, instance, id) (
                  max by (cluster, instance, id, model_name) (
                    topk by (cluster, instance, pcie_bus_info) (1,
                      max by (cluster, instance, id, model_name, pcie_bus_info) (
                        npu_chip_info_power{model_name=~".*310P.*|", pcie_bus_info=~".+"}
                      )
                    )
                  )
                  or on (cluster, instance, id)
                    max by (cluster, instance, id, model_name) (npu_chip_info_power{pcie_bus_info=""})
                )
              )
              unless on (cluster, instance)
                (present_over_time(machine_npu_nums[10m]) unless on (cluster, instance) machine_npu_nums)
            ),
            "catalog", "ascend", "", ""),
            "node", "$1", "instance", "(.*)"),
            "model", "$1", "model_name", "(.*)"
          )
        )
    - record: dashgen:slurm_node:gpus_watched
      expr: |-
        # Allocated GPUs on nodes whose GPUs report.
        max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_allocated[3m]))
        and on (cluster, namespace, node) (dashgen:slurm_dcgm:gpus or dashgen:slurm_amd:gpus)
    - record: dashgen:slurm_job:gpus_idle
      expr: |-
        # Idle GPUs whose job is certain: the exporter names it, or the node has just one job with GPUs.
        sum by (cluster, namespace, id, user) (
          max by (cluster, namespace, node, id, user) (
            label_replace(
              count by (cluster, namespace, pod, id, user) (
                max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, id, user) (dashgen:slurm_dcgm:in_job{id!=""})
                < 0.05
              ),
              "node", "$1", "pod", "(.*)"
            )
          )
          or (
            max by (cluster, namespace, node, id, user) (
              label_replace(
                count by (cluster, namespace, pod, id, user) (
                  max by (cluster, node, device, namespace, pod, id, user) (dashgen:slurm_amd:in_job{id!=""}) < 0.05
                ),
                "node", "$1", "pod", "(.*)"
              )
            )
            or (
              (
                max by (cluster, namespace, node, id, user) (last_over_time(dashgen:slurm_node:sole_job{id!=""}[3m]))
                * 0
                + on (cluster, namespace, node) group_left ()
                  (max by (cluster, namespace, node) (dashgen:slurm_node:gpus_idle) > 0)
              )
              unless on (cluster, namespace, node) (
                label_replace(
                  count by (cluster, namespace, pod) (
                    max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, id, user) (
                      dashgen:slurm_dcgm:in_job{id!=""}
                    ) < 0.05
                  ),
                  "node", "$1", "pod", "(.*)"
                )
                or label_replace(
                  count by (cluster, namespace, pod) (
                    max by (cluster, node, device, namespace, pod, id, user) (dashgen:slurm_amd:in_job{id!=""})
                    < 0.05
                  ),
                  "node", "$1", "pod", "(.*)"
                )
              )
            )
          )
        )
    - record: dashgen:workload:pods
      expr: |-
        # Each workload's pods, and each Slurm job's nodes.
        label_replace(
          group by (cluster, namespace, pod, node) (
            max by (cluster, device_uuid, namespace, pod, container_index) (dashgen:hami_device:holders)
            * on (cluster, device_uuid) group_left (node)
              topk by (cluster, device_uuid) (1, dashgen:hami_device:info)
          )
          or (
            group by (cluster, namespace, pod, node) (dashgen:dcgm_gpu:holders)
            or group by (cluster, namespace, pod, node) (dashgen:amd_gpu:holders)
            or group by (cluster, namespace, pod, node) (dashgen:ascend_chip:holders)
            or group by (cluster, namespace, pod, node) (dashgen:neuron_node:holders)
          ),
          "workload", "$1", "pod",
          "(.+?)(-master|-worker|-head|-node)?((-[^aeiouy013-]{8,10}|(-[0-9]+){0,2})-[^aeiouy013-]{5}|-[0-9]+)?"
        )
        or on (cluster, namespace, pod, node, id) label_replace(
          group by (cluster, namespace, pod, id, node) (dashgen:slurm_dcgm:in_job{id!=""})
          or group by (cluster, namespace, pod, id, node) (dashgen:slurm_amd:in_job{id!=""}),
          "workload", "$1", "id", "(.*)"
        )
  - name: dashgen-fleet-4
    rules:
    - record: dashgen:fleet_node:devices
      expr: |-
        # Each node's devices, lost ones included.
        label_replace(
          count by (cluster, node, model) (max by (cluster, UUID, uuid, node, model) (dashgen:dcgm_gpu:info)),
          "catalog", "dcgm", "", ""
        )
        or (
          label_replace(
            count by (cluster, node, model) (max by (cluster, node, device, identity, model) (dashgen:amd_gpu:info)),
            "catalog", "amd", "", ""
          )
          or label_replace(
            count by (cluster, node, model) (
              max by (cluster, node, device, instance_id, model) (dashgen:neuron_device:info)
            ),
            "catalog", "neuron", "", ""
          )
          or label_replace(
            count by (cluster, node, model) (
              max by (cluster, node, device, vdie_id, model) (dashgen:ascend_chip:info)
            ),
            "catalog", "ascend", "", ""
          )
        )
    - record: dashgen:fleet_node:faulty
      expr: |-
        # The faulty devices of each node that can be judged. A silent node keeps its last figure.
        label_replace(
          sum by (cluster, node, model) (max by (cluster, node, device, model) (dashgen:dcgm:faulty))
          or sum by (cluster, node, model) (
            max by (cluster, node, device, model) (last_over_time(dashgen:dcgm:faulty[6m]))
          ),
          "catalog", "dcgm", "", ""
        )
        or (
          label_replace(
            sum by (cluster, node, model) (max by (cluster, node, device, model) (dashgen:amd:faulty))
            or sum by (cluster, node, model) (
              max by (cluster, node, device, model) (last_over_time(dashgen:amd:faulty[6m]))
            ),
            "catalog", "amd", "", ""
          )
          or label_replace(
            sum by (cluster, node, model) (max by (cluster, node, device, model) (dashgen:neuron:faulty))
            or sum by (cluster, node, model) (
              max by (cluster, node, device, model) (last_over_time(dashgen:neuron:faulty[6m]))
            ),
            "catalog", "neuron", "", ""
          )
          or label_replace(
            sum by (cluster, node, model) (max by (cluster, node, device, model) (dashgen:ascend:faulty))
            or sum by (cluster, node, model) (
              max by (cluster, node, device, model) (last_over_time(dashgen:ascend:faulty[6m]))
            ),
            "catalog", "ascend", "", ""
          )
        )
    - record: dashgen:dcgm_node:driver
      expr: |-
        # Each node's driver.
        max by (cluster, node, driver) (
          label_replace(label_replace(label_replace(label_replace(
            group by (cluster, Hostname, hostname, DCGM_FI_DRIVER_VERSION, DCGM_FI_SYSTEM_DRIVER_VERSION) (
              {__name__=~"DCGM_FI_DEV_SM_CLOCK|DCGM_FI_DEV_SM_CLOCK_HERTZ", gpu=~"0|1"}
            ),
            "node", "$1", "Hostname", "(.*)"),
            "node", "$1", "hostname", "(.+)"),
            "driver", "$1", "DCGM_FI_DRIVER_VERSION", "(.*)"),
            "driver", "$1", "DCGM_FI_SYSTEM_DRIVER_VERSION", "(.+)"
          )
        )
    - record: dashgen:fleet_node:driver
      expr: |-
        # Each node's driver, as last reported.
        max by (cluster, catalog, node, driver) (
          label_replace(
            topk by (cluster, catalog, node) (1,
              label_replace(max by (cluster, node, driver) (dashgen:dcgm_node:driver), "catalog", "dcgm", "", "")
              or on (cluster, node, catalog) (
                max by (cluster, node, driver, catalog) (
                  label_replace(label_replace(label_replace(
                    group by (cluster, hostname, driver_version) (
                      {__name__=~"gpu_total_vram|amd_gpu_total_vram", gpu_id=~"0|1"}
                    ),
                    "catalog", "amd", "", ""),
                    "node", "$1", "hostname", "(.*)"),
                    "driver", "$1", "driver_version", "(.*)"
                  )
                )
                or on (cluster, node, catalog) max by (cluster, node, driverVersion, driver, catalog) (
                  label_replace(label_replace(label_replace(
                    group by (cluster, instance, driverVersion) (last_over_time(node_base_info[25h])),
                    "driver", "$1", "driverVersion", "(.*)"),
                    "catalog", "ascend", "", ""),
                    "node", "$1", "instance", "(.*)"
                  )
                )
                or on (cluster, node, catalog) (
                  max by (cluster, catalog, node, driver) (dashgen:fleet_node:driver)
                  and on (cluster, catalog, node) dashgen:fleet_node:devices
                )
                or on (cluster, node, catalog) group by (cluster, catalog, node) (dashgen:fleet_node:devices)
              )
            ),
            "driver", "not reported", "driver", ""
          )
        )
    - record: dashgen:fleet_device:alerted
      expr: |-
        # The gravest alert on each device's hardware, or on a whole node's.
        max by (cluster, catalog, node, device, alertname, model, serial) (
          label_replace(label_join(
            topk by (cluster, catalog, node, device) (1,
              max by (cluster, catalog, node, device, alertname, model, UUID, uuid, identity, instance_id, vdie_id) (
                ALERTS{
                  alertstate="firing", catalog=~"dcgm|amd|neuron|ascend", severity="critical", node!="",
                  alertname!~"DCGMExporterDown|DCGMExporterFrozen|AMDExporterDown|AMDExporterFrozen|NeuronExporterDown|NeuronExporterFrozen|NeuronExecutionsMostlyFailing|NeuronExecutionsFailing|NeuronExecutionErrors|NPUExporterDown|NPUReadingsStale|NPUExporterFrozen"
                }
              ) + 1
              or
                max by (cluster, catalog, node, device, alertname, model, UUID, uuid, identity, instance_id, vdie_id)
                    (
                  ALERTS{
                    alertstate="firing", catalog=~"dcgm|amd|neuron|ascend", severity="warning", node!="",
                    alertname!~"DCGMExporterDown|DCGMExporterFrozen|AMDExporterDown|AMDExporterFrozen|NeuronExporterDown|NeuronExporterFrozen|NeuronExecutionsMostlyFailing|NeuronExecutionsFailing|NeuronExecutionErrors|NPUExporterDown|NPUReadingsStale|NPUExporterFrozen"
                  }
                )
            ),
            "joined_serial", ":", "UUID", "uuid", "identity", "instance_id", "vdie_id"),
            "serial", "$1", "joined_serial", ":*(.*?):*"
          )
        )
    - record: dashgen:fleet_device:failing_since
      expr: |-
        # Since when each has been failing, and its first alert. A return after a short pause is no new failure.
        bottomk by (cluster, catalog, node, device) (1,
          (
            max by (cluster, catalog, node, device, alertname, model, serial) (
              min_over_time(dashgen:fleet_device:failing_since[2h])
            )
            and on (cluster, catalog, node, device) dashgen:fleet_device:alerted
          )
          or on (cluster, catalog, node, device) (
            (
              max by (cluster, catalog, node, device, alertname, model) (dashgen:fleet_device:alerted)
              * on (cluster, node, device, catalog) group_left (serial) label_replace(
                max by (cluster, node, device, serial) (
                  label_replace(
                    max by (cluster, node, device, serial_number) (dashgen:amd_gpu:info)
                    and on (cluster, node, device) count by (cluster, node, device) (
                      max by (cluster, node, device, identity) (dashgen:amd_gpu:info)
                    ) == 1,
                    "serial", "$1", "serial_number", "(.*)"
                  )
                ),
                "catalog", "amd", "", ""
              )
            )
            or on (cluster, catalog, node, device) (
              (
                max by (cluster, catalog, node, device, alertname, serial) (dashgen:fleet_device:alerted{device=""})
                * on (cluster, catalog, node) group_left (model) topk by (cluster, catalog, node) (1,
                  max by (cluster, node, model, catalog) (dashgen:fleet_node:devices)
                )
              )
              or on (cluster, catalog, node, device)
                max by (cluster, catalog, node, device, alertname, model, serial) (dashgen:fleet_device:alerted)
            )
          ) * 0 + time()
        )
    - record: dashgen:fleet_device:failure
      expr: |-
        # Each failure for its first minutes, so that months of them are quick to count. `hour` tells them apart.
        (
          count_values by (cluster, catalog, node, device, alertname, serial, model) ("hour",
            floor(
              (
                max by (cluster, catalog, node, device, alertname, serial, model) (dashgen:fleet_device:failing_since)
                > time() - 600
              ) / 3600
            )
          )
          * on (cluster, catalog, node) group_left (driver)
            max by (cluster, catalog, node, driver) (dashgen:fleet_node:driver) * 0
        ) + time()
  - name: dashgen-fleet-totals
    rules:
    - record: dashgen:ruler:time
      expr: |-
        # When these rules ran. Each total weighs its value by the time since the evaluation before.
        vector(time())
    - record: dashgen:fleet:energy_joules
      expr: |-
        # What the boards drew since the last evaluation.
        (
          sum by (cluster, catalog, model) (
            max by (cluster, node, model, catalog) (
              dashgen:dcgm_node:board_watts
              or dashgen:amd_node:board_watts
              or dashgen:ascend_node:board_watts
              # A silent node keeps its last figures.
              or on (cluster, catalog, node) (
                last_over_time(dashgen:dcgm_node:board_watts[6m])
                or last_over_time(dashgen:amd_node:board_watts[6m])
                or last_over_time(dashgen:ascend_node:board_watts[6m])
              )
            )
          )
          * scalar(max(idelta(dashgen:ruler:time[15m])) <= 900)
        ) > -Inf
    - record: dashgen:usage:energy_joules
      expr: |-
        # The energy of held devices.
        (
          sum by (cluster, catalog, namespace, account, model) (
            max by (cluster, node, namespace, model, account, catalog) (
              dashgen:usage_dcgm:watts
              or dashgen:usage_amd:watts
              or dashgen:usage_ascend:watts
              # A silent node keeps its last figures.
              or on (cluster, catalog, node) (
                last_over_time(dashgen:usage_dcgm:watts[6m])
                or last_over_time(dashgen:usage_amd:watts[6m])
                or last_over_time(dashgen:usage_ascend:watts[6m])
              )
            ) > 0
          )
          * scalar(max(idelta(dashgen:ruler:time[15m])) <= 900)
        ) > -Inf
    - record: dashgen:usage:idle_seconds
      expr: |-
        # Idle device-seconds since the last evaluation.
        (
          sum by (cluster, catalog, namespace, account, model) (
            max by (cluster, node, namespace, model, catalog, user, account) (
              dashgen:usage_dcgm:idle
              or dashgen:usage_amd:idle
              or dashgen:usage_ascend:idle
              or dashgen:usage_neuron:idle
              or dashgen:usage_hami:idle
              or dashgen:usage_slurm:idle
              # A silent node keeps its last figures.
              or on (cluster, catalog, node) (
                last_over_time(dashgen:usage_dcgm:idle[6m])
                or last_over_time(dashgen:usage_amd:idle[6m])
                or last_over_time(dashgen:usage_ascend:idle[6m])
                or last_over_time(dashgen:usage_neuron:idle[6m])
                or last_over_time(dashgen:usage_hami:idle[6m])
                or last_over_time(dashgen:usage_slurm:idle[6m])
              )
            ) >= 0
          )
          * scalar(max(idelta(dashgen:ruler:time[15m])) <= 900)
        ) > -Inf
    - record: dashgen:usage_slurm:idle_seconds
      expr: |-
        # The idle device-seconds of each Slurm user.
        (
          sum by (cluster, namespace, user) (
            max by (cluster, node, user, namespace, account, model, catalog) (
              dashgen:usage_slurm:idle
              # A silent node keeps its last figures.
              or on (cluster, catalog, node) last_over_time(dashgen:usage_slurm:idle[6m])
            ) > 0
            # Only series with `user`.
            unless on (user) vector(1)
          )
          * scalar(max(idelta(dashgen:ruler:time[15m])) <= 900)
        ) > -Inf
    - record: dashgen:usage:held_seconds
      expr: |-
        # Device-seconds held since the last evaluation.
        (
          sum by (cluster, catalog, namespace, account, model) (
            max by (cluster, node, namespace, model, catalog, account) (
              dashgen:usage_dcgm:held
              or dashgen:usage_amd:held
              or dashgen:usage_ascend:held
              or dashgen:usage_neuron:held
              or dashgen:usage_hami:held
              or dashgen:usage_kubernetes:held
              or dashgen:usage_slurm:held
              # A silent node keeps its last figures.
              or on (cluster, catalog, node) (
                last_over_time(dashgen:usage_dcgm:held[6m])
                or last_over_time(dashgen:usage_amd:held[6m])
                or last_over_time(dashgen:usage_ascend:held[6m])
                or last_over_time(dashgen:usage_neuron:held[6m])
                or last_over_time(dashgen:usage_hami:held[6m])
                or last_over_time(dashgen:usage_kubernetes:held[6m])
                or last_over_time(dashgen:usage_slurm:held[6m])
              )
            ) > 0
          )
          * scalar(max(idelta(dashgen:ruler:time[15m])) <= 900)
        ) > -Inf
    - record: dashgen:usage:watched_seconds
      expr: |-
        # For how long an exporter reported.
        (
          group by (cluster) (
            dashgen:usage_dcgm:held
            or dashgen:usage_amd:held
            or dashgen:usage_ascend:held
            or dashgen:usage_neuron:held
            or dashgen:usage_hami:held
            or dashgen:usage_kubernetes:held
            or dashgen:usage_slurm:held
            # A silent node keeps its last figures.
            or (
              last_over_time(dashgen:usage_dcgm:held[6m])
              or last_over_time(dashgen:usage_amd:held[6m])
              or last_over_time(dashgen:usage_ascend:held[6m])
              or last_over_time(dashgen:usage_neuron:held[6m])
              or last_over_time(dashgen:usage_hami:held[6m])
              or last_over_time(dashgen:usage_kubernetes:held[6m])
              or last_over_time(dashgen:usage_slurm:held[6m])
            )
          )
          * scalar(max(idelta(dashgen:ruler:time[15m])) <= 900)
        ) > -Inf
    - record: dashgen:fleet:faulty_seconds
      expr: |-
        # Device-seconds with a fault since the last evaluation.
        (
          sum by (cluster, catalog, model, driver) (
            max by (cluster, node, model, catalog) (dashgen:fleet_node:faulty)
            * on (cluster, catalog, node) group_left (driver)
              max by (cluster, catalog, node, driver) (dashgen:fleet_node:driver)
          )
          * scalar(max(idelta(dashgen:ruler:time[15m])) <= 900)
        ) > -Inf
    - record: dashgen:fleet:watched_seconds
      expr: |-
        # Device-seconds since the last evaluation, on nodes that could be judged.
        (
          sum by (cluster, catalog, model, driver) (
            (
              max by (cluster, node, model, catalog) (dashgen:fleet_node:devices)
              and on (cluster, catalog, node) dashgen:fleet_node:faulty
            )
            * on (cluster, catalog, node) group_left (driver)
              max by (cluster, catalog, node, driver) (dashgen:fleet_node:driver)
          )
          * scalar(max(idelta(dashgen:ruler:time[15m])) <= 900)
        ) > -Inf
    - record: dashgen:fleet:known_seconds
      expr: |-
        # Device-seconds since the last evaluation.
        (
          sum by (cluster, catalog, model, driver) (
            max by (cluster, node, model, catalog) (dashgen:fleet_node:devices)
            * on (cluster, catalog, node) group_left (driver)
              max by (cluster, catalog, node, driver) (dashgen:fleet_node:driver)
          )
          * scalar(max(idelta(dashgen:ruler:time[15m])) <= 900)
        ) > -Inf
    - record: dashgen:fleet:judged_seconds
      expr: |-
        # Seconds since the last evaluation.
        group by (cluster) (dashgen:fleet_node:devices) * scalar(max(idelta(dashgen:ruler:time[15m])) <= 900) > -Inf
  - name: dashgen-fleet-usage-jobs
    rules:
    - record: dashgen:usage_slurm:job_gpus
      expr: |-
        # Each account's GPUs on each node, by the syncer.
        sum by (cluster, namespace, node, account) (
          max by (cluster, namespace, id, node, account) (
            label_replace(label_join(
              max by (cluster, namespace, id, node, exported_node, account) (
                slurm_job_gpus_allocated and on (cluster, job, instance) slurm_scheduler_dbd_queue
              ),
              "all_node", "\t", "node", "exported_node"),
              "node", "$1", "all_node", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
          )
        ) > 0
    - record: dashgen:usage_slurm:node_account
      expr: |-
        # The allocated share of each node that has jobs, with their account if they all have the same.
        (
          (
            max by (cluster, namespace, node, account) (dashgen:usage_slurm:job_gpus)
            and on (cluster, namespace, node) count by (cluster, namespace, node) (
              max by (cluster, namespace, node, account) (dashgen:usage_slurm:job_gpus)
            ) == 1
          ) * 0
          + on (cluster, namespace, node) group_left () (
            (max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_allocated[3m])) > 0)
            / max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[3m]))
          )
        )
        or on (cluster, namespace, node) (
          (max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus_allocated[3m])) > 0)
          / max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[3m]))
        )
    - record: dashgen:usage_slurm_dcgm:share
      expr: |-
        # The part of each GPU of a Slurm node that an account's jobs hold, or 0.
        (
          (
            count by (cluster, UUID, uuid, namespace, account, model, node) (
              max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, id, account, model, node) (
                dashgen:slurm_dcgm:in_job{id!=""}
              )
            )
            or on (cluster, UUID, uuid, namespace, account)
              count by (cluster, UUID, uuid, namespace, account, model, node) (
                (
                  max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, model, node) (
                    dashgen:slurm_dcgm:in_job{id=""}
                  )
                  + on (cluster, namespace, pod) group_left (account) floor(
                    topk by (cluster, namespace, pod) (1,
                      max by (cluster, namespace, pod, account) (
                        label_replace(
                          max by (cluster, namespace, node, account) (dashgen:usage_slurm:node_account),
                          "pod", "$1", "node", "(.*)"
                        )
                      )
                    )
                  )
                ) >= 0.05
              )
          )
          / on (cluster, UUID, uuid) group_left () count by (cluster, UUID, uuid) (
            max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, id) (dashgen:slurm_dcgm:in_job)
          )
        )
        or on (cluster, UUID, uuid) max by (cluster, UUID, uuid, model, node) (dashgen:slurm_dcgm:in_job) * 0
    - record: dashgen:usage_hami:share
      expr: |-
        # The part of each GPU that a namespace's pods use, or 0.
        max by (cluster, UUID, namespace, node, model) (
          label_replace(
            sum by (cluster, device_uuid, namespace, node, model) (
              group by (cluster, device_uuid, namespace, pod) (dashgen:hami_device:holders)
              / on (cluster, device_uuid) group_left () count by (cluster, device_uuid) (
                group by (cluster, device_uuid, namespace, pod) (dashgen:hami_device:holders)
              )
              * on (cluster, device_uuid) group_left (node, model)
                topk by (cluster, device_uuid) (1, dashgen:hami_device:info)
            )
            or on (cluster, device_uuid) max by (cluster, device_uuid, node, model) (dashgen:hami_device:info) * 0,
            "UUID", "$1", "device_uuid", "(.*)"
          )
        )
    - record: dashgen:usage_dcgm:watts
      expr: |-
        # What the held devices draw, or -1 where none is held.
        label_replace(
          sum by (cluster, node, namespace, model, account) (
            (
              max by (cluster, UUID, uuid, namespace, account, node, model) (dashgen:usage_slurm_dcgm:share)
              or on (cluster, UUID, uuid) (
                max by (cluster, UUID, uuid, namespace, account, node, model) (
                  last_over_time(dashgen:usage_slurm_dcgm:share[3m])
                )
                or on (cluster, UUID, uuid) (
                  max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, model) (
                    dashgen:dcgm_gpu:holder_fraction
                  )
                  or on (cluster, UUID, uuid, GPU_I_ID, namespace, pod)
                    max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, model) (dashgen:dcgm_gpu:holders)
                )
                or on (cluster, UUID, uuid) max by (cluster, UUID, namespace, node, model) (dashgen:usage_hami:share)
              )
            )
            * on (cluster, UUID, uuid) group_left ()
              max by (cluster, UUID, uuid) (DCGM_FI_DEV_POWER_USAGE or DCGM_FI_DEV_BOARD_POWER_WATTS)
          )
          or on (cluster, node) (
            max by (cluster, node) (dashgen:usage_dcgm:held) < 0
            unless on (cluster, node) last_over_time(dashgen:usage_slurm_dcgm:share[3m])
            unless on (cluster, node) last_over_time(dashgen:usage_hami:share[3m])
          ),
          "catalog", "dcgm", "", ""
        )
    - record: dashgen:usage_slurm_amd:share
      expr: |-
        # The part of each GPU of a Slurm node that an account's jobs hold, or 0.
        (
          (
            count by (cluster, node, device, namespace, account, model) (
              max by (cluster, node, device, namespace, pod, id, account, model) (dashgen:slurm_amd:in_job{id!=""})
            )
            or on (cluster, node, device, namespace, account)
              count by (cluster, node, device, namespace, account, model) (
                (
                  max by (cluster, node, device, namespace, pod, model) (dashgen:slurm_amd:in_job{id=""})
                  + on (cluster, namespace, pod) group_left (account) floor(
                    topk by (cluster, namespace, pod) (1,
                      max by (cluster, namespace, pod, account) (
                        label_replace(
                          max by (cluster, namespace, node, account) (dashgen:usage_slurm:node_account),
                          "pod", "$1", "node", "(.*)"
                        )
                      )
                    )
                  )
                ) >= 0.05
              )
          )
          / on (cluster, node, device) group_left () count by (cluster, node, device) (
            max by (cluster, node, device, namespace, pod, id) (dashgen:slurm_amd:in_job)
          )
        )
        or on (cluster, node, device) max by (cluster, node, device, model) (dashgen:slurm_amd:in_job) * 0
    - record: dashgen:usage_amd:watts
      expr: |-
        # What the held devices draw, or -1 where none is held.
        label_replace(
          sum by (cluster, node, namespace, model, account) (
            (
              max by (cluster, node, device, namespace, account, model) (dashgen:usage_slurm_amd:share)
              or on (cluster, node, device) (
                max by (cluster, node, device, namespace, account, model) (
                  last_over_time(dashgen:usage_slurm_amd:share[3m])
                )
                or on (cluster, node, device) (
                  (
                    max by (cluster, node, device, gpu_partition_id, namespace, pod) (
                      dashgen:amd_gpu:holder_fraction
                    )
                    or max by (cluster, node, device, gpu_partition_id, namespace, pod) (dashgen:amd_gpu:holders)
                  )
                  * on (cluster, node, device) group_left (model)
                    topk by (cluster, node, device) (1, dashgen:amd_gpu:info)
                )
              )
            )
            * on (cluster, node, device) group_left () max by (cluster, node, device) (
              label_replace(label_replace(
                max by (cluster, hostname, gpu_id) (
                  gpu_power_usage{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}
                  or amd_gpu_power_usage{hostname!="", gpu_id!="", gpu_partition_id=~"0|NA|4294967295|"}
                ) > 0,
                "node", "$1", "hostname", "(.*)"),
                "device", "$1", "gpu_id", "(.*)"
              )
            )
          )
          or on (cluster, node) (
            max by (cluster, node) (dashgen:usage_amd:held) < 0
            unless on (cluster, node) last_over_time(dashgen:usage_slurm_amd:share[3m])
          ),
          "catalog", "amd", "", ""
        )
    - record: dashgen:usage_ascend:watts
      expr: |-
        # What the held devices draw, or -1 where none is held.
        label_replace(
          sum by (cluster, node, namespace, model) (
            group by (cluster, node, device, namespace, pod, model) (dashgen:ascend_chip:holders)
            / on (cluster, node, device) group_left () count by (cluster, node, device) (
              group by (cluster, node, device, namespace, pod) (dashgen:ascend_chip:holders)
            )
            * on (cluster, node, device) group_left () max by (cluster, node, device) (
              label_replace(label_replace(
                (
                  max by (cluster, instance, id) (npu_chip_info_power{model_name!~".*310P.*|"})
                  or (
                    max by (cluster, instance, id) (
                      topk by (cluster, instance, pcie_bus_info) (1,
                        max by (cluster, instance, id, pcie_bus_info) (
                          npu_chip_info_power{model_name=~".*310P.*|", pcie_bus_info=~".+"}
                        )
                      )
                    )
                    or max by (cluster, instance, id) (npu_chip_info_power{pcie_bus_info=""})
                  )
                )
                unless on (cluster, instance)
                  (present_over_time(machine_npu_nums[10m]) unless on (cluster, instance) machine_npu_nums),
                "node", "$1", "instance", "(.*)"),
                "device", "$1", "id", "(.*)"
              )
            )
          )
          or on (cluster, node) max by (cluster, node) (dashgen:usage_ascend:held) < 0,
          "catalog", "ascend", "", ""
        )
    - record: dashgen:usage_slurm:idle_in_jobs
      expr: |-
        # Idle GPUs whose job is certain, by owner.
        max by (cluster, namespace, node, user, account) (
          label_replace(
            count by (cluster, namespace, pod, user, account) (
              max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, id, user, account) (
                dashgen:slurm_dcgm:in_job{id!=""}
              ) < 0.05
            )
            or (
              count by (cluster, namespace, pod, user, account) (
                max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, id, user, account) (
                  dashgen:slurm_dcgm:in_job{id!=""}
                )
              ) * 0
              or count by (cluster, namespace, pod, user, account) (
                max by (cluster, node, device, namespace, pod, id, user, account) (dashgen:slurm_amd:in_job{id!=""})
                < 0.05
              )
              or count by (cluster, namespace, pod, user, account) (
                max by (cluster, node, device, namespace, pod, id, user, account) (dashgen:slurm_amd:in_job{id!=""})
              ) * 0
            ),
            "node", "$1", "pod", "(.*)"
          )
        )
    - record: dashgen:usage_slurm:device_share
      expr: |-
        # The part of a device that one of Slurm's GPUs is on each node, with its model.
        clamp_max(
          max by (cluster, namespace, node, model) (
            label_replace(
              topk by (cluster, namespace, pod) (1,
                count by (cluster, namespace, pod, model) (
                  max by (cluster, UUID, uuid, namespace, pod, model) (dashgen:slurm_dcgm:place)
                )
                or count by (cluster, namespace, pod, model) (
                  max by (cluster, node, device, namespace, pod, model) (dashgen:slurm_amd:place)
                )
              ) * 0
              + on (cluster, namespace, pod) group_left () sum by (cluster, namespace, pod) (
                count by (cluster, namespace, pod, model) (
                  max by (cluster, UUID, uuid, namespace, pod, model) (dashgen:slurm_dcgm:place)
                )
                or count by (cluster, namespace, pod, model) (
                  max by (cluster, node, device, namespace, pod, model) (dashgen:slurm_amd:place)
                )
              ),
              "node", "$1", "pod", "(.*)"
            )
          )
          / on (cluster, namespace, node) group_left ()
            (max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[15m])) > 0),
          1
        )
        or on (cluster, namespace, node)
          (max by (cluster, namespace, node) (last_over_time(dashgen:slurm_node:gpus[15m])) > 0) * 0 + 1
    - record: dashgen:usage_slurm:idle
      expr: |-
        # The held devices that are idle.
        label_replace(
          (
            (
              max by (cluster, namespace, node, user, account) (dashgen:usage_slurm:idle_in_jobs)
              or on (cluster, namespace, node) (
                (
                  (
                    max by (cluster, namespace, node, account) (dashgen:usage_slurm:node_account)
                    + on (cluster, namespace, node) group_left (user) topk by (cluster, namespace, node) (1,
                      max by (cluster, namespace, node, user) (dashgen:slurm_node:sole_job)
                    ) * 0
                  )
                  or on (cluster, namespace, node)
                    max by (cluster, namespace, node, account) (dashgen:usage_slurm:node_account)
                ) * 0
                + on (cluster, namespace, node) group_left ()
                  max by (cluster, namespace, node) (dashgen:slurm_node:gpus_idle)
              )
            )
            * on (cluster, namespace, node) group_left (model) topk by (cluster, namespace, node) (1,
              max by (cluster, namespace, node, model) (dashgen:usage_slurm:device_share)
            )
          )
          or on (cluster, node)
            max by (cluster, node) (max by (cluster, namespace, node) (dashgen:slurm_node:gpus_allocated) == 0) * 0
            - 1,
          "catalog", "slurm", "", ""
        )
    - record: dashgen:usage_slurm:allocated
      expr: |-
        # The devices that each Slurm cluster's jobs hold.
        sum by (cluster, namespace, model) (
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
          * on (cluster, namespace, node) group_left (model) topk by (cluster, namespace, node) (1,
            max by (cluster, namespace, node, model) (dashgen:usage_slurm:device_share)
          )
        )
    - record: dashgen:usage_slurm:by_account
      expr: |-
        # The GPUs that each account holds, by slurmctld.
        max by (cluster, namespace, account) (
          slurm_account_jobs_gpus_alloc > 0 and on (cluster, job, instance) slurm_user_jobs_hold
        )
        / on (cluster, namespace) group_left () sum by (cluster, namespace) (
          max by (cluster, namespace, account) (
            slurm_account_jobs_gpus_alloc > 0 and on (cluster, job, instance) slurm_user_jobs_hold
          )
        )
        * on (cluster, namespace) group_left (model) (
          (
            max by (cluster, namespace, model) (dashgen:usage_slurm:allocated) > 0
            and on (cluster, namespace)
              count by (cluster, namespace) (max by (cluster, namespace, model) (dashgen:usage_slurm:allocated) > 0)
              == 1
          )
          or on (cluster, namespace)
            sum by (cluster, namespace) (max by (cluster, namespace, model) (dashgen:usage_slurm:allocated) > 0)
        )
    - record: dashgen:usage_slurm:held
      expr: |-
        # The devices that workloads hold, or -1 where they hold none.
        label_replace(label_replace(
          sum by (cluster, namespace, account, model) (
            max by (cluster, namespace, node, account) (dashgen:usage_slurm:job_gpus)
            * on (cluster, namespace, node) group_left (model) topk by (cluster, namespace, node) (1,
              max by (cluster, namespace, node, model) (dashgen:usage_slurm:device_share)
            )
          )
          or on (cluster, namespace) (
            max by (cluster, namespace, account, model) (dashgen:usage_slurm:by_account)
            or on (cluster, namespace) (
              max by (cluster, namespace, model) (dashgen:usage_slurm:allocated)
              unless on (cluster, namespace) (
                max by (cluster, namespace) (dashgen:usage_slurm:allocated) > 0
                and on (cluster, namespace) present_over_time(slurm_user_jobs_hold[6m])
              )
            )
          ),
          "node", "$1", "namespace", "(.*)"),
          "catalog", "slurm", "", ""
        )
  - name: dashgen-fleet-usage-pods
    rules:
    - record: dashgen:usage_dcgm:held
      expr: |-
        # The devices that workloads hold, or -1 where they hold none.
        label_replace(
          sum by (cluster, node, namespace, model) (
            sum by (cluster, node, namespace, model, pod) (
              max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, model) (dashgen:dcgm_gpu:holder_fraction)
              or on (cluster, UUID, uuid, GPU_I_ID, namespace, pod)
                max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, model) (dashgen:dcgm_gpu:holders)
            )
            unless on (cluster, namespace, pod) label_replace(
              max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
              "pod", "$1", "node", "(.*)"
            )
            unless on (cluster, namespace, node) dashgen:slurm_node:last_seen
          )
          or on (cluster, node)
            max by (cluster, node) (dashgen:dcgm_exporter:targets > timestamp(dashgen:dcgm_exporter:targets) - 1) * 0
            - 1,
          "catalog", "dcgm", "", ""
        )
    - record: dashgen:usage_amd:held
      expr: |-
        # The devices that workloads hold, or -1 where they hold none.
        label_replace(
          sum by (cluster, node, namespace, model) (
            sum by (cluster, node, namespace, model, pod) (
              (
                max by (cluster, node, device, gpu_partition_id, namespace, pod) (dashgen:amd_gpu:holder_fraction)
                or max by (cluster, node, device, gpu_partition_id, namespace, pod) (dashgen:amd_gpu:holders)
              )
              * on (cluster, node, device) group_left (model)
                topk by (cluster, node, device) (1, dashgen:amd_gpu:info)
            )
            unless on (cluster, namespace, pod) label_replace(
              max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
              "pod", "$1", "node", "(.*)"
            )
            unless on (cluster, namespace, node) dashgen:slurm_node:last_seen
          )
          or on (cluster, node)
            max by (cluster, node) (dashgen:amd_exporter:targets > timestamp(dashgen:amd_exporter:targets) - 1) * 0
            - 1,
          "catalog", "amd", "", ""
        )
    - record: dashgen:usage_ascend:held
      expr: |-
        # The devices that workloads hold, or -1 where they hold none.
        label_replace(
          sum by (cluster, node, namespace, model) (
            sum by (cluster, node, namespace, model, pod) (
              group by (cluster, node, device, namespace, pod, model) (dashgen:ascend_chip:holders)
              / on (cluster, node, device) group_left () count by (cluster, node, device) (
                group by (cluster, node, device, namespace, pod) (dashgen:ascend_chip:holders)
              )
            )
            unless on (cluster, namespace, pod) label_replace(
              max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
              "pod", "$1", "node", "(.*)"
            )
            unless on (cluster, namespace, node) dashgen:slurm_node:last_seen
          )
          or on (cluster, node)
            max by (cluster, node) (dashgen:ascend_exporter:targets > timestamp(dashgen:ascend_exporter:targets) - 1)
            * 0 - 1,
          "catalog", "ascend", "", ""
        )
    - record: dashgen:usage_dcgm:idle
      expr: |-
        # The held devices that are idle.
        label_replace(
          sum by (cluster, node, namespace, model) (
            sum by (cluster, node, namespace, model, pod) (
              (
                max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, model) (
                  dashgen:dcgm_gpu:holder_fraction
                )
                or on (cluster, UUID, uuid, GPU_I_ID, namespace, pod)
                  max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod, node, model) (dashgen:dcgm_gpu:holders)
              )
              and on (cluster, UUID, uuid, GPU_I_ID, namespace, pod)
                max by (cluster, UUID, uuid, GPU_I_ID, namespace, pod) (dashgen:dcgm_gpu:holder_utilization) < 0.05
            )
            unless on (cluster, namespace, pod) label_replace(
              max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
              "pod", "$1", "node", "(.*)"
            )
            unless on (cluster, namespace, node) dashgen:slurm_node:last_seen
          )
          or clamp_max(max by (cluster, node, namespace, model) (dashgen:usage_dcgm:held), 0),
          "catalog", "dcgm", "", ""
        )
    - record: dashgen:usage_amd:idle
      expr: |-
        # The held devices that are idle.
        label_replace(
          sum by (cluster, node, namespace, model) (
            sum by (cluster, node, namespace, model, pod) (
              (
                (
                  max by (cluster, node, device, gpu_partition_id, namespace, pod) (dashgen:amd_gpu:holder_fraction)
                  or max by (cluster, node, device, gpu_partition_id, namespace, pod) (dashgen:amd_gpu:holders)
                )
                * on (cluster, node, device) group_left (model)
                  topk by (cluster, node, device) (1, dashgen:amd_gpu:info)
              )
              and on (cluster, node, device, gpu_partition_id, namespace, pod)
                max by (cluster, node, device, gpu_partition_id, namespace, pod) (dashgen:amd_gpu:holder_utilization)
                < 0.05
            )
            unless on (cluster, namespace, pod) label_replace(
              max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
              "pod", "$1", "node", "(.*)"
            )
            unless on (cluster, namespace, node) dashgen:slurm_node:last_seen
          )
          or clamp_max(max by (cluster, node, namespace, model) (dashgen:usage_amd:held), 0),
          "catalog", "amd", "", ""
        )
    - record: dashgen:usage_ascend:idle
      expr: |-
        # The held devices that are idle.
        label_replace(
          sum by (cluster, node, namespace, model) (
            sum by (cluster, node, namespace, model, pod) (
              (
                group by (cluster, node, device, namespace, pod, model) (dashgen:ascend_chip:holders)
                / on (cluster, node, device) group_left () count by (cluster, node, device) (
                  group by (cluster, node, device, namespace, pod) (dashgen:ascend_chip:holders)
                )
              )
              and on (cluster, node, device, namespace, pod)
                max by (cluster, node, device, namespace, pod) (dashgen:ascend_chip:holder_utilization) < 0.05
            )
            unless on (cluster, namespace, pod) label_replace(
              max by (cluster, namespace, node) (dashgen:slurm_node:last_seen),
              "pod", "$1", "node", "(.*)"
            )
            unless on (cluster, namespace, node) dashgen:slurm_node:last_seen
          )
          or clamp_max(max by (cluster, node, namespace, model) (dashgen:usage_ascend:held), 0),
          "catalog", "ascend", "", ""
        )
    - record: dashgen:usage_neuron:core_share
      expr: |-
        # The part of a device that one core is.
        max by (cluster, node, model) (
          label_replace(label_replace(
            count by (cluster, instance, instance_type) (
              max by (cluster, instance, neuron_device_index, instance_type) (
                hardware_ecc_events_total{event_type="mem_ecc_uncorrected"}
                and on (cluster, job, instance) neuron_hardware_info
              )
            )
            / on (cluster, instance) group_left ()
              count by (cluster, instance) (max by (cluster, instance, neuroncore) (neuroncore_utilization_ratio)),
            "node", "$1", "instance", "(.*)"),
            "model", "$1", "instance_type", "(.*)"
          )
        )
    - record: dashgen:usage_neuron:held
      expr: |-
        # The devices that workloads hold, or -1 where they hold none.
        label_replace(
          (
            max by (cluster, node, namespace) (
              label_replace(
                count by (cluster, instance, namespace) (
                  (
                    max by (cluster, instance, neuroncore, runtime_tag, namespace) (
                      label_replace(label_join(
                        max by (cluster, instance, neuroncore, runtime_tag, namespace, exported_namespace) (
                          neuroncore_utilization_ratio{pod_name!~"|None"}
                        ),
                        "all_namespace", "\t", "namespace", "exported_namespace"),
                        "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
                      )
                    )
                    or on (cluster, instance, neuroncore, runtime_tag)
                      max by (cluster, instance, neuroncore, runtime_tag) (neuroncore_utilization_ratio)
                  )
                  and on (cluster, instance, neuroncore, runtime_tag)
                    max by (cluster, instance, neuroncore, runtime_tag) (
                      {
                        __name__=~"neuroncore_memory_usage_(constants|model_code|model_shared_scratchpad|runtime_memory|tensors)"
                      }
                    ) > 0
                ),
                "node", "$1", "instance", "(.*)"
              )
            )
            * on (cluster, node) group_left (model) max by (cluster, node, model) (dashgen:usage_neuron:core_share)
          )
          or on (cluster, node) max by (cluster, node, model) (
            label_replace(label_replace(
              max by (cluster, instance, instance_type) (neuron_hardware_info) * 0 - 1,
              "node", "$1", "instance", "(.*)"),
              "model", "$1", "instance_type", "(.*)"
            )
          ),
          "catalog", "neuron", "", ""
        )
    - record: dashgen:usage_neuron:idle
      expr: |-
        # The held devices that are idle.
        label_replace(
          (
            max by (cluster, node, namespace) (
              label_replace(
                count by (cluster, instance, namespace) (
                  (
                    max by (cluster, instance, neuroncore, runtime_tag, namespace) (
                      label_replace(label_join(
                        max by (cluster, instance, neuroncore, runtime_tag, namespace, exported_namespace) (
                          neuroncore_utilization_ratio{pod_name!~"|None"}
                        ),
                        "all_namespace", "\t", "namespace", "exported_namespace"),
                        "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
                      )
                    )
                    or on (cluster, instance, neuroncore, runtime_tag)
                      max by (cluster, instance, neuroncore, runtime_tag) (neuroncore_utilization_ratio)
                  ) < 0.05
                  and on (cluster, instance, neuroncore, runtime_tag)
                    max by (cluster, instance, neuroncore, runtime_tag) (
                      {
                        __name__=~"neuroncore_memory_usage_(constants|model_code|model_shared_scratchpad|runtime_memory|tensors)"
                      }
                    ) > 0
                ),
                "node", "$1", "instance", "(.*)"
              )
            )
            * on (cluster, node) group_left (model) max by (cluster, node, model) (dashgen:usage_neuron:core_share)
          )
          or clamp_max(max by (cluster, node, namespace, model) (dashgen:usage_neuron:held), 0),
          "catalog", "neuron", "", ""
        )
    - record: dashgen:usage_hami:resting
      expr: |-
        # The pods that leave a device idle.
        sum by (cluster, device_uuid, namespace, pod) (
          max by (cluster, device_uuid, namespace, pod, container_index) (dashgen:hami_device:holders)
        )
        and on (cluster, device_uuid) (
          label_replace(max by (cluster, deviceuuid) (HostCoreUtilization), "device_uuid", "$1", "deviceuuid", "(.*)")
          or hami_host_gpu_utilization_ratio
        )
        unless (
          max by (cluster, device_uuid, namespace, pod) (
            label_replace(label_replace(label_replace(
              max by (cluster, deviceuuid, podnamespace, podname) (Device_utilization_desc_of_container),
              "device_uuid", "$1", "deviceuuid", "(.*)"),
              "namespace", "$1", "podnamespace", "(.*)"),
              "pod", "$1", "podname", "(.*)"
            )
          )
          or max by (cluster, device_uuid, namespace, pod) (
            label_replace(label_join(label_replace(label_join(
              max by (cluster, device_uuid, namespace, exported_namespace, pod, exported_pod) (
                hami_container_device_utilization_ratio
              ),
              "all_namespace", "\t", "namespace", "exported_namespace"),
              "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"),
              "all_pod", "\t", "pod", "exported_pod"),
              "pod", "$1", "all_pod", "(?:.*\t)?([^\t]+)\t*|\t*"
            )
          )
        ) >= 5
    - record: dashgen:usage_hami:held
      expr: |-
        # The devices that workloads hold, or -1 where they hold none.
        label_replace(
          (
            sum by (cluster, node, namespace, model) (
              sum by (cluster, device_uuid, namespace, pod) (
                max by (cluster, device_uuid, namespace, pod, container_index) (dashgen:hami_device:holders)
              )
              * on (cluster, device_uuid) group_left (node, model)
                topk by (cluster, device_uuid) (1, dashgen:hami_device:info)
              / on (cluster, device_uuid) group_left () (
                (
                  max by (cluster, device_uuid) (
                    label_replace(
                      max by (cluster, deviceuuid) (last_over_time(GPUDeviceMemoryLimit{deviceuuid=~"GPU-.*"}[6m])),
                      "device_uuid", "$1", "deviceuuid", "(.*)"
                    )
                  )
                  or max by (cluster, device_uuid) (
                    last_over_time(hami_gpu_memory_limit_bytes{device_uuid=~"GPU-.*"}[6m])
                  )
                ) > 0
              )
            )
            unless on (cluster, node) max by (cluster, node) (last_over_time(dashgen:usage_dcgm:held[6m])) > 0
          )
          or on (cluster, node) max by (cluster, node) (
            max by (cluster, device_uuid, node) (dashgen:hami_device:info)
            and on (cluster, device_uuid) dashgen:hami_device:memory_promised
          ) * 0 - 1,
          "catalog", "hami", "", ""
        )
    - record: dashgen:usage_hami:idle
      expr: |-
        # The held devices that are idle.
        label_replace(
          (
            sum by (cluster, node, namespace, model) (
              (
                sum by (cluster, device_uuid, namespace, pod) (
                  max by (cluster, device_uuid, namespace, pod, container_index) (dashgen:hami_device:holders)
                )
                * on (cluster, device_uuid) group_left (node, model)
                  topk by (cluster, device_uuid) (1, dashgen:hami_device:info)
                / on (cluster, device_uuid) group_left () (
                  (
                    max by (cluster, device_uuid) (
                      label_replace(
                        max by (cluster, deviceuuid) (
                          last_over_time(GPUDeviceMemoryLimit{deviceuuid=~"GPU-.*"}[6m])
                        ),
                        "device_uuid", "$1", "deviceuuid", "(.*)"
                      )
                    )
                    or max by (cluster, device_uuid) (
                      last_over_time(hami_gpu_memory_limit_bytes{device_uuid=~"GPU-.*"}[6m])
                    )
                  ) > 0
                )
              )
              and on (cluster, device_uuid, namespace, pod) dashgen:usage_hami:resting
            )
            and on (cluster, node, namespace, model) dashgen:usage_hami:held
          )
          or clamp_max(
            max by (cluster, node, namespace, model) (dashgen:usage_hami:held)
            and on (cluster, node) (
              dashgen:hami_device:info
              and on (cluster, device_uuid) (
                label_replace(
                  max by (cluster, deviceuuid) (HostCoreUtilization),
                  "device_uuid", "$1", "deviceuuid", "(.*)"
                )
                or hami_host_gpu_utilization_ratio
              )
            ),
            0
          ),
          "catalog", "hami", "", ""
        )
    - record: dashgen:usage_kubernetes:requested
      expr: |-
        # The devices that each namespace's pods hold.
        sum by (cluster, namespace, resource) (
          max by (cluster, uid, resource, namespace) (
            sum by (cluster, uid, resource, job, instance, namespace) (
              max by (cluster, uid, resource, job, instance, container, exported_container, namespace) (
                label_replace(label_join(
                  max by (cluster, uid, resource, job, instance, container, exported_container, namespace,
                      exported_namespace) (
                    kube_pod_container_resource_requests{
                      resource=~"nvidia_com_gpu|amd_com_gpu|aws_amazon_com_neuron|huawei_com_(npu|Ascend[^_]+)",
                      node!=""
                    }
                  ),
                  "all_namespace", "\t", "namespace", "exported_namespace"),
                  "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
                )
              )
            )
            or on (cluster, uid, resource, job, instance) max by (cluster, uid, resource, namespace) (
              label_replace(label_join(
                max by (cluster, uid, resource, namespace, exported_namespace) (
                  kube_pod_init_container_resource_requests{
                    resource=~"nvidia_com_gpu|amd_com_gpu|aws_amazon_com_neuron|huawei_com_(npu|Ascend[^_]+)",
                    node!=""
                  }
                ),
                "all_namespace", "\t", "namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            )
          )
          unless on (cluster, uid) kube_pod_status_phase{phase=~"Succeeded|Failed"} > 0
        )
    - record: dashgen:usage_kubernetes:held
      expr: |-
        # The devices that workloads hold, or -1 where they hold none.
        label_replace(
          (
            max by (cluster, namespace, model) (
              label_replace(
                (
                  max by (cluster, namespace, resource) (
                    dashgen:usage_kubernetes:requested{resource="nvidia_com_gpu"}
                  )
                  unless on (cluster) max by (cluster) (last_over_time(dashgen:usage_dcgm:held[6m])) > 0
                  unless on (cluster) max by (cluster) (last_over_time(dashgen:usage_hami:held[6m])) > 0
                )
                or (
                  (
                    max by (cluster, namespace, resource) (
                      dashgen:usage_kubernetes:requested{resource="amd_com_gpu"}
                    )
                    unless on (cluster) max by (cluster) (last_over_time(dashgen:usage_amd:held[6m])) > 0
                  )
                  or (
                    max by (cluster, namespace, resource) (
                      dashgen:usage_kubernetes:requested{resource="aws_amazon_com_neuron"}
                    )
                    unless on (cluster) max by (cluster) (last_over_time(dashgen:usage_neuron:held[6m])) > 0
                  )
                  or (
                    max by (cluster, namespace, resource) (
                      dashgen:usage_kubernetes:requested{resource=~"huawei_com_(npu|Ascend[^_]+)"}
                    )
                    unless on (cluster) max by (cluster) (last_over_time(dashgen:usage_ascend:held[6m])) > 0
                  )
                ),
                "model", "$1", "resource", "(.*)"
              )
            )
            unless on (cluster, namespace) dashgen:slurm_node:last_seen
          )
          or on (cluster)
            max by (cluster) (
              dashgen:kubernetes_exporter:targets > timestamp(dashgen:kubernetes_exporter:targets) - 1
            ) * 0 - 1,
          "catalog", "kubernetes", "", ""
        )
