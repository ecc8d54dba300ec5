"""The two reproductions, written as a user would write them."""
