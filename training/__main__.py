"""Rebuilds the adapters from the corpus: python -m training [STEP ...]."""

import argparse
import json
import random
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from nowthen.models.encoder import ADAPTERS
from training import message_model, pair_model
from training.calibration import calibrate
from training.encoder import Cycle
from training.pair_examples import Pair
from training.topics import training_and_held_out

RECORDED = Path(__file__).parent.parent / "tests" / "recorded"
CYCLES = {
    "message": Cycle(epochs=7, rate=2e-3),
    "message-hard": Cycle(epochs=2, rate=8e-4, hard=True),
    "pair": Cycle(epochs=5, rate=1.2e-3),
    "pair-hard": Cycle(epochs=3, rate=8e-4, hard=True),
    "pair-indirect": Cycle(epochs=1, rate=5e-4, hard=True, indirect=True),
}
MODELS = {
    "message": (message_model.MessageModel, message_model.train),
    "pair": (pair_model.PairModel, pair_model.train),
}
PROBES = [
    "I cycle to the lab on a green Brompton.",
    "Sold the bike, so it's the tram for me from now on.",
    "How do I get to work?",
    "thanks, that helps a lot",
    "Pylon deploys from the release branch. Its owner is Ines Varga.",
]


@torch.no_grad()
def recorded_outputs(model: torch.nn.Module) -> list[dict]:
    """What the trained model says about a few texts, for the test of the ONNX path."""
    if isinstance(model, message_model.MessageModel):
        _, label, slot = model(PROBES)
        rows = zip(PROBES, label.softmax(-1), slot, strict=True)
        return [{"text": t, "labels": rounded(p), "slot": rounded(s)} for t, p, s in rows]
    pairs = [Pair("", PROBES[0], text) for text in PROBES]
    pairs += [Pair("", PROBES[2], text, answers=True) for text in PROBES]
    logits = model([pair_model.encode(pair) for pair in pairs])
    return [
        {"first": p.first, "second": p.second, "question": bool(p.answers), "logits": rounded(row)}
        for p, row in zip(pairs, logits, strict=True)
    ]


def rounded(values: torch.Tensor) -> list[float]:
    return [round(value, 3) for value in values.tolist()]


def run(step: str) -> None:
    random.seed(0)
    torch.manual_seed(0)
    if step == "calibrate":
        fitted = calibrate(training_and_held_out(hard=False)[1])
        (ADAPTERS / "calibration.json").write_text(json.dumps(fitted, indent=1) + "\n")
        return
    name, cycle = step.partition("-")[0], CYCLES[step]
    (build, train), saved = MODELS[name], ADAPTERS / f"{name}.safetensors"
    model = build()
    if cycle.hard:
        model.load_state_dict(load_file(saved))
    train(model, *training_and_held_out(hard=cycle.hard), cycle)
    save_file({key: value.detach().half() for key, value in model.named_parameters()}, saved)
    rows = ",\n".join(map(json.dumps, recorded_outputs(model)))
    (RECORDED / f"{name}.json").write_text(f"[\n{rows}\n]\n")


def main() -> None:
    steps = [*CYCLES, "calibrate"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", default=steps, help=f"any of: {' '.join(steps)}")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    for step in options.steps:
        run(step)


if __name__ == "__main__":
    main()
