"""Signing in and out, in several tabs, and sharing."""

from support_page import button, cards, chips, expect, region, settled
from support_web import serving

import segue
from segue.web.tokens import Tokens


def test_every_tab_belongs_to_the_one_who_is_signed_in(page, person, new_person):
    other = new_person().add()
    person.add()
    page.goto("/log")
    button(page, "Forget Letterboxd").click()
    second = page.context.new_page()
    second.goto("/?like=Amélie")
    second.get_by_role("link", name=f"Signed in as {person.name}").click()
    button(second, "Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)

    expect(second.get_by_role("heading", name="Sign in")).to_be_visible()
    second.go_back()
    expect(second.get_by_text("Or start from")).to_be_visible()
    assert "like" not in second.url

    second.goto(f"/#token={other.token}")
    for tab in (page, second):
        expect(tab.get_by_role("link", name=f"Signed in as {other.name}")).to_be_visible()
    assert other.token not in second.url
    assert person.log.exists() and other.log.exists()


def test_a_change_in_one_tab_shows_in_the_other(page):
    page.goto("/saved")
    expect(page.get_by_text("Nothing saved yet")).to_be_visible()
    second = page.context.new_page()
    second.goto("/?like=Amélie")
    button(second, "Save Yann Tiersen").click()
    expect(region(page, "Music")).to_contain_text("Yann Tiersen")


def test_a_revoked_token_is_said_to_be_no_longer_valid(page, person, site):
    page.goto("/?like=Amélie")
    settled(page)
    narrowing = button(page.get_by_role("group", name="Narrow games"), "Only")
    expect(narrowing).to_be_visible()
    Tokens(site.home).revoke(person.name)
    page.get_by_role("slider").press("End")
    expect(page.get_by_text("no longer valid")).to_be_visible()
    button(page, "Carry on signed out").click()
    expect(page.get_by_text("Or start from")).to_be_visible()


def test_a_share_serves_an_empty_log_and_a_friend_with_no_say_is_marked(page, person, new_person):
    friend = new_person().add()
    friend.log.set_visibility("letterboxd", "friends")
    page.goto("/people")
    expect(region(page, "Household")).to_contain_text("Shares Letterboxd with friends")
    page.get_by_role("link", name=f"Find something with {friend.name}").click()
    expect(cards(page, "Music")).to_have_count(6)
    expect(chips(page).last).to_have_text(f"Together with {friend.name}")

    person.add(
        "ratings.csv", b"Date,Name,Year,Letterboxd URI,Rating\n2019-03-05,Alien,1979,https://boxd.it/z,5\n"
    )
    page.goto(f"/?with={friend.name}&until=2019")
    expect(chips(page).nth(1)).to_have_text(f"Nothing from {friend.name}")
    friend.log.set_visibility("letterboxd", "private")


def test_a_shared_server_asks_for_a_link(open_page, new_person, starter_home):
    home = segue.Home(starter_home)
    robin = new_person("robin", home)
    with serving(home, "--workers", "1", "--allow-host", "segue.example") as (url, _):
        page = open_page(url=url)
        page.goto("/?like=Amélie")
        page.get_by_label("Link or token").fill(f"{url}/#token={robin.token}")
        page.keyboard.press("Enter")
        expect(cards(page, "Music")).to_have_count(6)
