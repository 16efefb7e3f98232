"""Reads a site's own data, to explain what cannot work on it (doctor) and to fit settings to it (init)."""
