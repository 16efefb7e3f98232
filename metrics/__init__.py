"""One catalog per exporter: metrics, label schemes and signals."""
