import pytest
from browser_helpers import figure
from playwright.sync_api import expect

WIDE = "runs/wide/index.html"


@pytest.fixture
def box(page, plots_site):
    page.goto(plots_site + WIDE)
    figure(page, "plot-loss")
    return page.get_by_label("Filter metrics")


def shown(page):
    return page.locator("figure:not([hidden]) figcaption").all_text_contents()


def test_all_words_must_match_and_the_hit_is_on_screen(page, box):
    page.keyboard.press("End")
    box.fill("layers.7 MLP.down")
    assert shown(page) == ["layers.7.mlp.down"]
    expect(page.locator(".sg-count")).to_have_text("1 of 35 metrics")
    expect(page.locator("figure:not([hidden])")).to_be_in_viewport(ratio=1)
    expect(page.locator("#metrics + * tbody tr:visible")).to_have_count(1)
    box.fill("layers.7 -down, layers.9.mlp.down")
    assert shown(page) == ["layers.7.mlp.up", "layers.9.mlp.down"]


def test_other_names_and_constants_are_found(page, box):
    box.fill("objective")
    assert shown(page) == ["loss"]
    box.fill("momentum")
    assert shown(page) == []
    expect(page.locator(".sg-constants li")).to_be_in_viewport()
    expect(page.get_by_text("No metric matches")).to_be_hidden()
    box.fill("nothing")
    expect(page.get_by_text("No metric matches")).to_be_in_viewport()
    expect(page.locator("#constants")).to_be_hidden()


def test_the_metric_table_leads_to_plots_even_from_a_folded_row(page, box):
    box.fill("layers.15")
    page.locator("#metrics").scroll_into_view_if_needed()
    page.locator("#metrics + *").get_by_role("link", name="layers.15.mlp.up").click()
    expect(page.locator("figure:target")).to_be_in_viewport()
    expect(page.locator("figure:target figcaption")).to_have_text("layers.15.mlp.up")


def test_a_finding_s_link_lifts_a_filter_that_hides_its_plot(page, hosted):
    page.goto(hosted + "runs/tuned/index.html?metrics=eval")
    figure(page, "plot-eval_loss")
    page.get_by_role("link", name="See grad_norm").click()
    expect(page.locator("#plot-grad_norm")).to_be_in_viewport()
    expect(page.get_by_label("Filter metrics")).to_have_value("")
    expect(page).to_have_url(hosted + "runs/tuned/index.html#plot-grad_norm")
