"""The log links each text as a whole, though it stores only phrases."""

import pytest
from log_exports import message
from support import make_draft, make_vocabulary

from segue.domains import Catalogue

FAMOUS = ["Freddie Mercury", "Queen (band)", "Kyoto", "Osaka"]
MAIL = {
    "both": "We saw Queen with Freddie Mercury.",
    "alone": "We saw Queen.",
    "two": "Go to Kyoto and Osaka.",
}


def catalogue_of(folder, links):
    pages = [(f"Page {number}", title) for title in FAMOUS for number in range(20)]
    vocabulary = make_vocabulary(folder, [*pages, ("Beauty queen", "Page 1"), *links])
    return Catalogue.of(vocabulary, [make_draft("music", {"u": ["Queen (band)"]})])


@pytest.fixture
def catalogue(tmp_path):
    return catalogue_of(tmp_path / "linked", [("Queen (band)", "Freddie Mercury")])


def mentioned(log, catalogue):
    return {match.article: match.events for match in log.matches(catalogue) if match.article}


@pytest.mark.parametrize("files", [[["both", "alone", "two"]], [["alone"], ["two"], ["both"]]])
def test_a_phrase_is_settled_by_its_own_text_alone(add, log, catalogue, files):
    for subjects in files:
        add(f"{subjects[0]}.mbox", "".join(message(subject, MAIL[subject]) for subject in subjects))
    assert mentioned(log, catalogue) == dict.fromkeys(FAMOUS, 1)


def test_another_vocabulary_reads_the_texts_again(add, log, catalogue, tmp_path):
    add("mail.mbox", message("both", MAIL["both"]))
    assert mentioned(log, catalogue_of(tmp_path / "unlinked", [])) == {"Freddie Mercury": 1}
    assert mentioned(log, catalogue) == {"Freddie Mercury": 1, "Queen (band)": 1}


def test_what_a_text_settled_can_be_corrected_and_forgotten(add, log, catalogue):
    add("mail.mbox", "".join(message(subject, text) for subject, text in MAIL.items()))
    log.correct("Queen", None, catalogue)
    add("more.mbox", message("again", MAIL["both"]))
    assert "Queen (band)" not in mentioned(log, catalogue)
    log.undo_correction("Queen", catalogue)
    assert mentioned(log, catalogue)["Queen (band)"] == 2
    assert log.forget(catalogue, article="Queen (band)") == 2
    assert mentioned(log, catalogue) == {"Kyoto": 1, "Osaka": 1}
