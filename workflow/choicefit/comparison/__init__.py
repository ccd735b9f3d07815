"""Statistics that compare models, or groups."""
