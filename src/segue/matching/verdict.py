"""From scored candidates to a match: which is best, whether it leads clearly, and which items it may be."""

import math
import re
from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from segue.matching.evidence import Candidate, Sought
from segue.matching.kinds import REMADE, is_minor_form, kind_of, usual_qualifiers
from segue.matching.known import Entity, Known, Popularity
from segue.matching.names.people import is_same_person
from segue.matching.names.spellings import REWORDED
from segue.matching.records import MOST_CANDIDATES, Match
from segue.vocabulary import Vocabulary, fold

MAY_WELL_BE = 2  # the points from which an item is not recommended to someone who has named it
_OUTDONE = 9  # points: the gap between the right creator and a wrong one
_TOLD_APART = 3.5  # points: less than brackets give, as in `The Office (U.S.)`
_CLEAR_LEAD = 0.8  # in points
_BETTER_KNOWN = 3  # times: the lead in popularity that is worth a clear lead in points
_WELL_LINKED = 5  # incoming links that show a title to be in use
_FEW_LINKS = 100  # an article with fewer, linked with two works, ties them together
_FRANCHISE = re.compile(r"\bfranchise\b")
_POINTS = attrgetter("points")


def decide(text: str, found: list[Candidate], known: Known, sought: Sought) -> Match:
    """The best candidate is the match if it has enough points, and no rival comes close."""
    if not found:
        return Match(text, "none", reason="no article has this name")
    found = [one for one in found if not (one.penalty and _is_bare_redirect(one, found, known))]
    found.sort(key=_POINTS)
    plausible = list({one.entity.node: one for one in found if one.points >= 0}.values())
    if not plausible:
        return Match(text, "none", reason=f"not {found[-1].entity.name}: {found[-1].reason}")
    needed = sought.needed
    if len(plausible) > 1:
        ranks = _ranks(plausible, _favoured(found, known, sought), known, sought)
        plausible.sort(key=lambda one: (one.points < needed, -ranks[one.entity.node], one.entity.name))
    first = plausible[0]
    same = _items_meant(plausible, sought) if known.kinds else []
    passing = [one for one in plausible if one.points >= needed]
    # With no kind to go by, an item's other namesakes are too many to be worth a mention.
    shown = [one for one in passing if one.listed] if first.listed and not sought.kind else []
    titles = tuple([one.entity.name for one in (shown or plausible)[:MOST_CANDIDATES]])
    if not passing:
        return Match(text, "doubtful", reason=first.reason, candidates=titles, same=_nodes(same))
    best, rival = _best_and_rival(passing, ranks, known, sought) if len(passing) > 1 else (first, None)
    if rival:
        same += [one for one in (best, rival) if one.listed]
        return Match(text, "doubtful", reason="several articles fit", candidates=titles, same=_nodes(same))
    if best.listed:  # someone who names a film has not named the novel
        same = [best, *(one for one in same if one.listed and one.listed.kind == best.listed.kind)]
    name, node = best.entity.name, best.entity.node
    return Match(text, "matched", name, node, best.reason, titles, _nodes(same), best.points, best.section)


def _best_and_rival(
    passing: list[Candidate], ranks: dict[int, float], known: Known, sought: Sought
) -> tuple[Candidate, Candidate | None]:
    """The best of some ranked candidates, and any rival that is too close to it and is another thing."""
    if sought.is_forgiving and not (sought.kind or sought.year or sought.brackets):
        for candidate in passing:
            if _is_franchise(candidate, known.vocabulary):
                return candidate, None
    best, *rivals = passing
    lead = ranks[best.entity.node]
    for rival in rivals:
        if lead - ranks[rival.entity.node] >= _CLEAR_LEAD - 1e-9:
            break
        if _is_renamed(best, rival, sought.kind):
            if fold(best.entity.name) != fold(rival.entity.name):
                best = max(best, rival, key=_POINTS)
        elif whole := _wholly_named(best, passing):
            return whole, None
        elif not _is_adapted(best, rival, known.vocabulary):
            return best, rival
    return best, None


def _is_bare_redirect(candidate: Candidate, others: list[Candidate], known: Known) -> bool:
    """Whether it is a mere redirect, as a bare `MacBeth` is beside the much linked `Macbeth`."""
    entity = candidate.entity
    if entity.listed or not known.is_bare(entity.node):
        return False
    twins = (one.entity for one in others if not one.penalty and fold(one.entity.name) == fold(entity.name))
    return any(
        known.popularity(twin).links >= _BETTER_KNOWN * known.popularity(entity).links for twin in twins
    )


def _favoured(found: list[Candidate], known: Known, sought: Sought) -> list[Entity]:
    """The items that stand above articles. One of no known year yields to a work of the year that was typed.

    That is, if it is of another kind, as the band is for `Chicago (2002)`, or if it has been remade.
    """
    works = [(kind_of(one.entity.qualifier), one.dated) for one in found if one.year and not one.penalty]
    dated = {kind for kind, is_dated in works if is_dated and kind in known.kinds and not sought.kind}
    return [
        one.entity
        for one in found
        if one.listed
        and one.points >= 0
        and (one.year or not dated or (one.listed.kind in dated and (one.listed.kind, False) not in works))
    ]


