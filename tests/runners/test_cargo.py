"""What the cargo runner measures, and which of cargo's options it honours or refuses."""
import conform_cargo
from conformance import replace
from scripted import reaching


def test_cargo_measures_a_child_process_and_honours_filters(project):
    conform_cargo.prepare(project, broken="#[test] fn quits() { std::process::exit(0) }")
    project.sooner("collect")
    replace(project, "src/lib.rs", "side * side * side", "side * side + side")
    assert reaching(project) == ["my-shapes::solid#volume"]
    lines = project.sooner("rank", "--format", "cargo").stdout.splitlines()
    assert {"-p inner --lib -- --exact same", "-p my-shapes --test custom",
            "-p my-shapes --doc"} < set(lines)

    def verdicts(*words, status):
        done = project.json("run", "--set", f"runner.command=cargo test {' '.join(words)}",
                            status=status)
        return {test["id"]: test["verdict"] for test in done["tests"]}

    assert verdicts("--test solid -- --include-ignored --skip same --skip panics", status=1) == {
        "my-shapes::solid#ignored": "pass", "my-shapes::solid#volume": "fail"}
    assert verdicts("--test bad", status=1) == {"my-shapes::bad#quits": "fail"}
    for words in (["test", "--no-run"], ["nextest", "run"]):
        assert "cargo runner" in project.sooner("run", "--", "cargo", *words, status=2).stderr
