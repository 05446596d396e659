from types import SimpleNamespace

from sitegen.site.overviews import redirects


def moved(folders, **aliases):
    cards = [SimpleNamespace(id=id.replace("_", "/"), aliases=old) for id, old in aliases.items()]
    return redirects(cards, folders)


def test_a_renamed_folder_leads_to_the_new_one():
    found = moved(["new"], new_a=["old/a"], new_b=["old/b"])
    assert found == {"old/a": "new/a", "old/b": "new/b", "old": "new"}


def test_a_folder_whose_runs_were_scattered_leads_home():
    assert moved(["x", "y"], x_a=["old/a"], y_b=["old/b"])["old"] == ""


def test_a_run_that_was_split_is_now_its_folder():
    assert moved(["cv"], cv_0=["cv"], cv_1=["cv"]) == {}
