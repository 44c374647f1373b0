"""Anyone's own sheet or list: read as it was meant, or asked about before anything is stored."""

import io
import json
import random

import pytest
import xlsxwriter

from segue import SegueError
from segue.log import Event, Options, Precision, Stance
from segue.log.events import iso_time
from segue.log.lists import write_list
from segue.log.previewing import preview

UNKNOWN_FILMS = "Title,Year,Rating\nThe Ninth Ferry,1971,4\nÉté à Vierzon,1980,2\n"


def facts(log, *fields):
    def value(event, field):
        return (
            event.time and iso_time(event.time, Precision.DAY) if field == "date" else getattr(event, field)
        )

    return [tuple(value(event, field) for field in fields) for event in log.events()]


def refusal(add, *file, **options):
    with pytest.raises(SegueError) as refused:
        add(*file, **options)
    return refused.value


@pytest.mark.parametrize(
    "header",
    [
        "Title,Year,Rating,Date",
        "Movie,Release Year,My Rating (1-5),Date Watched",
        "film_title,released,stars,watched_on",
        "Name,Year,Score /5,Watched",
        "Titel,Jahr,Bewertung,Gesehen am",
        "Titre,Année,Note,Vu le",
        "Película,Año,Puntuación,Fecha",
        "Название,Год,Оценка,Дата",
        "My films\n\nTitle,Year,Sam's rating,When",
    ],
)
def test_the_headings_that_people_use(header, add, log):
    add("mine.csv", f"{header}\nHeat,1995,5,2024-01-13\nTitanic,1997,1,2024-01-14\n")
    assert facts(log, "kind", "title", "year", "rating", "date") == [
        ("film", "Heat", 1995, 1.0, "2024-01-13"),
        ("film", "Titanic", 1997, 0.2, "2024-01-14"),
    ]


@pytest.mark.parametrize(
    ("heading", "best", "worst"),
    [
        ("Rating", "9", "2"),
        ("Rating", "90", "20"),
        ("Note", "18", "4"),
        ("Rating", '"4,5"', "1"),
        ("Rating", "9/10", "1 out of 5"),
        ("Rating", "90%", "20%"),
        ("Rating", "★★★★½", "★☆☆☆☆"),
        ("Rating", "4.5 stars", "⭐"),
        ("Grade", "A", "E"),
        ("Rating out of 50", "45", "10"),
    ],
)
def test_the_scale(heading, best, worst, add, log):
    add("mine.csv", f"Film,{heading}\nHeat,{best}\nTitanic,{worst}\n")
    assert facts(log, "rating") == [(0.9,), (0.2,)]


def test_a_slip_does_not_change_the_scale(add, log):
    rows = "".join(f"Film {number},4\n" for number in range(30))
    (export,) = add("mine.csv", f"Film,Rating\n{rows}Heat,45\n", force=True).exports
    assert export.skipped == {"damaged": 1} and set(facts(log, "rating")) == {(0.8,)}


@pytest.mark.parametrize(
    ("heading", "cells", "stances"),
    [
        ("Status", ["watched", "want to watch", "DNF"], [Stance.DID, Stance.WISH, Stance.DISLIKE]),
        ("Seen", ["x", "", "no"], [Stance.DID, Stance.WISH, Stance.WISH]),
        ("Liked", ["yes", "no", ""], [Stance.LIKE, Stance.DISLIKE, Stance.DID]),
        ("Favourite", ["TRUE", "FALSE", ""], [Stance.LIKE, Stance.DID, Stance.DID]),
        ("Rating", ["4", "0", "dnf"], [Stance.DID, Stance.SEEN, Stance.DISLIKE]),
        ("Verdict", ["loved it", "hated it", "good"], [Stance.LIKE, Stance.DISLIKE, Stance.LIKE]),
        ("Rating", ["1", "-1", "1.0"], [Stance.LIKE, Stance.DISLIKE, Stance.LIKE]),
        ("Thumbs", ["up", "down", "meh"], [Stance.LIKE, Stance.DISLIKE, Stance.SEEN]),
        ("Note", ["watched with Sam", "", "good to see again"], [Stance.LIKE] * 3),
    ],
)
def test_what_is_no_like(heading, cells, stances, add, log):
    rows = (f"{title},{cell}\n" for title, cell in zip(["Heat", "Titanic", "Alien"], cells, strict=True))
    add("mine.csv", f"Film,{heading}\n{''.join(rows)}")
    assert [event.stance for event in log.events()] == stances


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Title,Author,Date\nDune,Frank Herbert,2024-01-13\n", [("book", "Dune", "Frank Herbert")]),
        ("Title,Type\nDune,Novel\nHeat,Movie\n", [("book", "Dune", ""), ("film", "Heat", "")]),
        ("Artist,Album\nRadiohead,Kid A\n", [("album", "Kid A", "Radiohead")]),
        ("Band,Rating\nRadiohead,5\n", [("artist", "Radiohead", "Radiohead")]),
        (
            "Date,Track,Album,Artist\n2024-01-13,Airbag,OK Computer,Radiohead\n",
            [("track", "Airbag", "Radiohead")],
        ),
        ("Title,Date\nHeat,2024-01-13\n", [("item", "Heat", "")]),
        ("Books:\nDune\nFilms:\nHeat\n", [("book", "Dune", ""), ("film", "Heat", "")]),
        ("| Film | Year |\n|---|---|\n| Heat | 1995 |\n", [("film", "Heat", "")]),
    ],
)
def test_the_kind(content, expected, add, log):
    assert add("mine.csv", content).exports[0].source == "list"
    assert facts(log, "kind", "title", "creator") == expected


