"""Cypher and GDS on the graph: its structure, its parts pulled into Python, and users' queries."""
