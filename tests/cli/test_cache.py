"""The cache changes no result."""
import sqlite3

import pytest
from calculator import edited

RANGES = ["v2.2..v2.3", "v2.3", "v2.0..v2.1", "v1.0..v2.3"]


def reports(demo, *options):
    return [demo.json(*options, command, text) for text in RANGES for command in ("churn", "rank")]


@pytest.mark.parametrize("setting", ["kernel.scope=whole", "churn.granularity=statement"])
def test_results_are_the_same_without_it_and_with_a_damaged_one(demo, setting):
    cache = demo.path / ".git/sooner/cache.db"
    cache.unlink(missing_ok=True)
    cache.mkdir()
    without = reports(demo, "--set", setting)
    cache.rmdir()
    assert reports(demo, "--set", setting) == without
    assert reports(demo, "--set", setting) == without
    with sqlite3.connect(cache) as connection:
        kinds = {key.split()[0] for key, in connection.execute("SELECT key FROM entry")}
        connection.execute("UPDATE entry SET value = substr(value, 9)")
    assert kinds == {"churn", "drift", "index", "outline"}
    assert reports(demo, "--set", setting) == without


def test_the_working_tree_is_never_stale(calc):
    for old, new, name in [("a + b", "a - b", "add"), ("a * 2", "a * 3", "twice")]:
        calc.write(edited((old, new)))
        assert [unit["name"] for unit in calc.json("churn")["units"]] == [name]
