"""Messages, strings that are code, regrouped imports and renamed fields."""
import pytest

FRAMES = {
    "c": "void f(int n) {{ {} }}", "cpp": "void f(int n) {{ {} }}",
    "go": "package a\nfunc f(n int) {{ {} }}", "java": "class A {{ void f(int n) {{ {} }} }}",
    "js": "function f(n) {{ {} }}", "ts": "function f(n: N) {{ {} }}",
    "py": "def f(n):\n  {}\n", "rs": "fn f(n: N) {{ {} }}",
}
MESSAGES = [
    ("py", 'raise E(f"no {n!r} here")', 'raise E("no {!r} here".format(n))'),
    ("py", 'assert n, "no %s" % n', 'assert n, "none: " + str(n.a)'),
    ("py", "assert n", 'assert n, "none"'),
    ("py", 'self.logger.info("a %s", n)', 'self.logger.info(f"b {n}")'),
    ("py", 'm = "a"\n  raise E(m)', 'm = f"b {n}"\n  raise E(m)'),
    ("py", 'raise E(1, message="a")', 'raise E(1, message="b")'),
    ("py", "g()", 'log.debug("at %s", n)\n  g()'),
    ("c", 'fprintf(stderr, "a");', 'fprintf(stderr, "b %d", n);'),
    ("c", 'assert(n && "a");', 'assert(n && "b");'),
    ("c", 'errx(1, "a");', 'errx(1, "b %d", n);'),
    ("cpp", 'throw E("a " + s(n));', 'throw E(std::format("a {}", n));'),
    ("cpp", 'std::cerr << "a";', 'std::cerr << "b" << n << std::endl;'),
    ("cpp", 'EXPECT_EQ(n, "x") << "a";', 'EXPECT_EQ(n, "x") << "b" << n;'),
    ("go", 'return fmt.Errorf("a")', 'return fmt.Errorf("b %d", n)'),
    ("go", 'panic("a" + n)', 'panic(fmt.Sprintf("a %d", n))'),
    ("go", 'm := "a"; panic(m)', 'm := "b" + n; panic(m)'),
    ("java", 'throw new E("a " + n, e);', 'throw new E(String.format("a %d", n), e);'),
    ("java", 'assert n > 0 : "a";', 'assert n > 0 : "b" + n;'),
    ("java", 'String m = "a"; LOG.warn(m);', 'String m = "b" + n; LOG.warn(m);'),
    ("js", 'throw new E("a " + n)', "throw new E(`a ${n}`)"),
    ("ts", 'console.warn("a", n)', "console.warn(`b ${n}`)"),
    ("rs", 'panic!("a {}", n)', 'panic!("a {n}")'),
    ("rs", 'assert_eq!(n, "x");', 'assert_eq!(n, "x", "b {}", n.a);'),
    ("rs", 'return Err("a".into());', 'return Err(format!("a {}", n));'),
]
LONG = " + ".join(f'"and more words{i} "' for i in range(30))
CODE = [
    ("py", 're.match(r"[a-z]{1,40}", n)', 're.match(r"[a-z]{2,40}", n)'),
    ("py", 'g(n["first name"])', 'g(n["last name"])'),
    ("py", 'g(f"select a from {n} where b")', 'g(f"select a from {n} where c")'),
    ("py", 'm = "a"\n  g(m)\n  raise E(m)', 'm = "b"\n  g(m)\n  raise E(m)'),
    ("py", 'raise E(code="a")', 'raise E(code="b")'),
    ("py", 'raise E(404, "a")', 'raise E(500, "b")'),
    ("py", 'catalog.info("a")', 'catalog.info("b")'),
    ("py", 'raise E("a")', 'raise F("a")'),
    ("py", 'assert n == "a", "a"', 'assert n == "b", "b"'),
    ("c", 'printf("%d items", n);', 'printf("%x items", n);'),
    ("c", 'g(n && strcmp(s, "a"));', 'g(n && strcmp(s, "b"));'),
    ("cpp", 'EXPECT_EQ(n, "a") << "m";', 'EXPECT_EQ(n, "b") << "m";'),
    ("go", 'db.Query("show all tables")', 'db.Query("show all views")'),
    ("java", f'g("SELECT a " + {LONG});', f'g("SELECT b " + {LONG});'),
    ("java", 'assertTrue("a".equals(n));', 'assertTrue("b".equals(n));'),
    ("js", "g(/a+/, n, 1, 2, 3)", "g(/a*/, n, 1, 2, 3)"),
    ("ts", 'g("key")', 'g("yek")'),
    ("rs", 'assert_eq!(n, "a", "m");', 'assert_eq!(n, "b", "m");'),
    ("rs", 'assert!(n == "a");', 'assert!(n == "b");'),
]
REGROUPED = [
    ("py", "from a import x, y\nimport b, c\n",
     "import c\nimport b\nfrom a import y\nfrom a import x\n"),
    ("py", "if T:\n  from a import x, y\n  import b\n",
     "if T:\n  import b\n  from a import y, x\n"),
    ("js", 'import d, {x, y} from "a"', 'import {y, x} from "a"\nimport d from "a"'),
    ("rs", "use a::{b, c::{d, e}};", "use a::c::e;\nuse a::b;\nuse a::c::d;"),
    ("java", "import a.B;\nimport a.C;", "import a.C;\nimport a.B;"),
    ("go", 'package a\nimport ("b"; "c")', 'package a\nimport "c"\nimport "b"'),
    ("c", "#include <a.h>\n#include <b.h>\n", "#include <b.h>\n#include <a.h>\n"),
]
OTHER_IMPORTS = [
    ("py", "from a import x\nfrom b import y\n", "from a import y\nfrom b import x\n"),
    ("py", "from a import x, y\n", "from a import y\n"),
    ("py", "from a import *\nfrom b import *\n", "from b import *\nfrom a import *\n"),
    ("py", "def f():\n  g()\n  import a\n", "def f():\n  import a\n  g()\n"),
    ("js", 'import {x} from "a"', 'import x from "a"'),
    ("js", 'import "a"\nimport "b"', 'import "b"\nimport "a"'),
    ("c", '#include "a.h"\n#include "b.h"\n', '#include "b.h"\n#include "a.h"\n'),
]
FIELDS = [
    ("py", "class A:\n  def f(self, old):\n    self.@ = old\n  def g(self):\n    return self.@\n"),
    ("py", "class A:\n  @: int = 0\n  def g(self):\n    return self.@\n"),
    ("java", "class A { int @; int g() { return @; } void s(int old) { this.@ = old; } }"),
    ("c", "struct s { int *@; }; int g(struct s *p) { return *p->@; }"),
    ("cpp", "class A { int @; int g() { return @; } };"),
    ("go", "package a\ntype S struct { @ int }\nfunc g(s S) S { return S{@: s.@} }"),
    ("rs", "struct S { @: u8 } fn g(s: S) -> S { S { @: s.@ } }"),
    ("js", "class A { constructor() { this.@ = 0 } g() { return this.@ } }"),
    ("ts", "class A { private @: N = 0; g() { return this.@ } }"),
]


