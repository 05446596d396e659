import pytest
from overview_helpers import open_page
from playwright.sync_api import expect


@pytest.fixture
def search(page, tmp_path_factory):
    def results(query):
        open_page(page, tmp_path_factory, "compare/index.html")
        page.locator(".md-search__input").fill(query)
        page.keyboard.press("End")
        return page.locator(".md-search-result__link h1")

    return results


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("trial-033", ["sweep/trial-033", "lm/plain"]),
        ("learning_rate=2e-3", ["sweep/trial-002", "sweep/trial-003"]),
        ("预热", ["lm/plain"]),
        ("梯度裁剪", ["Paper"]),
        ("val_loss", ["lm/plain", "GPT", "GPT"]),
    ],
)
def test_search_puts_the_right_results_first(search, query, found):
    titles = search(query)
    expect(titles.first).to_be_visible()
    assert titles.all_text_contents()[: len(found)] == found


def test_a_result_shows_what_matched_and_opens_its_run(search, page):
    expect(search("学习率")).to_have_count(1)
    expect(page.locator(".md-search-result mark")).to_have_text("学习率")
    page.locator(".md-search-result__link").click()
    expect(page.locator(".sg-notes")).to_contain_text("学习率")
