import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from browser_helpers import download, figure, hover, layer
from PIL import Image
from playwright.sync_api import expect
from site_helpers import sitegen, table_run

POINTS = 140_000


def table(plot, label):
    return pd.read_csv(io.BytesIO(download(plot, label)), engine="pyarrow")


def test_a_picture_names_the_run_the_marks_and_the_smoothing(page, hosted):
    page.emulate_media(color_scheme="dark")
    page.goto(hosted + "runs/tuned/index.html?smooth=0.6")
    plot = figure(page, "plot-eval_loss")
    svg = download(plot, "SVG")
    words = {text.strip() for text in ElementTree.fromstring(svg).itertext()}
    assert {"tuned", "loss", "eval_loss", "checkpoint", "best", "step"} <= words
    assert "Smoothed: moving average with weight 0.6." in words
    assert b'stroke="#0072b2"' in svg
    png = Image.open(io.BytesIO(download(plot, "PNG"))).convert("RGB")
    assert png.getpixel((1, 1)) == (255, 255, 255)
    assert (np.asarray(png) == (0xD5, 0x5E, 0x00)).all(axis=2).sum() > 1000


def test_the_view_s_csv_holds_the_zoomed_and_smoothed_values(page, hosted):
    page.goto(hosted + "runs/long/index.html?zoom=10000,20000,step&smooth=0.9")
    plot = figure(page, "plot-loss")
    everything, view = table(plot, "CSV of every point"), table(plot, "CSV of this view")
    assert list(view.columns) == ["line", "step", "value", "smoothed_0.9"]
    assert list(view["step"]) == list(range(10_000, 20_001))
    assert list(view["value"]) == list(everything["value"][10_000:20_001])
    expected = everything["value"].ewm(alpha=0.1).mean()[10_000:20_001]
    np.testing.assert_allclose(view["smoothed_0.9"], expected)
    assert set(everything["attempt"]) == {1}


def test_a_group_s_view_has_its_mean_and_interval(page, hosted):
    page.goto(hosted + "rates.html")
    plot = page.locator("figure").first
    expect(plot).to_have_attribute("data-drawn", "")
    view = table(plot, "CSV of this view")
    [end] = view[view["line"].str.contains("slow") & (view["step"] == 20)].itertuples()
    assert (end.value, end.low_95, end.high_95, end.seeds) == pytest.approx(
        (2, -0.484, 4.484, 3), abs=1e-3
    )


@pytest.fixture(scope="module")
def very_long(tmp_path_factory):
    """A site whose one run is too long for an exact copy in scripts, and that run's last metric."""
    root = tmp_path_factory.mktemp("very-long")
    noise = 1 + np.random.default_rng(0).random((3, POINTS))
    columns = dict(zip(["kl", "entropy", "loss"], noise.tolist(), strict=True))
    table_run(root / "runs/a", step=range(POINTS), **columns)
    sitegen("build", root / "runs", "-o", root / "site")
    return root / "site", noise[2]


def test_a_very_long_run_is_stored_exactly_only_once(very_long):
    files = list((very_long[0] / "runs/a").iterdir())
    assert sum(file.stat().st_size for file in files) / (3 * POINTS) < 10


def test_a_served_page_has_its_exact_values(page, very_long, host):
    site, loss = very_long
    page.goto(host(site) + "runs/a/index.html?zoom=70000,70010,step")
    plot = figure(page, "plot-loss")
    assert layer(plot, "lines")["ys"] == [list(loss[69_999:70_012])]
    assert (table(plot, "CSV of every point")["value"] == loss).all()


def test_a_page_on_disk_has_every_point_and_says_that_they_are_rounded(page, very_long):
    site, loss = very_long
    page.goto((site / "runs/a/index.html").as_uri() + "?zoom=70000,70010,step")
    plot = figure(page, "plot-loss")
    assert layer(plot, "lines")["ys"][0] == pytest.approx(loss[69_999:70_012], rel=4e-5)
    assert "≈ 1." in hover(plot, 70_005)
    assert list(table(plot, "CSV of this view").columns) == ["line", "step", "value_rounded"]
    points = table(plot, "CSV of every point")
    np.testing.assert_allclose(points["value_rounded"], loss, rtol=4e-5)
    expect(page.locator(".sg-toast").last).to_contain_text("metrics.parquet")
