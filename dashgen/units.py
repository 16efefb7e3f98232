"""The units that metrics and queries are declared in."""

from dashgen.dsl.units import *  # noqa: F403
