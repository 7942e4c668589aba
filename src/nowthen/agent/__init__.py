"""A chat agent over a brain, which works with an LLM or with none."""

from nowthen.agent.agent import Agent
from nowthen.agent.turns import ToolCall, Turn

__all__ = ["Agent", "ToolCall", "Turn"]
