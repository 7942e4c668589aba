"""Search and recall: candidates, ranking, time, verdict and prompt."""
