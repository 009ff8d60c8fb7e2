"""Optuna's side of bench/importance.py. It runs in the peers' environment, and prints JSON."""

import json
import sys
from pathlib import Path

import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution
from optuna.importance import FanovaImportanceEvaluator, PedAnovaImportanceEvaluator

from bench.importance_functions import FUNCTIONS

distributions = {
    name: CategoricalDistribution(declared["choices"])
    if "choices" in declared
    else FloatDistribution(declared["min"], declared["max"])
    for name, declared in FUNCTIONS[sys.argv[1]].parameters.items()
}
page = json.loads(Path(sys.argv[2]).read_text())

optuna.logging.set_verbosity(optuna.logging.ERROR)
study = optuna.create_study(direction="maximize")
for i, fitness in enumerate(page["fitness"]):
    values = {one["name"]: one["values"][i] for one in page["parameters"]}
    study.add_trial(
        optuna.trial.create_trial(params=values, distributions=distributions, value=fitness)
    )
evaluators = {
    "fanova": FanovaImportanceEvaluator(seed=1),
    # Against the whole ranges, as the true shares are.
    "ped_anova": PedAnovaImportanceEvaluator(evaluate_on_local=False),
}
shares = {
    name: optuna.importance.get_param_importances(study, evaluator=evaluator)
    for name, evaluator in evaluators.items()
}
print(json.dumps(shares))
