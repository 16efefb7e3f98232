"""Replays a site's alerts over a server's history, without loading or writing anything there."""
