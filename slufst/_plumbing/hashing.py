"""Hashes that are the same in every run. Saved weights are filed under them, so they are part of the format."""

import zlib

from slufst._plumbing.jit import lean_kernel

HASH_MULTIPLIER = 0x5851F42D4C957F2D


def text_key(text: str) -> int:
    """A key that is never zero and is the same in every run."""
    return zlib.crc32(text.encode(errors="replace")) + 1


@lean_kernel
def mix(first: int, second: int) -> int:
    """One hash of two numbers, which depends on their order."""
    mixed = (first * HASH_MULTIPLIER + second + 1) * HASH_MULTIPLIER
    return mixed ^ (mixed >> 32 & 0xFFFFFFFF)
