"""The reliability page and its helper series, made from whichever catalogs a site runs."""
