"""Everything that changes a brain: new messages, amendments and erasure."""
