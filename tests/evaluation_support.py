"""A catalogue with stars, times and attributes, for the evaluation's tests."""

from dataclasses import replace

import numpy as np
from support import SCENES, scenes_catalogue

from segue.domains import Ratings
from segue.storage import Ragged, Strings

DAY = 86_400


def rated_catalogue(home):
    """`scenes_catalogue` as one community, whose members each gave ten films stars over two years.

    A member gives 4 or 5 stars to eight films of their own scene, and 1 to two of another.
    """
    catalogue, random = scenes_catalogue(home, community="club"), np.random.default_rng(1)
    films = catalogue.domain("films")
    scenes = [[item for item, name in enumerate(films.names) if name.startswith(s)] for s in SCENES]
    members = [
        {item: random.integers(4, 6) for item in random.choice(scenes[n % 3], 8, replace=False)}
        | dict.fromkeys(random.choice(scenes[(n + 1) % 3], 2, replace=False), 1)
        for n in range(150)
    ]
    ratings = Ratings(
        Strings.of(f"u{n}" for n in range(150)),
        Ragged.of([sorted(rated) for rated in members]),
        np.array([rated[item] for rated in members for item in sorted(rated)], np.float32),
        (18_262 + random.integers(730, size=1500)) * DAY,  # 2020 and 2021
        len(films),
        "stars",
        (1, 5),
    )
    films = replace(
        with_ratings(films, ratings), attributes={f"u{n}": {"town": SCENES[n % 3]} for n in range(150)}
    )
    return catalogue.with_domains([films, catalogue.domain("music"), catalogue.domain("books")])


def with_ratings(domain, ratings):
    return replace(domain.with_ratings(ratings), about=replace(domain.about, scale=ratings.scale))


def everything(catalogue):
    """All that a strategy could learn of a catalogue's communities, in a form that can be compared."""
    rated = ((d, d.ratings.whole()) for d in catalogue.domains.values() if d.ratings is not None)
    return [
        (list(r.users), r.matrix().toarray().tolist(), d.likes.tolist(), d.about, d.attributes)
        for d, r in rated
    ]
