"""The page, driven in Chromium against a real server."""

import re
import shutil

import pytest
from support_web import LETTERBOXD, MARKUP, NETFLIX, serving

import segue
from segue.log import Log, taste
from segue.web.tokens import Tokens

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH: see .ci/packages")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture(scope="module")
def site(starter, tmp_path_factory):
    home = segue.Home(shutil.copytree(starter.path, tmp_path_factory.mktemp("site") / "home"))
    with serving(home, "--workers", "1") as (url, _):
        yield url, home


@pytest.fixture
def page(browser, site):
    """A page on an empty log. A script error, a breach of the policy or another host fails the test."""
    url, home = site
    faults = []
    with browser.new_context(base_url=url, reduced_motion="reduce") as context:
        context.set_default_timeout(60_000)
        context.add_init_script(f"if (origin === '{url}') localStorage.token = '{Tokens(home).add('me')}'")
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request))
        yield page
    if Log(home).exists():
        Log(home).forget(segue.load(home).catalogue, everything=True)
    assert not faults


def cards(page, domain):
    return page.get_by_role("region", name=domain).locator(".card:not(.placeholder)")


def card(page, title):
    return page.locator(".card").filter(has=page.get_by_role("link", name=title, exact=True))


def drop(page, name, content):
    script = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, [name, content.decode()])


def test_typing_a_like_fills_every_domain_and_the_address_keeps_it(page):
    page.goto("/")
    expect(page.locator("#sample .stop.end")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("amel")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"\?like=Am%C3%A9lie$"))
    for domain in ("Books", "Films", "Music"):
        expect(cards(page, domain)).to_have_count(6)
    expect(card(page, "Yann Tiersen")).to_contain_text("linked to Amélie")
    expect(card(page, "Yann Tiersen").get_by_role("link")).to_have_attribute(
        "href", "https://en.wikipedia.org/wiki/Yann_Tiersen"
    )

    page.get_by_label("Adventure").press("End")
    expect(page).to_have_url(re.compile("adventure=1"))
    page.go_back()
    expect(page.get_by_label("Adventure")).to_have_value("0.5")
    page.go_back()
    expect(page.locator("#welcome")).to_be_visible()


def test_reactions_can_be_undone_and_keep_the_keyboards_place(page, site):
    page.goto("/?like=Amélie")
    for reaction in ("More like this", "Less like this", "Seen it"):
        page.get_by_role("button", name=f"{reaction}: Yann Tiersen").press("Enter")
        expect(card(page, "Yann Tiersen")).to_have_count(0)
        expect(page.locator(":focus")).to_have_accessible_name(re.compile(f"^{reaction}: "))
        page.get_by_role("button", name="Undo").click()
        expect(card(page, "Yann Tiersen")).to_be_visible()
    assert not Log(site[1]).exists()


def test_narrowing_and_relaxing(page):
    page.goto("/?like=Amélie")
    page.get_by_role("list", name="Narrow music").get_by_role("button").first.click()
    expect(page.get_by_role("button", name="Remove Only")).to_be_visible()

    page.goto("/?like=Amélie&only=Jazz&not.music=Jazz")
    expect(page.get_by_text("No music left")).to_be_visible()
    page.get_by_role("button", name="Drop that filter").click()
    expect(cards(page, "Music")).to_have_count(6)


def test_the_map_of_reasons_leads_on(page):
    page.goto("/?like=Amélie")
    page.locator(".card", has_text="through").get_by_role("button", name="Why").first.click()
    stop = page.get_by_role("dialog").locator(".stop.between").first
    article = stop.inner_text()
    stop.click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("list", name="Your choices").get_by_role("listitem")).to_contain_text([article])


def test_an_unknown_title_stays_text_and_a_lost_server_is_explained(page):
    page.goto(f"/?like={MARKUP}")
    expect(page.locator("#remarks")).to_contain_text(f"does not know “{MARKUP}”")
    page.route("**/discover", lambda route: route.abort())
    page.goto("/?like=Amélie")
    expect(page.get_by_role("alert")).to_contain_text("Segue is not answering")
    page.unroute("**/discover")
    page.get_by_role("button", name="Try again").click()
    expect(card(page, "Yann Tiersen")).to_be_visible()


