"""The LON as an interactive page: what is drawn, where, and the pyvis network that shows it."""
