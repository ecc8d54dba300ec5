"""The jobs, wired together.

``read`` turns keywords into a table and settings, and ``problem`` adds the objective. ``select`` or
``run`` makes a study of that problem. For one that goes into Neo4j at once, ``opening`` finds its
place; ``storing`` takes one there later. The jobs that need rows again ``restore`` the problem.
"""
