"""The page of one workload or Slurm job, made from whichever catalogs a site runs."""
