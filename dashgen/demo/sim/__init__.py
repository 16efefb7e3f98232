"""The simulator: what the exporters listed in exporters.py would expose, as a pure function of time.

It is written from the exporters' own facts and never imports dashgen.metrics, so that a mistake
in a catalog cannot be repeated here and pass a test.
"""
