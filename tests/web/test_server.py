import subprocess
import sys

import httpx
import polars as pl
import pytest
from support_web import serving

import segue
from segue.domains.store import add_domain
from segue.web.tokens import Tokens


def test_workers_answer_keep_their_port_and_do_not_outlive_a_killed_server(home, cli):
    with serving(home, "--workers", "2") as (url, process):
        answer = httpx.post(
            f"{url}/api/v1/recommend", json={"domain": "music", "like": ["Amélie"]}, timeout=60
        )
        assert "Yann Tiersen" in answer.text
        assert "Choose another with --port" in cli("serve", "--port", url.rpartition(":")[2]).err
        process.kill()
        _, complaints = process.communicate(timeout=60)  # the pipe closes when the last worker has gone
        assert "Traceback" not in complaints


def test_an_unbuilt_home_is_one_message(cli, home):
    add_domain(home, "games", pl.DataFrame({"user": ["a"], "article": ["Go"]}))
    assert "segue build" in cli("serve", "--port", 0).err


@pytest.mark.parametrize("is_service", [False, True], ids=["person", "service"])
def test_generated_requests_get_no_server_error_and_documented_answers(home, fill_log, tmp_path, is_service):
    pytest.importorskip("schemathesis")
    if is_service:  # its routes need a home with data of its own
        for domain in ("films", "music"):
            add_domain(home, domain, b"user,item\n1,318\n1,1\n2,1\n", items=b"item,title\n1,Up\n318,Heat\n")
        segue.build(home)
    fill_log(home)
    token = Tokens(home).add("me", service=is_service)
    with serving(home, "--workers", "1") as (url, _):
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/api/v1/openapi.json"]
        command += ["--checks", "not_a_server_error,status_code_conformance,response_schema_conformance"]
        command += ["--header", f"Authorization: Bearer {token}"]
        command += ["--phases", "examples,fuzzing", "--max-examples", "8", "--seed", "1"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout + run.stderr
