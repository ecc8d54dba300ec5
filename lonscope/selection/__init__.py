"""The selection method of ``docs/method.md``. It knows no database, flag or sentence.

``engine`` runs the first three steps, and ``answer`` the rest. Each has a module of its own:

1. ``growth`` grows the additive model's ``terms`` and their ``sketch``.
2. ``path`` chooses the price, and ``cheapest`` the subset where features have ``costs``.
3. ``network`` maps the priced ``landscape``.
4. ``scoring`` gives every figure that a user reads.
5. ``listing`` makes the list of good subsets, and ``verdicts`` reads it.
"""
