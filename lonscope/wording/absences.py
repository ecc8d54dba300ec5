"""Why a study lacks a table."""

from lonscope.notices import notice
from lonscope.spelling import option


@notice
def imported() -> str:
    return "An imported LON comes without its data and its search."


@notice
def no_table() -> str:
    return "This needs the rows of a table, and the objective is a function."


@notice
def no_features() -> str:
    return "This LON has no features: its node ids are not bit strings."


@notice
def no_model() -> str:
    return "This LON comes with no model to explain."


@notice
def function_has_no_model() -> str:
    return "The objective is a function, so there is no model to explain."


@notice
def enumerated() -> str:
    return "Every subset was scored, so there were no runs."


@notice
def random_runs() -> str:
    return "This sampler's runs do not seek the best optimum."


@notice
def priced_runs() -> str:
    return "The priced search stops by itself when it finds nothing new."


@notice
def none_recommended() -> str:
    return "No feature is recommended."


@notice
def out_of_time() -> str:
    return "The time limit left no room for it."


@notice
def no_pairs() -> str:
    return "No pair that was tested clearly helps or overlaps."


@notice
def no_probabilities() -> str:
    return "The model gives no probabilities."


@notice
def one_high_optimum() -> str:
    return "There is only one high optimum, so presence ranks no features."


@notice
def tied_rankings() -> str:
    return "Tau needs two rankings that do not tie all of the features."


@notice
def no_coefficients() -> str:
    return "The model has no coefficients that belong to single features."


@notice
def no_effects() -> str:
    return "No feature changes the model's answers."


@notice
def no_ranking() -> str:
    return "The model with all features gave no coefficients or SHAP values to filter by."


@notice
def no_classes(is_survival: bool) -> str:
    what = "a risk score" if is_survival else "a quantity"
    return f"The model predicts {what}, and not the chance of a class."


@notice
def no_equation() -> str:
    return "Only the additive and the linear models have an equation."


@notice
def no_parts() -> str:
    return "The rows come in no periods, and in no named groups that are few and large enough."


@notice
def fit_failed(error: str) -> str:
    """``error`` is the name of its type, as its message may quote cells."""
    return f"The model could not be fitted for it: {error}."


@notice
def none_explained(has_failed: bool) -> str:
    cause = "it failed" if has_failed else "the time limit was reached"
    return f"No optimum's model was explained, as {cause}."


@notice
def too_few_to_cluster(count: int, has_more: bool) -> str:
    high = "is only one" if count == 1 else f"are only {count}"
    advice = f" A looser {option('beta')} takes in more." * has_more
    return f"Clustering needs three high optima, and there {high}.{advice}"


@notice
def no_analyses() -> str:
    return f"It was made with {option('analyses', False)}. The same command without that adds them."


@notice
def one_target() -> str:
    return "The study has only one target."


@notice
def several_models() -> str:
    return "With several targets each has a model of its own, and none is explained."


@notice
def no_costs() -> str:
    return f"It takes {option('costs')} or {option('panels')}."


@notice
def no_panels() -> str:
    return f"It takes {option('panels')}."


@notice
def no_holdout() -> str:
    return (
        "No rows were kept out of the search; the expected score comes from outer folds. "
        f"{option('holdout', 0.25)} keeps some out."
    )


@notice
def shap_off() -> str:
    return f"SHAP was turned off by {option('shap', 'none')}."


@notice
def shap_on_request() -> str:
    return f"select explains its models only on request: pass {option('shap', 'permutation')}."


@notice
def shap_too_slow() -> str:
    return (
        f"The time limit is too short for this model's SHAP; pass {option('shap', 'permutation')}."
    )


@notice
def no_elimination() -> str:
    return "It is made only where more features may score clearly better than the price's choice."


@notice
def no_selection() -> str:
    return "This is about choosing features, and the study is of configurations."


@notice
def no_evaluations() -> str:
    return f"Only a table of evaluated configurations has this: see {option('fitness')}."


@notice
def all_evaluated() -> str:
    return "Every configuration was evaluated."


@notice
def no_variables() -> str:
    return "A permutation has no variable that can change alone."
