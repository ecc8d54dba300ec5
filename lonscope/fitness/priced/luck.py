"""What luck alone can earn."""

from statistics import NormalDist

#: The chance of a false claim that every test in the search and in the verdicts allows itself.
RISK = 0.05


def noise_price(features: int, risk: float = RISK) -> float:
    """The held-out nats that the luckiest of so many noise features earns at this risk.

    A line gains half its chi-square less 1. Curves and pairs get lucky about as often again.
    """
    return NormalDist().inv_cdf(risk / 4 / features) ** 2 / 2 - 1
