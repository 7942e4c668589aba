"""The local models: download, build and run."""

import os

# Both libraries read these when they are imported, which is always after this package.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
