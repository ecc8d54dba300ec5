"""The jobs, wired together.

``read`` turns keywords into a table and settings, and ``problem`` adds the objective. ``run``
describes that problem, finds the study to ``resume``, searches into it, and has it analysed.
"""
