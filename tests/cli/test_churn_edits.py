"""Which edits count, and for how much."""
import pytest

SAME = [
    ("a.c", "int f(int a) { if (a) return (1); }", "int f(int a)\r\n{ if (a) { return 1; } /**/ }"),
    ("a.c", "#define A(x) x+1\n", "#define A(x) \\\n  x + 1\n"),
    ("a.py", "def f():\n  'old'\n  g(u'a', [1])\n", 'def f():\n    """new"""\n    g("a", [1,])\n'),
    ("a.py", "def f(): a()\ndef g(): b()\n", "\ufeffdef g(): b()\ndef f(): a()\n"),
    ("a.js", "const f = a => { g('a'); };", 'const f = (a) => { g("a") }'),
    ("a.js", "f([a, b]);", "f([a, b, // last\n]);"),
    ("a.jsx", "const A = () => <b>a b</b>", "const A = () => (<b>\n  a\n  b\n</b>)"),
    ("a.go", 'package a\nimport "b"\n', 'package a\nimport (\n"b"\n)\n'),
    ("a.rs", "fn f() { g(1); }", "/// Words.\nfn f() { g(1,); }"),
]
HARMLESS = [
    ("a.py", "def f(a, b=1):\n  c = a\n", "def f(a: int, b: int = 1) -> None:\n  c: int = a\n"),
    ("a.py", "def f():\n  for a, b in c: g(a.a)\n", "def f():\n  for x, y in c: g(x.a)\n"),
    ("A.java", "class A { void f(int a) { } }", "class A { void f(final int a) { } }"),
    ("a.cpp", "int f(int &a) { return a; }", "int f(int &b) { return b; }"),
    ("a.ts", "function f(a: T) { return a; }", "function f(b: T) { return b; }"),
    ("a.rs", "fn f() { if let S(a) = g() { h(a) } }", "fn f() { if let S(b) = g() { h(b) } }"),
]
RISKY = [
    ("a.cpp", "void f() { delete p; }", "void f() { delete[] p; }"),
    ("a.c", "void f() { a(); b(); }", "void f() { b(); a(); }"),
    ("a.c", "void f() { if (x) { a(); b(); } }", "void f() { if (x) a(); b(); }"),
    ("a.c", "void f() { a(1); }", "void f() { b(1); }"),
    ("a.c", "void f() { for (;;) break; }", "void f() { for (;;) continue; }"),
    ("a.c", "void f() { for (a;;) g(); }", "void f() { for (; a;) g(); }"),
    ("a.c", "#if A\nint a;\n#endif\nint b;\n", "#if A\nint a;\nint b;\n#endif\n"),
    ("a.c", "enum e { A, B };", "enum e { B, A };"),
    ("a.c", "int f(int a, int b) { return a; }", "int f(int b, int a) { return a; }"),
    ("a.py", "def f():\n  if x:\n    a()\n  b()\n", "def f():\n  if x:\n    a()\n    b()\n"),
    ("a.py", "def f(a):\n  return a[1:]\n", "def f(a):\n  return a[:1]\n"),
    ("a.py", "def f(a):\n  return a\n", "def f(b):\n  return b\n"),
    ("a.py", "def f():\n  return 'a'\n", "def f():\n  return b'a'\n"),
    ("a.py", "def f():\n  return f'{a}'\n", "def f():\n  return rf'{a}'\n"),
    ("a.py", "def f():\n  global a\n  a = 1\n", "def f():\n  global b\n  b = 1\n"),
    ("a.py", "@a\ndef f(): pass\n", "@b\ndef f(): pass\n"),
    ("a.py", "class A:\n  a: int\n  b: int\n", "class A:\n  b: int\n  a: int\n"),
    ("a.js", "function f() { return [a]; }", "function f() { return [, a]; }"),
    ("A.java", "class A { void f() { if (x) a(); else { } } }",
     "class A { void f() { if (x) { } else a(); } }"),
    ("a.go", "package a\nfunc f() { g() }", "package a\nfunc f() { defer g() }"),
    ("a.rs", "fn f() { match x { A => 1 } }", "fn f() { match x { B => 1 } }"),
    ("a.rs", "fn f() { m!(a, -b) }", "fn f() { m!(a - b) }"),
]
BODY = "(a, b):\n    total = g(a, b) + h(b, a)\n    return total * scale(a, b, 12)\n"


