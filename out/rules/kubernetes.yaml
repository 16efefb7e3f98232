# Written by dashgen. Edits here are lost at the next build.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: dashgen-kubernetes
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: dashgen
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  groups:
  - name: dashgen-kubernetes
    rules:
    - record: dashgen:kubernetes_node:last_seen
      expr: |-
        # When each accelerator node was last reported, and by which replica or shard.
        topk by (cluster, node) (1,
          max by (cluster, node, instance) (
            kube_node_status_allocatable{
              resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
              resource!~".+_(memory|core)"
            }
          ) * 0 + time()
          or on (cluster, node)
            max by (cluster, node, instance) (last_over_time(dashgen:kubernetes_node:last_seen[30m])) > time() - 90000
        )
    - record: dashgen:kubernetes_node:hosts
      expr: |-
        # Each accelerator node by its address and name.
        (
          topk by (cluster, host) (1,
            max by (cluster, host, kubernetes_node) (
              label_replace(label_replace(
                max by (cluster, node, internal_ip) (kube_node_info)
                and on (cluster, node) dashgen:kubernetes_node:last_seen,
                "host", "$1", "internal_ip", "(.*)"),
                "kubernetes_node", "$1", "node", "(.*)"
              )
            )
          )
          or on (cluster, host) topk by (cluster, host) (1,
            max by (cluster, host, kubernetes_node) (
              label_replace(label_replace(
                max by (cluster, node) (dashgen:kubernetes_node:last_seen),
                "host", "$1", "node", "(.*)"),
                "kubernetes_node", "$1", "node", "(.*)"
              )
            )
          )
        ) * 0 + 1
    - record: dashgen:kubernetes_node:unhealthy
      expr: |-
        # Accelerators that an uncordoned node has and does not offer.
        (
          (
            sum by (cluster, node) (
              max by (cluster, node, resource) (
                kube_node_status_capacity{
                  resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
                  resource!~".+_(memory|core)"
                }
              )
            )
            - (
              sum by (cluster, node) (
                max by (cluster, node, resource) (
                  kube_node_status_allocatable{
                    resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
                    resource!~".+_(memory|core)"
                  }
                )
              ) > 0
            )
          ) > 0
          unless on (cluster, node) kube_node_spec_unschedulable > 0
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node) (last_over_time(dashgen:kubernetes_node:unhealthy[15m]) > -Inf)
          and on (cluster, node) (
            kube_node_spec_unschedulable
            # A node whose shard answers without it has been deleted.
            or (dashgen:kubernetes_node:last_seen and on (cluster, instance) kube_node_spec_unschedulable)
          )
        ) - Inf
    - alert: KubernetesAcceleratorsUnhealthy
      expr: max by (cluster, node) (last_over_time(dashgen:kubernetes_node:unhealthy[15m]) > -Inf)
      for: "15m"
      labels:
        severity: warning
        catalog: kubernetes
      annotations:
        summary: Node {{ $labels.node }} offers {{ $value | humanize }} fewer accelerators than it has.
        description: Its device plugin has marked them unhealthy. Read the plugin's log and the node's device alerts.
        dashboard_path: >-
          /d/dashgen-kubernetes-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesAcceleratorsUnhealthy', cluster=%q, node=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:kubernetes_node:last_offered
      expr: |-
        # When each node last offered an accelerator.
        topk by (cluster, node) (1,
          max by (cluster, node) (
            kube_node_status_allocatable{
              resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
              resource!~".+_(memory|core)"
            } > 0
          ) * 0 + time()
          or max by (cluster, node) (last_over_time(dashgen:kubernetes_node:last_offered[30m])) > time() - 90000
        )
    - record: dashgen:kubernetes_node:offers_none
      expr: |-
        # Uncordoned nodes that have or had accelerators, and offer none.
        (
          sum by (cluster, node) (
            max by (cluster, node, resource) (
              kube_node_status_allocatable{
                resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
                resource!~".+_(memory|core)"
              }
            )
          ) == 0
          and on (cluster, node) (
            dashgen:kubernetes_node:last_offered
            or sum by (cluster, node) (
              max by (cluster, node, resource) (
                kube_node_status_capacity{
                  resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
                  resource!~".+_(memory|core)"
                }
              )
            ) > 0
          )
          unless on (cluster, node) kube_node_spec_unschedulable > 0
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node) (last_over_time(dashgen:kubernetes_node:offers_none[15m]) > -Inf)
          and on (cluster, node) (
            kube_node_spec_unschedulable
            # A node whose shard answers without it has been deleted.
            or (dashgen:kubernetes_node:last_seen and on (cluster, instance) kube_node_spec_unschedulable)
          )
        ) - Inf
    - alert: KubernetesNodeOffersNoAccelerators
      expr: max by (cluster, node) (last_over_time(dashgen:kubernetes_node:offers_none[15m]) > -Inf)
      for: "15m"
      labels:
        severity: warning
        catalog: kubernetes
      annotations:
        summary: Node {{ $labels.node }} no longer offers any accelerator.
        description: >-
          Its device plugin has stopped, or finds no healthy device. Check the plugin's pod and the driver.
        dashboard_path: >-
          /d/dashgen-kubernetes-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesNodeOffersNoAccelerators', cluster=%q, node=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:kubernetes_exporter:last_served
      expr: |-
        # When each target last served metrics.
        topk by (cluster, job, instance, namespace, pod, container) (1,
          (
            (max by (cluster, job, instance, namespace, pod, container) (up) == 1)
            * on (cluster, job, instance) group_left () topk by (cluster, job, instance) (1,
              group by (cluster, job, instance) (
                kube_node_status_allocatable{
                  resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
                  resource!~".+_(memory|core)"
                }
              )
            ) * 0
          ) + time()
          or (
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:kubernetes_exporter:last_served[30m])
            ) > time() - 90000
            or (
              max by (cluster, job, instance, namespace, pod, container) (
                last_over_time(dashgen:kubernetes_exporter:last_served[30m])
              )
              and on (cluster, job, instance, namespace, pod, container) up
            )
          )
        )
    - record: dashgen:kubernetes_exporter:targets
      expr: |-
        # The exporter's present targets, and when each last served.
        (
          max by (cluster, job, instance, namespace, pod, container) (dashgen:kubernetes_exporter:last_served)
          and on (cluster, job, instance, namespace, pod, container) up
        )
        or (
          # A target that has never served, but is of their kind.
          (
            max by (cluster, job, instance, namespace, pod, container) (up{container!=""})
            and on (cluster, job, namespace, container) dashgen:kubernetes_exporter:last_served
            unless on (cluster, namespace, pod)
              (dashgen:kubernetes_exporter:last_served and on (cluster, job, instance, namespace, pod, container) up)
          ) * 0
        )
    - record: dashgen:kubernetes_exporter:empty
      expr: |-
        # Targets that answer, but without the metrics.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:kubernetes_exporter:targets[15m])
            )
          ) <= time() - 480
          and on (cluster, job, instance, namespace, pod, container) up
          and max by (cluster, job, instance, namespace, pod, container) (max_over_time(up[6m])) == 1
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:kubernetes_exporter:empty[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - record: dashgen:kubernetes_exporter:dead
      expr: |-
        # Targets that do not answer.
        topk by (cluster, instance) (1,
          topk by (cluster, job, instance, namespace, pod, container) (1,
            max by (cluster, job, instance, namespace, pod, container) (
              last_over_time(dashgen:kubernetes_exporter:targets[15m])
            )
          )
          and max by (cluster, job, instance, namespace, pod, container) (up) == 0
          unless on (cluster, job, instance, namespace, pod, container)
            last_over_time(dashgen:kubernetes_exporter:empty[15m]) > -Inf
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, job, instance, namespace, pod, container) (
            last_over_time(dashgen:kubernetes_exporter:dead[15m]) > -Inf
          )
          and on (cluster) up
        ) - Inf
    - alert: KubernetesAllocationUnknown
      expr: max by (cluster, job, instance) (last_over_time(dashgen:kubernetes_exporter:dead[15m]) > -Inf)
      for: "10m"
      labels:
        severity: info
        catalog: kubernetes
      annotations:
        summary: kube-state-metrics at {{ $labels.instance }} is not answering.
        description: >-
          Unless a replica stands in, accelerator allocation is unknown or incomplete. Check its pod and log.
        dashboard_path: >-
          /d/dashgen-kubernetes?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesAllocationUnknown', cluster=%q, instance=%q} or
          vector(time())) - 3600" $labels.cluster $labels.instance | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - alert: KubernetesHelperSeriesMissing
      expr: |-
        count by (cluster) (
          group by (cluster, job, instance) (
            kube_node_status_allocatable{
              resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
              resource!~".+_(memory|core)"
            }
          )
        )
        unless on (cluster) dashgen:kubernetes_node:last_seen
      for: "15m"
      labels:
        severity: warning
        catalog: kubernetes
      annotations:
        summary: The helper series of the Kubernetes alerts are not being recorded.
        description: >-
          Most of those alerts cannot fire. Check that the recording rules beside them load and are stored.
        dashboard_path: >-
          /d/dashgen-kubernetes?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesHelperSeriesMissing', cluster=%q} or vector(time())) - 3600"
          $labels.cluster | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:kubernetes_namespace:longest_wait
      expr: |-
        # For how many seconds a pod has waited for a node.
        max by (cluster, namespace, resource) (
          (
            max by (cluster, uid, resource, namespace) (
              label_replace(label_join(
                max by (cluster, uid, resource, namespace, exported_namespace) (
                  kube_pod_container_resource_requests{
                    node="",
                    resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)|aws_amazon_com_neuroncore",
                    resource!~".+_(memory|core)"
                  }
                  or kube_pod_init_container_resource_requests{
                    node="",
                    resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)|aws_amazon_com_neuroncore",
                    resource!~".+_(memory|core)"
                  }
                ),
                "all_namespace", "\t", "namespace", "exported_namespace"),
                "namespace", "$1", "all_namespace", "(?:.*\t)?([^\t]+)\t*|\t*"
              )
            )
            unless on (cluster, uid) kube_pod_status_phase{phase=~"Succeeded|Failed"} > 0
          ) * 0 + time()
          - on (cluster, uid) group_left () max by (cluster, uid) (kube_pod_created)
        )
    - alert: KubernetesPodsWaitingForAccelerators
      expr: max by (cluster, namespace, resource) (last_over_time(dashgen:kubernetes_namespace:longest_wait[15m]) > 1200)
      labels:
        severity: info
        catalog: kubernetes
      annotations:
        summary: Pods of {{ $labels.namespace }} wait for {{ $labels.resource }}.
        description: >-
          The oldest has had no node for {{ $value | humanizeDuration }}, over 1200 s. Read its events with kubectl
          describe pod.
        dashboard_path: >-
          /d/dashgen-kubernetes?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesPodsWaitingForAccelerators', cluster=%q, namespace=%q} or
          vector(time())) - 3600" $labels.cluster $labels.namespace | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:kubernetes_pod:waiting
      expr: |-
        # What each pod without a node asks for.
        (
          max by (cluster, uid, resource) (
            sum by (cluster, uid, resource, job, instance) (
              max by (cluster, uid, resource, job, instance, container, exported_container) (
                kube_pod_container_resource_requests{
                  resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)|aws_amazon_com_neuroncore",
                  resource!~".+_(memory|core)", node=""
                }
              )
            )
            or max by (cluster, uid, resource) (
              kube_pod_init_container_resource_requests{
                resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)|aws_amazon_com_neuroncore",
                resource!~".+_(memory|core)", node=""
              }
            )
          )
          unless on (cluster, uid) kube_pod_status_phase{phase=~"Succeeded|Failed"} > 0
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, uid, resource) (last_over_time(dashgen:kubernetes_pod:waiting[15m]) > -Inf)
          and on (cluster) (
            kube_node_spec_unschedulable
            unless on (cluster) (
              max by (cluster, node, instance) (dashgen:kubernetes_node:last_seen) > time() - 720
              unless on (cluster, instance) kube_node_spec_unschedulable
            )
          )
        ) - Inf
    - record: dashgen:kubernetes_node:neuron_cores
      expr: |-
        # The NeuronCores that pods hold, in devices.
        sum by (cluster, node, resource) (
          label_replace(
            (
              max by (cluster, uid, node) (
                sum by (cluster, uid, node, job, instance) (
                  max by (cluster, uid, node, job, instance, container, exported_container) (
                    kube_pod_container_resource_requests{resource="aws_amazon_com_neuroncore"}
                  )
                )
                or max by (cluster, uid, node) (
                  kube_pod_init_container_resource_requests{resource="aws_amazon_com_neuroncore"}
                )
              )
              unless on (cluster, uid) kube_pod_status_phase{phase=~"Succeeded|Failed"} > 0
            )
            * on (cluster, node) group_left () (
              max by (cluster, node) (kube_node_status_capacity{resource="aws_amazon_com_neuron"} > 0)
              / max by (cluster, node) (kube_node_status_capacity{resource="aws_amazon_com_neuroncore"} > 0)
            ),
            "resource", "aws_amazon_com_neuron", "", ""
          )
        )
    - record: dashgen:kubernetes_node:allocatable
      expr: |-
        # The accelerators that each node offers.
        max by (cluster, node, resource) (
          kube_node_status_allocatable{
            resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
            resource!~".+_(memory|core)"
          }
        )
    - record: dashgen:kubernetes_node:requested
      expr: |-
        # The accelerators that each node's pods hold, when all shards answer.
        sum by (cluster, node, resource) (
          (
            max by (cluster, uid, node, resource) (
              sum by (cluster, uid, node, resource, job, instance) (
                max by (cluster, uid, node, resource, job, instance, container, exported_container) (
                  kube_pod_container_resource_requests{
                    resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
                    resource!~".+_(memory|core)", node!=""
                  }
                )
              )
              or max by (cluster, uid, node, resource) (
                kube_pod_init_container_resource_requests{
                  resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
                  resource!~".+_(memory|core)", node!=""
                }
              )
            )
            unless on (cluster, uid) kube_pod_status_phase{phase=~"Succeeded|Failed"} > 0
          )
          or (
            max by (cluster, node, resource) (last_over_time(dashgen:kubernetes_node:neuron_cores[3m]))
            or max by (cluster, node, resource) (dashgen:kubernetes_node:allocatable) * 0
          )
        )
        and on (cluster) (
          kube_node_spec_unschedulable
          unless on (cluster) (
            max by (cluster, node, instance) (dashgen:kubernetes_node:last_seen) > time() - 720
            unless on (cluster, instance) kube_node_spec_unschedulable
          )
        )
    - record: dashgen:kubernetes_node:free
      expr: |-
        # The accelerators that a new pod could have.
        (
          clamp_min(
            max by (cluster, node, resource) (
              kube_node_status_allocatable{
                resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
                resource!~".+_(memory|core)"
              }
            )
            - max by (cluster, node, resource) (last_over_time(dashgen:kubernetes_node:requested[12m])),
            0
          )
          unless on (cluster, node) (
            kube_node_spec_unschedulable > 0
            or max by (cluster, node) (kube_node_status_condition{condition="Ready", status="true"}) == 0
          )
        )
        or max by (cluster, node, resource) (
          kube_node_status_allocatable{
            resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
            resource!~".+_(memory|core)"
          }
        ) * 0
  - name: dashgen-kubernetes-2
    rules:
    - alert: KubernetesAcceleratorsFragmented
      expr: |-
        min by (cluster, resource) (
          max by (cluster, uid, resource) (last_over_time(dashgen:kubernetes_pod:waiting[15m]) > -Inf)
          > on (cluster, resource) group_left ()
            max by (cluster, resource) (last_over_time(dashgen:kubernetes_node:free[12m]))
          <= on (cluster, resource) group_left ()
            max by (cluster, resource) (last_over_time(dashgen:kubernetes_node:allocatable[15m]))
          <= on (cluster, resource) group_left () sum by (cluster, resource) (
            max by (cluster, node, resource) (last_over_time(dashgen:kubernetes_node:free[12m]))
          )
        )
      for: "20m"
      labels:
        severity: info
        catalog: kubernetes
      annotations:
        summary: >-
          A pod waits for {{ $value | humanize }} of {{ $labels.resource }}, which are free but not on one node.
        description: >-
          Small pods are spread over the nodes. Move some to empty a node, and have the scheduler pack them.
        dashboard_path: >-
          /d/dashgen-kubernetes?var-cluster={{ or $labels.cluster $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesAcceleratorsFragmented', cluster=%q} or vector(time())) -
          3600" $labels.cluster | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:kubernetes_node:stranded
      expr: |-
        # Unused accelerators of cordoned and not-ready nodes.
        (
          sum by (cluster, node) (
            clamp_min(
              max by (cluster, node, resource) (
                kube_node_status_allocatable{
                  resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
                  resource!~".+_(memory|core)"
                }
              )
              - max by (cluster, node, resource) (last_over_time(dashgen:kubernetes_node:requested[12m])),
              0
            )
          ) > 0
          and on (cluster, node) (
            kube_node_spec_unschedulable > 0
            or max by (cluster, node) (kube_node_status_condition{condition="Ready", status="true"}) == 0
          )
        )
        # -Inf marks the end, but not while the exporter is silent.
        or (
          max by (cluster, node) (last_over_time(dashgen:kubernetes_node:stranded[15m]) > -Inf)
          and on (cluster, node) (
            kube_node_spec_unschedulable
            # A node whose shard answers without it has been deleted.
            or (dashgen:kubernetes_node:last_seen and on (cluster, instance) kube_node_spec_unschedulable)
          )
        ) - Inf
    - alert: KubernetesAcceleratorsStranded
      expr: max by (cluster, node) (last_over_time(dashgen:kubernetes_node:stranded[15m]) > -Inf)
      for: "25m"
      labels:
        severity: info
        catalog: kubernetes
      annotations:
        summary: Node {{ $labels.node }} takes no pods, which strands {{ $value | humanize }} accelerators.
        description: >-
          It is cordoned or not ready. If its maintenance is over, run kubectl uncordon {{ $labels.node }}.
        dashboard_path: >-
          /d/dashgen-kubernetes-node?var-node={{ $labels.node | urlquery -}} &var-cluster={{ or $labels.cluster
          $externalLabels.cluster "All" | urlquery }}
          {{- if and $externalLabels.cluster (not $labels.cluster) }}&var-cluster={{ end -}} &to=now&from={{ range
          printf "min(ALERTS_FOR_STATE{alertname='KubernetesAcceleratorsStranded', cluster=%q, node=%q} or
          vector(time())) - 3600" $labels.cluster $labels.node | query }}{{ printf "%.0f000" .Value }}{{ end }}
    - record: dashgen:kubernetes_node:takes_pods
      expr: |-
        # What each node offers if it is open and has withdrawn no device, or else 0.
        (
          (
            sum by (cluster, node) (
              max by (cluster, node, resource) (
                kube_node_status_allocatable{
                  resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
                  resource!~".+_(memory|core)"
                }
              )
            )
            >= sum by (cluster, node) (
              max by (cluster, node, resource) (
                kube_node_status_capacity{
                  resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
                  resource!~".+_(memory|core)"
                }
              )
            )
          )
          unless on (cluster, node) (
            kube_node_spec_unschedulable > 0
            or max by (cluster, node) (kube_node_status_condition{condition="Ready", status="true"}) == 0
          )
        )
        or sum by (cluster, node) (
          max by (cluster, node, resource) (
            kube_node_status_allocatable{
              resource=~"nvidia_com_(gpu|gpu_shared|mig_.+)|amd_com_(gpu|.px_nps.+)|aws_amazon_com_neuron|huawei_com_(npu|Ascend.+)",
              resource!~".+_(memory|core)"
            }
          )
        ) * 0
