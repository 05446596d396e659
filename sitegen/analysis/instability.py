"""Findings on numerical trouble: divergence, non-finite values and spikes."""

from dataclasses import dataclass
from math import isfinite

import numpy as np

from sitegen.analysis.curves import Curve, is_result
from sitegen.analysis.formatting import count_phrase, listing, number, rough
from sitegen.analysis.headline import rank
from sitegen.analysis.noise import median, noise, recent
from sitegen.analysis.results import Finding
from sitegen.model import Floats

# Losses in RL and GANs may grow a thousandfold in a healthy run.
EXPLOSION = 1e6
RELAPSE = 3
# How many times its neighbours' level a point must be, and how far out among them, to be a spike.
LOSS_SPIKE = 2.5
OTHER_SPIKE = 50
SPIKE_DEVIATIONS = 7
ECHO = 5  # enough for another metric to count as part of a spike


def losses_by_rank(found: list[Curve]) -> tuple[list[Curve], list[Curve]]:
    """Returns the training losses and the held-out ones, each with the main one first."""
    losses = sorted((curve for curve in found if curve.meaning.kind == "loss"), key=rank)
    training = [curve for curve in losses if curve.split not in ("val", "test")]
    return training, [curve for curve in losses if curve.split in ("val", "test")]


def divergence(found: list[Curve]) -> Finding | None:
    """Returns a finding if a training loss became non-finite, or blew up, for good."""
    training, held_out = losses_by_rank(found)
    losses = training or held_out[:1]
    for curve in losses:
        if finding := _never_finite_again(curve, found, main=curve is losses[0]):
            return finding
    rises = (_blow_up(curve, main=curve is losses[0]) for curve in losses)
    return next(filter(None, rises), None)


def _never_finite_again(curve: Curve, found: list[Curve], main: bool) -> Finding | None:
    if isfinite(curve.trusted[-1]):
        return None
    good = np.isfinite(curve.trusted).nonzero()[0]
    start = int(good[-1]) + 1 if len(good) else 0
    # Some losses are NaN whenever a batch has nothing for them, and some for the whole run.
    longest_gap = np.diff(good, prepend=-1).max(initial=1) - 1
    if len(curve.value) - start <= 2 * longest_gap or not (start or main):
        return None
    others = [o.name for o in found if o is not curve and not np.isfinite(o.value[-1])]
    since = f"from {curve.where(start)} on"
    if curve.value[-1] == 0:
        text = f"Training diverged: {since}, {curve.name} is logged as exactly 0"
        text += f" beside non-finite {listing(others)}" if others else ""
        text += ". That 0 stands for NaN and is no result."
    else:
        text = f"Training diverged: {curve.name} is not finite {since}"
        text += (
            f", after {number(curve.value[start - 1])} at {curve.where(start - 1)}."
            if start
            else "."
        )
        text += f" The same goes for {listing(others)} by the end." if others else ""
    return Finding("diverged", "warning", curve.name, curve.step_at(start), text)


