from dataclasses import dataclass, fields, is_dataclass

import pytest

from sitegen import model
from sitegen.errors import SitegenError
from sitegen.model import Checkpoint, Labels, MetricLabel, Run
from sitegen.privacy.fields import ROLES
from sitegen.privacy.redact import redact
from sitegen.settings import Settings


@pytest.mark.parametrize("kind", list(filter(is_dataclass, vars(model).values())))
def test_the_table_lists_the_fields_of_the_model(kind):
    assert set(ROLES[kind]) == {field.name for field in fields(kind)}


def test_an_unknown_field_is_an_error():
    @dataclass(slots=True)
    class Uploaded(Checkpoint):
        owner: str = ""

    with pytest.raises(SitegenError, match=r"does not know Uploaded\.owner"):
        redact(Run("a", checkpoints=[Uploaded("last.pt")]), Settings())


def test_every_label_is_masked():
    labels = Labels(
        task="acme-task",
        method="acme-net",
        score="acme",
        metrics={"acme gain": MetricLabel(["acme/gain"], "max")},
        parent="acme/sft/checkpoint-2",
    )
    masked = redact(Run("a", labels=labels), Settings(redact=("acme",)))[0].labels
    assert "acme" not in repr(masked)
    assert masked.metrics == {"[redacted] gain": MetricLabel(["[redacted]/gain"], "max")}
    assert masked.parent == "redacted/sft/checkpoint-2"
