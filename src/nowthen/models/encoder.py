"""Runs an encoder: builds its graph once, caches it on disk, and batches inputs by length."""

import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, wraps
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load_file

from nowthen.errors import ModelError
from nowthen.models.hub import SENTENCE_BASE, Base
from nowthen.models.tokens import Input, Vocabulary

Floats = NDArray[np.float32]
Loaded = TypeVar("Loaded")

ADAPTERS = Path(__file__).parent / "adapters"
GRAPH_VERSION = 2  # Raise it when graph.py changes, so that cached graphs are rebuilt.
BATCH_TOKENS = 384  # Larger batches fall out of the processor's cache and run slower.
_loading = threading.RLock()


def once(load: Callable[[], Loaded]) -> Callable[[], Loaded]:
    """Load on first use, once for the process, however many threads ask."""
    cached = cache(load)

    @wraps(load)
    def loaded() -> Loaded:
        with _loading:
            return cached()

    return loaded


@once
def vocabulary() -> Vocabulary:
    """Both bases use BERT's uncased vocabulary."""
    path = SENTENCE_BASE.file("tokenizer.json", keep_in=_cache_folder())
    try:
        return Vocabulary(path)
    except Exception as error:  # tokenizers raises the bare class.
        raise ModelError(f"{path} is damaged ({error}). Delete it and try again.") from error


@cache
def fingerprint(adapter: str) -> str:
    return hashlib.sha256((ADAPTERS / f"{adapter}.safetensors").read_bytes()).hexdigest()[:12]


class Encoder:
    def __init__(self, base: Base, adapter: str | None = None, *, first_only: bool = False) -> None:
        import onnxruntime

        self._first_only = first_only
        self._weights = load_file(ADAPTERS / f"{adapter}.safetensors") if adapter else {}
        version = f"{GRAPH_VERSION}-{fingerprint(adapter) if adapter else base.revision[:12]}"
        path = _cache_folder() / f"{adapter or 'embedder'}-{version}.onnx"
        if not path.exists():
            self._build(base, path)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _threads()
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # A pattern is kept per shape, and shapes rarely repeat.
        # The graph is already fused, so optimising it would only slow the start.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class.
            raise ModelError(
                f"The cached model {path} is damaged. Delete it to rebuild it."
            ) from error

    def _build(self, base: Base, path: Path) -> None:
        from filelock import FileLock

        from nowthen.models.graph import build

        weights = base.file("model.safetensors")
        try:
            with FileLock(path.with_suffix(".lock")):
                if not path.exists():
                    partial = path.with_suffix(".partial")
                    partial.write_bytes(
                        build(load_file(weights), self._weights, first_only=self._first_only)
                    )
                    partial.replace(path)
        except (SafetensorError, KeyError) as error:
            raise ModelError(
                f"{weights} does not hold the weights of {base.repository}."
            ) from error
        except OSError as error:
            raise ModelError(
                f"Cannot write the model cache: {error}. Set NOWTHEN_CACHE."
            ) from error

    def head(self, name: str) -> Callable[[Floats], Floats]:
        """A linear layer that was trained with the adapter."""
        weight = np.ascontiguousarray(self._weights[f"{name}.weight"].astype(np.float32).T)
        bias = self._weights[f"{name}.bias"].astype(np.float32)
        return lambda x: x @ weight + bias

    def states(self, inputs: Sequence[Input]) -> list[Floats]:
        """The last hidden states of each input: a row for each token, or for the first only."""
        found: dict[int, Floats] = {}
        for batch in _batches(inputs):
            feed = _feed([inputs[number] for number in batch])
            states = self._session.run(None, feed)[0]
            starts = range(len(batch)) if self._first_only else feed["grid"][:, 0].tolist()
            for number, (start, stop) in zip(batch, pairwise([*starts, len(states)]), strict=True):
                found[number] = states[start:stop]
        return [found[number] for number in range(len(inputs))]


def _feed(batch: Sequence[Input]) -> dict[str, NDArray[np.int32]]:
    """See graph.py. The longest input comes last."""
    longest = len(batch[-1].ids)
    feed: dict[str, list[Any]] = defaultdict(list)
    for row, one in enumerate(batch):
        first, size = len(feed["ids"]), len(one.ids)
        padding = [0] * (longest - size)
        feed["ids"] += one.ids
        feed["marks"] += one.marks
        feed["places"] += range(size)
        feed["cells"] += range(row * longest, row * longest + size)
        feed["grid"].append([*range(first, first + size), *padding])
        feed["real"].append([1] * size + padding)
    return {name: np.array(values, np.int32) for name, values in feed.items()}


def _batches(inputs: Sequence[Input]) -> Iterator[list[int]]:
    batch: list[int] = []
    for number in sorted(range(len(inputs)), key=lambda number: len(inputs[number].ids)):
        if batch and len(inputs[number].ids) * (len(batch) + 1) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch


def _threads() -> int:
    """One by default: these models are small, and callers' own threads share the processor."""
    setting = os.environ.get("NOWTHEN_THREADS", "1")
    if not setting.isdecimal():
        raise ModelError(f"NOWTHEN_THREADS must be a whole number, not {setting!r}.")
    return int(setting)


def _cache_folder() -> Path:
    folder = Path(os.environ.get("NOWTHEN_CACHE") or user_cache_path("nowthen")).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(f"Cannot create the model cache: {error}. Set NOWTHEN_CACHE.") from error
    return folder


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.maximum(lengths, np.float32(1e-9))
    return scaled


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def sigmoid(logits: Floats) -> Floats:
    shares: Floats = 1 / (1 + np.exp(-np.clip(logits, -30, 30)))
    return shares


def quantised(vectors: Floats) -> NDArray[np.int8]:
    """Scaled so that the largest part is 127. Cosines survive; lengths do not matter."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    whole: NDArray[np.int8] = np.round(vectors * (127 / largest)).astype(np.int8)
    return whole
