"""Ridge regression's linear algebra, in single floats and in place, since memory is what limits it."""

import numpy as np
from scipy.linalg import lapack

from segue.errors import CannotServeError
from segue.storage import Floats
from segue.storage.sparse import Matrix

BLOCK = 512  # rows of a Gram matrix that are worked on at a time


def gram_of(rows: Matrix) -> Floats:
    """Every pair of rows' product, as a dense matrix."""
    size, columns = rows.shape[0], rows.T.tocsr()
    gram = np.zeros((size, size), np.float32)
    for start in range(0, size, BLOCK):
        (rows[start : start + BLOCK] @ columns).toarray(out=gram[start : start + BLOCK])
    return gram


def cholesky(gram: Floats, penalty: Floats | float) -> Floats:
    """The lower factor of `gram` with the penalty on its diagonal, in Fortran order. It overwrites `gram`."""
    gram.flat[:: len(gram) + 1] += penalty
    lower, failed = lapack.spotrf(gram.T, lower=True, overwrite_a=True)
    if failed:
        raise CannotServeError("The penalty is too small for these ratings. Raise it.", "bad-setting")
    return np.asarray(lower)


def precision(gram: Floats, penalty: Floats | float) -> Floats:
    """The inverse of `gram` with the penalty on its diagonal. It overwrites `gram`."""
    lower, _ = lapack.spotri(cholesky(gram, penalty), lower=True, overwrite_c=True)
    inverse: Floats = lower.T
    for start in range(0, len(inverse), BLOCK):  # LAPACK fills one triangle
        rows = slice(start, start + BLOCK)
        inverse[rows, :start] = inverse[:start, rows].T
        inverse[rows, rows] += np.triu(inverse[rows, rows], 1).T
    return inverse
