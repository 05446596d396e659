import pytest
from discovery_helpers import load_one, write_events
from site_helpers import write


def saves_beside_a_run(folder, names, content=b"w" * 300):
    write_events(folder, [(1, {"loss": 1})])
    for name in names:
        write(folder / name, content)
    return load_one(folder).checkpoints


@pytest.mark.parametrize(
    ("name", "step", "unit"),
    [
        ("checkpoints/epoch=7-step=1600.ckpt", 1600, "step"),
        ("rl_model_5000_steps.zip", 5000, "step"),
        ("weights/epoch12.pt", 12, "epoch"),
        ("iter_300.pth", 300, "step"),
        ("ckpt/000400.pt", 400, "step"),
        ("checkpoint-25.pth.tar", 25, "step"),
        ("model_0.93.pt", None, "step"),
        ("resnet50.onnx", None, "step"),
        ("step_10k.pt", None, "step"),
    ],
)
def test_the_step_in_a_name(tmp_path, name, step, unit):
    (save,) = saves_beside_a_run(tmp_path, [name])
    assert (save.name, save.step, save.unit, save.size) == (name, step, unit, 300)


def test_best_and_final(tmp_path):
    saves = saves_beside_a_run(tmp_path, ["best.pt", "last.pt", "model_final.pth"])
    assert [(save.best, save.final) for save in saves] == [(1, 0), (0, 0), (0, 1)]


def test_shards_and_state_are_one_save(tmp_path):
    names = ["step_9/model.safetensors", "step_9/optimizer.pt", "optimizer.pt"]
    names += [f"model-0000{shard}-of-00003.safetensors" for shard in (1, 2, 3)]
    saves = saves_beside_a_run(tmp_path, names)
    assert [(save.name, save.size) for save in saves] == [
        ("step_9", 600),
        ("model.safetensors", 900),
    ]


def test_data_is_no_checkpoint(tmp_path):
    assert not saves_beside_a_run(tmp_path, ["code.zip", "data/train.pt", "replay_buffer.pkl"])


def test_a_git_lfs_pointer_is_not_on_disk(tmp_path):
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 900\n"
    assert [save.size for save in saves_beside_a_run(tmp_path, ["best.pt"], pointer)] == [None]
