"""A user's text on its way to a terminal."""


def printable(text: str, keep: str = "") -> str:
    """The text with escapes for control characters, which a terminal would take for commands."""
    return "".join(
        each if each.isprintable() or each in keep else repr(each)[1:-1] for each in text
    )
