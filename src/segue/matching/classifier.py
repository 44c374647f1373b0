"""Whether an item or an article is of a kind, by the surest evidence that there is for it."""

import re
from functools import cache, cached_property, lru_cache
from itertools import takewhile

from segue.matching.clues import ENOUGH, RULED_OUT, Clue
from segue.matching.definitions import Definition, definition_in
from segue.matching.kinds import YEAR, announces, is_built_in, kind_of, usual_qualifiers
from segue.matching.known import Entity, Known
from segue.matching.typical import WHOLE_PAGE, Examples, TypicalLinks, TypicalWords
from segue.text import after_last
from segue.vocabulary import without_qualifier

_LABELLED = 5  # points, where a qualifier, an infobox, a description or a category names the kind
_FITTING_QUALIFIER = Clue(_LABELLED, "its qualifier fits")
_FITTING_CATEGORIES = Clue(_LABELLED, "its categories fit")
_OTHER_QUALIFIER = Clue(RULED_OUT, "its qualifier names another kind")
_WORK_LIKE = re.compile(r"(?:The|An?) \S|.* (?:of|the|and|in|to|an?|for|on|with) |.*(?:'s|[:!?])(?: |$)")
_MUCH_LINKED = {"music": 60, "book": 40, "": 20}  # by kind: more links than lead to most of its titles
_FEW_LINKS = 4
_NAMED_AFTER_SONGS = ("film", "tv", "book")  # whose pages cite the same reviews and prizes as a song's
_WORTH_A_LOOK = 1.5  # the points from which the pages that link to an article may tip the scales


