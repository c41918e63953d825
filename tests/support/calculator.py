"""A tiny C project whose counts can be worked on paper."""
from project import junit, lcov

SOURCE = """\
#define LIMIT 10

int add(int a, int b)
{
    return a + b;
}

int clip(int a)
{
    if (a > LIMIT)
        return LIMIT;
    return a;
}

int twice(int a)
{
    return a * 2;
}

int spare(int a)
{
    return -a;
}
"""
ADD, CLIP_HIGH, CLIP_LOW, TWICE = [3, 5], [8, 10, 11], [8, 10, 12], [15, 17]
COVERAGE = {
    "broad": {"calc.c": ADD + CLIP_LOW + TWICE},
    "adds": {"calc.c": ADD},
    "clips": {"calc.c": CLIP_HIGH},
    "doubles": {"calc.c": ADD + TWICE},
}
SECONDS = {"broad": 8, "adds": 1, "clips": 2, "doubles": 4}


def edited(*replacements):
    """calc.c after replacing each (old, new)."""
    text = SOURCE
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return {"calc.c": text}


def record(project):
    """Commits the source as v1, with its coverage and results."""
    project.commit({"calc.c": SOURCE}, tag="v1")
    project.sooner("import", project.report("v1.info", lcov(COVERAGE)),
                   project.report("v1.xml", junit(SECONDS)))
    return project
