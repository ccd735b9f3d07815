"""From the files of a lab to checked trials, one participant at a time."""
