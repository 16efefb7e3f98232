"""dashgen.yaml, read into a frozen site."""
