"""The settings in which a run differs from its baseline, as GitHub Markdown."""

from sitegen.analysis.config import differing, is_incidental, without_addresses
from sitegen.analysis.formatting import count_phrase, setting_text
from sitegen.analysis.results import Card
from sitegen.exports.table import Cell, Table
from sitegen.exports.writers import to_markdown

# A comment should fit on a screen or two; the report has the rest.
MOST_SETTINGS = 30
LONGEST_SETTING = 120


def changed_settings(this: Card, other: Card, of_groups: bool = False) -> str:
    """Returns a table of what changed, or a sentence. Between groups, the seed is no change."""
    new, old = without_addresses(this.config), without_addresses(other.config)
    if not (new and old):
        return "Settings are not compared, because the files do not give them for both runs."
    one_sided = (key for key in new.keys() ^ old.keys() if not is_incidental(key))
    keys = sorted(differing([new, old])) + sorted(one_sided)
    changes = [(key, old.get(key), new.get(key)) for key in keys]
    changes += [("seed", other.seed, this.seed)] * (not of_groups)
    rows = [[Cell(key), _short(was), _short(now)] for key, was, now in changes if was != now]
    if not rows:
        return "No recorded setting changed."
    header = ["Setting", "Baseline", "New" if of_groups else "This run"]
    table = to_markdown([Table("", header, rows[:MOST_SETTINGS])]).rstrip()
    rest = len(rows) - MOST_SETTINGS
    return table + (f"\n\nAnd {count_phrase(rest, 'more setting')}." if rest > 0 else "")


def _short(value: object) -> Cell:
    text = setting_text(value)
    return Cell(text if len(text) <= LONGEST_SETTING else text[:LONGEST_SETTING] + "...")
