"""The community has no answer about an item that nobody has rated, so its nearest items lend it theirs."""

from segue.storage import Ints
from segue.storage.lists import Lists
from segue.storage.sparse import Sparse, reciprocal


def lenders(borrowers: Ints, near: Lists, *, size: int, length: int) -> Sparse:
    """Lenders × borrowers, given each borrower's nearest items. The very nearest lends in full."""
    shares = near.values * reciprocal(near.values.max(axis=1, keepdims=True, initial=0))
    borrowers = borrowers.repeat(near.items.shape[1])
    return Sparse.strongest(near.items.ravel(), borrowers, shares.ravel() ** 4, size=size, length=length)
