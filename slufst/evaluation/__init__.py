"""Error rates, significance, and the comparison of integrated with sequential decoding."""
