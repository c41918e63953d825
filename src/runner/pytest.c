/* pytest, as a worker: share/runners/pytest holds the plug-in that makes it one. */
#include "config.h"

#include "harness.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* How long pytest may take, after its last test, to tear down the session's fixtures. */
enum { TEARDOWN_SECONDS = 120 };

static void put_first(struct harness *harness, const char *name, const char *value,
		      const char *separator)
{
	const char *before = getenv(name);

	WORDS_ADD(&harness->environment, &harness->arena,
		  before && *before ? arena_format(&harness->arena, "%s=%s%s%s", name, value,
						   separator, before)
				    : arena_format(&harness->arena, "%s=%s", name, value));
}

/* The project's own environment, unless the user chose one. */
static void use_virtual_environment(struct harness *harness)
{
	static const char *const names[] = { ".venv", "venv" };
	const struct runner_options *options = &harness->options;
	struct arena *arena = &harness->arena;

	if (getenv("VIRTUAL_ENV") || options->command.count || *options->settings->command)
		return;
	for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
		const char *top = i < COUNT_OF(names) ? options->top : options->work_tree;
		const char *bin =
			top ? arena_format(arena, "%s/%s/bin", top, names[i % COUNT_OF(names)])
			    : NULL;

		if (bin && file_exists(arena_format(arena, "%s/pytest", bin))) {
			put_first(harness, "PATH", bin, ":");
			return;
		}
	}
}

/* The code at hand must run, and not a copy that was installed from it or from elsewhere. */
static const char *import_path(struct harness *harness)
{
	struct arena *arena = &harness->arena;
	const char *top = harness->options.top, *plugin = harness_share(harness, "pytest");

	if (folder_exists(harness_path(harness, "src", arena)) &&
	    !file_exists(harness_path(harness, "src/__init__.py", arena)))
		return arena_format(arena, "%s:%s/src:%s", plugin, top, top);
	return arena_format(arena, "%s:%s", plugin, top);
}

/* Our options for pytest. They go in the environment, to pass through make, uv and the like. */
static const char *own_options(struct harness *harness)
{
	const char *cache = arena_format(&harness->arena, "cache_dir=%s/cache", harness->scratch);
	struct buffer text = { 0 };

	words_quote(&text, TEXTS("-p", "sooner_pytest", "-o", cache), 4);
	return buffer_finish(&text, &harness->arena);
}

static const char *data_path(const struct slot *slot, struct arena *arena)
{
	return arena_format(arena, "%s/coverage", slot->folder);
}

static int start(struct slot *slot, struct names *listed, struct error *err)
{
	struct process_spec spec = harness_command(slot->harness, &slot->arena);

	if (slot->harness->options.coverage)
		WORDS_ADD(&spec.environment, &slot->arena,
			  arena_format(&slot->arena, "SOONER_COVERAGE=%s",
				       data_path(slot, &slot->arena)));
	spec.prefers_interrupt = true;
	return worker_start(slot, &spec, listed, err);
}

static int pytest_open(struct harness *harness, struct error *err)
{
	const struct runner_options *options = &harness->options;
	struct arena *arena = &harness->arena;
	struct slot *slot;

	/* Each further worker collects the tests again, and many suites are not made for it. */
	harness->usual_jobs = 1;
	use_virtual_environment(harness);
	put_first(harness, "PYTHONPATH", import_path(harness), ":");
	put_first(harness, "PYTEST_ADDOPTS", own_options(harness), " ");
	WORDS_ADD(&harness->environment, arena, "PYTHONDONTWRITEBYTECODE=1",
		  arena_format(arena, "SOONER_TOP=%s", options->top),
		  arena_format(arena, "SOONER_WORK_TREE=%s",
			       options->work_tree ? options->work_tree : options->top));
	if (slot_prepare(&slot, harness, 0, err) < 0)
		return -1;
	return start(slot, &harness->tests, err);
}

/* The plug-in holds this lock while it writes to the data file. Closing *out lets it go. */
static int lock_data(int *out, const char *data, struct arena *arena, struct error *err)
{
	const char *path = arena_format(arena, "%s-lock", data);

	*out = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (*out >= 0 && flock(*out, LOCK_EX) == 0)
		return 0;
	error_set(err, ERR_IO, "cannot lock %s: %s", path, strerror(errno));
	if (*out >= 0)
		close(*out);
	return -1;
}

/* Reads a copy of the data file, so that the worker need not wait for the reading. */
static int pytest_catch_up(struct slot *slot, struct error *err)
{
	struct arena arena = { 0 };
	struct buffer bytes = { 0 };
	const char *path = data_path(slot, &arena), *copy = arena_format(&arena, "%s-copy", path);
	int lock, rc = lock_data(&lock, path, &arena, err);

	if (rc == 0) {
		if (slot->has_unread_coverage)
			rc = file_read(&bytes, path, SIZE_MAX, err);
		close(lock);
	}
	if (rc == 0 && bytes.length)
		rc = file_write(copy, bytes.data, bytes.length, err) < 0
			     ? -1
			     : harness_read_coverage(slot->harness, NO_INDEX, copy, err);
	buffer_release(&bytes);
	arena_release(&arena);
	return rc;
}

/* The plug-in adds each test to the data file as it ends, so a crash loses only its own. */
static int pytest_rest(struct slot *slot, struct error *err)
{
	const char *path = data_path(slot, &slot->arena);
	int lock, rc = 0;

	worker_end(slot, TEARDOWN_SECONDS);
	if (lock_data(&lock, path, &slot->arena, err) < 0)
		return -1;
	if (slot->has_unread_coverage)
		rc = harness_read_coverage(slot->harness, NO_INDEX, path, err);
	slot->has_unread_coverage = false;
	unlink(path);
	close(lock);
	return rc;
}

static int pytest_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
		      struct error *err)
{
	if ((!slot->worker && start(slot, NULL, err) < 0) ||
	    worker_run(out, slot, test, upcoming, err) < 0)
		return -1;
	if (out->is_measured)
		slot->has_unread_coverage = true;
	return out->has_crashed ? pytest_rest(slot, err) : 0;
}

static void write_lines(struct buffer *out, const char *const *tests, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_printf(out, "%s\n", tests[i]);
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
	.ops = &(const struct runner_ops){ .open = pytest_open,
					   .run = pytest_run,
					   .rest = pytest_rest,
					   .catch_up = pytest_catch_up,
					   .looks_ahead = true },
};
