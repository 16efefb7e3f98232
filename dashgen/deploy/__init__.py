"""Scrape configuration for the targets that catalogs declare."""
