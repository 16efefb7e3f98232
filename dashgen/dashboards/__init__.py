"""The built-in dashboards."""
