"""Writes one run as each kind of console log."""

from pathlib import Path

from writers import Curves, rows, write

_STAMP = "2025-01-01 00:00:00"
LINES = {
    "general": "[{stamp}] Epoch {epoch} step {step} | loss: {loss:.4f} | "
    "grad_norm: {grad_norm:.3f} | lr: {learning_rate:.2e} | tokens/s: {step:,}",
    "nanogpt": "iter {step}: loss {loss:.4f}, time {grad_norm:.2f}ms, mfu {learning_rate:.2f}%",
    "megatron": " [{stamp}.123456] iteration {step:8}/ 9000000 | consumed samples: {step:12} | "
    "learning rate: {learning_rate:E} | lm loss: {loss:E} | grad norm: {grad_norm:.3f} |",
    "verl": "(TaskRunner pid=77) step:{step} - actor/pg_loss:{loss} - actor/lr:{learning_rate} - "
    "critic/score/mean:np.float64({grad_norm})",
    "slurm-trainer": "\r  2%|▏         | {step}/9000000 [00:12<09:48,  1.20s/it]\n{{'loss': "
    "'{loss:.4g}', 'grad_norm': '{grad_norm:.4g}', 'epoch': '{epochs:.4g}'}}",
}


def lines(folder: Path, series: Curves, kind: str) -> None:
    """Writes a line of one of `LINES` for each step."""
    printed = (
        LINES[kind].format(stamp=_STAMP, step=n, epoch=n // 5000, epochs=n / 5000, **values) + "\n"
        for n, values in rows(series)
    )
    write(folder / "train.out", printed)


def lerobot_console(folder: Path, series: Curves) -> None:
    """Writes LeRobot's lines, which round the step to thousands."""

    def printed(step: int) -> str:
        return f"{step / 1e6:.0f}M" if step >= 1e6 else f"{step / 1e3:.0f}K"

    stamp = f"INFO {_STAMP} ts/train.py:232"
    lines = (
        f"{stamp} step:{200 * row if row < 5 else printed(200 * row)} smpl:1K ep:1 epch:0.32 "
        f"loss:{values['loss']:.3f} grdn:{values['grad_norm']:.3f} lr:1.0e-04 updt_s:0.101\n"
        for row, values in rows(series)
    )
    write(folder / "train.log", lines)


def garage_console(folder: Path, series: Curves) -> None:
    """Writes garage's tables."""
    rule = f"{'-' * 30}  {'-' * 12}\n"
    tables = (
        f"{_STAMP} | [ppo] epoch #{row} | Saving snapshot...\n{rule}"
        + "".join(f"{name:32}{value:g}\n" for name, value in values.items())
        + f"{'TotalEnvSteps':32}{row}\n{rule}"
        for row, values in rows(series)
    )
    write(folder / "debug.log", tables)


def sb3_console(folder: Path, series: Curves) -> None:
    """Writes the tables of Stable-Baselines3."""
    rule = f"{'-' * 38}\n"
    tables = (
        f"{rule}| time/                  |           |\n|    total_timesteps     | {row:<9} |\n"
        "| train/                 |           |\n"
        + "".join(f"|    {name[-19:]:19} | {value:<9.3g} |\n" for name, value in values.items())
        + rule
        for row, values in rows(series)
    )
    write(folder / "log.txt", tables)