class Classifier:
    def __init__(self, known: Known) -> None:
        self._known = known
        self._vocabulary = known.vocabulary
        examples = Examples(known.vocabulary)
        self._links = TypicalLinks(known.vocabulary, examples)
        self._words = TypicalWords(known.vocabulary, examples)
        self.definition = lru_cache(1 << 12)(self._read_definition)
        self._category_name = cache(known.vocabulary.category_names.__getitem__)

    @cached_property
    def is_silent(self) -> bool:
        """Whether nothing could show a plain title's kind, as in a small table of links alone."""
        return not (self._known.kinds or len(self._vocabulary.category_names) or self._links.has_examples)

    def category_years(self, article: int, kind: str) -> list[int]:
        """The years of its categories that are of this kind, such as `1995 films`."""
        # Categories are in order of name, so those that begin with a year come before any word.
        names = map(self._category_name, self._vocabulary.categories[article].tolist())
        numbered = takewhile(lambda name: name < "A", names)
        dated = (name for name in numbered if YEAR.match(name) and not name.endswith("endings"))
        return [int(name[:4]) for name in dated if (announces(name, kind) if kind else kind_of(name))]

    def judge(self, entity: Entity, kind: str, *, guess: bool) -> Clue:
        """For an entity that no domain lists as this kind."""
        article, qualifier = entity.article, entity.qualifier
        if qualifier and article is not None and announces(qualifier, kind):
            return self._by_qualifier(article, qualifier, kind)
        if entity.listed and (as_item := _as_other_item(entity, kind)):
            return as_item
        assert article is not None
        if qualifier and is_built_in(kind) and kind_of(qualifier):
            return _OTHER_QUALIFIER
        if labelled := self._by_labels(article, kind):
            return labelled
        if is_built_in(kind) and self._vocabulary.generic[article]:
            return Clue(RULED_OUT, "a date or a list")
        if kind != "music" and after_last(qualifier, " ").islower():  # artists' qualifiers are endless
            return _OTHER_QUALIFIER
        if entity.listed and not qualifier and any(kind.endswith(one.kind) for one in entity.listed):
            return Clue(ENOUGH + 1, "an item of a wider kind")
        if not guess:  # learning a kind's links takes longer than someone who is typing should wait
            return Clue(ENOUGH - bool(qualifier), "nothing shows its kind")
        return self._by_guess(article, without_qualifier(entity.name), qualifier, kind)

    def _read_definition(self, article: int) -> Definition | None:
        description, text = self._vocabulary.description(article), self._vocabulary.text(article)
        return definition_in(description, text) if description or text else None

    def _by_qualifier(self, article: int, qualifier: str, kind: str) -> Clue:
        """`Heat (Goldman novel)` or `Heat (manga)` hints at other books, which a vocabulary may lack."""
        if kind == "book" and qualifier not in usual_qualifiers(kind) and self._known.is_bare(article):
            return Clue(ENOUGH - 0.1, "other books may have this name")
        return _FITTING_QUALIFIER

    def _by_labels(self, article: int, kind: str) -> Clue | None:
        """By its infobox, its definition or its categories, if those say anything."""
        if by_infobox := self._vocabulary.kinds(article):
            if kind in by_infobox:
                return Clue(_LABELLED, "its infobox fits")
            if is_built_in(kind) and all(map(is_built_in, by_infobox)):
                return Clue(RULED_OUT, f"its infobox is of another kind: {by_infobox[0]}")
        definition = self.definition(article)
        if definition and definition.announces(kind):
            return Clue(_LABELLED, "its description fits")
        if labelled := self._by_categories(article, kind):
            return labelled
        if definition and definition.is_telling and is_built_in(kind):
            return Clue(RULED_OUT, "its description does not fit")
        return None

    def _by_categories(self, article: int, kind: str) -> Clue | None:
        """Those that fit must be no fewer than those that tell otherwise. Singers also act and write."""
        if not (categories := self._vocabulary.categories[article].tolist()):
            return None
        fitting, others = 0, []
        for name in map(self._category_name, categories):
            if not announces(name, kind):
                others.append(name)
            elif 2 * (fitting := fitting + 1) >= len(categories) or kind == "music":
                return _FITTING_CATEGORIES
        contrary = sum(map(_is_telling, others))
        if fitting >= max(contrary, 1):
            return _FITTING_CATEGORIES
        return Clue(RULED_OUT, "its categories do not fit") if contrary or len(categories) >= 3 else None

    def _by_guess(self, article: int, name: str, qualifier: str, kind: str) -> Clue:
        """With no label to go by: its links, its words, and how likely its name is to mean something else."""
        points = (
            _distinctiveness(name, kind) - 2 * bool(qualifier) + 0.7 * self._words.log_odds(article, kind)
        )
        if (definition := self.definition(article)) and not (definition.year or definition.is_credited):
            points -= 2  # it is something else, such as a city
        links = self._vocabulary.links_from[article]
        log_odds = self._links.log_odds(links, kind)
        if log_odds is None:  # with no links of its own, a much-linked title is seldom a work's
            points -= len(self._vocabulary.links_to[article]) > _MUCH_LINKED.get(kind, _MUCH_LINKED[""])
        else:
            if log_odds > 0 and len(links) >= WHOLE_PAGE and kind in _NAMED_AFTER_SONGS:
                log_odds -= max((self._links.log_odds(links, "song") or 0) - log_odds, 0)
            points += 2 * log_odds - 0.5 * (kind != "book" or len(links) >= _FEW_LINKS)
        # Films keep company with the people and places that they are named after, so it says nothing of them.
        if kind != "film" and _WORTH_A_LOOK <= points < ENOUGH:
            points += 3 * self._links.inlink_share(article, kind) - 0.15
        note = "its links or words fit" if points >= ENOUGH else "nothing shows its kind"
        return Clue(min(max(points, RULED_OUT), ENOUGH + 1), note)


def _as_other_item(entity: Entity, kind: str) -> Clue | None:
    """What follows from the domains that do list it. With no article, that is all there is to go by."""
    others = [one.kind for one in entity.listed if not kind.endswith(one.kind)]  # `board game` is a `game`
    is_other_kind = any(map(is_built_in, others))
    if kind == "tv" and "film" in others:  # film catalogues list miniseries, which their year shows
        return Clue(-0.5, "a known film item")
    if is_other_kind and is_built_in(kind):
        return Clue(RULED_OUT, f"a known {others[0]} item")
    if entity.article is None:
        return Clue(RULED_OUT if is_other_kind else ENOUGH, "an item of this name")
    return None


def _is_telling(category: str) -> bool:
    """Whether a category says what its articles are, as `1950 births` does and `Sand` does not."""
    return category.endswith((" births", " people")) or bool(kind_of(category))


def _distinctiveness(name: str, kind: str) -> float:
    """Points for a name that is unlikely to be the name of anything else."""
    words = name.split()
    if len(words) == 1:
        return 2 if kind == "music" else 2.4
    if all(map(str.islower, words[1:])):
        return 1  # Wikipedia writes the names of plain things in sentence case
    if kind != "music" and (len(words) > 3 or _WORK_LIKE.match(name)):
        return 3.5
    return 2.9  # it may be a person or a place
