import pytest
from site_helpers import ROOT, skip_outside_ci

AXE = ROOT / "node_modules/axe-core/axe.min.js"
PAGES = {
    "index.html": ".sg-table",
    "runs/tuned/index.html": "[data-drawn]",
    "runs/sweep/index.html": "[data-drawn]",
    "compare/index.html?run=tuned&run=resumed": "[data-drawn]",
    "rates.html": "[data-drawn]",
}


@pytest.mark.parametrize(("scheme", "width"), [("light", 1400), ("dark", 1400), ("light", 390)])
def test_axe_finds_nothing_serious_and_nothing_overflows(page, hosted, scheme, width):
    if not AXE.exists():
        skip_outside_ci("axe-core is not installed: run `npm install`")
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.set_viewport_size({"width": width, "height": 1200})
    serious = []
    for path, ready in PAGES.items():
        page.goto(hosted + path)
        page.wait_for_selector(ready)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        page.add_script_tag(path=AXE)
        serious += [
            (path, violation["id"], node["html"][:120])
            for violation in page.evaluate("axe.run()")["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
    assert serious == []
