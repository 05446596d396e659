import re

from playwright.sync_api import expect

expect.set_options(timeout=20_000)


def figure(page, anchor):
    """The figure with this anchor, once it is drawn."""
    found = page.locator(f'figure[id="{anchor}"], figure:has(> [id="{anchor}"])')
    found.scroll_into_view_if_needed()
    expect(found).to_have_attribute("data-drawn", "")
    return found


def layer(plot, name):
    """The data that Bokeh holds for one layer of a figure."""
    return plot.evaluate(
        """(figure, name) => Object.fromEntries(
            Object.entries(figure.bokeh.document.get_model_by_name(name).data).map(
                ([key, column]) => [key, Array.from(column, (v) => v?.buffer ? [...v] : v)]))""",
        name,
    )


def ranges(plot):
    return plot.evaluate(
        "({bokeh: {x_range: x, y_range: y}}) => ({x: [x.start, x.end], y: [y.start, y.end]})"
    )


def wait_for(plot, condition):
    """`condition` is JavaScript about `plot`, Bokeh's model."""
    plot.page.wait_for_function(
        f"({{bokeh: plot}}) => plot && ({condition})", arg=plot.element_handle()
    )


def drag(plot, start, end):
    """Between two shares of the figure's width."""
    box = plot.locator(".sg-area").bounding_box()
    mouse, y = plot.page.mouse, box["y"] + box["height"] / 2
    mouse.move(box["x"] + box["width"] * start, y)
    mouse.down()
    mouse.move(box["x"] + box["width"] * end, y, steps=4)
    mouse.up()


def download(plot, label):
    plot.locator(".sg-menu summary").click()
    with plot.page.expect_download() as saved:
        plot.get_by_role("button", name=label).click()
    return saved.value.path().read_bytes()


def clipboard(page):
    expect(page.locator(".sg-toast").last).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def cells(table):
    return table.evaluate(
        """(table) => [...table.tBodies[0].rows].map(
            (row) => [...row.cells].map((cell) => cell.textContent.trim()))"""
    )


def ticks(plot, axis):
    """The labels of the axis "x" or "y"."""
    return plot.evaluate(
        "({bokeh}, axis) => [...bokeh.document.get_model_by_name(axis).major_label_overrides"
        ".values()]",
        axis,
    )


def hover(plot, x, height=0.5, aside=0):
    """Points at a value of x, give or take some pixels, and returns the tooltip's words."""
    frame = plot.evaluate(
        """({bokeh}) => {
            const {bbox} = Bokeh.index.get_one(bokeh).frame;
            return [bbox.left, bbox.width, bbox.top, bbox.height];
        }"""
    )
    start, end = ranges(plot)["x"]
    across = frame[0] + frame[1] * (x - start) / (end - start) + aside
    plot.locator(".sg-area").hover(position={"x": across, "y": frame[2] + frame[3] * (1 - height)})
    return tooltip(plot)


def tooltip(plot):
    return re.sub(r"\s+", " ", plot.locator(".sg-tooltip").inner_text())
