from pathlib import Path

from project import SOONER


def test_the_installed_program_finds_its_data_wherever_it_is_put(folder):
    staged = folder.outside / "staged"
    make = ("make", "-C", Path(SOONER).parent, f"DESTDIR={staged}", "-o", "all", "-o", "all-am")
    folder.call(*make, "install")
    program, = staged.glob("**/bin/sooner")
    assert next(staged.glob("**/man1/sooner.1"), None)
    folder.call(program, "demo", "--no-ui", "demo")
    assert "loop condition" in folder.call(program, "-C", "demo", "churn", "v1.3..v1.4").stdout
    assert "Why order matters" in folder.call(program, "learn", "--list").stdout
    folder.call(*make, "uninstall")
    assert [path for path in staged.rglob("*") if path.is_file()] == []
