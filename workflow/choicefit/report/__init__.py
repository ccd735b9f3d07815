"""What a person reads: the terminal and the saved tables."""
