/* pytest, as a worker: share/runners/python/sooner_pytest.py is the plug-in that makes it one. */
#include "config.h"

#include "python.h"

#include <string.h>

static int pytest_open(struct harness *harness, struct error *err)
{
	/* In the environment, to pass through make, uv and the like. */
	python_put_first(harness, "PYTEST_ADDOPTS", "-p sooner_pytest", " ");
	return python_open(harness, "pytest", err);
}

/* pytest knows a test with changing parameters only by its function. */
static void write_lines(struct buffer *out, const char *const *tests, size_t count)
{
	struct names lines = { 0 };

	for (size_t i = 0; i < count; i++) {
		bool changes = strstr(tests[i], "<uuid>") || strstr(tests[i], "<address>");

		names_add_bytes(&lines, tests[i], strcspn(tests[i], changes ? "[" : ""));
	}
	for (size_t i = 0; i < lines.count; i++)
		buffer_printf(out, "%s\n", lines.items[i]);
	names_release(&lines);
}

const struct runner runner_pytest = {
	.name = "pytest",
	.summary = "pytest",
	.command = "pytest",
	.programs = TEXTS("pytest", "pytest-3", "py.test"),
	.markers = TEXTS("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg",
			 "setup.py"),
	.loose_markers = TEXTS("conftest.py", "test_*.py", "*/test_*.py", "*/*/test_*.py"),
	.filter_variables = TEXTS("PYTEST_ADDOPTS"),
	.write_selection = write_lines,
	.name_form = NAMES_NODE_ID,
	.shares_process = true,
	.ops = &(const struct runner_ops){ .open = pytest_open,
					   .run = python_run,
					   .rest = python_rest,
					   .looks_ahead = true },
};
