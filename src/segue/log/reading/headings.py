"""The headings that people give the columns of their own sheets. All patterns are as `fold` spells words."""

import re
from collections.abc import Sequence

from segue.storage.tables import File
from segue.vocabulary import fold

_WORKS = {
    "film": "movie|filme?n?|pelicula|фильмы?|映画|电影|영화",
    "book": "book|novel|buch|bucher|livre|libr[oi]|livro|boek(?:en)?|roman|книг[аи]|书名",
    "board game": "boardgame|brettspiele?",
    "game": "(?:video)?game|spiele?|jeux?|juego|jogo|gioco|игр[аы]",
    "track": "track|song|lied|chanson|cancion|canzone",
    "album": "album|альбом",
    "series": "(?:tv)?(?:show|serien?)|anime|сериал",
}
_FORMS = {  # what else a cell may say for a kind
    "film": "(?:tv|feature|short)(?:film|movie)|documentary|cinema|dvd|bluray",
    "book": "(?:e|audio)book|manga|paperback|hardcover|kindle",
    "album": "lp|ep|vinyl|record",
    "series": "tv|television|(?:tv)?miniserie",
    "artist": "musi(?:c|k|que|ca)|artist|band",
}
_MAKERS = {
    "book": "autore?|author|auteur|autorin|writer|writtenby|forfattare|автор|著者|作者",
    "film": "director|directedby|regie|regisseur|regista|realisateur|diretor|rezyser|режиссер|監督|导演",
    "music": "artist[ae]?|band|interprete?|kunstler|artiest|исполнитель|歌手|albumartist",
}
_READ_ON = "(?:date|year|last|when)read|read(?:on|date)|gelesenam|lule|datedelecture|fechadelectura"
_TITLES = {kind: f"(?:{nouns})s?(?:title|name|titel)?" for kind, nouns in _WORKS.items()}
_CREATORS = {kind: f"(?:{nouns})s?(?:names?)?" for kind, nouns in _MAKERS.items()}
_HEADINGS = {  # by field, the surest first
    "title": [
        "titles?|titel|titre|titulo|titolo|tytu[lł]|tittel|nazev|название|タイトル|題名|标题|片名|제목",
        *_TITLES.values(),
        "(?:english|original)title|name|nom|nombre|nome|naam|namn|nazwa|work|item|what",
    ],
    "creator": [*_CREATORS.values(), "creators?|by|developer|designer|composer"],
    "year": [
        r"(?:release|publication|original\w*|movie|film)year|year(?:of)?(?:released?|publi\w+)",
        "year|(?:erscheinungs)?jahr|annee|anno|ano|jaar|ar|rok|год|年|年份|released?|releasedate|published",
    ],
    "opinion": [
        "(?:my|your|our|personal|meine|ma|mi|моя)(?:rating|score|stars|grade|bewertung|not[ea]|оценка)",
        "(?:star|user|book|movie|film|overall)?(?:rating|score)s?|stars?|[★⭐]+.?|grade|marks?|tier",
        "(?:be)?wertung|sterne|punkte|etoiles|puntuacion|valoracion|calificacion|estrellas|voto|valutazione",
        "avaliacao|cijfer|beoordeling|betyg|ocena|hodnoceni|оценка|рейтинг|評価|评分|평점",
    ],
    "liked": ["liked?(?:it)?|loved?|enjoyed|favou?rite|fave?|(?:would)?recommend(?:ed)?"],
    "date": [
        _READ_ON,
        "(?:date|year|last|when)(?:watched|seen|viewed|played|listened|finished|completed|rated)",
        "(?:watch(?:ed)?|seen|viewed|played|finish(?:ed)?|completed|end)(?:on|at|date)|gesehenam|vule",
        "date|when|timestamp|datetime|utctime|datum|fecha|data|dato|дата|日付|日期|날짜",
    ],
    "added": ["dateadded|added(?:on|at)?|datestarted|start(?:ed|date)"],
    "status": ["(?:read(?:ing)?|watch)?status|shelf|shelves|state|estado|statut|stato|статус"],
    "done": ["watched|seen|read|played|finished|completed|done|gesehen|gelesen|vu|lu|visto|leido|letto"],
    "repeats": ["plays|playcount|scrobbles|times(?:watched|seen|read|played)|readcount|viewings"],
    "kind": ["kind|(?:media|title)?type|medium|media|typ|art|tipo|тип", "category|format"],
    "tags": ["tags?"],
    "imdb": ["imdb(?:id|link|url)|const"],
    "isbn": ["isbn13", "isbn(?:10)?"],
}
_IMPLIED = [*_TITLES.items(), *_CREATORS.items(), ("book", f"{_READ_ON}|read")]
_ASIDE = re.compile(
    r"(?i)[(\[].*|(?:(?:out of|von|sur|/) ?\d+|(?:\b[01] ?(?:-|–|to) ?)?(?<!\d)(?:5|10|20|100))$"
)
_LONGEST = 100


def identify(header: Sequence[str]) -> dict[str, str]:
    """The heading of each field that a header has. With only artists, they are the titles."""
    keys = {heading: _key(heading) for heading in header if heading}
    fields: dict[str, str] = {}
    for field, patterns in _HEADINGS.items():
        found = (heading for words in patterns for heading, key in keys.items() if re.fullmatch(words, key))
        if heading := next(found, ""):
            fields[field] = heading
            del keys[heading]
    if "title" not in fields and implied_kind(fields.get("creator", "")) == "music":
        fields["title"] = fields.pop("creator")
    return fields


def guessed_fields(file: File) -> dict[str, str]:
    """Those of the first line that is most like a header. A row that says `Film` also holds numbers."""
    wide = (row for row in file.first_rows if sum(map(bool, row)) > 1)
    return max((identify(row) for row in wide if not any(map(str.isdecimal, row[1:]))), key=len, default={})


def implied_kind(*headings: str) -> str:
    """The kind of work that the first telling one of these headings goes with."""
    keys = map(_key, headings)
    return next((kind for key in keys for kind, words in _IMPLIED if re.fullmatch(words, key)), "")


def kind_named(word: str) -> str:
    """The kind of event for a word such as `Movie`, `novels` or `Série`, if any."""
    named = (*_WORKS.items(), *_FORMS.items())
    return next((kind for kind, words in named if re.fullmatch(f"(?:{words})s?", fold(word))), "")


def _key(heading: str) -> str:
    """`Rating (1-5)`, `rating /10` and `RATING` are one heading."""
    return fold(_ASIDE.sub("", heading[:_LONGEST]).strip() or heading)
