"""Results files and runs, for the tests of evaluations."""

from site_helpers import trainer_run

from sitegen.analysis.analyse import analyse
from sitegen.pipeline import collect
from sitegen.settings import Settings

RESULTS = "results_2027-01-02T10-00-00.000001.json"
LATER = "results_2027-01-03T10-00-00.000001.json"


def harness(model, error=0.01, shots=0, used=100, **scores):
    """The content of a results file in the harness's current layout, with `acc` on each task."""
    return {
        "results": {
            task: {"alias": task, "acc,none": score, "acc_stderr,none": error}
            for task, score in scores.items()
        },
        "n-shot": dict.fromkeys(scores, shots),
        "higher_is_better": {task: {"acc": True} for task in scores},
        "n-samples": {task: {"original": 100, "effective": used} for task in scores},
        "config": {"model": "hf", "model_args": f"pretrained={model},dtype=bfloat16"},
        "model_name": model,
    }


def trained(folder, losses=(0.9, 0.7, 0.5), checkpoints=(10, 20, 30)):
    """A finished Trainer run that logs every 10 steps."""
    trainer_run(folder, {"eval_loss": list(losses)}, checkpoints=checkpoints)
    return folder


def points(run, name):
    """The counted points of a metric, by step."""
    series = run.series[name]
    counted = ~series.superseded
    return dict(zip(series.step[counted].tolist(), series.value[counted].tolist(), strict=True))


def analyses(root, **options):
    """Each run's analysis by its id, with its lineage."""
    settings = Settings(runs=(str(root),), **options)
    found = collect(settings, in_memory=True)
    return {run.id: analyse(run.load_labelled(), settings) for run in found.runs}
