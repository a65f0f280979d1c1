"""What any program needs and users never import: compiling kernels, files, workers and hashes."""
