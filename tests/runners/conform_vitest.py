"""vitest. test_node.py has the crashes, for which the runner itself gives no verdicts."""
import node_projects

PLAIN_ONLY = True
mend = node_projects.mend


def prepare(project):
    node_projects.create_odd(project, "vitest")


def native(project):
    return node_projects.native(project, "vitest")
