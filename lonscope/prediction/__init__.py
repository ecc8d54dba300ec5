"""A study's fitted model: a scikit-learn estimator of the user's columns, which is data too."""
