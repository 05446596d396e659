"""Each training in one log has its result on the run's page."""

import html
import re

from discovery_helpers import load_one
from readers_helpers import write

from sitegen.analysis.analyse import analyse
from sitegen.report.run_page import make_report
from sitegen.settings import Settings


def training(scores, test):
    rows = (f"Epoch {n}: loss {1 / n:.3f} val_acc {v}\n" for n, v in enumerate(scores, 1))
    return "".join(rows) + f"Test accuracy: {test}\n"


def page_of(tmp_path, text):
    run, settings = load_one(write(tmp_path, {"train.log": text})), Settings(runs=())
    markdown = make_report(analyse(run, settings), "0" * 64, settings).markdown
    return run, " ".join(html.unescape(re.sub("<[^>]+>", " ", markdown)).split())


def test_each_model_in_one_file_shows_its_results(tmp_path):
    text = training([0.25, 0.95, 0.75], 0.91) + training([0.15, 0.35, 0.55], 0.52)
    run, page = page_of(tmp_path, text)
    assert "1 0.95 at epoch 2 0.75 at epoch 3 2 reported 0.55 at epoch 3 0.55 at epoch 3" in page
    assert "Test accuracy (attempt 1) 0.91" in page
    assert run.summary == {"Test accuracy": 0.52}


def test_one_training_has_no_table_of_attempts(tmp_path):
    assert "Attempts" not in page_of(tmp_path, training([0.25, 0.95, 0.75], 0.91))[1]
