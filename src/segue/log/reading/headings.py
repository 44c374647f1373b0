"""The headings that people give the columns of their own sheets."""

import re
from collections.abc import Sequence

from segue.storage.tables import File
from segue.vocabulary import fold

# Each field's headings as `fold` spells them, the surest first. A field is followed by the kind of work
# that those headings imply, if any.
_HEADINGS = [
    ("title", "film", "(?:movie|film|pelicula|filme|фильм|映画|电影|영화)s?(?:title|name|titel)?|filmen"),
    (
        "title",
        "book",
        "(?:book|novel|livre|libro|livro|roman|книга|书名)s?(?:title|name)?|buch(?:titel)?|bucher|boek(?:en)?",
    ),
    ("title", "board game", "(?:boardgame|brettspiel)[se]?(?:title|name)?"),
    ("title", "game", "(?:(?:video)?game|spiel|jeu|juego|jogo|gioco|игра)[sex]?(?:title|name)?"),
    ("title", "track", "(?:track|song|lied|chanson|cancion|canzone)s?(?:title|name)?"),
    (
        "title",
        "",
        "titles?|titel|titre|titulo|titolo|tytu[lł]|tittel|nazev|название|タイトル|題名|标题|片名|제목",
    ),
    ("title", "album", "(?:album|альбом)s?(?:title|name)?"),
    ("title", "series", "(?:(?:tv)?(?:shows?|series?)|anime|сериал)(?:title|name)?"),
    ("title", "", "(?:english|original)title|name|nom|nombre|nome|naam|namn|nazwa|work|item|what"),
    (
        "creator",
        "book",
        "(?:author|autore?|auteur|autorin|forfattare|автор|著者|作者)s?(?:name)?|writer|writtenby",
    ),
    (
        "creator",
        "film",
        "directors?|directedby|regie|regisseur|regista|realisateur|diretor|re[zż]yser|режисс.р|監督|导演",
    ),
    (
        "creator",
        "music",
        "(?:artist[ae]?|band|interprete?|kunstler|artiest|исполнитель|歌手)s?(?:names?)?|albumartist",
    ),
    ("creator", "", "creators?|by|developer|designer|composer"),
    (
        "year",
        "",
        "(?:release|publication|original|movie|film)year|year(?:of)?(?:released?|publi\\w+)|erscheinungsjahr",
    ),
    ("year", "", "year|jahr|annee|anno|ano|jaar|ar|rok|год|年|年份|released?|releasedate|published"),
    (
        "opinion",
        "",
        "(?:my|your|our|personal|meine|ma|mi|моя)(?:rating|score|stars|grade|bewertung|note|nota|оценка)",
    ),
    (
        "opinion",
        "",
        "(?:star|user|book|movie|film|overall)?(?:rating|score)s?|stars?|[★⭐]+.?|grade|marks?|tier|bewertung",
    ),
    (
        "opinion",
        "",
        "wertung|sterne|punkte|etoiles|puntuacion|valoracion|calificacion|estrellas|voto|valutazione",
    ),
    ("opinion", "", "avaliacao|cijfer|beoordeling|betyg|ocena|hodnoceni|оценка|рейтинг|評価|评分|평점"),
    ("liked", "", "liked?(?:it)?|loved?|enjoyed|favou?rite|fave?|recommend(?:ed)?|wouldrecommend"),
    (
        "date",
        "book",
        "(?:date|year|last|when)read|read(?:on|date)|gelesenam|lule|datedelecture|fechadelectura",
    ),
    ("date", "", "(?:date|year|last|when)(?:watched|seen|viewed|played|listened|finished|completed|rated)"),
    (
        "date",
        "",
        "(?:watch(?:ed)?|seen|viewed|played|finish(?:ed)?|completed|end)(?:on|at|date)|gesehenam|vule",
    ),
    ("date", "", "date|when|timestamp|datetime|utctime|datum|fecha|data|dato|дата|日付|日期|날짜"),
    ("added", "", "dateadded|added(?:on|at)?|datestarted|start(?:ed|date)"),
    ("status", "", "(?:read(?:ing)?|watch)?status|shelf|shelves|state|estado|statut|stato|статус"),
    ("done", "", "watched|seen|read|played|finished|completed|done|gesehen|gelesen|vu|lu|visto|leido|letto"),
    ("repeats", "", "plays|playcount|scrobbles|times(?:watched|seen|read|played)|readcount|viewings"),
    ("kind", "", "kind|(?:media|title)?type|medium|media|typ|art|tipo|тип|category|format"),
    ("tags", "", "tags?"),
    ("imdb", "", "imdb(?:id|link|url)|const"),
    ("isbn", "", "isbn13|isbn(?:10)?"),
]
_ASIDE = re.compile(
    r"(?i)\(.*|\[.*|\s*(?:out of|von|sur|/|\b[01] ?(?:-|–|to))? ?(?<!\d)(?:5|10|20|100)\s*$"
    r"|\s*(?:out of|/) ?\d+$"
)
_KINDS = {
    "board game": "boardgame|brettspiel|tabletop",
    "game": "(?:video)?game|spiel|jeu|juego|gioco",
    "series": "tv$|tv(?:show|series|mini)|television|show|(?:mini)?serie|anime$|сериал",
    "film": "(?:tv|feature)?(?:film|movie)|documentary|pelicula|cinema|dvd|bluray|фильм",
    "book": "(?:e|audio)?book|novel|buch|bucher|livre|libro|livro|boek|roman$|manga|paperback|hardcover|книг",
    "album": "album|lp$|ep$|vinyl|record",
    "track": "track|song|single",
    "artist": "musi[ckq]|artist|band",
}


def identify(header: Sequence[str]) -> dict[str, str]:
    """The heading of each field that a header has. With only artists, they are the titles."""
    keys = {heading: _key(heading) for heading in header if heading}
    fields: dict[str, str] = {}
    for field, _, words in _HEADINGS:
        found = (heading for heading, key in keys.items() if re.fullmatch(words, key))
        if field not in fields and (heading := next(found, "")):
            fields[field] = heading
            del keys[heading]
    if "title" not in fields and implied_kind(fields.get("creator", "")) == "music":
        fields["title"] = fields.pop("creator")
    return fields


def guessed_fields(file: File) -> dict[str, str]:
    """Those of the first line that is most like a header. A row that says `Film` also holds numbers."""
    wide = (
        row for row in file.first_rows if sum(map(bool, row)) > 1 and not any(map(str.isdecimal, row[1:]))
    )
    return max(map(identify, wide), key=len, default={})


def implied_kind(*headings: str) -> str:
    """The kind of work that the first telling one of these headings goes with."""
    keys = map(_key, headings)
    return next(
        (kind for key in keys for _, kind, words in _HEADINGS if kind and re.fullmatch(words, key)), ""
    )


def kind_named(word: str) -> str:
    """The kind of event for a word such as `Movie`, `novels` or `Série`, if any."""
    return next((kind for kind, words in _KINDS.items() if re.match(words, fold(word))), "")


def _key(heading: str) -> str:
    """`Rating (1-5)`, `rating /10` and `RATING` are one heading."""
    return fold(_ASIDE.sub("", heading).strip() or heading)
