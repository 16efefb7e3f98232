"""Where HAMi's two endpoints answer, and what doctor advises when their data is incomplete."""

from dashgen import Advice, ScrapeTarget

_COMPONENT = "app.kubernetes.io/component"

SCHEDULER = ScrapeTarget(
    name="hami-scheduler",
    job="hami-scheduler",
    namespace="kube-system",
    pod_labels={_COMPONENT: "hami-scheduler"},
    port=9395,
    service_labels={_COMPONENT: "hami-scheduler"},
    service_port_name="monitor",
    per_node=False,
)
MONITOR = ScrapeTarget(
    name="hami-monitor",
    job="hami-device-plugin-monitor",
    namespace="kube-system",
    pod_labels={_COMPONENT: "hami-device-plugin"},
    port=9394,
    service_labels={_COMPONENT: "hami-device-plugin"},
    service_port_name="monitorport",
)

ADVICE = Advice(
    not_collected="Check that no relabelling rule drops them. A monitor without host series cannot reach NVML."
)