def test_each_sheet_of_a_workbook_is_of_the_kind_that_it_is_called(add, log):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        for name in ("Books", "Films"):
            sheet = book.add_worksheet(name)
            sheet.write_row("A1", ["Title", "Stars"])
            sheet.write_row("A2", ["Trainspotting", 4])
    assert add("mine.xlsx", buffer.getvalue()).matched == 2
    assert facts(log, "kind", "rating") == [("book", 0.8), ("film", 0.8)]


def test_a_row_with_a_vague_date_is_kept_and_named(add, log):
    (export,) = add("mine.csv", "Film,Date\nHeat,last summer\nAlien,3. März 2024\n").exports
    assert facts(log, "title", "date") == [("Heat", None), ("Alien", "2024-03-03")]
    assert "row 2 was kept" in export.problems[-1]


def test_an_unnamed_column_of_many_decimals_is_asked_about(add):
    rows = "".join(f"Film {number},{number / 10}\n" for number in range(40))
    assert refusal(add, "mine.csv", f"Film,Mine\n{rows}", force=True).cause == "which-rating"


def test_a_total_is_no_title_and_no_rating(add, log):
    add("mine.csv", "Film,Rating\nHeat,5\nAlien,4\nTotal,9\n,4.5\n")
    assert facts(log, "title", "rating") == [("Heat", 1.0), ("Alien", 0.8)]


def test_a_list_with_ratings(add, log):
    add("mine.txt", "Heat (1995) - 9/10\nTitanic ★\nFahrenheit 9/11\n")
    assert facts(log, "title", "rating") == [
        ("Heat (1995)", 0.9),
        ("Titanic", 0.2),
        ("Fahrenheit 9/11", None),
    ]


def test_a_watchlist_is_known_by_its_name(add):
    assert add("to-watch.txt", "Heat\nTitanic\n").exports[0].wishes == 2


@pytest.mark.parametrize(
    ("content", "cause", "answer"),
    [
        ("Pick,Year,Rating\nHeat,1995,4\n", "no-titles", {"columns": {"title": "pick"}}),
        ("Heat;1995;4\n", "no-titles", {"columns": {"title": "1", "year": "2", "rating": "3"}}),
        ("Film,Sam,Robin\nHeat,4,1\nAlien,2,5\n", "which-rating", {"columns": {"rating": "Sam"}}),
        ("Film,Rating,Mine\nHeat,R,4\n", "which-rating", {"columns": {"rating": "Mine"}}),
        ("Film,Rating\nHeat,4\nAlien,3\nJaws,15\n", "unknown-scale", {"scale": 5}),
        ("Film;Jahr;Note\nHeat;1995;2\n", "unknown-scale", {"scale": -1}),
        ("Film,Rating\nHeat,12\n", "unknown-scale", {"scale": 15}),
        ("Film,Rating,Date\nHeat,4,01/02/2024\n", "ambiguous-dates", {"day_first": True}),
        (UNKNOWN_FILMS, "little-matched", {"force": True}),
    ],
)
def test_a_question_comes_before_anything_is_stored(content, cause, answer, add, log, catalogue):
    assert refusal(add, "mine.csv", content).cause == cause
    assert not log.exists()
    (question,) = preview(content.encode(), catalogue)[0].questions
    assert (question.cause, question.option.partition(".")[0]) == (cause, *answer)
    add("mine.csv", content, **answer)
    assert next(log.events()).rating == 0.8


@pytest.mark.parametrize("kind", ["", "film"])
@pytest.mark.parametrize(
    "content",
    [
        "Title,Date,Owner\nPay rent,2024-01-02,me\nCall mum,2024-01-03,me\n",
        "Title,Date\nPay rent,2024-01-02\nCall mum,2024-01-03\n",
        "Date,Description,Amount\n2024-01-02,Tesco,-12.30\n2024-01-03,Salary,2000\n",
        "Month, Rent\nJanuary, 900\nFebruary, 900\n",
        "Radiohead,03 Feb 2024 21:15,OK Computer,Airbag\nBlur,03 Feb 2024 21:20,13,Tender\n",
        "Dear Sam,\n\nThanks for your letter. See you on Monday.\n\nBest wishes\nRobin\n",
    ],
)
def test_what_is_no_list_of_works_is_refused(content, kind, add, log):
    assert refusal(add, "thing.csv", content, kind=kind).cause in ("little-matched", "no-titles")
    assert not log.exists()


def test_unknown_titles_are_added_only_on_purpose(add):
    for content in ("Milk\nEggs\nBread\nApples\n", "Lisbon\nPorto\nParis\n", "1001\n1002\n"):
        assert refusal(add, "a.txt", content).cause == "little-matched"
    assert add("a.txt", "The Ninth Ferry\nWanda Gates\n", kind="film").events == 2


