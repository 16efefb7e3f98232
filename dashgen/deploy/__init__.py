"""Manifests for running and scraping the exporters."""
