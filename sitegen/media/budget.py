"""The order in which a run's media get their share of its budget."""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence

from sitegen.model import LoggedMedia

# So many of one step are enough to look at, until every step has had its turn.
_A_STEP_AT_FIRST = 8
# The rounds after those in which the last, the best and the first step get one item each.
_SAME_STEPS, _ANY_STEP = 100, 101


def spread(count: int) -> Iterator[int]:
    """Yields each position below `count`, such that any first few lie evenly, with both ends."""
    yield from dict.fromkeys([count - 1, 0] if count else [])
    gaps = deque([(0, count - 1)])
    while gaps:
        low, high = gaps.popleft()
        if high - low > 1:
            yield (middle := (low + high) // 2)
            gaps += [(low, middle), (middle, high)]


def spend(
    albums: Sequence[Sequence[LoggedMedia]],
    best_steps: Callable[[str], Sequence[int]],
    take: Callable[[LoggedMedia], int],
) -> None:
    """Offers all media to `take`, the most wanted first. It returns the bytes that one cost.

    Every album's last, best and first step come first. From then on, it is the turn of the album
    that has cost least, so that large videos leave room for small pictures.
    """
    queues = [deque(_by_priority(album, best_steps(album[0].unit))) for album in albums]
    turns = [(queue[0][0], 0, index) for index, queue in enumerate(queues)]
    heapq.heapify(turns)
    while turns:
        _, spent, index = heapq.heappop(turns)
        spent += take(queues[index].popleft()[1])
        if queues[index]:
            heapq.heappush(turns, (queues[index][0][0], spent, index))


def _by_priority(
    album: Sequence[LoggedMedia], best: Sequence[int]
) -> list[tuple[int, LoggedMedia]]:
    """Each item after its round, which is alike for all albums."""
    by_step = defaultdict(list)
    for media in album:
        by_step[media.step or 0].append(media)
    steps = sorted(by_step)
    nearest = [min(steps, key=lambda step: abs(step - one)) for one in best]
    kept_first = dict.fromkeys([steps[-1], *nearest, steps[0]])
    order = kept_first | dict.fromkeys(steps[at] for at in spread(len(steps)))
    ranked = []
    for rank, step in enumerate(order):
        for position, media in enumerate(by_step[step]):
            batch = position // _A_STEP_AT_FIRST
            turn = (
                _ANY_STEP if batch or step not in kept_first else _SAME_STEPS if position else rank
            )
            ranked.append(((turn, batch, rank, position), media))
    return [(key[0], media) for key, media in sorted(ranked, key=lambda pair: pair[0])]
