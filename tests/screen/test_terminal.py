"""Whatever happens, the explorer copes with its terminal and leaves it as it was."""
import signal

import pytest
from project import junit, lcov
from screen import Explorer

QUIET_SANITIZER = {"ASAN_OPTIONS": "handle_segv=0:handle_abort=0"}


def test_without_a_terminal_it_points_to_the_commands(calc):
    done = calc.sooner(status=2)
    assert "sooner rank" in done.stderr and done.stdout == ""


@pytest.mark.parametrize("name", ["dumb", "no-such-terminal"])
def test_a_terminal_that_cannot_draw(calc, name):
    with Explorer(calc, env={"TERM": name}, wait=False) as explorer:
        assert explorer.finish() == 2 and explorer.output == b""
        assert "sooner rank" in explorer.errors.read_text()


def test_a_bad_range_is_an_error_after_the_terminal_is_restored(calc):
    with Explorer(calc, "v1..nonesuch", wait=False) as explorer:
        assert explorer.finish() == 3 and explorer.is_restored
        assert "nonesuch" in explorer.errors.read_text()


def test_outside_a_repository(folder):
    with Explorer(folder, wait=False) as explorer:
        assert explorer.finish() == 3 and explorer.is_restored
        assert "repository" in explorer.errors.read_text()


def test_an_empty_repository_opens(project):
    with Explorer(project) as explorer:
        assert "commit" in explorer.press("j", "]", "m", "Enter", "f", "t", "Tab", "G")


def test_resizing_keeps_the_selection_and_a_prompt(calc):
    with Explorer(calc, "v1..v2") as explorer:
        explorer.press("/ha")
        explorer.resize(200, 50)
        assert explorer.status == "/ha" and "halves" in explorer.selected("A combined-tk")
        assert explorer.lines[1].endswith("┐")
        explorer.resize(60, 16)
        explorer.press("lv")
        assert explorer.status == "/halv" and "halves" in explorer.selected("A combined-tk")


def test_it_resizes_under_a_parent_that_blocked_the_signal(calc):
    with Explorer(calc, launcher=["env", "--block-signal=WINCH"]) as explorer:
        assert "needs 50x14" in explorer.resize(30, 5)


def test_a_tiny_window_states_its_need_and_takes_keys(calc):
    with Explorer(calc, "v1..v2", size=(30, 5)) as explorer:
        assert "needs 50x14" in explorer.text
        explorer.resize(1, 1)
        explorer.press("]")
        assert "v2 → v3" in explorer.resize(80, 24)


@pytest.mark.parametrize("value, has_colour", [("1", False), ("", True)])
def test_no_color(calc, value, has_colour):
    with Explorer(calc, "v1..v2", env={"NO_COLOR": value}) as explorer:
        assert any(cell.fg != "default" for cell in explorer.cells()) == has_colour
        assert all(cell.bg == "default" for cell in explorer.cells())
        assert "✗ sums" in explorer.selected("A combined-tk")


@pytest.mark.parametrize("args, env", [(["--set", "ui.ascii=true"], {}), ([], {"LC_ALL": "C"})])
def test_ascii(calc, args, env):
    with Explorer(calc, *args, "v1..v2", env=env) as explorer:
        assert "AAAA" in explorer.text and "BBBB" in explorer.text
        assert "x sums" in explorer.selected("A combined-tk")
        for key in "s?x12345":
            explorer.press("Esc", key)
        assert explorer.output.isascii()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGSEGV,
                                    signal.SIGABRT])
def test_a_signal_or_crash_restores_the_terminal(calc, number):
    with Explorer(calc, "--set", "ui.mouse=on", env=QUIET_SANITIZER) as explorer:
        assert not explorer.is_restored
        explorer.process.send_signal(number)
        assert explorer.finish() == -number and explorer.is_restored


def test_it_ends_when_the_terminal_goes_even_with_no_signal(calc):
    with Explorer(calc, launcher=["sh", "-c", 'trap "" HUP; exec "$@"', "sh"]) as explorer:
        explorer.hang_up()
        assert explorer.finish() == 3


def test_suspend_and_resume(calc):
    shell = ["bash", "--norc", "-mc", '"$@"; echo first; read; fg; echo second; read; fg', "bash"]
    with Explorer(calc, "v1..v2", launcher=shell) as explorer:
        for round, keys, pair in [(b"first", "]", "v2 → v3"), (b"second", "[", "v1 → v2")]:
            start = len(explorer.output)
            explorer.send("Ctrl-Z")
            explorer.read_until(round + b"\r\n", start)
            assert explorer.is_restored
            start = len(explorer.output)
            explorer.send("\n")
            explorer.read_until(b"Tags", start)
            assert pair in explorer.press(keys)


def test_no_escape_sequence_of_the_users_reaches_the_terminal(project):
    evil = "\x1b]0;owned\x07\x1b[5m\x9b5m\u202e"
    path = f"a{evil}.c"
    project.commit({path: "int f(void)\n{\n\treturn 1;\n}\n"}, tag="v1")
    project.commit({path: "int f(void)\n{\n\treturn 2;\n}\n"}, tag="v2", message=f"sub{evil}ject")
    project.sooner("import", "--at", "v1", project.report(
        "v1.info", lcov({f"te{evil}st": {path: [3]}, "漢字" * 40: {path: [3]}})))
    project.sooner("import", "--at", "v1", project.report("v1.xml", junit({"x\x9b5m": 1})))
    with Explorer(project, "--set", "churn.granularity=file", "v1..v2", size=(200, 50)) as explorer:
        assert "sub?]0;owned" in explorer.text and "te?]0;owned" in explorer.text
        assert all(line[-1] in "│┃┐┓┘┛" for line in explorer.lines[1:-2])
        assert "a?]0;owned" in explorer.press("/owned", "Enter", "Enter")
        for key in "2345":
            explorer.press("Esc", key)
        for sequence in ("\x1b]", "\x07", "\x1b[5m", "\x9b", "\u202e"):
            assert sequence.encode() not in explorer.output
