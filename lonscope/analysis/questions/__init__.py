"""What a user asks of a finished study: the best subsets under a condition, and any one's score."""
