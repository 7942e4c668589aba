import re
import shlex
import zlib

import numpy as np
import onnx
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

import nowthen
from nowthen import workings
from nowthen.store import reembed, shared
from nowthen.writing import reembedding
from tests.model_server import Raw, fails

ALIKE = {"zzz": "oboe"}  # Only these embedders know it, and keywords cannot.


def vector(text):
    row = np.zeros(384)
    for word in re.findall(r"\w+", text.lower()):
        row[zlib.crc32(ALIKE.get(word, word).encode()) % 384] += 1
    return row


class Hashing:
    name = "hashing"

    def __init__(self, breaks_after=None):
        self.seen, self.breaks_after = [], breaks_after

    def embed(self, texts):
        if self.breaks_after is not None and len(self.seen) >= self.breaks_after:
            raise KeyboardInterrupt
        self.seen += texts
        return np.stack([vector(text) for text in texts])


def embeddings(request):
    rows = enumerate(request["input"])
    return Raw({"data": [{"index": n, "embedding": [*vector(text)]} for n, text in rows][::-1]})


@pytest.fixture
def filled(location):
    with nowthen.open(location) as store:
        store.brain().remember("I keep bees. I play the oboe. I live in Leeds.")
        store.brain("other").observe("Shall we start?", role="assistant")
    return location


def test_another_embedder_of_the_same_width_is_refused_with_a_command_that_works(
    filled, model_server, cli
):
    model_server.script(then=embeddings)
    setting = f"{model_server.url}#fake"
    refusal = cli("search", "zzz", env={"NOWTHEN_EMBEDDER": setting}, code=3).stderr
    cli(*shlex.split(re.search("`nowthen (.*)`", refusal)[1]))
    with nowthen.open(filled, embedder=model_server.endpoint) as store:
        assert "oboe" in store.brain().search("zzz")[0].text
    with pytest.raises(nowthen.StoreError, match=r"reembed --store .* --embedder local"):
        nowthen.open(filled)


def test_an_interrupted_change_goes_on_where_it_stopped(filled, monkeypatch):
    monkeypatch.setattr(reembedding, "PAGE", 1)
    first, second = Hashing(breaks_after=2), Hashing()
    with pytest.raises(KeyboardInterrupt):
        reembed(filled, embedder=first)
    for embedder in ("local", second):
        with pytest.raises(nowthen.StoreError, match="part of the way"):
            nowthen.open(filled, embedder=embedder)
    assert reembed(filled, embedder=second) == len(second.seen) - 1
    assert first.seen[1] not in second.seen
    assert "Shall we start?" in second.seen
    assert reembed(filled, embedder=second) == 0


def test_a_process_with_the_old_embedder_can_neither_write_nor_search(filled, brain):
    reembed(filled, embedder=Hashing())
    for use in (brain.search, brain.remember, lambda text: brain.remember(text, key="k")):
        with pytest.raises(nowthen.StoreError, match="Open it again"):
            use("I drive a Camry.")


@pytest.mark.parametrize("answer", [fails(401), Raw({"data": []}), Raw({"data": [{"x": 1}]})])
def test_an_embedder_that_does_not_work_leaves_the_store_as_it_was(filled, model_server, answer):
    model_server.script(answer)
    with pytest.raises(nowthen.ModelError):
        reembed(filled, embedder=model_server.endpoint)
    with nowthen.open(filled) as store:
        assert "oboe" in store.brain().search("oboe")[0].text


def test_an_onnx_model_embeds_from_its_folder_wherever_that_moves(filled, tmp_path):
    words = {"[UNK]": 0, "oboe": 1, "zzz": 2}
    table = onnx.numpy_helper.from_array(np.array([[1, 0], [0, 9], [0, 9]], np.float32), "table")
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "lookup",
        [onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [1, None])],
        [onnx.helper.make_tensor_value_info("states", onnx.TensorProto.FLOAT, [1, None, 2])],
        [table],
    )
    (folder := tmp_path / "model").mkdir()
    opsets = [onnx.helper.make_opsetid("", 17)]
    onnx.save(
        onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8), folder / "model.onnx"
    )
    tokenizer = Tokenizer(models.WordLevel(words, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    reembed(filled, embedder=folder)
    with nowthen.open(filled, embedder=folder.rename(tmp_path / "moved")) as store:
        assert "oboe" in store.brain().search("zzz")[0].text


@pytest.mark.parametrize("embedder", ["no/such/folder", "http://localhost:1/v1", 7])
def test_what_is_no_embedder_is_refused(location, embedder):
    with pytest.raises(nowthen.InputError, match="embedder"):
        nowthen.open(location, embedder=embedder)


def test_a_release_with_another_adapter_refreshes_the_slots_by_itself(location, monkeypatch):
    def slots(store):
        with workings.Workings(shared(store), "default").searching() as (index, _):
            return index.entries.slot.astype(int)

    with nowthen.open(location) as store:
        store.brain().remember("I live in Leeds.")
        original = slots(store)
    with monkeypatch.context() as earlier:
        for module in (reembedding, workings):
            earlier.setattr(module, "fingerprint", lambda _: "an earlier adapter")
        earlier.setattr(reembedding, "slots_of", lambda texts: np.ones((len(texts), 128), np.int8))
        with nowthen.open(location) as store:
            assert (slots(store) == 1).all()
    with nowthen.open(location) as store:
        assert (slots(store) == original).all()
