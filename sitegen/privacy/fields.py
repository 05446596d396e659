"""How each field of a run is masked. A field that is not listed here stops the build."""

from typing import Literal

from sitegen import model

Role = Literal[
    "keep",  # a number, a time, or a word that sitegen itself chose
    "text",  # any other string, or a list of them
    "prose",  # Markdown
    "name",  # a metric's name, a list of them, or a dict by them
    "settings",  # a dict whose keys say what its values are, or a list of such dicts
    "id",  # a run's id, or a list of them
    "path",  # an id as people spell it
    "nested",  # a class of this table, or a list of them
]

ROLES: dict[type, dict[str, Role]] = {
    model.Run: {
        "id": "id",
        "formats": "keep",
        "trainer": "text",
        "series": "name",
        "summary": "name",
        "checkpoints": "nested",
        "config": "settings",
        "optimizer": "settings",
        "provenance": "settings",
        "started": "keep",
        "duration": "keep",
        "plan": "nested",
        "end": "nested",
        "attempts_ordered": "keep",
        "notes": "prose",
        "labels": "nested",
        "sources": "nested",
        "problems": "nested",
        "earlier": "nested",
        "benchmarks": "nested",
        "lineage": "keep",  # it is made of masked runs, and never stored
        "albums": "nested",
        "attachments": "nested",
        "media_withheld": "keep",
        "media_files": "keep",  # `privacy.media_texts` masks the text in them
        "logged_media": "keep",  # never stored
        "private_words": "keep",  # masking learns them, and empties the set
        "lacks": "keep",
    },
    model.Series: {
        "value": "keep",
        "step": "keep",
        "epoch": "keep",
        "time": "keep",
        "attempt": "keep",
        "superseded": "keep",
        "unit": "keep",
        "split": "keep",
        "goal": "keep",
        "tracked": "keep",
    },
    model.Checkpoint: {
        "name": "text",
        "step": "keep",
        "unit": "keep",
        "attempt": "keep",
        "time": "keep",
        "size": "keep",
        "best": "keep",
        "final": "keep",
        "values": "name",
        "note": "text",
    },
    model.Labels: {
        "title": "text",
        "path": "path",
        "tags": "text",
        "headline": "name",
        "goal": "keep",
        "group": "text",
        "aliases": "id",
        "task": "text",
        "method": "text",
        "score": "text",
        "metrics": "name",
        "parent": "id",
        "folder_titles": "text",
    },
    model.Benchmark: {
        **dict.fromkeys(("name", "task", "metric", "error", "filter", "suite"), "name"),
        **dict.fromkeys(("goal", "shots", "samples", "partial"), "keep"),
    },
    model.Stage: dict.fromkeys(model.Stage.__slots__, "keep"),
    model.Lineage: dict.fromkeys(model.Lineage.__slots__, "keep"),
    model.Album: {
        "kind": "keep",
        "name": "text",
        "unit": "keep",
        "items": "nested",
        "left_out": "keep",
        "steps_left_out": "keep",
        "budget": "keep",
    },
    model.MediaItem: {
        "file": "keep",
        "step": "keep",
        "caption": "text",
        "thumbnail": "keep",
        "width": "keep",
        "height": "keep",
        "rows": "keep",
        "cut": "keep",
    },
    model.LoggedMedia: dict.fromkeys(model.LoggedMedia.__slots__, "keep"),
    model.Attachment: {"link": "prose", "file": "keep"},
    model.MetricLabel: {"names": "name", "goal": "keep"},
    model.Problem: {"file": "text", "message": "text", "level": "keep"},
    model.SourceFile: {"path": "text", "format": "keep"},
    model.Plan: {"steps": "keep", "unit": "keep"},
    model.End: {"status": "keep", "evidence": "text", "step": "keep", "unit": "keep"},
    model.Revision: {"digest": "keep", "last_step": "keep"},
}
