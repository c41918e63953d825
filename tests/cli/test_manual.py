"""The manual has every row of the program's tables, and its examples run."""
import re
import shlex

import pytest
from project import ROOT

README = (ROOT / "README").read_text()


def page(name):
    return (ROOT / "man" / name).read_text().replace("\\-", "-")


def table_rows(name, heading):
    """The cells of the page's table whose first column has this heading."""
    rows = page(name).split(f"\\fB{heading}\t")[1].split("\n.fi")[0].splitlines()[1:]
    return [row.split("\t") for row in rows]


def c_table(path, name):
    """The text of an array's initializer, for a table that no command lists."""
    return (ROOT / path).read_text().split(f" {name}[] = {{")[1].split("};")[0]


def commands(folder):
    listed = folder.sooner("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return re.findall(r"^  (\w+)", listed, re.MULTILINE)


def options(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text.replace("\\fP", " ")))


def test_every_command_has_help_and_a_section_with_its_options(folder):
    manual = page("sooner.1")
    common = options(manual.split(".SH OPTIONS")[1].split(".SH")[0])
    sections = {re.search(r"\w+", section)[0]: section for section in
                manual.split(".SH COMMANDS")[1].split(".SH")[0].split(".SS ")[1:]}
    assert list(sections) == commands(folder)
    for command, section in sections.items():
        text = folder.sooner(command, "--help").stdout
        assert text.startswith(f"usage: sooner {command}")
        assert options(text.split("Options:")[1]) - common == options(section) - common, command


def test_every_key(folder):
    rows = re.findall(r"^ (\S.*?) +([a-z-]+) +[A-Z]", page("sooner.1"), re.MULTILINE)
    assert rows == [(each["keys"], each["action"]) for each in folder.json("keys")["actions"]]


def test_every_setting_with_its_default(folder):
    entries = re.findall(r'^\.TP\n\.BR? (\S+)(?: " = (.*)")?$', page("sooner-settings.5"), re.M)
    assert dict(entries) == {row["key"]: row["default"] for row in folder.json("settings")["table"]}


def test_every_strategy(folder):
    manual = page("sooner-strategies.7")
    entries = re.findall(r"^\.(?:TP|SH BLEND)\n\.BR? (.*)", manual, re.MULTILINE)
    described = set(re.findall(r"[a-z][a-z-]*", " ".join(entries)))
    measured = set(re.findall(r"^  ([a-z-]+) +0\.", manual.split(".SH RESULTS")[1], re.MULTILINE))
    names = {strategy["name"] for strategy in folder.json("strategies")["strategies"]}
    assert names <= described
    assert names <= measured


def test_every_runner_in_the_order_of_detection(project):
    project.commit({"a.c": "int a;\n"})
    message = project.sooner("--set", "runner.name=none", "run", status=2).stderr
    names = re.search("is not one of (.*)", message)[1].split(", ")
    assert names == [row[0] for row in table_rows("sooner-runners.7", "Name")]
    headings = re.findall(r"^\.S[HS] (.*)", page("sooner-runners.7"), re.MULTILINE)
    assert set(names) <= {heading.lower() for heading in headings}


def test_every_format_has_a_section_and_a_sample(folder):
    described = re.findall(r"^\.SS (.*)", page("sooner-formats.5"), re.MULTILINE)
    assert len(described) == c_table("src/formats/readers.c", "reader_table").count("&")
    samples = [min((ROOT / "tests/fixtures/formats" / name).iterdir()) for name in described]
    assert [folder.json("import", "--dry-run", sample)["files"][0]["format"]
            for sample in samples] == described
    assert len(set(described)) == len(described)


@pytest.mark.threads
def test_every_language_with_its_suffixes(project):
    described = {name: suffixes.split()
                 for name, suffixes in table_rows("sooner-languages.7", "Language")}
    rows = re.findall(r'\.name = "(.*?)".*?\.suffixes = "(.*?)"',
                      c_table("src/syntax/language.c", "languages"), re.DOTALL)
    assert described == {name: suffixes.split() for name, suffixes in rows}

    files = {f"{name}/file{suffix}": name for name in described for suffix in described[name]}
    project.commit({})
    project.commit({path: "class A {};\n" if name == "C++" else "a;\n"
                    for path, name in files.items()})
    assert {file["path"]: file["language"] for file in project.json("churn")["files"]} == files


def test_the_readme_lists_every_page():
    listed = {".".join(page) for page in re.findall(r"(sooner[\w-]*)\((\d)\)", README)}
    assert listed == {path.name for path in (ROOT / "man").iterdir()}


@pytest.mark.parametrize("example", re.findall(r"^    sooner (.*)", README, re.MULTILINE))
def test_an_example_of_the_readme(demo, example):
    assert demo.sooner(*shlex.split(example)).stdout


def test_the_example_of_a_settings_file(project):
    example = page("sooner-settings.5").split(".nf\n")[1].split(".fi")[0]
    project.write({".sooner": example})
    assert project.json("settings")["settings"]["rule.suite"] == ["*.lock"]
    keys = {each["action"]: each["keys"] for each in project.json("keys")["actions"]}
    assert keys["pair-next"] == "] Space"
