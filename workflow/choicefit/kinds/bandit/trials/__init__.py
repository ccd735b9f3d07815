"""Each participant's checked trials, and the task that they played."""
