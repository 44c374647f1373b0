"""A short pass in Firefox: the mouse, the keys, a dialog and an upload."""

import shutil
from urllib.parse import urlsplit

import pytest
from support_servers import dead_address
from support_web import LETTERBOXD

webdriver = pytest.importorskip("selenium.webdriver")

LOOPBACK_ONLY = {
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_remote_dns": True,
}


@pytest.fixture
def firefox():
    if not (driver := shutil.which("geckodriver")):
        pytest.skip("needs firefox and geckodriver on the PATH: see .ci/run")
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    with dead_address() as nowhere:  # for the browser's own calls home; loopback is never proxied
        port = urlsplit(nowhere).port
        for name, value in (LOOPBACK_ONLY | {"network.proxy.socks_port": port}).items():
            options.set_preference(name, value)
        with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
            browser.set_window_size(1280, 900)
            browser.implicitly_wait(30)
            yield browser


def test_a_visit(firefox, site, person, tmp_path):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def wait_for(words):
        firefox.find_element("xpath", f"//body[contains(., '{words}')]")

    firefox.get(f"{site.url}/#token={person.token}")
    find("#like").send_keys("Pulp Fiction", webdriver.Keys.ENTER)
    find("[aria-label=Games] .card h3")
    webdriver.ActionChains(firefox).drag_and_drop_by_offset(find("#adventure"), 150, 0).perform()
    find("nav a[href$='adventure=1']")

    idle = ".columns:not(:has([aria-busy=true]))"
    webdriver.ActionChains(firefox).double_click(find(f"{idle} [aria-label^='Seen it']")).perform()
    wait_for("Already know")
    find(f"{idle} .why").click()
    find("dialog[open] [aria-label=Close]").click()
    assert firefox.current_url.count("seen=") == 1

    find("nav a[href^='/log']").click()
    (export := tmp_path / LETTERBOXD[0]).write_bytes(LETTERBOXD[1])
    find(".drop input").send_keys(str(export))
    wait_for("Added 5 events")
