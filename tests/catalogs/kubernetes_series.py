"""The series of kube-state-metrics as Prometheus stores them. Each is (name, labels, value)."""

from dataclasses import dataclass

GPU = "nvidia_com_gpu"


@dataclass(frozen=True)
class StateMetrics:
    instance: str = "ksm:8080"
    honor: bool = False
    cluster: str = ""

    @property
    def target(self):
        own = {"namespace": "monitoring", "pod": f"pod-{self.instance}", "container": "ksm"}
        return {"job": "ksm", "instance": self.instance, "cluster": self.cluster, **own}

    def stored(self, name, labels, value):
        own = {f"exported_{key}" if key in self.target and not self.honor else key: v for key, v in labels.items()}
        return (name, self.target | own, value)

    def up(self, value=1):
        return [("up", self.target, value)]

    def offer(self, node, capacity, allocatable=None, resource=GPU):
        labels = {"node": node, "resource": resource}
        return [
            self.stored("kube_node_status_capacity", labels, capacity),
            self.stored("kube_node_status_allocatable", labels, capacity if allocatable is None else allocatable),
        ]

    def node(self, name, capacity=8, allocatable=None, resource=GPU, cordoned=0, ready=1, address=""):
        return [
            *self.offer(name, capacity, allocatable, resource),
            self.stored("kube_node_spec_unschedulable", {"node": name}, cordoned),
            self.stored("kube_node_status_condition", {"node": name, "condition": "Ready", "status": "true"}, ready),
            self.stored("kube_node_info", {"node": name, "internal_ip": address}, 1),
        ]

    def pod(self, name, node, *containers, init=(), resource=GPU, finished=0, created=0, namespace="team", uid=""):
        """An empty `node` is a pod that waits."""
        pod = {"namespace": namespace, "pod": name, "uid": uid or f"{namespace}-{name}"}
        found = [
            self.stored("kube_pod_status_phase", pod | {"phase": "Succeeded"}, finished),
            self.stored("kube_pod_created", pod, created),
        ]
        for kind, amounts in (("container", containers), ("init_container", init)):
            for index, amount in enumerate(amounts):
                labels = pod | {"container": f"{kind}-{index}", "node": node, "resource": resource}
                found.append(self.stored(f"kube_pod_{kind}_resource_requests", labels, amount))
        return found

    def daemon(self, namespace, name, node):
        labels = {"namespace": namespace, "pod": name, "node": node, "created_by_kind": "DaemonSet"}
        return [self.stored("kube_pod_info", labels, 1)]
