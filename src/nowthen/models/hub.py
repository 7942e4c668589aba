"""Where the base weights come from: a folder that the user names, or the Hugging Face hub."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from nowthen.errors import ModelError


@dataclass(frozen=True)
class Base:
    """A pretrained six-layer BERT, pinned because the adapters fit these exact weights."""

    repository: str
    revision: str

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    def file(self, filename: str, *, keep_in: Path | None = None) -> Path:
        """A copy in `keep_in` spares later runs the import of the hub client, which is slow."""
        if folder := os.environ.get("NOWTHEN_MODELS"):
            path = Path(folder).expanduser() / self.name / filename
            if not path.is_file():
                raise ModelError(
                    f"NOWTHEN_MODELS is set, but {path} is missing. "
                    f"Copy {filename} there from {self.repository} on the Hugging Face hub."
                )
            return path
        if keep_in is None:
            return self._download(filename)
        kept = keep_in / f"{self.revision[:12]}-{filename}"
        if not kept.exists():
            downloaded, partial = self._download(filename), kept.with_suffix(f".{os.getpid()}")
            try:
                Path(shutil.copyfile(downloaded, partial)).replace(kept)
            except OSError:
                return downloaded
        return kept

    def _download(self, filename: str) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, filename, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        print(f"nowthen: downloading {self.repository}/{filename} (once)", file=sys.stderr)
        try:
            return Path(hf_hub_download(self.repository, filename, revision=self.revision))
        except Exception as error:  # The hub client lets its transport's own errors through.
            raise ModelError(
                f"The model {self.repository} is not cached and could not be downloaded "
                f"({type(error).__name__}). Nothing was changed. Connect to the internet once, or "
                "set NOWTHEN_MODELS to a folder that holds the models."
            ) from error


SENTENCE_BASE = Base(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
PAIR_BASE = Base("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
