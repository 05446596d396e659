"""What a reader should know about a run, in a few sentences. Silence does not mean health."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sitegen.analysis.checkpoints import CheckpointTable
from sitegen.analysis.curves import Curve, is_return
from sitegen.analysis.decline import checkpoint_advice, decline
from sitegen.analysis.formatting import count_phrase, listing, nearest, number, percent, step_phrase
from sitegen.analysis.instability import losses_by_rank, non_finite, spike
from sitegen.analysis.restarts import Restart
from sitegen.analysis.results import Finding, Progress
from sitegen.analysis.view import metric_names
from sitegen.model import Floats, Run

TRUNCATED_SHARE = 0.5
NO_SIGNAL_SHARE = 0.9
# Trainers that count from 0, or log now and then, end a little short of their plan.
PLAN_REACHED = 0.95


@dataclass(slots=True)
class Evidence:
    """What the findings rest on."""

    run: Run  # as it is shown
    recorded: Run
    curves: list[Curve]  # the series of the main attempt
    lead: Curve | None
    diverged: Finding | None
    progress: Progress | None
    restarts: list[Restart]
    attempt_note: str
    cut_at: str | None  # such as "step 300", if later points were left out
    on_benchmarks: list[Finding]


def findings(evidence: Evidence, checkpoints: Callable[[], CheckpointTable]) -> list[Finding]:
    """Returns the warnings and then the notes, each with the gravest kind first."""
    run, current, lead = evidence.run, evidence.curves, evidence.lead
    training, held_out = losses_by_rank(current)
    loss = next(iter(training), None)
    val_loss = next((curve for curve in held_out if curve.goal), None)
    diverged = evidence.diverged and replace(evidence.diverged)
    worse = diverged or (decline(lead, val_loss, loss) if lead and not lead.benchmark else None)
    if worse and lead and (diverged or worse.level == "warning" or worse.metric == lead.name):
        worse.text += checkpoint_advice(checkpoints(), lead)
    stopped = _stopped_early(run, evidence.progress, lead)
    if diverged and stopped and run.end.status == "failed":
        diverged.text += f" {stopped.text}"
        stopped = None
    important = [curve for curve in (lead, loss, val_loss) if curve]
    found = [
        diverged,
        _nothing_learned(loss),
        non_finite(current, important, diverged is not None),
        *(() if diverged else (worse, spike(loss, current))),
        *evidence.on_benchmarks,
        _no_reward_signal(current, lead),
        _truncated_completions(current),
        stopped,
        _cut(evidence.cut_at),
        _restarted(evidence.restarts, evidence.attempt_note, lead),
        None if lead and lead.benchmark else _unknown_headline(evidence.recorded, run),
    ]
    return sorted(filter(None, found), key=lambda finding: finding.level != "warning")


def _nothing_learned(loss: Curve | None) -> Finding | None:
    if loss is None or not loss.void:
        return None
    text = (
        f"Nothing was learned: {loss.name} is exactly 0 at all {len(loss.value):,} points. "
        "That happens when every label is masked."
    )
    return Finding("nothing_learned", "warning", loss.name, loss.step_at(0), text)


def _last_half(curve: Curve) -> Floats:
    half = curve.value[len(curve.value) // 2 :]
    return half[np.isfinite(half)]


def _of_training(found: list[Curve], measure: str, qualifier: str | None = None) -> Curve | None:
    """Returns the training curve of this measure, if its last half has a finite value."""
    matches = (
        curve
        for curve in found
        if curve.measures(measure)
        and curve.split in (None, "train")
        and (qualifier is None or curve.meaning.qualifiers == {qualifier})
    )
    return next((curve for curve in matches if len(_last_half(curve))), None)


def _truncated_completions(found: list[Curve]) -> Finding | None:
    curve = _of_training(found, "truncated share")
    if curve is None or (share := float(_last_half(curve).mean())) < TRUNCATED_SHARE:
        return None
    low, high = float(np.nanmin(curve.value)), float(np.nanmax(curve.value))
    if low < TRUNCATED_SHARE / 2:
        amount = f"In the last half of the run, {percent(share)}"
    elif percent(low) == percent(high):
        amount = percent(low)
    else:
        amount = f"{percent(low).removesuffix('%')}-{percent(high)}"
    text = f"{amount} of completions were cut at the length limit"
    text += ", so rewards judge unfinished text." if any(map(is_return, found)) else "."
    first = int((curve.value >= TRUNCATED_SHARE).argmax())
    return Finding("truncated_completions", "warning", curve.name, curve.step_at(first), text)


def _no_reward_signal(found: list[Curve], lead: Curve | None) -> Finding | None:
    if lead and is_return(lead) and len(lead.value) >= 10 and np.ptp(lead.value) == 0:
        text = f"{lead.name} is {number(lead.value[0])} at all {len(lead.value):,} points."
        # A positive one may be the most that the task gives, as 500 is in CartPole.
        level: Literal["note", "warning"] = "note" if lead.value[0] > 0 else "warning"
        return Finding("no_reward_signal", level, lead.name, lead.step_at(0), text)
    if curve := _of_training(found, "equal-reward share"):
        share, what = float(_last_half(curve).mean()), "prompts"
    elif curve := _of_training(found, "reward", "std"):
        share, what = float((_last_half(curve) == 0).mean()), "logged steps"
    if curve is None or share < NO_SIGNAL_SHARE or len(curve.value) < 5:
        return None
    text = (
        f"In the last half of the run, all samples got the same reward for {percent(share)} of "
        f"{what}, which leaves nothing to learn from."
    )
    step = curve.step_at(len(curve.value) // 2)
    return Finding("no_reward_signal", "warning", curve.name, step, text)


def _stopped_early(run: Run, progress: Progress | None, lead: Curve | None) -> Finding | None:
    status = run.end.status
    if progress is None:
        text = f"The run failed before it logged a step. {run.end.evidence}".strip()
        return Finding("stopped_early", "warning", None, None, text) if status == "failed" else None
    planned = progress.planned or 0
    short = planned > 0 and progress.step + 1 < PLAN_REACHED * planned
    if not short and status != "failed":
        return None
    verb = {"failed": "The run failed at", "finished": "Training ended at"}.get(
        status, "The files stop at"
    )
    text = f"{verb} {step_phrase(progress.step, progress.unit)}"
    text += f" of {planned:,} planned ({percent(progress.step / planned)})." if short else "."
    if status == "failed":
        text = f"{text} {run.end.evidence}".strip()
    metric = lead.name if lead and lead.unit == progress.unit else None
    return Finding(
        "stopped_early", "warning" if status == "failed" else "note", metric, progress.step, text
    )


def _cut(place: str | None) -> Finding | None:
    text = f"The run is shown as it stood at {place}. What came later is left out."
    return Finding("cut", "note", None, None, text) if place else None


def _restarted(found: list[Restart], attempt_note: str, lead: Curve | None) -> Finding | None:
    if not found:
        return None
    resumes = [one for one in found if one.kind == "resume"]
    rewinds = [one for one in resumes if not one.given_up and one.step != one.reached]
    jumps = [f"from {step_phrase(one.reached, one.unit)} to {one.step:,}" for one in rewinds]
    sentences = [attempt_note]
    if len(jumps) > 3:
        sentences.append(
            f"Training resumed from an earlier step {count_phrase(len(jumps), 'time')}, "
            f"last {jumps[-1]}; the later values count."
        )
    elif jumps:
        sentences.append(f"Training went back {listing(jumps)}; the later values count.")
    if places := [step_phrase(one.step, one.unit) for one in resumes if one.step == one.reached]:
        sentences.append(f"Training resumed at {listing(places)}.")
    if places := [step_phrase(one.step, one.unit) for one in resumes if one.given_up]:
        sentences.append(f"A resume at {listing(places)} was given up, and does not count.")
    last = (resumes or found)[-1]
    metric = lead.name if lead and lead.unit == last.unit else None
    return Finding("restarted", "note", metric, last.step, " ".join(filter(None, sentences)))


def _unknown_headline(recorded: Run, run: Run) -> Finding | None:
    asked = run.labels.headline
    if not asked or not run.series or asked in metric_names(recorded) | metric_names(run):
        return None
    text = f"sitegen.yml names the headline {asked}, which the run does not have. "
    return Finding("unknown_headline", "warning", None, None, text + nearest(asked, run.series))
