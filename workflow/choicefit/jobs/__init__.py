"""What a kind of study declares to the pipeline, and what its jobs have to work with."""
