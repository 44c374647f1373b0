"""From what each like adds to each result, to the few reasons that are worth giving."""

from collections.abc import Callable, Sequence

import numpy as np

from segue.describing.ties import RANKS, Tie
from segue.storage import Floats
from segue.strategies.base import Evidence
from segue.strategies.helpers.reasons import REASONS

_COMMUNITY = Tie("community")
_CONSIDERED = REASONS + 1  # of the likes that add most. One that adds under a part in this many is no reason


def best_reasons(
    nodes: Sequence[int], added: Floats, answers: Floats, tie_between: Callable[[int, int], Tie]
) -> list[list[Evidence]]:
    """For each column of `added`, the likes that add most, those with the most convincing tie first.

    `answers` is the community's part. `tie_between` takes a row and a column.
    """
    order = np.argsort(-added, axis=0, kind="stable")[:_CONSIDERED]
    columns = np.arange(added.shape[1])
    strongest = zip(
        order.T.tolist(), added[order, columns].T.tolist(), answers[order, columns].T.tolist(), strict=True
    )
    explained = []
    for column, (rows, shares, answered) in enumerate(strongest):
        reasons, least = [], max(shares[0], 0) / _CONSIDERED
        for row, share, answer in zip(rows, shares, answered, strict=True):
            if share <= least:
                break
            tie = tie_between(row, column)
            if answer > 0 and RANKS[tie.kind] > RANKS["community"]:
                tie = _COMMUNITY
            reasons.append(Evidence(nodes[row], share, tie.path, tie.kind, tie.topic))
        reasons.sort(key=lambda reason: RANKS[reason.kind])
        explained.append([reason for reason in reasons[:REASONS] if reason.kind != "loose"] or reasons[:1])
    return explained
