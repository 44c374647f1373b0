"""What people write for a rating, and for how far they got with something."""

import re
from collections.abc import Sequence

from segue.domains.ratings import USUAL_TOPS
from segue.errors import SegueError
from segue.log.events import Stance
from segue.vocabulary import fold

_STATUSES = {  # as `fold` spells them, in the order of trying
    Stance.DISLIKE: (
        "didn.?tfinish|dnf|abandon|gaveup|giveup|unfinished|n.?tfinish|stopped|dropped|^quit"
        "|notinterested|notforme|w(?:ont|illnot)read|never(?:read|again)"
        "|^dislike|^hate|^(?:bad|poor|awful|terrible|boring)$|^(?:thumbs?)?down$|👎|abgebrochen|abbandon|abgesetzt|брошен"
    ),
    Stance.WISH: (
        "^to(?:be)?(?:read|watch|see|play|listen|buy|do)|want|wish|watchlist|^plan|^tbr|backlog|queue|upnext"
        "|^un(?:read|watched|seen|played)|^not(?:yet|read|watched|seen|played|started)|^later"
        "|ungelesen|ungesehen|geplant|merkliste|wunsch|^a(?:lire|voir)|envie|pendiente|^por(?:leer|ver)"
        "|quiero|quero|^da(?:leggere|vedere)|^te(?:lezen|zien)|хочу|想[看读]"
    ),
    Stance.LIKE: "^(?:liked?|loved?|favou?rite|fave?|good|great|excellent|amazing|(?:thumbs?)?up$|👍|[❤♥])",
    Stance.SEEN: "^(?:meh|ok|okay|soso|average|fine|neutral)$",
    Stance.DID: (
        "^(?:re)?(?:read|watch|play|listen)|^seen|^current|finish|complete|^done|paused|onhold|progress|beaten"
        "|^gelesen|^gesehen|^(?:lu|vu)e?s?$|^termin|^leido|^vist[oa]|^lett[oi]|^lido|^gelezen|^gezien"
    ),
}
_YES = re.compile("(?:y|yes|true|1|x|ja|oui|si|sim|да|[✓✔✅☑].?)")
_NO = re.compile("(?:n|no|false|0|-1|nein|nee|non|nao|нет|[✗✘❌☐].?)")
_BLANK = re.compile(r"(?i)[-–—?/. ]*|n/?a|#n/a|nan|null|none|nr|tbd|unrated|not rated")
_NUMBER = r"\d+(?:[.,]\d+)?(?:e[+-]\d\d)?"
_RATING = re.compile(
    rf"(?i)(?P<value>{_NUMBER})? ?(?P<half>½)? ?"
    rf"(?:(?P<percent>%)|(?:/|out of|of|von|sur|de|su) ?(?P<top>{_NUMBER}))? ?(?:[★⭐*]|stars?|sterne?)?"
)
_DRAWN_STARS = re.compile(r"(?P<full>[★⭐🌟*]*)(?P<half>½|1/2|\.5)?(?P<empty>[☆✩]*)")
_GRADES = {"S": 1.0, "A": 0.9, "B": 0.7, "C": 0.5, "D": 0.3, "E": 0.2, "F": 0.1}
_GRADE_SIGNS = {"": 0.0, "+": 0.07, "-": -0.07}
_STATED_TOP = re.compile(r"(?<![\d.])(?:100|20|10|5)(?!\d)|(?:(?<=[/-])|(?<=of ))\d{1,3}\b")
STARS = 5  # the top of a scale, unless something shows another
_MOST = 0.95  # of the ratings, so that a slip such as 45 does not change the scale
_REACHED = 0.6  # of a scale: ratings that all lie below this may be on another


def stance_of(status: str | None) -> Stance | None:
    """What a shelf's name or a word such as `dropped` says, if anything."""
    word = fold(status or "")
    return next((stance for stance, words in _STATUSES.items() if re.search(words, word)), None)


def yes_or_no(cell: str | None) -> bool | None:
    word = re.sub(r"[.,]0+$", "", cell or "")
    word = word if word.startswith("-") else fold(word)
    return True if _YES.fullmatch(word) else False if _NO.fullmatch(word) else None


def is_blank(cell: str | None) -> bool:
    return bool(_BLANK.fullmatch(cell or ""))


def is_rating(cell: str) -> bool:
    """A number, or a word of praise or blame as opposed to a remark."""
    is_verdict = stance_of(cell) in (Stance.LIKE, Stance.SEEN, Stance.DISLIKE) and cell.count(" ") < 2
    return is_verdict or written_rating(cell) is not None


def written_rating(cell: str) -> tuple[float, float | None] | None:
    """The value in `4,5`, `8/10`, `80%`, `★★★½` or `B+`, and the top of its scale if it shows that."""
    cell = cell.replace("\ufe0f", "").replace("．", ".").strip()
    if (found := _RATING.fullmatch(cell)) and (found["value"] or found["half"]):
        top = 100 if found["percent"] else _number(found["top"]) or None
        return _number(found["value"]) + bool(found["half"]) / 2, top
    if cell and (found := _DRAWN_STARS.fullmatch(cell.replace(" ", ""))):
        value = len(found["full"]) + bool(found["half"]) / 2
        return value, len(found["full"] + found["empty"]) + bool(found["half"]) if found["empty"] else None
    if cell[:1] in _GRADES and cell[1:] in _GRADE_SIGNS:
        return min(1, _GRADES[cell[0]] + _GRADE_SIGNS[cell[1:]]), 1
    return None


def _number(text: str | None) -> float:
    return float((text or "0").replace(",", "."))


def scale_of(heading: str, cells: Sequence[str]) -> float:
    """The top rating, for cells that do not show it: as the heading says, or the usual one that fits."""
    if stated := _STATED_TOP.findall(heading):
        return max(map(float, stated)) or STARS
    ratings = list(filter(None, map(written_rating, cells)))
    bare = sorted(value for value, top in ratings if value and not top)
    shown = {top for _, top in ratings if top and top > 1}
    if len(shown) == 1 or not bare:
        return max(shown, default=STARS)
    high = bare[int(_MOST * len(bare))]
    top = next((top for top in USUAL_TOPS if high <= top), 0)
    if top == STARS and high > 1:
        return top
    # A mistyped number must not turn a few stars into as many dislikes.
    is_slip = top > 2 * STARS and bare[len(bare) // 2] <= STARS
    if high > _REACHED * top > 0 and not is_slip:
        return top
    problem = f"its ratings under {heading!r} go up to {high:g}, which does not show their scale."
    raise SegueError(problem, "unknown-scale", choices=[str(top) for top in USUAL_TOPS if top >= high])
