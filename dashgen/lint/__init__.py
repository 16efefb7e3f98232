"""The build's checks, run on dashboards and rules that dashgen did not write."""