def _ranks(
    candidates: list[Candidate], items: list[Entity], known: Known, sought: Sought
) -> dict[int, float]:
    """By node: the points, and what else sets a candidate above namesakes that fit as well."""
    measures = _shared_measure(list(map(known.popularity, items)), sought) if items else ()
    popularity = {item.node: own for item, own in zip(items, measures, strict=True)}
    ranks = {}
    for candidate in candidates:
        node = candidate.entity.node
        if node in popularity:
            # An item stands above an article. Popularity is capped, so that it never outweighs a year.
            relative = max(popularity[node] / max(popularity.values()), _BETTER_KNOWN**-2)
            standing = 5 + 3 * candidate.dated + _CLEAR_LEAD * math.log(relative, _BETTER_KNOWN)
            ranks[node] = candidate.points + standing
        else:
            is_text_alone = candidate.dated and _is_text_alone(candidate, candidates, known)
            ranks[node] = candidate.points + _standing(candidate, known, sought.kind) - 4 * is_text_alone
    return ranks


def _is_text_alone(candidate: Candidate, others: list[Candidate], known: Known) -> bool:
    """Whether it has no links, and a namesake has: texts and links may know one article by two titles."""
    articles = (one.entity.article for one in others if one.penalty < 1)
    has_twin = any(article is not None and len(known.vocabulary.links_from[article]) for article in articles)
    return has_twin and not known.popularity(candidate.entity).links


def _shared_measure(figures: list[Popularity], sought: Sought) -> Sequence[float]:
    """The best measure that some items share: views, then likes, then links."""
    views, shares = [one.views for one in figures], [one.share for one in figures]
    if all(views) and (sought.is_forgiving or sought.kind not in REMADE):
        return views
    if all(views) and not all(shares):  # a remake is the more read today, whichever an export meant
        return [count**0.01 for count in views]  # enough to order a tie, and never to settle it
    return shares if any(shares) else [one.links + 1 for one in figures]


def _standing(candidate: Candidate, known: Known, kind: str) -> float:
    vocabulary = known.vocabulary
    article, qualifier = candidate.entity.article, candidate.entity.qualifier
    if article is None:
        return 0
    views, _, links = known.popularity(candidate.entity)
    # Wikipedia gives the shortest title to the subject that most readers mean.
    primary = 1.2 if not qualifier else 0.9 if qualifier in usual_qualifiers(kind) else 0
    # In a partial vocabulary, a title with no links of its own is often a redirect in disguise.
    is_specific = not primary and len(vocabulary.links_to[article]) >= _WELL_LINKED
    whole = 2 * bool(kind and (len(vocabulary.links_from[article]) or is_specific))
    remake = 2 * (candidate.dated and links > 2)  # which has to beat an original of unknown year
    adaptation = 3 * (is_minor_form(qualifier) if kind == "book" else qualifier.endswith("soundtrack"))
    return primary + whole + remake - adaptation + 0.3 * math.log((1 + links) * (1 + views))


def _items_meant(candidates: list[Candidate], sought: Sought) -> list[Candidate]:
    """The items that fit, less those that another outdoes by its spelling, its creator or its year."""
    items = [c for c in candidates if c.entity.listed and c.points >= MAY_WELL_BE]
    if not items:
        return []
    best = max(items, key=lambda candidate: (candidate.points, -candidate.year))
    # `Star Wars` begins many titles, and means the first of them.
    by_year = best.dated or (best.year and best.penalty >= 2)

    gap = _TOLD_APART if sought.brackets and not sought.query.creator else _OUTDONE

    def is_outdone(item: Candidate) -> bool:
        creators = [one.listed.creator for one in (item, best) if one.listed and one.listed.kind == "book"]
        if len(creators) == 2 and not item.penalty and is_same_person(*creators):
            return False  # another edition
        if by_year and item.year not in (0, best.year):
            return True
        if item.penalty == REWORDED and item.dated and item.listed and item.listed.creator and best.listed:
            return not is_same_person(item.listed.creator, best.listed.creator)  # or it is another edition
        return item.penalty > best.penalty + 1 or item.points < best.points - gap

    return [item for item in items if not is_outdone(item)]


def _nodes(candidates: list[Candidate]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(candidate.entity.node for candidate in candidates)) if candidates else ()


def _is_franchise(candidate: Candidate, vocabulary: Vocabulary) -> bool:
    """Someone who types `batman` means all of it, and not the one film that has no more to its title."""
    entity = candidate.entity
    is_plain = candidate.penalty < 1 and entity.qualifier in ("", "franchise")
    return (
        is_plain
        and entity.article is not None
        and bool(_FRANCHISE.search(vocabulary.description(entity.article)))
    )


def _wholly_named(best: Candidate, passing: list[Candidate]) -> Candidate | None:
    """The article that has the whole name, where the items that tie only begin with it: `Call of Duty`."""
    whole = (candidate for candidate in passing if candidate.penalty < 1 and not candidate.listed)
    return next(whole, None) if best.listed and best.penalty >= 2 else None


def _is_renamed(first: Candidate, second: Candidate, kind: str) -> bool:
    """Whether two candidates are one subject: without redirects, a renamed article is there twice."""
    if first.listed and second.listed and 0 != first.year != second.year != 0:
        return False
    if fold(first.entity.name) == fold(second.entity.name):
        return True
    shorter, longer = sorted((first.entity.qualifier, second.entity.qualifier), key=len)
    if not shorter and longer in usual_qualifiers(kind):  # two films would be told apart by their years
        return True
    return (first.dated or second.dated) and longer.endswith(shorter) and longer.count(" ") <= 1


def _is_adapted(first: Candidate, second: Candidate, vocabulary: Vocabulary) -> bool:
    """Whether two items are one work in two media, such as a novel and its film."""
    one, other = first.entity.article, second.entity.article
    if not (first.listed and second.listed) or first.listed.kind == second.listed.kind:
        return False
    if one is None or other is None:
        return False
    common = np.intersect1d(vocabulary.neighbours(one), vocabulary.neighbours(other))
    return vocabulary.linked(one, other) or bool((vocabulary.degree(common) < _FEW_LINKS).any())
