"""From stored fits to the tables of a study."""
