"""Finds the packages. pyproject.toml's own discovery would need the links in dashgen/, which some checkouts lack."""

from setuptools import find_packages, setup

DECLARATIONS = [f"dashgen.{name}" for name in find_packages(include=["metrics", "metrics.*", "rules", "rules.*"])]

setup(packages=sorted({*find_packages(include=["dashgen", "dashgen.*"]), *DECLARATIONS}))
