import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers_helpers import cells, seeded

from sitegen.decode import limits
from sitegen.decode.table import number, parse_table, table_from_rows
from sitegen.decode.text import Unreadable, decode

CLEAN = "step,loss,acc\n1,0.5,0.25\n2,nan,\n3,1e-05,0.75\n"
EXPECTED = {"step": [1, 2, 3], "loss": [0.5, "nan", 1e-5], "acc": [0.25, 0.75]}
SAVED_AS = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": 'step,loss,acc\n1,"0,5","0,25"\n2,nan,\n3,"1,0E-05","0,75"\n',
    "padded": CLEAN.replace(",", " ,   "),
    "quoted": '"step","loss","acc"\n"1","0.5","0.25"\n"2","NaN",""\n"3","1e-05","0.75"\n',
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "Results\n\n" + CLEAN,
    "title with commas": "Results, second try, 2024\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "preamble": "model,resnet\nseed,3\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comment": CLEAN.replace("\n2", "\n# resumed\n2"),
    "numpy header": "# " + CLEAN,
    "second header": CLEAN.replace("\n2", "\nstep,loss,acc\n2"),
    "reordered header": "step,loss,acc\n1,0.5,0.25\nacc,step,loss\n,2,nan\n.75,3,1e-5\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "step,loss,acc\n1,.5,.25,\n2,nan,,\n3,1e-5,.75,\n",
    "index column": ",step,loss,acc\n0,1,0.5,0.25\n1,2,nan,\n2,3,1e-05,0.75\n",
    "NA": CLEAN.replace("nan,", "nan,NA"),
    "no final line end": CLEAN[:-1],
    "half a last line": CLEAN + "4,0.",
    "half a last number": CLEAN + "4,0.1,1e-",
    "tensors": CLEAN.replace("0.5", "\"tensor(0.5, device='cuda:0')\""),
    "JSON lines": '{"step":1,"loss":0.5,"acc":0.25}\n{"step":2,"loss":NaN,"acc":null}\n\n'
    '{"acc":0.75,"step":3,"loss":"1e-5"}\n{"step":4,"lo',
    "JSON list": '[{"step":1,"loss":0.5,"acc":0.25},{"step":2,"loss":NaN},\n'
    '{"step":3,"loss":1e-5,"acc":0.75}]',
}


def values(table):
    return {name: list(column.values()) for name, column in cells(table).items()}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(form):
    table = parse_table(decode(SAVED_AS[form].encode()))
    assert (values(table), table.errors) == (EXPECTED, [])


def test_missing_and_nan_differ():
    table = parse_table("step,x\n1,1\n2,NaN\n3,Inf\n4,\n")
    assert cells(table)["x"] == {0: 1, 1: "nan", 2: float("inf")}


def test_names_keep_their_letters_and_are_found_in_any_case():
    table = parse_table("STEP,perte é,損失,x,x\n1,2,3,4,5\n")
    assert table.pop("step").tolist() == [1]
    assert list(table.columns) == ["perte é", "損失", "x", "x (2)"]


def test_text_is_not_a_metric():
    table = parse_table('step,id,note,ok\n1,12e4,"a\nb",True\n2,9f,c,False\n3,a0,d,True\n')
    assert list(table.columns) == ["step"]
    assert table.texts["note"] == {0: "a\nb", 1: "c", 2: "d"}


def test_nested_rows_and_booleans():
    table = table_from_rows([{"a": {"b": 1}, "done": False}, "junk", {"a": {"b": 2}, "n": 10**400}])
    assert cells(table) == {"a/b": {0: 1, 1: 2}}


def test_grouped_thousands():
    assert values(parse_table('step,x\n"1,000",0.5\n"12,000",1\n'))["step"] == [1000, 12000]
    assert values(parse_table("step;x\n1.000;0,5\n2.000;1.234,5\n")) == {
        "step": [1000, 2000],
        "x": [0.5, 1234.5],
    }
    with pytest.raises(Unreadable, match="comma of 1,250 may mark decimals or thousands"):
        parse_table("step\tx\n1\t1,250\n")


def test_rows_that_do_not_fit_are_named():
    table = parse_table("step,a,b\n1,2,3\n2,9\n3,4,5\n")
    assert values(table)["a"] == [2, 4]
    assert table.errors == ["Line 3 does not have the header's 3 cells and was left out."]
    table = parse_table('{"a":1}\n{"a":\n{"a":3}\n')
    assert (values(table), table.errors) == (
        {"a": [1, 3]},
        ["Line 2 is not valid JSON and was left out."],
    )


@pytest.mark.parametrize("cell", ["1_000", "١٢", "1,2", "[1, 2]", "0x10", "", True, None])
def test_what_is_not_a_number(cell):
    assert number(cell) is None


@pytest.mark.parametrize(
    "text",
    [
        "step,loss,lr\n" + "".join(f"{n},{1 / (n + 3)},{n + 1.5:.4f}e-05\n" for n in range(12)),
        "".join(f'{{"step": {n}, "loss": {1 / (n + 3)}}}\n' for n in range(12)),
    ],
)
@seeded
@given(st.integers(0, 500))
def test_a_cut_gives_a_prefix_or_says_so(text, size):
    whole, table = values(parse_table(text)), parse_table(text[:size])
    doubtful = any("may be cut short" in note for note in table.notes)
    for name, found in values(table).items():
        sure = len(found) - (doubtful and name == "lr")
        assert found[:sure] == whole[name][:sure]
    assert table.length >= text[:size].count("\n") - 1


def test_refusals(monkeypatch):
    with pytest.raises(Unreadable, match="no header"):
        parse_table("1,2\n3,4\n")
    monkeypatch.setattr(limits, "METRICS", 2)
    for text in (CLEAN, '{"a":1}\n{"b":1}\n{"c":1}\n'):
        with pytest.raises(Unreadable, match="more than 2 metrics"):
            parse_table(text)
    monkeypatch.setattr(limits, "LINE_BYTES", 100)
    for text in ("a" * 200, '{"a":"' + "x" * 200, "a,b\n1,2\n" + "3" * 500 + "\n"):
        with pytest.raises(Unreadable, match="longer than"):
            parse_table(text)
