"""What a recommendation needs from one or several logs."""

import logging
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue, Profile
from segue.errors import SegueError
from segue.log import remedies
from segue.log.contexts import WHOLE_LOG, Context
from segue.log.core import MEMORY, Log, nothing_selected
from segue.log.events import Stance
from segue.log.profiles import Weigher, add_up, together
from segue.log.selection import select
from segue.log.store.database import DEFAULT_PERSON
from segue.log.store.view import View
from segue.storage import Ints


class Taste(NamedTuple):
    profile: Profile  # all that was ever seen is in it, at weight 0 if need be, so that it is left out
    ignored: dict[int, int]  # how often each node was lately shown to the first person, to no effect
    events: int  # how many the context selected


def taste(
    logs: Sequence[Log], catalogue: Catalogue, *, context: Context = WHOLE_LOG, half_life: float | None = None
) -> Taste:
    """One profile in which each person has an equal say. An event's weight halves every `half_life` days."""
    if half_life is not None and not half_life > 0:
        raise SegueError(f"A half-life of {half_life:g} days is not possible. Give a positive number.")
    profiles, seen, disliked, counts, ignored = [], [], [], {}, {}
    for log in logs:
        with log.view(catalogue) as view:
            if not len(view.events):
                raise _empty(log)
            # A source that only one of the people has is no mistake.
            chosen = select(view, context, catalogue, log.home, strict=len(logs) == 1)
            weigher = Weigher(view, catalogue)
            profiles.append(weigher.profile(chosen, half_life))
            seen.append(weigher.nodes(view.events["stance"] <= Stance.DISLIKE))
            disliked.append(weigher.disliked())
            counts[log.person] = int(chosen.sum())
            if log is logs[0] and not view.audience:
                ignored = _ignored(view, catalogue)
    events = sum(counts.values())
    if context and not events:
        raise nothing_selected(context)
    if not any(len(profile.nodes) for profile in profiles):
        raise SegueError(
            f"None of the {events:,} events in {context} is a like or dislike of a known article. "
            f"{remedies.REVIEW}"
        )
    for person, profile in zip(counts, profiles, strict=False):
        if not len(profile.nodes):
            logging.getLogger(__name__).warning("Nothing in the log of %s counts here.", person)
    profile = add_up([together(profiles), *map(_weightless, seen)])
    vetoed = np.isin(profile.nodes, np.concatenate(disliked))  # even where the context leaves that out
    profile.weights[vetoed] = np.minimum(profile.weights[vetoed], 0)
    return Taste(profile, ignored, events)


def _weightless(nodes: Ints) -> Profile:
    return Profile(nodes, np.zeros(len(nodes), np.float32))


def _ignored(view: View, catalogue: Catalogue) -> dict[int, int]:
    recent = view.connection.execute(
        "SELECT article, times FROM shown WHERE last > ?", [time.time() - MEMORY]
    )
    return {node: times for article, times in recent if (node := catalogue.exact(article)) is not None}


def _empty(log: Log) -> SegueError:
    if log.audience != "private":
        return SegueError(f"{log.person} has shared nothing here. {remedies.SHARE}")
    whose = "The log" if log.person == DEFAULT_PERSON else f"The log of {log.person}"
    return SegueError(f"{whose} is empty. {remedies.FILL}")
