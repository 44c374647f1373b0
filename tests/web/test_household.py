import re

import pytest

from segue.log import Log
from segue.web.tokens import Tokens


def invite(cli, *arguments):
    link = cli("serve", "invite", *arguments, "--at", "https://den.example/").out
    return re.fullmatch(r"https://den\.example/#token=(segue_\S+)\n", link)[1]


def test_each_person_has_a_link_a_name_and_a_view_of_what_is_shared(cli, connect, home, fill_log):
    robin = connect(token=invite(cli, "Robin", "--name", " Robin  Okafor"))
    sam = connect(token=invite(cli, "sam"))
    fill_log(home, "sam")
    fill_log(home, "unlisted")
    fill_log(home, "robin").set_visibility("letterboxd", "friends")
    assert sam.patch("/me", json={"name": "Sam <b>"}).json()["name"] == "Sam <b>"
    assert robin.get("/me").json() == {
        "person": "robin",
        "name": "Robin Okafor",
        "service": None,
        "people": [
            {"person": "robin", "name": "Robin Okafor", "shares": {"letterboxd": "friends"}},
            {"person": "sam", "name": "Sam <b>", "shares": {}},
        ],
    }
    assert re.search(r"robin +Robin Okafor +letterboxd \(friends\)", cli("serve", "people").out)


def test_only_people_are_told_of_the_household(anonymous, service, client):
    assert anonymous.get("/me").json() == {"person": None, "name": None, "service": None, "people": []}
    assert service.get("/me").json() == {"person": None, "name": None, "service": "shop", "people": []}


@pytest.mark.parametrize(
    "arguments",
    [["../x"], ["robin", "--name", " "], ["robin", "--name", "a\x1b[2J"], ["robin", "--at", "den.local"]],
    ids=str,
)
def test_a_bad_invitation_makes_no_token(cli, home, arguments):
    assert cli("serve", "invite", *arguments).code == 1
    assert Tokens(home).grants() == []


def test_a_service_token_is_alone_on_standard_output(cli, home):
    token = re.fullmatch(r"(\S+)\n", cli("serve", "token", "add", "Checkout", "--service").out)[1]
    assert Tokens(home).holder(token) == (None, "checkout")
    assert re.search("checkout +service", cli("serve", "token", "list").out)


def test_sharing_ends_with_a_persons_last_token(cli, client, home, fill_log):
    fill_log(home, "robin").set_visibility("letterboxd", "public")
    for _ in range(2):
        Tokens(home).add("robin")
    cli("serve", "token", "revoke", Tokens(home).grants()[-1].id)
    assert client.get("/log").json()["others"] == ["robin"]
    assert "Now private: letterboxd" in cli("serve", "token", "revoke", "robin").err
    assert client.get("/log").json()["others"] == []
    assert "Lagaan" not in client.get("/log/export?of=robin").text
    assert Log(home, person="robin").sources()[0].events == 5


def test_someone_whose_tokens_are_already_gone_can_still_be_revoked(home, fill_log):
    fill_log(home, "robin").set_visibility("letterboxd", "friends")
    assert Tokens(home).revoke("robin") == (0, ["letterboxd"])
