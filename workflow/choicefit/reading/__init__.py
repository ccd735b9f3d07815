"""From the files of a lab to checked columns."""
