"""What a reader should know about a run, in a few sentences. Silence does not mean health."""

import numpy as np

from sitegen.analysis.curves import Curve, attempt_note, is_return, restarts
from sitegen.analysis.decline import checkpoint_advice, decline
from sitegen.analysis.formatting import count_phrase, listing, nearest, number, percent, step_phrase
from sitegen.analysis.headline import rank
from sitegen.analysis.instability import divergence, non_finite, spike
from sitegen.analysis.results import Finding, Headline, Progress
from sitegen.model import Floats, Run

TRUNCATED_SHARE = 0.5
NO_SIGNAL_SHARE = 0.9
# Trainers that count from 0, or log now and then, end a little short of their plan.
PLAN_REACHED = 0.95


def findings(
    run: Run,
    curves: dict[str, Curve],
    lead: Curve | None,
    headline: Headline | None,
    progress: Progress | None,
) -> list[Finding]:
    """Warnings first, each level with the gravest kind first."""
    current = [curve for curve in curves.values() if curve.in_main_attempt]
    losses = sorted((curve for curve in current if curve.meaning.kind == "loss"), key=rank)
    training = [curve for curve in losses if curve.split not in ("val", "test")]
    loss = next(iter(training), None)
    val_loss = next((c for c in losses if c.split in ("val", "test") and c.goal), None)
    diverged = divergence(training or losses[:1], current)
    important = [curve for curve in (lead, loss, val_loss) if curve]
    found = [diverged, non_finite(current, important, diverged is not None)]
    if lead and headline and diverged:
        diverged.text += checkpoint_advice(run, headline)
    elif lead and headline:
        found.append(decline(run, lead, headline, val_loss, loss))
    stopped = _stopped_early(run, progress, lead)
    if diverged and stopped and run.end.status == "failed":
        diverged.text += f" {stopped.text}"
        stopped = None
    found += [
        None if diverged else spike(loss, current),
        _no_reward_signal(current, lead),
        _truncated_completions(current),
        stopped,
        _restarted(run, lead),
        _unknown_headline(run),
    ]
    return sorted(filter(None, found), key=lambda finding: finding.level != "warning")


def _last_half(curve: Curve) -> Floats:
    half = curve.value[len(curve.value) // 2 :]
    return half[np.isfinite(half)]


def _named(found: list[Curve], *words: str) -> Curve | None:
    """The training metric with exactly these words, if its last half has a finite value."""
    matches = (c for c in found if c.meaning.words == set(words) and c.split in (None, "train"))
    return next((curve for curve in matches if len(_last_half(curve))), None)


def _truncated_completions(found: list[Curve]) -> Finding | None:
    curve = _named(found, "completions", "clipped", "ratio")
    if curve is None or (share := float(_last_half(curve).mean())) < TRUNCATED_SHARE:
        return None
    low, high = float(np.nanmin(curve.value)), float(np.nanmax(curve.value))
    if low < TRUNCATED_SHARE / 2:
        amount = f"In the last half of the run, {percent(share)}"
    elif percent(low) == percent(high):
        amount = percent(low)
    else:
        amount = f"{percent(low).removesuffix('%')}-{percent(high)}"
    text = (
        f"{amount} of completions were cut at the length limit, so rewards judge unfinished text."
    )
    first = int((curve.value >= TRUNCATED_SHARE).argmax())
    return Finding("truncated_completions", "warning", curve.name, curve.step_at(first), text)


def _no_reward_signal(found: list[Curve], lead: Curve | None) -> Finding | None:
    if lead and is_return(lead) and len(lead.value) >= 10 and np.ptp(lead.value) == 0:
        text = f"{lead.name} is {number(lead.value[0])} at all {len(lead.value):,} points."
        return Finding("no_reward_signal", "warning", lead.name, lead.step_at(0), text)
    if curve := _named(found, "frac", "reward", "zero", "std"):
        share, what = float(_last_half(curve).mean()), "prompts"
    elif curve := _named(found, "reward", "std"):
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


def _restarted(run: Run, lead: Curve | None) -> Finding | None:
    found = restarts(run)
    if not found:
        return None
    resumes = [one for one in found if one.kind == "resume"]
    sentences = [attempt_note(run)]
    if resumes:
        jumps = [f"from {step_phrase(one.reached, one.unit)} to {one.step:,}" for one in resumes]
        sentences.append(f"Training went back {listing(jumps)}; the later values count.")
        if len(resumes) > 3:
            sentences[-1] = (
                f"Training resumed from an earlier step {count_phrase(len(resumes), 'time')}, "
                f"last {jumps[-1]}; the later values count."
            )
    last = (resumes or found)[-1]
    metric = lead.name if lead and lead.unit == last.unit else None
    return Finding("restarted", "note", metric, last.step, " ".join(filter(None, sentences)))


def _unknown_headline(run: Run) -> Finding | None:
    asked = run.labels.headline
    if not asked or not run.series or asked in run.series or asked in run.summary:
        return None
    if any(asked in checkpoint.values for checkpoint in run.checkpoints):
        return None
    text = f"sitegen.yml names the headline {asked}, which the run does not have. "
    return Finding("unknown_headline", "warning", None, None, text + nearest(asked, run.series))
