"""What follows from the memories taken together: the graph, summaries, goals and retention."""
