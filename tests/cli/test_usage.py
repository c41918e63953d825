"""The command line itself, and the layers of settings."""
import pytest
from project import SOONER


@pytest.mark.parametrize("args, message", [
    (["rnak"], "did you mean rank?"),
    (["rnak", "-s", "total"], "did you mean rank?"),
    (["rank", "--budgte", "1s"], "did you mean --budget?"),
    (["rank", "--budget"], "needs a value"),
    (["rank", "--budget", "90"], "is no budget"),
    (["rank", "-s", "totl"], "total"),
    (["rank", "a", "b"], "did not expect 'b'"),
    (["churn", "--format", "ids"], "one of text, json, csv"),
    (["--set", "kernel.mu", "rank"], "KEY=VALUE"),
    (["--set", "kernel.mu=2", "rank"], "kernel.mu must be"),
    (["--set", "colour=red", "rank"], "unknown setting 'colour'"),
    (["--set", "rule.raise=*.sql", "rank"], "PATHS -> TESTS"),
])
def test_wrong_usage_exits_2_and_says_why(calc, args, message):
    done = calc.sooner(*args, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_options_take_each_usual_form(calc):
    plain = calc.ids("-s", "fastest")
    assert calc.sooner("rank", "-sfastest", "--format=ids", f"-C{calc.path}",
                       cwd=calc.outside).stdout.split() == plain


def test_settings_come_in_layers(project):
    user = project.outside / ".config/sooner/config"
    user.parent.mkdir(parents=True)
    user.write_text("[sooner]\nseed = 7\n[kernel]\nmu = 0.5\nlambda = 0.5\n[ui]\nascii\n")
    project.write({".sooner": b"\xef\xbb\xbf[Kernel]\r\n  MU = 0.6 ; why\r\nlambda=0.6"})
    values = project.json("--set", "kernel.lambda=0.7", "settings")["settings"]
    assert [values[key] for key in ("seed", "kernel.mu", "kernel.lambda", "ui.ascii")] == [
        7, 0.6, 0.7, True]


def test_a_mistake_in_a_settings_file_has_its_line(project):
    project.write({".sooner": "[kernel]\nmu = 0.5\n\nlambda = 0,5\n"})
    assert ".sooner:4: kernel.lambda must be" in project.sooner("settings", status=2).stderr
    project.write({".sooner": "[kernel\n"})
    assert "config syntax" in project.sooner("settings", status=2).stderr


def test_output_that_cannot_be_written_is_an_error(project):
    done = project.call("sh", "-c", '"$0" settings >/dev/full', SOONER, status=3)
    assert "cannot write the output" in done.stderr
