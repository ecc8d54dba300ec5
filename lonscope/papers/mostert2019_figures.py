"""The figures printed in Mostert et al. (2019), and why some differ from the true ones."""

DATA_SETS = (
    *("breast-cancer", "zoo", "page-blocks", "vowel"),
    *("breast-w", "heart-statlog", "diabetes"),
)

#: The paper's column names in Tables 4 and 6, with our metrics.
METRICS = {
    "N_optima": "optima",
    "N_global": "global_optima",
    "Bsize_global": "global_log_basin",
    "Str_global": "global_strength",
    "N_coptima": "compressed_optima",
    "Prop_neutral": "neutral_proportion",
}
RATIOS = ("P_ratio(Filter)", "P_ratio(SFS)", "P_ratio(GA)", "GA success")

TABLE_3 = {
    "breast-cancer": (0.8315, 0.9827, 0.9758, 0.3666),
    "zoo": (0.9711, 0.8281, 0.9872, 0.1333),
    "page-blocks": (0.9409, 1.0, 0.9896, 0.0666),
    "vowel": (0.8228, 1.0, 0.9826, 0.7),
    "breast-w": (0.9920, 0.9845, 0.9992, 0.8666),
    "heart-statlog": (0.9443, 0.9443, 0.9626, 0.2),
    "diabetes": (0.9284, 0.8899, 0.9682, 0.2333),
}
TABLE_4 = {
    "breast-cancer": (30, 1, 0.0605, 0.2252, 24, 0.2),
    "zoo": (4938, 2, 0.0012, 0.0094, 1342, 0.7282),
    "page-blocks": (11, 1, 0.0958, 0.152, 11, 0),
    "vowel": (42, 4, 0.1472, 0.4988, 15, 0.6428),
    "breast-w": (40, 3, 0.1192, 0.2423, 14, 0.65),
    "heart-statlog": (135, 1, 0.0135, 0.062, 109, 0.1925),
    "diabetes": (8, 1, 0.1607, 0.354, 8, 0),
}
TABLE_5 = {
    "zoo": """
        00111101100011001 00111101100011011 01111101010011001 01111101010011011 00011101110011011
        00011101110111011 00011101100011101 01011101100011101 00011101100011111 01011101100011111
    """,
    "breast-w": """
        110001110 110101011 110101111 010001111 110011010
        101001100 101001101 111101000 010001010 111001010
    """,
    "vowel": """
        0011111100100 0111111100100 1011111100100 1111111100100 0001111110100
        1001111110100 0001101110110 0101101110110 1001101110110 1101101110110
    """,
}
TABLE_6 = {
    "zoo": (656, 1, 0.0039, 0.0452, 193, 0.7057),
    "vowel": (13, 1, 0.1252, 0.5948, 12, 0.0769),
    "breast-w": (3, 1, 0.3513, 0.6522, 3, 0.25),
}
TABLE_7 = {
    "zoo": (0.9711, 0.8281, 0.9890, 0.1333),
    "vowel": (0.8228, 1.0, 0.9888, 0.8),
    "breast-w": (0.9923, 0.9923, 0.9997, 0.9666),
}

_GENETIC = (
    "The paper's GA seeds were not recorded, so its two GA columns can agree within sampling "
    "error only."
)
NOTES = {
    3: _GENETIC,
    4: "The paper's zoo row comes from an indexing fault: its program took a subset's position in "
    "a Java hash map for the subset's number, which differ from 17 features on. Ours is the true "
    "network. Bsize_global is the share of ln(basin size).",
    5: "The order within a tie is arbitrary, so a row agrees when the paper's subset is one of our "
    "optima and as fit as ours at that rank. Zoo's list is the top ten only under the indexing "
    "fault: in the true network each entry has an equally fit twin with the first feature.",
    6: "The paper's N_optima of 3 for breast-w is a misprint: its own Prop_neutral is (4 - 3) / 4.",
    7: f"{_GENETIC} The Mann-Whitney test compares the GA's ratios before and "
    "after the removal; the paper found none below 0.05. Breast-w's ratios are relative to a "
    "lower best, as each of its global optima had a removed feature.",
}
