"""Computes an experiment's reference arrays."""

from collections.abc import Mapping

import numpy as np

from .. import api as ge
from ..errors import SetupError
from ..evidence.arrays import NUMERIC_KINDS, Arrays
from .loader import LoadedExperiment, explained


def compute_reference(experiment: LoadedExperiment, scale: ge.Scale) -> ge.Reference:
    """The arrays are exactly what saving and loading them would give."""
    with explained(experiment.folder):
        values = experiment.definition.reference(scale)
        place = f"{experiment.name}: `reference`"
        if not isinstance(values, Mapping):
            raise SetupError(f"{place} must return a dict of arrays, not {type(values).__name__}")
        arrays = {str(name): np.array(values[name], order="C") for name in sorted(values, key=str)}
    for name, array in arrays.items():
        if array.dtype.kind not in NUMERIC_KINDS:
            raise SetupError(f"{place} returned {name!r} as {array.dtype}; only numbers are saved")
    return ge.Reference(read_only(arrays), scale)


def read_only(arrays: Arrays) -> Arrays:
    for array in arrays.values():
        array.flags.writeable = False
    return arrays
