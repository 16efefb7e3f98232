"""Delivery formats. Each module turns rendered documents into files."""
