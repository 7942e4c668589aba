"""The routes. Each translates a request into a call on a brain, and decides nothing."""
