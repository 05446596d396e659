import shutil

import pytest
from media_helpers import WEBM, WRITTEN, picture, write_lines
from playwright.sync_api import expect
from site_helpers import sitegen, trainer_run, write

MARKUP = "<img src=x onerror=alert(1)> **bold**"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("media")
    shutil.copytree(WRITTEN / "tensorboard-run", root / "runs/painter")
    for name, last in [("a", 30), ("b", 20)]:
        losses = {"eval_loss": [3, 1, 2 + last / 100][: last // 10]}
        run = trainer_run(root / "runs" / name, losses, checkpoints=[10, 20])
        for step in range(10, last + 1, 10):
            write(run / f"samples/step_{step}.png", picture(step))
            write(run / f"eval/videos_step_{step:06}/pusht_0/eval_episode_0.webm", WEBM)
            said = [
                {
                    "input": [{"role": "user", "content": f"question {n % 4}"}],
                    "output": MARKUP if n == 5 else f"answer {n} at {step}",
                    "score": (n * 5) % 12,
                }
                for n in range(12)
            ]
            write_lines(run / f"rollouts/{step}.jsonl", said)
    write(root / "runs/a/tour.webm", WEBM)
    write(root / "runs/a/notes.md", "![A tour](tour.webm)")
    sitegen("build", root / "runs", "--media", "-o", root / "site")
    return root / "site"


@pytest.fixture(scope="module")
def hosted(site, host):
    return host(site)


def album(page, anchor):
    found = page.locator(f'figure[id="{anchor}"]')
    found.scroll_into_view_if_needed()
    return found


def plays(video):
    video.evaluate("(video) => { video.muted = true; return video.play(); }")
    video.page.wait_for_function("(video) => video.currentTime > 0.1", arg=video.element_handle())


def test_samples_sort_search_and_follow_one_prompt(page, base):
    page.goto(base + "runs/a/index.html")
    samples = album(page, "samples-rollouts")
    cards = samples.locator("article")
    expect(cards).to_have_count(10)
    expect(cards.first).to_contain_text("answer 0 at 30")
    expect(cards.first.locator("[data-role=user]")).to_contain_text("question 0")
    expect(cards.nth(5)).to_contain_text(MARKUP)
    samples.get_by_role("button", name="Next").click()
    expect(cards).to_have_count(2)
    samples.get_by_label("Order of the samples").select_option("-score")
    expect(cards.first).to_contain_text("answer 7 at 30")
    samples.get_by_role("button", name="Best").click()
    expect(cards.first).to_contain_text("answer 7 at 20")
    cards.first.get_by_role("button", name="This prompt over time").click()
    expect(samples).to_contain_text("One prompt, at 3 steps")
    expect(cards.filter(has_text="question 3")).to_have_count(9)
    samples.get_by_label("Search the samples").fill("ANSWER 20")
    expect(cards).to_have_count(3)


def test_a_slider_moves_over_pictures_and_a_link_keeps_its_step(page, base):
    page.goto(base + "runs/a/index.html")
    pictures = album(page, "picture-samples")
    expect(pictures.get_by_alt_text("samples, step 30")).to_have_js_property("naturalWidth", 12)
    pictures.get_by_role("slider").fill("0")
    page.wait_for_url("*/**/*at=*")
    page.reload()
    first = album(page, "picture-samples").get_by_alt_text("samples, step 10")
    expect(first).to_have_js_property("naturalWidth", 12)


def test_a_checkpoints_row_leads_to_its_video_which_plays(page, base):
    page.goto(base + "runs/a/index.html")
    page.locator("tr:has(#checkpoint-10)").get_by_role("link", name="1 video").click()
    plays(page.get_by_label("eval_episode_0, step 10"))
    plays(page.locator(".sg-notes video"))


def test_nothing_loads_until_it_is_near(page, hosted):
    page.set_viewport_size({"width": 390, "height": 400})
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(hosted + "runs/a/index.html", wait_until="networkidle")
    assert not [url for url in asked if "/media/" in url or "samples~" in url]
    expect(album(page, "samples-rollouts").locator("article")).to_have_count(10)
    assert len([url for url in asked if "samples~" in url]) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_histogram_gives_its_quantiles_under_the_pointer(page, base):
    page.goto(base + "runs/painter/index.html")
    weights = album(page, "histogram-weights")
    expect(weights).to_contain_text("step 30: median 15.0")
    weights.locator(".sg-bands").hover(position={"x": 55, "y": 50})
    expect(weights).to_contain_text("step 10: median 5.00")


def test_compare_shows_runs_side_by_side_at_one_step(page, base):
    page.goto(base + "compare/index.html?run=a&run=b")
    page.locator("#media").scroll_into_view_if_needed()
    pictures = album(page, "picture-samples")
    expect(pictures.get_by_alt_text("samples, step 20")).to_have_count(2)
    pictures.get_by_role("slider").fill("2")
    expect(pictures.get_by_alt_text("samples, step 30")).to_have_count(1)
    expect(pictures).to_contain_text("b from step 20")
