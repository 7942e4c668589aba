import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from nowthen.models.embedder import LocalEmbedder
from nowthen.models.encoder import softmax
from nowthen.models.hub import PAIR_BASE, SENTENCE_BASE
from nowthen.models.labels import ANSWERS
from nowthen.models.message import message_model
from nowthen.models.pair import pair_model


def recorded(name):
    """What the trained PyTorch model gave, written by `python -m training`."""
    return json.loads((Path(__file__).parent.parent / "recorded" / f"{name}.json").read_bytes())


@pytest.mark.parametrize("row", recorded("message"), ids=lambda row: row["text"][:20])
def test_the_onnx_message_model_agrees_with_the_trained_one(row):
    [analysis] = message_model().analyse([row["text"]])

    assert list(analysis.labels.values()) == pytest.approx(row["labels"], abs=0.12)
    assert analysis.slot @ row["slot"] > 0.97


@pytest.mark.parametrize("row", recorded("pair"), ids=lambda row: row["second"][:20])
def test_the_onnx_pair_model_agrees_with_the_trained_one(row):
    [logits] = pair_model().logits([(row["first"], row["second"])], question=row["question"])

    if row["question"]:
        assert logits[ANSWERS] == pytest.approx(row["logits"][ANSWERS], abs=0.8)
    else:
        expected = softmax(np.array(row["logits"][:ANSWERS]))
        assert softmax(logits[:ANSWERS]) == pytest.approx(expected, abs=0.15)


def test_the_end_of_a_long_text_counts_in_its_vector():
    start = "The meeting went on. " * 60
    bees, cars, query = LocalEmbedder().embed(
        [start + "Bees. " * 40, start + "Cars. " * 40, "bees"]
    )

    assert bees @ query > cars @ query + 0.1


def test_two_first_runs_at_once_from_a_folder_of_models(tmp_path):
    for base in (SENTENCE_BASE, PAIR_BASE):
        (tmp_path / base.name).mkdir()
        for name in ("model.safetensors", "tokenizer.json")[: 1 + (base is SENTENCE_BASE)]:
            (tmp_path / base.name / name).symlink_to(base.file(name))
    fresh = {"NOWTHEN_MODELS": str(tmp_path), "NOWTHEN_CACHE": str(tmp_path / "cache")}
    command = [sys.executable, "-m", "nowthen", "remember", "I keep bees."]

    runs = [subprocess.Popen(command, env=os.environ | fresh, stdout=subprocess.PIPE) for _ in "ab"]

    assert sorted(run.communicate()[0].split()[0] for run in runs) == [b"added", b"merged"]


def test_offline_with_no_cache_fails_loudly(cli, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{unused.getsockname()[1]}"
        empty = dict.fromkeys(("NOWTHEN_CACHE", "HF_HOME", "HF_HUB_CACHE"), str(tmp_path / "none"))
        offline = {**empty, "NOWTHEN_MODELS": "", "HF_HUB_OFFLINE": "1", "HF_ENDPOINT": nowhere}

        failed = cli("remember", "I keep bees.", env=offline, code=3)

    assert "could not be downloaded" in failed.stderr and "NOWTHEN_MODELS" in failed.stderr
    assert cli("list", "--json").stdout.strip() == "[]"
