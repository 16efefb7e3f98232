"""The declarations that catalogs, alerts and dashboards are written in."""
