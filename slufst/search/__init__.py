"""The kernels: composition, posteriors and the structured n-best."""
