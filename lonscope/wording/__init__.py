"""Every sentence of an answer, a warning or a note, made from typed findings.

These five modules word the kinds of ``Notice``. They load at once, so that any stored one can be
read. The others word a selection's answer, and load with the method.
"""

from lonscope.wording import absences, cautions, configurations, notes, reading

__all__ = ["absences", "cautions", "configurations", "notes", "reading"]
