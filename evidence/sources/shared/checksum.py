"""The CPU's side of checksum.wgsl."""

import numpy as np

import gpu_evidence.api as ge


def scramble(words: ge.Array) -> ge.Array:
    """The finaliser of MurmurHash3, on uint32."""
    mixed = (words ^ (words >> 16)) * np.uint32(0x85EBCA6B)
    mixed = (mixed ^ (mixed >> 13)) * np.uint32(0xC2B2AE35)
    return np.asarray(mixed ^ (mixed >> 16))


def checksum(words: ge.Array) -> ge.Array:
    """Two uint32 that ignore the words' order. Checksums of parts add up to that of the whole."""
    lanes = words + np.uint32(0x9E3779B9), words ^ np.uint32(0x7F4A7C15)
    return np.array([scramble(lane).sum(dtype=np.uint32) for lane in lanes])
