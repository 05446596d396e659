import pytest

from sitegen.report.prose import with_plain_maths


@pytest.mark.parametrize(
    ("written", "respelled"),
    [
        ("$5-$10", "&#36;5-$10"),
        ("US$5 or US$10", "US&#36;5 or US$10"),
        ("$HOME/$USER", "&#36;HOME/$USER"),
        ("$5 ($x$)", "&#36;5 ($x$)"),
        ("$`a_b`$", r"\(a_b\)"),
        ("So $$x$$ holds", r"So \(\displaystyle{}x\) holds"),
        ("So\n$$\nx % why\n- y\n$$\n", "So\n\\(\\displaystyle{}x  - y\\)\n"),
        ("> $$\n> x\n> $$", r"> \(\displaystyle{}x\)"),
        ("- a\n\n    $$x$$", "- a\n\n    \\(\\displaystyle{}x\\)"),
    ],
)
def test_dollars_that_would_be_misread_are_respelled(written, respelled):
    assert with_plain_maths(written) == respelled


@pytest.mark.parametrize(
    "text",
    [
        r"the $n$th of 3$\times$4, $\pm$0.3, $2\times$3 and $-$1",
        "a\n\n$$\nx\n$$\n\nb",
        "`$1,$2` and ``a ` $1,$2``",
        "```sh\necho $$ $1,$2 $$\n```",
        "Run\n\n    awk '{print $1,$2}'",
        "- a\n\n    ```\n    $1,$2\n\n    $$ $$\n    ```",
        "<script>$$('a'); $$('b')</script>",
        "---\ntitle: $5-$10\n---\n",
    ],
)
def test_code_and_plain_formulas_stay_as_written(text):
    assert with_plain_maths(text) == text
