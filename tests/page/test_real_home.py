"""The page on Wikipedia's links and MovieLens, where titles collide and are spelt oddly."""

import re

import pytest
from support_page import button, cards, chips, enter, expect, react
from support_web import serving

import segue

LISBON = (
    b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT\r\nUID:1\r\nDTSTART:20240601T200000Z\r\n"
    b"DTEND:20240601T220000Z\r\nSUMMARY:Radiohead\r\nLOCATION:Lisbon\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    home, data = segue.Home(tmp_path_factory.mktemp("real")), shared / "data"
    wikipedia = data / "wikipedia"
    segue.import_links(home, wikipedia / "links.parquet", categories=wikipedia / "categories.tsv")
    segue.add_domain(home, "films", data / "movielens-small")
    segue.build(home)
    with serving(home, "--workers", "1") as (url, _):
        yield url, home


def test_a_shared_title_is_asked_about_and_a_genre_is_a_genre(open_page, real):
    page = open_page(url=real[0])
    page.goto("/")
    enter(page, "Something you like", "King Kong")
    page.locator(".question").get_by_role("button", name="1933").click()
    expect(chips(page)).to_contain_text(["1933"])
    page.get_by_role("combobox", name="Filter by").press_sequentially("Fantasy")
    page.get_by_role("option", name="Fantasy").first.click()
    expect(chips(page).last).to_have_text(re.compile("Only fantasy$", re.IGNORECASE))
    react(page, "Seen it")
    button(page, "More films").click()
    expect(cards(page, "Films")).to_have_count(12)
    expect(page.locator(".card h3", has_text=re.compile(r", (The|An?)$|\(\d{4}\)"))).to_have_count(0)


def test_a_calendar_alone_gives_places_to_be_near(open_page, new_person, real):
    url, home = real
    page = open_page(new_person(home=home).add("calendar.ics", LISBON), url)
    page.goto("/log")
    page.get_by_label("Near").fill("Lisbon")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("near=Lisbon"))
    page.reload()
    expect(page.locator(".interests")).to_contain_text("Radiohead")