@pytest.mark.parametrize(("answer", "events"), [("y\n", 2), ("n\n", 0)])
def test_a_terminal_asks(answer, events, cli, write, log, monkeypatch):
    terminal = io.StringIO(answer)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    done = cli("log", "add", write("mine.csv", UNKNOWN_FILMS))
    assert "Add it anyway?" in done.err and len(list(log.events())) == events


def test_the_commands_options(cli, write, log):
    path = write("mine.csv", "Pick,Sam\nHeat,3\nAlien,6\n")
    assert "--column title=HEADING" in cli("log", "add", path).err
    named = ["--column", "title=Pick", "--column", "rating=Sam", "--scale", "6"]
    (shown,) = json.loads(cli("log", "add", path, *named, "--preview", "--json").out)["previews"]
    assert shown["columns"] == {"title": "Pick", "rating": "Sam"} and not log.exists()
    assert [(row["title"], row["rating"]) for row in shown["rows"]] == [("Heat", 0.5), ("Alien", 1.0)]
    assert "'Sam' as the rating out of 6" in cli("log", "add", path, *named).out
    assert "no heading named 'Pik'" in cli("log", "add", path, "--column", "title=Pik").err


def test_an_import_is_read_again_with_other_options(cli, write, log):
    assert "(import 1)" in cli("log", "add", write("mine.csv", "Film,Rating\nHeat,4\n")).out
    assert "in place of import 1" in cli("log", "add", "--again", "1", "--scale", "10").out
    assert facts(log, "rating") == [(0.4,)]
    assert "Name a file" in cli("log", "add").err


def test_a_preview_of_an_archive_and_of_unknown_titles(catalogue, exports):
    (shown,) = preview(next(exports.glob("letterboxd/*.zip")), catalogue)
    assert (shown.format, len(shown.rows), shown.questions) == ("Letterboxd", 10, [])
    (shown,) = preview(UNKNOWN_FILMS.encode(), catalogue)
    assert [event.title for event in shown.rows] == ["The Ninth Ferry", "Été à Vierzon"]
    (shown,) = preview(exports / "netflix/ViewingActivity.csv", catalogue)
    assert shown.questions[0].choices == ["Robin", "Sam"]


def test_a_folder_is_previewed_as_it_would_be_imported(catalogue, write):
    write("mine/README.txt", "Pulp Fiction\nAlien\n")
    folder = write("mine/films.csv", "Film,Rating\nAlien,5\n").parent
    assert [shown.name for shown in preview(folder, catalogue)] == ["films.csv"]


@pytest.mark.parametrize("seed", range(8))
def test_the_order_of_columns_and_the_separator_change_nothing(seed, catalogue):
    noise = random.Random(seed)
    columns = [
        ["Film", "Heat"],
        ["Year", "1995"],
        ["Director", "Michael Mann"],
        ["Stars", "4"],
        ["With", "Sam"],
    ]
    noise.shuffle(columns)
    separator = noise.choice(",;\t")
    text = "".join(separator.join(row) + "\r\n" for row in zip(*columns, strict=True))
    (film,) = preview(text.encode(), catalogue, Options())[0].rows
    assert (film.title, film.year, film.creator, film.rating) == ("Heat", 1995, "Michael Mann", 0.8)


@pytest.mark.parametrize(("layout", "name"), [("letterboxd", "watchlist.csv"), ("goodreads", "books.csv")])
def test_a_written_list_reads_back(layout, name, add, log):
    film = Event(
        "", "film", "", "Heat", "Michael Mann", 1995, identifier="imdb:tt0113277", stance=Stance.WISH
    )
    book = film._replace(
        kind="book", title='=Dune(), "I"', creator="Frank Herbert", identifier="isbn:9780441172719"
    )
    file = io.BytesIO()
    assert write_list(file, layout, [film, book]) == 1
    assert b"\n=" not in file.getvalue().replace(b'"', b"")
    add(name, file.getvalue())
    fields = ("kind", "title", "creator", "year", "identifier", "stance")
    written = film if layout == "letterboxd" else book
    assert facts(log, *fields) == [tuple(getattr(written, field) for field in fields)]


def test_a_preview_keeps_to_the_interval(catalogue):
    sheet = b"Title,Rating,Date\nAlien,5,2020-01-31\nPulp Fiction,4,2024-01-31\n"
    (shown,) = preview(sheet, catalogue, Options(since="2024"))
    assert [event.title for event in shown.rows] == ["Pulp Fiction"]


def test_options_that_a_format_has_no_use_for_are_named(add):
    diary = "Date,Name,Year,Letterboxd URI,Rating\n2024-01-01,Alien,1979,https://boxd.it/a,4\n"
    (export,) = add("ratings.csv", diary, scale=10, kind="book").exports
    assert export.problems == ["This format takes no kind or scale, so it was read as it stands."]
    (export,) = add("mine.csv", "Title,Rating\nAlien,4\n", scale=10, kind="film").exports
    assert [problem.cause for problem in export.problems] == ["own-columns"]
