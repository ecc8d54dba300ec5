"""Every sentence of a selection's answer, made from its typed findings."""
