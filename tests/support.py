"""Small vocabularies, communities and catalogues with known answers."""

import json
from typing import NamedTuple

import numpy as np

from segue.domains import About, Catalogue, Draft, Item, Ratings, Shards
from segue.storage import Home, Ragged, Strings
from segue.vocabulary import Pages, Vocabulary, write_vocabulary


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def make_vocabulary(home, links, *, categories=(), redirects=(), disambiguation=()):
    """Write a vocabulary into a home. Links, categories and redirects are pairs of titles."""
    links, categories, redirects = list(links), list(categories), dict(redirects)
    sections = [place for place, target in enumerate(redirects.values()) if "#" in target]
    redirects = {source: target.partition("#")[0] for source, target in redirects.items()}
    titles = {t for link in links for t in link} | {a for a, _ in categories}
    titles = sorted(titles | set(redirects.values()) | set(disambiguation))
    names = sorted({name for _, name in categories})

    def places(values, among=titles):
        place = {value: number for number, value in enumerate(among)}
        return np.array([place[value] for value in values], np.int32)

    pages = Pages(
        titles,
        redirects=list(redirects),
        redirect_targets=places(redirects.values()),
        to_section=np.array(sections, np.int32),
        category_names=names,
        categories=(places(a for a, _ in categories), places((c for _, c in categories), names)),
        disambiguation=places(disambiguation),
    )
    with Home(home).edit() as edit, edit.write("vocabulary") as part:
        write_vocabulary(part, pages, [(places(s for s, _ in links), places(t for _, t in links))])
    return Vocabulary.open(home)


def make_draft(name, members, *, items=(), scale="likes", community="", kind=""):
    """A domain from `{user: [article, ...]}` or `{user: {article: rating}}`, plus any further `items`."""
    members = {user: r if isinstance(r, dict) else dict.fromkeys(r, 1) for user, r in members.items()}
    given = {item.name: item for item in (Item(i) if isinstance(i, str) else i for i in items)}
    names = sorted({article for rated in members.values() for article in rated} | set(given))
    place = {article: number for number, article in enumerate(names)}
    values = np.array([rated[a] for rated in members.values() for a in sorted(rated)], np.float32)
    rows = Ragged.of([sorted(place[a] for a in rated) for rated in members.values()])
    span = (float(values.min()), float(values.max())) if members else (0, 1)
    ratings = Shards([Ratings(Strings.of(members), rows, values, None, len(names), scale, span)])
    about = About(kind, community, scale, len(members), len(values))
    return Draft(name, [given.get(a, Item(a)) for a in names], about, ratings if members else None)


SCENES = ("Punk", "Jazz", "Folk")


def scenes_catalogue(home, *, community="", seed=0):
    """Films and music in three scenes, and books with no ratings.

    Items are named like `Punk films 3`. Each links to some of its scene's themes and to one hub, and
    each member likes items of one scene, so the right answer to a Punk like is other Punk items.
    """
    random = np.random.default_rng(seed)
    items = {d: {s: [f"{s} {d} {n}" for n in range(12)] for s in SCENES} for d in ("films", "music", "books")}
    links = [
        (item, target)
        for scenes in items.values()
        for scene, names in scenes.items()
        for item in names
        for target in ("United States", *(f"{scene} theme {n}" for n in random.choice(6, 3, replace=False)))
    ]
    categories = [(item, f"{s} works") for scenes in items.values() for s in scenes for item in scenes[s]]
    vocabulary = make_vocabulary(home, links, categories=categories)

    def draft(domain, members):
        likes = {
            f"u{n}": random.choice(items[domain][SCENES[n % 3]], 5, replace=False) for n in range(members)
        }
        listed = [Item(name, tags=[s.lower()]) for s in SCENES for name in items[domain][s]]
        return make_draft(
            domain, {u: a.tolist() for u, a in likes.items()}, items=listed, community=community
        )

    return Catalogue.of(vocabulary, [draft("films", 150), draft("music", 150), draft("books", 0)])


def write_scenes(folder):
    """`scenes_catalogue` as a user's tables: links.csv, films.csv and music.csv."""
    catalogue = scenes_catalogue(folder / "scenes")
    vocabulary = catalogue.vocabulary
    pairs = zip(*vocabulary.links_from.pairs(np.arange(len(vocabulary))), strict=True)
    lines = ["source,target", *(f"{vocabulary.title(a)},{vocabulary.title(b)}" for a, b in pairs)]
    (folder / "links.csv").write_text("\n".join(lines) + "\n")
    for name in ("films", "music"):
        domain = catalogue.domain(name)
        pairs = zip(*domain.ratings.whole().items.pairs(np.arange(domain.about.members)), strict=True)
        lines = ["user,article", *(f"u{user},{domain.names[item]}" for user, item in pairs)]
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
    return folder
