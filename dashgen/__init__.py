"""Monitoring as code for AI accelerator fleets."""
