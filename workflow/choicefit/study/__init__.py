"""What the study files of every kind have in common."""
