"""Rebuilds the adapters from the corpus: python -m training [message] [pair] [calibrate]."""

import argparse
import json
import random
from pathlib import Path

import torch
from safetensors.torch import save_file

from training import message_model, pair_model
from training.pair_examples import Pair
from training.topics import training_and_held_out

ROOT = Path(__file__).parent.parent
EPOCHS = {"message": 7, "pair": 6}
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", default=[*EPOCHS, "calibrate"])
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--into", type=Path, default=ROOT, help="a checkout to write into")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    adapters, recorded = (
        options.into / "src/nowthen/models/adapters",
        options.into / "tests/recorded",
    )
    for folder in (adapters, recorded):
        folder.mkdir(parents=True, exist_ok=True)
    training, checking = training_and_held_out()
    for step in options.steps:
        random.seed(0)
        torch.manual_seed(0)
        if step == "calibrate":
            from training.calibration import calibrate

            (adapters / "calibration.json").write_text(
                json.dumps(calibrate(checking), indent=1) + "\n"
            )
            continue
        module = {"message": message_model, "pair": pair_model}[step]
        model = module.train(training, checking, options.epochs or EPOCHS[step])
        weights = {name: p.detach().half() for name, p in model.named_parameters()}
        save_file(weights, adapters / f"{step}.safetensors")
        rows = ",\n".join(map(json.dumps, recorded_outputs(model)))
        (recorded / f"{step}.json").write_text(f"[\n{rows}\n]\n")


if __name__ == "__main__":
    main()
