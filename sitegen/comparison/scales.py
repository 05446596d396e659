"""Tells a very poor score in percent from a fraction, by the runs beside it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sitegen.analysis.measures import PERCENT
from sitegen.analysis.results import Card, Headline
from sitegen.comparison.stems import stems

# A fraction this far from perfect is likelier to be a percentage.
_POOR = 0.75


def with_common_scales(cards: Sequence[Card]) -> list[Card]:
    """Returns the cards, with those in percent whose own values could be fractions marked so.

    Such a run logs the same metrics as one in percent, and is its seed or an unlikely fraction.
    """
    in_percent: dict[tuple[str, frozenset[str]], set[str]] = defaultdict(set)
    for card in cards:
        if card.headline and card.headline.quantity.endswith(PERCENT):
            in_percent[card.headline.quantity, frozenset(card.last)].add(_stem(card))

    def settled(card: Card) -> Card:
        if not (in_percent and (headline := card.headline)):
            return card
        quantity = headline.quantity + PERCENT
        siblings = in_percent.get((quantity, frozenset(card.last)))
        if siblings and (_is_unlikely(headline) or _stem(card) in siblings):
            return replace(card, headline=replace(headline, quantity=quantity))
        return card

    return [settled(card) for card in cards]


def _stem(card: Card) -> str:
    return stems([card.path], [card.seed])[0]


def _is_unlikely(headline: Headline) -> bool:
    """Says whether the best value would be unlikely as a fraction: very poor, or perfect."""
    value = (headline.best or headline.last).value
    # Exactly 1 is chance among 100 classes.
    return not 0 < (value if headline.goal == "min" else 1 - value) <= _POOR
