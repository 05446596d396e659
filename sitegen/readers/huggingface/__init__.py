"""The Hugging Face Trainer, and TRL, LLaMA-Factory and ms-swift, which build on it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from sitegen.decode.documents import mapping
from sitegen.decode.loose import opens_with
from sitegen.decode.text import read_text
from sitegen.model import Checkpoint, End, Plan
from sitegen.readers.api import Files, Format, Part, end_by_plan
from sitegen.readers.common.logged import count, finite, last_whole
from sitegen.readers.common.weights import is_weights, size_on_disk
from sitegen.readers.huggingface import layout
from sitegen.readers.huggingface.card import read_card_results
from sitegen.readers.huggingface.history import History, State, in_order, read_histories
from sitegen.readers.huggingface.logs import is_line_log, read_event_logs, read_line_log
from sitegen.readers.huggingface.metrics import DIALECTS
from sitegen.readers.huggingface.rows import CLOSED, history_part, mark_tracked, name_trainer
from sitegen.readers.huggingface.settings import MODEL_CARD, read_results, read_settings

_STATE_SETTINGS = ("train_batch_size", "num_train_epochs", "logging_steps", "save_steps")
_NUMBERED = re.compile(r"-(\d{1,15})$")


def _recognises(name: str, head: bytes) -> bool:
    is_state = b'"log_history"' in head and (b'"global_step"' in head or b'"best_metric"' in head)
    return is_line_log(head) or (is_state and opens_with(b"{", head))


def _read(files: Files) -> Iterator[Part]:
    lines, states = files.named(*layout.LINE_LOGS), files.named(layout.STATE)
    if _recognises(files.key, head := files.loose_head()):
        lines, states = (files.names, []) if is_line_log(head) else ([], files.names)
    saves = _saves(files)
    histories = read_histories(files, states)
    events = list(read_event_logs(files, _plan(histories[-1].states[-1]) if histories else None))
    histories = in_order(histories, events)
    parts = [_history_part(files, history, saves, len(histories) > 1) for history in histories]
    parts += [part for name in lines if (part := read_line_log(files, name))]
    parts += events
    if MODEL_CARD in files.names and not any(part.series for part in parts):
        with files.reading(MODEL_CARD) as path:
            parts += filter(None, [read_card_results(read_text(path))])
    name_trainer(parts)
    own = read_settings(files, "")
    if saves and not histories:
        own = read_settings(files, max(saves, key=lambda name: _number(name) or 0), own)
    own.checkpoints = [_stateless(files, name, members) for name, members in saves.items()]
    own.checkpoints += _export(files, parts)
    own.summary = read_results(files, parts)
    _mark_best(histories, parts, own)
    yield own
    yield from parts


def _saves(files: Files) -> dict[str, list[str]]:
    """The files of each checkpoint folder."""
    saves = defaultdict(list)
    for name in files.names:
        folder, slash, _ = name.partition("/")
        if slash and layout.is_save(folder):
            saves[folder].append(name)
    if not saves and not files.key and layout.CHECKPOINT.fullmatch(files.folder.name):
        saves[""] = files.names  # RUNS is one checkpoint
    return saves


def _number(name: str) -> int | None:
    numbered = _NUMBERED.search(name)
    return int(numbered[1]) if numbered else None


def _history_part(files: Files, history: History, saves: dict[str, list[str]], many: bool) -> Part:
    """The checkpoints whose state is in this history are taken out of `saves`."""
    latest = history.states[-1]
    part = history_part(history.table, since_row=history.shared_rows)
    part.log, part.ordered = "state", not many or history.shared_rows > 0
    part.begins = "resume" if history.shared_rows else "fresh"
    part.plan = _plan(latest)
    part.end = _end(latest, part)
    settings = {key: latest.facts[key] for key in _STATE_SETTINGS if latest.facts.get(key)}
    part.config = settings | mapping(latest.facts.get("trial_params"))
    if folder := next((one.folder for one in history.states[::-1] if one.folder), None):
        read_settings(files, folder, part)
    for state in history.states:
        if (members := saves.pop(state.folder, None)) is not None:
            size = size_on_disk(files, members)
            name = state.folder or files.folder.name
            part.checkpoints.append(Checkpoint(name, state.step, "update", size=size))
            if any(member.endswith("checkpoint-is-incomplete.txt") for member in members):
                part.checkpoints[-1].note = "The save was not completed."
    mark_tracked(part, finite(latest.facts.get("best_metric")))
    return part


def _plan(state: State) -> Plan | None:
    planned = count(state.facts.get("max_steps"))
    return Plan(planned, "update") if planned else None


def _end(state: State, part: Part) -> End | None:
    if state.step is None:
        return part.end
    by_plan = end_by_plan(state.step, part.plan, "update")
    if part.end and (part.end.step or 0) >= state.step:
        return End("finished", CLOSED, state.step, "update")
    control = mapping(mapping(state.facts.get("stateful_callbacks")).get("TrainerControl"))
    if by_plan.status != "finished" and mapping(control.get("args")).get("should_training_stop"):
        # The save on SIGTERM sets this flag too, but at a step with no evaluation or regular save.
        held_out = (points.step for points in part.series.values() if points.split == "val")
        every = count(state.facts.get("save_steps")) or 1
        if last_whole(held_out) == state.step or state.step % every == 0:
            evidence = "A callback told the Trainer to stop early."
            return End("finished", evidence, state.step, "update")
    return by_plan


def _stateless(files: Files, name: str, members: list[str]) -> Checkpoint:
    size = size_on_disk(files, members)
    note = f"It has no readable {layout.STATE}." if _number(name) is not None else ""
    return Checkpoint(name or files.folder.name, _number(name), "update", size=size, note=note)


def _export(files: Files, parts: list[Part]) -> Iterator[Checkpoint]:
    """The weights saved at the top. They may be the best checkpoint's, so they have no step."""
    weights = [name for name in files.names if "/" not in name and is_weights(name)]
    size = size_on_disk(files, weights)
    if size is not None and not layout.CHECKPOINT.fullmatch(files.folder.name):
        finished = any(part.end and part.end.status == "finished" for part in parts)
        yield Checkpoint("saved model", None, "update", size=size, final=finished)


def _mark_best(histories: list[History], parts: list[Part], own: Part) -> None:
    """The path is of the training machine, so only its last part says anything."""
    for index, (history, part) in enumerate(zip(histories, parts, strict=False)):
        path = history.states[-1].facts.get("best_model_checkpoint")
        abandoned = any(later.shared_rows for later in histories[index + 1 : index + 2])
        if abandoned or not isinstance(path, str):
            continue
        name = re.split(r"[/\\]", path.rstrip("/\\"))[-1]
        known = [save for one in (own, *parts) for save in one.checkpoints if save.name == name]
        if not known:
            known = [Checkpoint(name, _number(name), "update")]
            part.checkpoints += known
        if known[0] in own.checkpoints or known[0] in part.checkpoints or history.shared_rows:
            known[0].best = True


FORMAT = Format(
    name="huggingface",
    priority=790,
    title="Hugging Face Trainer",
    reads="`trainer_state.json`, checkpoint folders, results, model and adapter settings, event "
    "files, the results table of a model card, and the logs of TRL, LLaMA-Factory and ms-swift",
    read=_read,
    patterns=layout.PATTERNS,
    claim=layout.claim,
    recognises=_recognises,
    dialects=DIALECTS,
)
