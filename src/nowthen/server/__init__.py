"""The HTTP API, and the memory browser that is built on it."""
