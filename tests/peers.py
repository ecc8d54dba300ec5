"""What other tools measure, under our names."""


def graphflas_measures(landscape, max_order):
    from graphfla import analysis

    kinds = analysis.classify_epistasis(landscape, sample_cut_prob=0)
    orders = analysis.walsh_hadamard(landscape, max_order=max_order)["order_summary"]
    return {
        "fitness_distance_correlation": analysis.fdc(landscape),
        "basin_fitness_correlation": analysis.basin_fitness_correlation(landscape),
        "roughness_to_slope": analysis.r_s_ratio(landscape),
        **{f"{kind}_epistasis": kinds[kind] for kind in ("magnitude", "sign", "reciprocal_sign")},
        **{f"walsh_{row.order}": row.model_variance_fraction for row in orders[1:].itertuples()},
    }
