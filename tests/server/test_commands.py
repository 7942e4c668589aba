import json
import os
import subprocess
import sys

import httpx
import pytest

from nowthen.server import running


def test_a_token_is_shown_once_stored_hashed_and_revoked(cli, http, tmp_path):
    secret = cli("token", "create", "ci", "--brain", "a/b", "--write").stdout.strip()
    headers = {"Authorization": f"Bearer {secret}"}
    assert http.get("/v1/brains/a%2Fb", headers=headers).status_code == 200
    assert not any(secret.encode() in file.read_bytes() for file in tmp_path.iterdir())
    [listed] = json.loads(cli("token", "list", "--json").stdout)
    assert listed.keys() == {"name", "brains", "write", "created_at"}
    assert "exists" in cli("token", "create", "ci", "--all-brains", code=2).stderr
    cli("token", "revoke", "ci")
    assert http.get("/v1/brains/a%2Fb", headers=headers).status_code == 401


def test_a_token_is_never_for_every_brain_by_accident(cli):
    assert "--all-brains" in cli("token", "create", "ci", code=2).stderr


def test_a_taken_port_is_a_plain_error(cli):
    with running.listen("127.0.0.1", 0) as taken:
        assert "--port" in cli("serve", "--port", taken.getsockname()[1], code=2).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to stop gracefully on")
def test_the_demo_leaves_the_users_store_alone_and_nothing_behind(path, tmp_path):
    command = [sys.executable, "-m", "nowthen", "serve", "--demo", "--port", "0"]
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[2]
            session = httpx.get(f"{url}/v1/session", trust_env=False, timeout=60).json()
        finally:
            server.terminate()
    assert (session["demo"], session["brain"], server.returncode) == (True, "maya", 0)
    assert not path.exists()
    assert not list(tmp_path.rglob("demo.db"))
