import pytest
from browser_helpers import figure, layer
from evaluation_helpers import RESULTS, harness, trained
from playwright.sync_api import expect
from readers_helpers import write
from site_helpers import sitegen

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    root = tmp_path_factory.mktemp("chain")
    trained(root / "runs/sft")
    trained(root / "runs/dpo", (0.6, 0.5, 0.4))
    files = {"dpo/args.json": {"model_name_or_path": "sft/checkpoint-30"}}
    exams = {f"exam-{n}": 0.5 for n in range(12)} | {HOSTILE: 0.5}
    for model, score in (("sft/checkpoint-30", 0.9), ("dpo/checkpoint-20", 0.6)):
        files[f"evals/{model}/{RESULTS}"] = harness(model, 0.05, arc=score, **exams)
    files[f"evals/{RESULTS}"] = harness("dpo/checkpoint-30", 0.05, arc=0.58, **exams)
    sitegen("build", write(root / "runs", files), "-o", root / "site")
    return (root / "site").as_uri()


def test_the_table_the_bands_and_the_chain(page, chain):
    page.goto(f"{chain}/runs/sft/index.html")
    page.locator(".sg-lineage").get_by_text("dpo").click()
    expect(page.locator(".sg-findings")).to_contain_text("arc/acc went from 0.9 to 0.58")
    table = page.locator(".sg-benchmarks").first
    expect(table.locator("th").nth(2)).to_contain_text(HOSTILE)
    expect(table.locator("tbody td:nth-child(4) b")).to_have_text("0.600")
    expect(table.locator("tbody td:nth-child(4) u")).to_have_text("0.580")
    band = layer(figure(page, "plot-arc/acc"), "bands")["ys"][0]
    assert band == pytest.approx([0.65, 0.63, 0.53, 0.55])
    page.get_by_text("Tasks of exam (12)").click()
    assert layer(figure(page, "plot-exam-0/acc"), "lines")["ys"] == [[0.5, 0.5]]


def test_the_home_page_ranks_each_run_by_each_benchmark(page, chain):
    page.goto(f"{chain}/index.html")
    board = page.locator('[id^="study-benchmarks"] .sg-board')
    expect(board.locator("input").first).to_be_visible()
    expect(board).to_contain_text("0.58")
