"""Trusting less what rests on little."""

import numpy as np

from segue.storage import Floats


def known(count: Floats, halfway: float) -> Floats:
    """How far to trust what was learnt from this many likes: shrinkage, from 0 to 1."""
    shrinkage: Floats = count / (count + np.float32(halfway))
    return shrinkage
