"""A vocabulary of a few films, and plain views of stored domains."""

from segue.domains.store import load_drafts
from segue.storage import Home
from segue.vocabulary import Vocabulary

_FILMS = {"The Matrix": 1999, "Dune (1984 film)": 1984, "Dune (2021 film)": 2021, "Up (2009 film)": 2009}
VOCABULARY = {
    "links": [(film, "Noir") for film in _FILMS] + [("Python", "Noir"), ("Queen (band)", "Noir")],
    "categories": [(film, f"{year} films") for film, year in _FILMS.items()],
    "redirects": {"Matrix": "The Matrix", "Matrix film": "The Matrix"},
}


def draft_of(home):
    (draft,) = load_drafts(Home(home).snapshot(), Vocabulary.open(home))
    return draft


def ratings_of(draft):
    """`{user: {article: value}}`"""
    ratings = draft.ratings.whole()
    values = iter(ratings.values.tolist())
    return {
        user: {draft.items[item].name: next(values) for item in ratings.items[member]}
        for member, user in enumerate(ratings.users)
    }
