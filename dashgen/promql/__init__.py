"""PromQL: parsing, and what can be known about a query without running it."""
