"""One folder for each kind of study. See choicefit.jobs.kind for what a folder declares."""
