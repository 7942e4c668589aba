"""The optional LLM: any OpenAI-compatible endpoint, as a reader, a judge of recall, an embedder."""

from nowthen.llm.endpoint import Endpoint

__all__ = ["Endpoint"]
