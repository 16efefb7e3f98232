"""Checks on rendered dashboards and rules, shared by the build and lint."""
