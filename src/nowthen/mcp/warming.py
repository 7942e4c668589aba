"""Loads the local models in the background, so that a server answers at once."""

import logging
import threading

from nowthen.errors import ModelError

log = logging.getLogger("nowthen.server")


def warm_up() -> None:
    # Not a daemon: Python can crash if it exits while a thread is inside the model runtime.
    threading.Thread(target=_load, name="warming").start()


def _load() -> None:
    from nowthen.models.embedder import LocalEmbedder
    from nowthen.models.message import message_model
    from nowthen.models.pair import pair_model

    try:
        LocalEmbedder().embed(["warm"])
        message_model()
        pair_model()
    except ModelError as error:  # Each call that needs them tries again, and reports it too.
        log.warning("%s", error)