def _blow_up(curve: Curve, main: bool) -> Finding | None:
    if not main and curve.finite and np.abs(curve.value).max() <= EXPLOSION:
        return None
    finite = curve.counted
    if len(finite) < 4:
        return None
    tail = recent(finite)
    end, start = median(np.abs(tail)), float(np.abs(finite[: len(tail)]).max())
    lowest = int(np.abs(finite).argmin())
    low = median(np.abs(finite[max(0, lowest - len(tail) // 2) : lowest + len(tail) // 2 + 1]))
    exploded = end > EXPLOSION * max(start, 1)
    # Back where it began, or worse, and by more than any batch-to-batch jitter explains.
    relapsed = (
        main
        and curve.goal == "min"
        and finite.min() > 0
        and end > max(RELAPSE * low, 0.5 * start)
        and float(tail.min()) > 2 * low
        and end - low > 4 * noise(finite)
    )
    if not (exploded or relapsed):
        return None
    calm = (np.abs(finite) <= (1000 * max(start, 1) if exploded else 2 * low)).nonzero()[0]
    onset = curve.index_of(min(int(calm[-1]) + 1, len(finite) - 1))
    text = (
        f"Training diverged: {curve.name} rose from about {number(low)} to {number(finite[-1])}, "
        f"starting at {curve.where(onset)}, and did not come back."
    )
    return Finding("diverged", "warning", curve.name, curve.step_at(onset), text)


def non_finite(found: list[Curve], important: list[Curve], diverged: bool) -> Finding | None:
    """Returns one finding for all metrics. Those that end non-finite are part of a divergence."""
    hit = [curve for curve in found if not curve.finite]
    hit = [curve for curve in hit if not diverged or np.isfinite(curve.value[-1])]
    if not hit:
        return None
    curve = next((curve for curve in important if curve in hit), hit[0])
    bad = (~np.isfinite(curve.value)).nonzero()[0]
    what = " or ".join(sorted({number(value) for value in np.unique(curve.value[bad])}))
    total = count_phrase(len(curve.value), "point")
    text = f"{curve.name} is {what} at {len(bad):,} of {total}, first at {curve.where(bad[0])}."
    if others := [other.name for other in hit if other is not curve]:
        text += f" Non-finite values also occur in {listing(others)}."
    return Finding(
        "non_finite",
        "warning" if curve in important else "note",
        curve.name,
        curve.step_at(bad[0]),
        text,
    )


@dataclass(slots=True)
class _Spike:
    curve: Curve
    index: int
    usual: float
    others: int  # further spikes in the same curve

    def height(self) -> float:
        return abs(float(self.curve.value[self.index])) / self.usual


def spike(loss: Curve | None, found: list[Curve]) -> Finding | None:
    """Returns the tallest spike in the main loss or a KL, with what else jumped at that step."""
    if loss and not is_result(loss):
        loss = None  # value and adversarial losses jump all the time
    drifts = [curve for curve in found if curve.measures("KL") or "kl" in curve.meaning.qualifiers]
    norms = [curve for curve in found if curve.measures("gradient norm")]
    spikes = [
        one
        for curve in ([loss] if loss else []) + drifts
        if (one := _tallest(curve, *_thresholds(curve, curve is loss)))
    ]
    if not spikes:
        return None
    top = max(spikes, key=lambda one: (one.curve in drifts, one.height()))
    curve, step = top.curve, top.curve.step_at(top.index)
    text = (
        f"{curve.name} spiked to {_rough(curve.value[top.index], 3)} at {curve.where(top.index)}, "
        f"against about {_rough(top.usual, 1 if top.height() > 20 else 2)} around it."
    )
    along = [
        f"{other.name} ({_rough(value, 3)})"
        for other in ([loss] if loss else []) + drifts + norms
        if other is not curve and other.unit == curve.unit and (value := _jump_at(other, step))
    ]
    text += f" So did {listing(along)}." if along else ""
    text += f" It has {count_phrase(top.others, 'smaller spike')} too." if top.others else ""
    return Finding(
        "spike", "warning" if curve.goal or curve in drifts else "note", curve.name, step, text
    )


def _jump_at(curve: Curve, step: int | None) -> float | None:
    """The value at that step, if it stands far above its neighbours."""
    if curve.step is None or not len(rows := (curve.step == step).nonzero()[0]):
        return None
    value = float(curve.value[rows[0]])
    usual = median(np.abs(curve.value[max(0, rows[0] - 10) : rows[0] + 11]))
    return value if abs(value) > ECHO * usual else None


def _rough(value: float, digits: int) -> str:
    return number(rough(value, digits))


def _thresholds(curve: Curve, is_loss: bool) -> tuple[float, float]:
    """The least ratio to the neighbours, and the least size. Blips near zero do no harm."""
    if is_loss and curve.goal:
        return LOSS_SPIKE, 0.25 * abs(float(np.nan_to_num(curve.value[0], posinf=0, neginf=0)))
    return OTHER_SPIKE, 1


def _tallest(curve: Curve, ratio: float, least: float) -> _Spike | None:
    size = np.abs(curve.counted)
    width = max(5, len(size) // 50)
    if len(size) < 10 or size[width:].max() < max(least, ratio * size.min()):
        return None
    own, around = _levels(size, width)
    tall = (size > ratio * around) & (size >= least) & (around > 0)
    tall[:width] = False  # training starts high
    if not tall.any():
        return None
    # In a heavy-tailed curve, tall points are ordinary.
    scatter = np.sort((size / own)[own > 0])
    quartiles = scatter[len(scatter) // 4], scatter[3 * len(scatter) // 4]
    deviation = np.log(quartiles[1] / quartiles[0]) / 1.349
    tall &= np.log(size / around) > SPIKE_DEVIATIONS * deviation
    if not tall.any():
        return None
    peak = int(np.where(tall, size, 0).argmax())
    count = np.count_nonzero(tall[1:] & ~tall[:-1])
    usual = median(size[max(0, peak - 2 * width) : peak + 2 * width + 1])
    return _Spike(curve, curve.index_of(peak), usual or float(around[peak]), int(count) - 1)


def _levels(size: Floats, width: int) -> tuple[Floats, Floats]:
    """Returns each point's block median, and the higher median of the blocks either side."""
    whole = len(size) - len(size) % width
    blocks = np.concatenate([size[:whole], size[-width:]]).reshape(-1, width)
    middles = np.partition(blocks, width // 2, axis=1)[:, width // 2]
    padded = np.concatenate([middles[:1], middles, middles[-1:]])
    around = np.maximum(padded[:-2], padded[2:])
    return middles.repeat(width)[: len(size)], around.repeat(width)[: len(size)]
