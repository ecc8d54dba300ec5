"""The colours of every page and plot: Okabe and Ito's, which colour-blind readers tell apart."""

INK, MUTED, RULE, GREY = "#1c2430", "#596475", "#e3e7ec", "#a3abb7"
RED, BLUE, GREEN, ORANGE = "#d2401e", "#0072b2", "#009e73", "#e69f00"
SKY, PINK, YELLOW, INDIGO = "#56b4e9", "#cc79a7", "#d9c927", "#332288"

#: For groups with no colour of their own, such as clusters and funnels.
SERIES = (RED, BLUE, ORANGE, GREEN, PINK, SKY, INDIGO, YELLOW)
#: Viridis, from the worst fitness to the best.
RAMP = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
ROLES = {"global": RED, "sink": BLUE, "other": GREY}
KINDS = {"improving": "#78828f", "neutral": "#2f8fd6", "deteriorating": GREEN}
VERDICTS = {
    "essential": BLUE,
    "replaceable": ORANGE,
    "optional": GREEN,
    "undecided": PINK,
    "unneeded": GREY,
}
MARKERS = {"essential": "s", "replaceable": "D", "optional": "v", "undecided": "^", "unneeded": "o"}


def series(number: int) -> str:
    """The colour of a group numbered from 1; grey for 0, and once the colours run out."""
    return SERIES[number - 1] if 1 <= number <= len(SERIES) else GREY
