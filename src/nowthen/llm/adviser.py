"""The store's LLM. It rests after an outage, so that a long import does not keep calling."""

import json
import time

from nowthen.errors import ModelError
from nowthen.llm.chat import ChatModel, Shape
from nowthen.llm.endpoint import Endpoint
from nowthen.llm.transport import EndpointError

REST = 60.0  # Seconds.
ABOUT_THE_REQUEST = (400, 413, 422)  # The next request may well succeed.


class EndpointAdviser:
    def __init__(self, endpoint: Endpoint) -> None:
        self._chat = ChatModel(endpoint)
        self._outage, self._rests_until = "", float("-inf")

    def ask(self, instructions: str, material: object, shape: type[Shape]) -> Shape:
        """The material goes as JSON, so that nothing in it can pose as part of the prompt."""
        if self.resting():
            raise ModelError(self._outage)
        messages = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": json.dumps(material, ensure_ascii=False)},
        ]
        try:
            return self._chat.structured(messages, shape)
        except EndpointError as error:
            if error.status not in ABOUT_THE_REQUEST:
                self._outage, self._rests_until = str(error), time.monotonic() + REST
            raise

    def resting(self) -> bool:
        return time.monotonic() < self._rests_until

    def wake(self) -> None:
        self._rests_until = float("-inf")
