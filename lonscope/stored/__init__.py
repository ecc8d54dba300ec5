"""What users keep: its formats, and how that of earlier releases is read today."""
