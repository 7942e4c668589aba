import asyncio
import hashlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import nowthen
from nowthen.models.hub import PAIR_BASE, SENTENCE_BASE
from tests.mcp.clients import COMMAND, call, over_stdio


@pytest.mark.anyio
async def test_two_servers_on_one_store_keep_and_see_each_others_saves(path):
    async def save(client, name):
        for n in range(20):
            await call(client, "remember", text=f"{name} box {n} is full", key=f"{name} {n}")

    async with over_stdio() as one, over_stdio() as other:
        await asyncio.gather(save(one, "Heron"), save(other, "Otter"))
        for client, text in ((one, "Otter box 17 is full"), (other, "Heron box 17 is full")):
            found = await call(client, "recall", question=f"Is {text.replace(' is', '')}?")
            assert text in [hit["text"] for hit in found["hits"]]
    with nowthen.open(path) as store:
        assert len(list(store.brain().memories())) == 40


@pytest.mark.anyio
async def test_text_comes_back_exactly_on_a_windows_code_page():
    text = "Tôi sống ở Đà Lạt 🌿"
    async with over_stdio(PYTHONIOENCODING="cp1252", PYTHONUTF8="0") as client:
        [change] = (await call(client, "remember", text=text))["changes"]
        history = await call(client, "history", memory_id=change["memory"]["memory_id"])
    assert history["memories"][0]["text"] == text


class Hub(BaseHTTPRequestHandler):
    """Hands out the real models from this machine's cache, once `server.opened` is set."""

    def do_HEAD(self):
        self.server.opened.wait(60)
        base = next((b for b in (SENTENCE_BASE, PAIR_BASE) if b.repository in self.path), None)
        if base is None or "/resolve/" not in self.path:
            return self.send_error(404)
        file = base.file(self.path.partition(f"{base.revision}/")[2])
        self.send_response(200)
        self.send_header("X-Repo-Commit", base.revision)
        self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
        self.send_header("Content-Length", str(file.stat().st_size))
        self.end_headers()
        return self.wfile.write(file.read_bytes()) if self.command == "GET" else None

    do_GET = do_HEAD  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.opened = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.opened.set()
        server.shutdown()


def test_a_first_run_shakes_hands_during_the_download_and_prints_only_json_rpc(hub, tmp_path):
    env = {n: v for n, v in os.environ.items() if not n.startswith(("HF_", "NOWTHEN_MODELS"))}
    env |= {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "hub"),
        "NOWTHEN_CACHE": str(tmp_path / "cache"),
        "no_proxy": "127.0.0.1",
    }
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(COMMAND, env=env, stderr=log, encoding="utf-8", **pipes) as server,
    ):
        send(id=1, method="initialize", params=hello)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "nowthen"
        assert not list(tmp_path.glob("cache/**/*.onnx"))
        hub.opened.set()
        send(method="notifications/initialized")
        remember = {"name": "remember", "arguments": {"text": "I keep bees"}}
        send(id=2, method="tools/call", params=remember)
        result = json.loads(server.stdout.readline())["result"]
        assert server.communicate()[0] == ""
    assert result["structuredContent"]["changes"][0]["action"] == "added"
    assert server.returncode == 0
    assert "downloading" in (tmp_path / "log").read_text()
