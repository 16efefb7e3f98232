"""Alerts with their runbooks."""