def test_from_a_dropped_export_to_recommendations_and_forgetting(page, site):
    page.goto("/log")
    expect(page.get_by_text("Ask for your data")).to_be_visible()
    drop(page, *LETTERBOXD)
    expect(page.get_by_role("region", name="Import report")).to_contain_text("Added 5 events")

    page.get_by_label("Show names with no match").check()
    page.get_by_label(f"Another article for {MARKUP}").fill("blade run")
    page.get_by_role("option", name="Blade Runner").first.click()
    expect(page.get_by_text("Every name has a match")).to_be_visible()

    plot = page.locator("#plot")
    quarter = plot.bounding_box()["width"] / 4
    plot.drag_to(plot, source_position={"x": 2, "y": 20}, target_position={"x": quarter - 5, "y": 20})
    expect(page).to_have_url(re.compile("since=2021-01&until=2021-12"))
    expect(page.locator("#interests li")).to_have_count(2)
    page.get_by_role("link", name="Recommend from this").click()
    expect(cards(page, "Music").first).to_contain_text(re.compile("Pulp Fiction|Trainspotting"))
    cards(page, "Music").first.get_by_role("button", name="Seen it").click()
    expect(page.get_by_text("Saved to your log")).to_be_visible()
    assert list(Log(site[1]).opinions().values()) == ["seen"]
    page.keyboard.press("Control+z")
    expect(page.get_by_text("Undone")).to_be_visible()
    assert not Log(site[1]).opinions()

    page.get_by_role("link", name="My log", exact=True).click()
    page.get_by_role("button", name="Forget Letterboxd").click()
    page.get_by_role("button", name="Forget it").click()
    expect(page.get_by_text("Ask for your data")).to_be_visible()


def test_a_shared_account_asks_who_you_are(page):
    page.goto("/log")
    expect(page.get_by_text("Ask for your data")).to_be_visible()
    name, content = NETFLIX
    page.get_by_label("choose files").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_role("button", name="Sam").click()
    expect(page.locator("#interests li")).to_have_text(["Blade Runner"])


def test_a_result_in_view_counts_as_shown_once_a_visit(page, site, fill_log):
    log, catalogue = fill_log(site[1]), segue.load(site[1]).catalogue
    with page.expect_response("**/log/shown"):
        page.goto("/?log=on")
    page.wait_for_load_state("networkidle")
    with page.expect_response("**/log/shown"):
        page.get_by_label("Adventure").press("End")
    assert set(taste([log], catalogue).profile.ignored.values()) == {1}


def test_import_options_settle_what_a_file_leaves_open(page):
    history = ("history.csv", b"Title,Date\nBlade Runner,01/02/2024\n")
    page.goto("/log")
    expect(page.get_by_text("Ask for your data")).to_be_visible()
    drop(page, *history)
    expect(page.get_by_role("alert")).to_contain_text("Say which in the import options")
    page.get_by_text("Import options", exact=True).click()
    page.get_by_label("01/02/24 is in").select_option("February")
    drop(page, *history)
    expect(page.get_by_role("region", name="Import report")).to_contain_text("Added 1 event")


def test_every_view_fits_a_phone_and_names_its_controls(page, site, fill_log):
    fill_log(site[1])
    page.set_viewport_size({"width": 340, "height": 700})
    for path, sign in {
        "/": ".stop",
        "/?log=on": ".card h3",
        "/log": "#interests li",
        "/catalogues": "dd",
    }.items():
        page.goto(path)
        expect(page.locator(f"{sign}:visible").first).to_be_visible()
        page.wait_for_load_state("networkidle")  # the parts of a view arrive in any order
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, path
        outline = page.locator("body").aria_snapshot()
        assert not re.findall(
            r"- (?:button|link|combobox|textbox|slider|switch|checkbox)\b(?! \").*", outline
        )
    expect(page.get_by_text("Written by a language model")).to_have_count(5)


def test_a_link_signs_in_and_without_one_the_catalogue_is_open(page, home):
    token = Tokens(home).add("robin")
    with serving(home, "--workers", "1") as (url, _):
        page.goto(f"{url}/?like=Amélie")
        expect(card(page, "Yann Tiersen")).to_be_visible()
        expect(page.get_by_label("Token")).to_be_hidden()
        page.goto(f"{url}/#token={token}")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        assert token not in page.url


def test_a_shared_server_asks_for_a_token(page, home):
    token = Tokens(home).add("robin")
    with serving(home, "--workers", "1", "--allow-host", "segue.example") as (url, _):
        page.goto(f"{url}/?like=Amélie")
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(card(page, "Yann Tiersen")).to_be_visible()
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
