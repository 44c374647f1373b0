"""The leading eigenvectors of a Gram matrix that is known only through its products."""

from collections.abc import Callable
from typing import Any

import numpy as np

from segue.storage import Floats
from segue.storage.sparse import reciprocal

_PASSES = 6  # over the data. More change no result


def eigenvectors(gram: Callable[[Floats], Any], size: int, count: int) -> tuple[Floats, Floats]:
    """Up to `count` vectors, as columns, and their eigenvalues, largest first. By subspace iteration."""
    block = np.random.default_rng(0).standard_normal((size, min(size, count + count // 2)), np.float32)
    for _ in range(_PASSES):
        basis = _orthonormal(block)
        product = gram(basis)
        variances, turn = np.linalg.eigh(basis.T @ product)
        # Centred on zero, the unwanted part of the spectrum fades faster.
        block = product - variances[0] / 2 * basis
    return basis @ turn[:, ::-1][:, :count], variances[::-1][:count].clip(min=0)


def principal_axes(vectors: Floats, count: int) -> Floats:
    """The directions in which the rows vary most, as columns, the widest first."""
    axes: Floats = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, ::-1][:, :count]
    return axes


def _orthonormal(block: Floats) -> Floats:
    """A basis for the columns. Several times faster than QR on a tall block; spare columns become zero."""
    variances, turn = np.linalg.eigh(block.T.astype(np.float64) @ block)
    variances[variances < np.finfo(np.float32).eps * variances[-1]] = 0
    basis: Floats = block @ (turn * reciprocal(np.sqrt(variances))).astype(np.float32)
    return basis
