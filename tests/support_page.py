"""Finding things on the page, and a line to the server that can fail."""

import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
TIMEOUT = 30_000
expect.set_options(timeout=TIMEOUT)

LAPTOP = {"width": 1280, "height": 800}
PHONE = {"width": 360, "height": 740}


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def cards(page, domain):
    return region(page, domain).locator(".card:not(.placeholder)")


def button(within, name):
    """The first whose name starts so."""
    return within.get_by_role("button", name=re.compile(f"^{re.escape(name)}")).first


def chips(page):
    return page.get_by_role("list", name="Your choices").get_by_role("listitem")


def toast(page):
    return page.locator(".toast")


def settled(page):
    expect(page.locator("h1")).to_be_attached()
    expect(page.locator("[aria-busy=true], .placeholder, .toast.working")).to_have_count(0)


def react(page, reaction, domain="Films"):
    """Click a reaction on the first card, wait for the card to go, and return its name."""
    settled(page)
    card = cards(page, domain).first
    name = card.get_attribute("data-article")
    button(card, reaction).click()
    expect(card).not_to_have_attribute("data-article", name)
    return name


def enter(page, label, text):
    page.get_by_role("combobox", name=label).click()
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def choose_file(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_text("choose files").click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})


class Relay(BaseHTTPRequestHandler):
    """Passes requests on, until its server has a `fault` and meets the request that `trigger` starts.

    From then on, `stop` drops each request, `hang` keeps it waiting, and `half` lets that one take effect
    but cuts its answer short.
    """

    def relay(self):
        line = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_trigger = line.fault and re.match(line.trigger, f"{self.command} {self.path}")
        if is_trigger:
            line.failed.set()
        if line.failed.is_set() and not (is_trigger and line.fault == "half"):
            if line.fault == "hang":
                line.mended.wait()
            return
        with suppress(httpx.TransportError, ConnectionError):
            answer = line.client.request(self.command, self.path, content=body, headers=self.headers.items())
            head = "".join(f"{name}: {value}\r\n" for name, value in answer.headers.items())
            whole = f"HTTP/1.0 {answer.status_code} OK\r\n{head}\r\n".encode() + answer.content
            if not is_trigger:
                self.wfile.write(whole)
            elif answer.content:
                self.wfile.write(whole[: -len(answer.content) // 2])

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay  # noqa: N815

    def log_message(self, *_):
        pass


class Line(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, client):
        super().__init__(("127.0.0.1", 0), Relay)
        self.client, self.url = client, f"http://127.0.0.1:{self.server_port}"
        self.fault, self.trigger = None, ""
        self.failed, self.mended = threading.Event(), threading.Event()

    def fail(self, fault, trigger=""):
        self.mended.clear()
        self.fault, self.trigger = fault, trigger

    def mend(self):
        self.fault = None
        self.failed.clear()
        self.mended.set()


@contextmanager
def line_to(url):
    with httpx.Client(base_url=url, timeout=60) as client, Line(client) as line:
        threading.Thread(target=line.serve_forever, args=(0.02,), daemon=True).start()
        yield line
        line.mend()
        line.shutdown()