def churn(project, old, new):
    first, second = project.commit(old), project.commit(new)
    return project.json("churn", f"{first}..{second}")


@pytest.mark.parametrize("cases, least, most",
                         [(SAME, 0, 0), (HARMLESS, .03, .03), (RISKY, .04, 1)])
def test_an_edit_scores_by_what_it_can_do(project, cases, least, most):
    old, new = ({f"{i}/{case[0]}": case[side] for i, case in enumerate(cases)} for side in (1, 2))
    report = churn(project, old, new)
    found = {unit["path"]: round(unit["diversity"], 4) for unit in report["units"]}
    assert not any(file["fallback"] for file in report["files"])
    assert {old[path]: found.get(path) for path in old
            if not least <= found.get(path, 0) <= most} == {}


def test_a_statement_with_very_many_differences_says_so(project):
    old, new = ({"a.py": f"TABLE = {list(range(start, start + 99))}\n"} for start in (0, 100))
    edit, = churn(project, old, new)["units"][0]["edits"]
    assert "too many differences" in edit["what"]


def test_a_function_moved_to_another_file_is_unchanged(project):
    old = {"a.py": "X = 1\ndef f" + BODY, "b.py": "Y = 2\n"}
    assert churn(project, old, {"a.py": "X = 1\n", "b.py": "Y = 2\ndef f" + BODY})["units"] == []


def test_the_caller_of_a_renamed_function_sees_only_a_rename(project):
    old, new = ({"a.py": f"def {name}{BODY}def user():\n    {name}(1, 2)\n"} for name in "fk")
    renamed, user = sorted(churn(project, old, new)["units"], key=lambda unit: unit["name"])
    assert (renamed["name"], renamed["status"]) == ("f", "changed")
    assert user["diversity"] == pytest.approx(0.03)


def test_a_file_is_followed_through_a_rename_with_an_edit(project):
    text = "import os\ndef f" + BODY
    report = churn(project, {"a.py": text}, {"a.py": None, "b.py": text.replace("12", "13")})
    assert [(unit["name"], unit["status"]) for unit in report["units"]] == [("f", "changed")]


@pytest.mark.parametrize("path, new, reason", [
    ("a.rb", "x = 2\n", "no grammar"), ("a.py", ") ) ] ] if else ) def ) )\n", "syntax errors")])
def test_line_hunks_say_why(project, path, new, reason):
    report = churn(project, {path: "x = 1\n"}, {path: new})
    assert reason in report["files"][0]["fallback"]
    assert [unit["name"] for unit in report["units"]] == ["line 1"]


@pytest.mark.parametrize("old, new", [
    ("g(a, b)", "g(b, a)"), ("a[1:]", "a[:1]"), ("a - b", "b - a")])
def test_swapped_parts_weigh_like_a_moved_statement(project, old, new):
    project.commit({"a.py": f"def f(a, b):\n  x = {old}\n"})
    project.write({"a.py": f"def f(a, b):\n  x = {new}\n"})
    unit, = project.json("churn", "HEAD")["units"]
    assert unit["summary"] == "order of its parts"
    assert unit["diversity"] >= 0.3


def test_wide_characters_survive_being_read_in_pieces(project):
    source = "".join(f"def f{i}():\n  return {'语' * 41}{i}\n" for i in range(200))
    project.commit({"a.py": source})
    project.write({"a.py": "\n" + source.replace("def f7(", "async def f7(")})
    assert [unit["name"] for unit in project.json("churn", "HEAD")["units"]] == ["f7"]
