"""The neural methods. torch is imported here and nowhere else."""
