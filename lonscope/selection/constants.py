"""Every constant that can change an answer. ``docs/method.md`` gives the reason for each."""

#: The default tolerance, as a share of the gain over chance.
TOLERATED = 1 / 100
#: What an unneeded feature may add, as a share of that gain.
NEGLIGIBLE = 1 / 20

#: The prior standard deviations that a term's weights may have.
SCALES = tuple(0.02 * 2.5**step for step in range(9))
#: A curve can turn at so many quantiles, and goes on beyond them as over so many at that end.
KNOTS, OUTER = 33, 4
#: A curve has at most so many cosines, and needs so many rows for each.
COSINES, ROWS_A_COSINE = 16, 20
#: A pair's surface is the product of so many of each feature's smoothest columns.
SMOOTH = 4
#: The log Bayes factor that a curve or a gap needs to become a term.
CURVE_EVIDENCE = 2.0
#: The steps in which a subset's own fit sets its terms' scales.
TUNINGS = 2
#: An error of so many standard deviations of the noise is an outlier.
OUTLYING = 3
#: The rounds in which the terms are grown.
ROUNDS = 4
#: In a round, so many features are searched for curves and for pairs among them.
SCREENED = 256
#: Of more features, the sketch has so many of the likeliest, and a climb takes at most ``FEW``.
SEARCHED = 5000
#: In a round, so many new pairs are weighed.
PAIRS = 24
#: Features that correlate more than this are twins, and get each other's terms.
TWINS = 0.9

#: The factor from one price, or one rate, to the next.
STEP = 1.6
#: The lowest price that the path tries, in nats.
LOWEST_PRICE = 0.1
#: A scan of subsets in the sketch's order ends after so many in a row were not good.
MISSES = 3
#: The most subsets that one scan scores.
SCAN = 20
#: A stand-in, and the feature that it replaces, each take this share of the other's evidence.
OVERLAP = 1 / 4
#: Elimination halves the features down to so many. A larger subset is not searched for swaps.
FEW = 40
#: The least correlation between the members of a credible set.
PURITY = 0.5
#: Rows are dealt into so many blocks for a jackknife.
BLOCKS = 50
#: The prior standard deviation of a large effect, under which a left-out feature is tested.
LARGE_EFFECT = 2.5

#: The booster needs so many rows, and each of its trees need see no more than so many.
BOOSTED_ROWS = 100, 20_000
#: It is fitted on so many folds, for so many classes.
BOOSTED_FITS = 3
#: Few trees, deep enough for three features that only work together.
TREES, LEAVES, ROWS_A_LEAF, BINS, LEARNING_RATE = 30, 12, 20, 32, 0.2

#: One column predicts almost perfectly if it leaves this share of a constant's loss: about 98% of
#: two classes right, or an R² of 0.95.
LEAKY = {"classification": 0.15, "regression": 0.05, "survival": 0.15}