def framed(cases):
    return [(suffix, *map(FRAMES[suffix].format, texts)) for suffix, *texts in cases]


def sizes(project, cases, *options):
    """The largest diversity in each case, by its two texts."""
    old, new = (project.commit({f"{i}/a.{case[0]}": case[side] for i, case in enumerate(cases)})
                for side in (1, 2))
    report = project.json(*options, "churn", f"{old}..{new}")
    assert not any(file["fallback"] for file in report["files"])
    found = dict.fromkeys(cases, 0)
    for unit in report["units"]:
        case = cases[int(unit["path"].split("/")[0])]
        found[case] = max(found[case], round(unit["diversity"], 4))
    return found


@pytest.mark.parametrize("cases, options, least, most", [
    (framed(MESSAGES), [], .05, .05),
    (framed(MESSAGES), ["--set", "weight.string=0"], 0, 0),
    (framed(CODE), ["--set", "weight.string=0"], .06, 1),
    (framed(CODE[:5]), [], .168, 1),
    (REGROUPED, [], 0, 0),
    (OTHER_IMPORTS, [], .04, 1),
    ([(suffix, text.replace("@", "old"), text.replace("@", "fresh")) for suffix, text in FIELDS],
     [], .03, .03),
])
def test_an_edit_is_sized_by_what_it_can_break(project, cases, options, least, most):
    found = sizes(project, cases, *options)
    assert {case: size for case, size in found.items() if not least <= size <= most} == {}


@pytest.mark.parametrize("old, new", [
    (FIELDS[0][1].replace("@", "a"), FIELDS[0][1].replace("@", "b", 1).replace("@", "a")),
    ("def f(reply):\n  reply.a = 1\n", "def f(reply):\n  reply.b = 1\n"),
])
def test_half_a_rename_or_a_field_of_another_is_no_rename(project, old, new):
    assert min(sizes(project, [("py", old, new)]).values()) > .04
