"""A link that came with a clone does not lead the explorer's writes elsewhere."""
import pytest
from calculator import edited
from screen import Explorer


def save_through_link(project, target):
    (project.path / ".sooner").unlink(missing_ok=True)
    (project.path / ".sooner").symlink_to(target)
    project.write(edited(("a + b", "a - b")))
    with Explorer(project) as explorer:
        explorer.press("o", "seed=7", "Enter")
        return explorer.press("S")


@pytest.mark.parametrize("target", ["../absent", "../project2", "up/project2", ".git/notes"])
def test_settings_are_not_saved_outside_the_work_tree(calc, target):
    calc.write({"../project2": "", ".git/notes": ""})
    (calc.path / "up").symlink_to("..")
    assert "it is a link" in save_through_link(calc, target)
    assert not (calc.outside / "absent").exists()
    assert (calc.outside / "project2").read_text() == (calc.path / ".git/notes").read_text() == ""


def test_settings_are_saved_through_a_link_within_the_work_tree(calc):
    calc.write({".github/sooner": ""})
    assert "Saved" in save_through_link(calc, ".github/sooner")
    assert "seed = 7" in (calc.path / ".github/sooner").read_text()


def test_an_export_replaces_a_link(calc):
    (calc.path / "sooner-compare.svg").symlink_to("../absent")
    calc.write(edited(("a + b", "a - b")))
    with Explorer(calc) as explorer:
        assert "Wrote" in explorer.press("w", "Enter", "y", "Enter")
    assert not (calc.outside / "absent").exists()
    assert "<svg" in (calc.path / "sooner-compare.svg").read_text()
