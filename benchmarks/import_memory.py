"""Peak memory of an import, by the export's size: python -m benchmarks.import_memory [MB ...].

Each size is a ChatGPT export, imported by `nowthen import --dry-run` in a new process. That reads
and checks every turn and looks up its receipt, but runs no model and writes nothing.
"""

import argparse
import json
import os
import subprocess
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

TURNS = {"user": "I keep bees. ", "tool": "A search result. " * 1000, "assistant": "Good. " * 200}


def conversation(number: int) -> dict[str, object]:
    mapping, parent = {}, None
    for role, text in TURNS.items():
        content = {"content_type": "text", "parts": [f"{text}{number}"]}
        mapping[role] = {
            "parent": parent,
            "message": {"author": {"role": role}, "content": content},
        }
        parent = role
    return {"id": str(number), "create_time": 1.7e9, "mapping": mapping, "current_node": parent}


def write_export(path: Path, size: int) -> None:
    with path.open("wb") as file:
        for number in count():
            file.write((b"," if number else b"[") + json.dumps(conversation(number)).encode())
            if file.tell() >= size:
                break
        file.write(b"]")


def measure(megabytes: int) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        export, store = Path(folder, "conversations.json"), Path(folder, "memory.db")
        write_export(export, megabytes * 10**6)
        command = ["-m", "nowthen", "import", export, "--store", store, "--dry-run", "--json"]
        with subprocess.Popen([sys.executable, *command], stdout=subprocess.PIPE) as process:
            report = json.load(process.stdout)
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The import failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"export_mb": megabytes, "turns": report["imported"], "peak_mb": round(peak / 10**6, 1)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[50, 500], metavar="MB")
    for size in parser.parse_args().sizes:
        print(json.dumps(measure(size)), flush=True)
