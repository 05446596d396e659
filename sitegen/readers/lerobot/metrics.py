"""What LeRobot's metrics mean."""

from sitegen.readers.dialect import Dialect

DIALECTS = (
    Dialect(
        "LeRobot",
        signs=("pc_success",),
        leads=("pc_success",),
        # It imitates a fixed data set, so its loss keeps its direction beside a reward.
        measures={"loss": "loss"},
        held_out=("pc_success", "avg_*_reward"),
    ),
    Dialect(
        "LeRobot's console",
        signs=("∑rwrd", "success"),
        leads=("success",),
        measures={"loss": "loss"},
    ),
)
