/* Starts the workers of pytest and unittest, and reads what they measure. */
#include "config.h"

#include "python.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How long a worker may take, after its last test, to tear down the session's fixtures. */
enum { TEARDOWN_SECONDS = 120 };

static const char *const environment_names[] = { ".venv", "venv" };

struct python_workers {
	bool has_failed_test[MOST_JOBS]; /* by slot, since its worker started */
};

void python_put_first(struct harness *harness, const char *name, const char *value,
		      const char *separator)
{
	const char *before = getenv(name);

	WORDS_ADD(&harness->environment, &harness->arena,
		  before && *before ? arena_format(&harness->arena, "%s=%s%s%s", name, value,
						   separator, before)
				    : arena_format(&harness->arena, "%s=%s", name, value));
}

/* The counterpart of the project's folder in the work tree. */
static const char *work_folder(struct harness *harness)
{
	const struct runner_options *options = &harness->options;

	if (!options->work_tree)
		return options->folder;
	return arena_format(&harness->arena, "%s%s", options->work_tree,
			    options->folder + strlen(options->top));
}

/* The project's own environment, unless the user chose one. */
static void use_virtual_environment(struct harness *harness, const char *program)
{
	const struct runner_options *options = &harness->options;
	const char *places[] = { work_folder(harness), options->work_tree };
	struct arena *arena = &harness->arena;

	if (getenv("VIRTUAL_ENV"))
		return;
	for (size_t p = 0; p < COUNT_OF(places) && places[p]; p++)
		for (size_t i = 0; i < COUNT_OF(environment_names); i++) {
			const char *bin =
				arena_format(arena, "%s/%s/bin", places[p], environment_names[i]);

			if (file_exists(arena_format(arena, "%s/%s", bin, program))) {
				python_put_first(harness, "PATH", bin, ":");
				return;
			}
		}
}

/*
 * Lets a command such as ".venv/bin/pytest" work in a checkout. Other commands get no link, since
 * "uv run" would install the checkout into the work tree's environment.
 */
static int link_named_environment(struct harness *harness, struct error *err)
{
	struct arena *arena = &harness->arena;
	struct buffer text = { 0 };

	words_quote(&text, harness->command.items, harness->command.count);

	const char *command = buffer_finish(&text, arena);

	for (size_t i = 0; i < COUNT_OF(environment_names); i++) {
		const char *name = environment_names[i];
		const char *real = arena_format(arena, "%s/%s", work_folder(harness), name);
		const char *link = harness_path(harness, name, arena);

		if (strstr(command, arena_format(arena, "%s/bin/", name)) && folder_exists(real) &&
		    !folder_exists(link) && symlink(real, link) < 0)
			return fail(err, ERR_IO, "cannot make %s: %s", link, strerror(errno));
	}
	return 0;
}

/* The code at hand must run, and not a copy that was installed from it or from elsewhere. */
static const char *import_path(struct harness *harness)
{
	struct arena *arena = &harness->arena;
	const char *folder = harness->options.folder, *own = harness_share(harness, "python");

	if (folder_exists(harness_path(harness, "src", arena)) &&
	    !file_exists(harness_path(harness, "src/__init__.py", arena)))
		return arena_format(arena, "%s:%s/src:%s", own, folder, folder);
	return arena_format(arena, "%s:%s", own, folder);
}

/* Reads what ran outside the tests: in a worker's start, or in its end. */
static int read_outer_coverage(struct slot *slot, struct error *err)
{
	const char *path = arena_format(&slot->arena, "%s/coverage", slot->folder);
	int rc = file_exists(path) ? harness_read_coverage(slot->harness, NO_INDEX, path, err) : 0;

	unlink(path);
	return rc;
}

static bool *has_failed_test(struct slot *slot)
{
	struct python_workers *workers = slot->harness->own;

	return &workers->has_failed_test[slot - slot->harness->slots];
}

static int start(struct slot *slot, struct names *listed, struct error *err)
{
	struct process_spec spec = harness_command(slot->harness, &slot->arena);

	spec.prefers_interrupt = true;
	*has_failed_test(slot) = false;
	return worker_start(slot, &spec, listed, err) < 0 ? -1 : read_outer_coverage(slot, err);
}

int python_open(struct harness *harness, const char *program, struct error *err)
{
	const struct runner_options *options = &harness->options;
	struct arena *arena = &harness->arena;
	struct slot *slot;

	harness->own = arena_array(arena, 1, sizeof(struct python_workers));
	/* Each further worker loads the tests again, and many suites are not made for it. */
	harness->usual_jobs = 1;
	if (options->is_checkout || (!options->command.count && !*options->settings->command))
		use_virtual_environment(harness, program);
	python_put_first(harness, "PYTHONPATH", import_path(harness), ":");
	WORDS_ADD(&harness->environment, arena, arena_format(arena, "SOONER_TOP=%s", options->top));
	if (options->reuse_folder)
		WORDS_ADD(&harness->environment, arena, "PYTHONDONTWRITEBYTECODE=",
			  arena_format(arena, "PYTHONPYCACHEPREFIX=%s", options->reuse_folder));
	else
		WORDS_ADD(&harness->environment, arena, "PYTHONDONTWRITEBYTECODE=1");
	if (options->coverage)
		WORDS_ADD(&harness->environment, arena, "SOONER_COVERAGE=1");
	if (options->is_checkout && options->work_tree) {
		WORDS_ADD(&harness->environment, arena,
			  arena_format(arena, "SOONER_WORK_TREE=%s", options->work_tree));
		if (link_named_environment(harness, err) < 0)
			return -1;
	}
	if (slot_prepare(&slot, harness, 0, err) < 0)
		return -1;
	return start(slot, &harness->tests, err);
}

static int read_usage(struct slot *slot, uint32_t test, struct error *err)
{
	const char *coverage = arena_format(&slot->arena, "%s/coverage", slot->out);
	const char *opened = arena_format(&slot->arena, "%s/opened", slot->out);
	struct names paths = { 0 };
	int rc = file_exists(opened) ? lines_read(&paths, opened, err) : 0;

	for (size_t i = 0; i < paths.count; i++)
		harness_note_opened(slot->harness, test, paths.items[i]);
	names_release(&paths);
	if (rc < 0 || !file_exists(coverage))
		return rc;
	return harness_read_coverage(slot->harness, test, coverage, err);
}

int python_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
	       struct error *err)
{
	if ((!slot->worker && start(slot, NULL, err) < 0) ||
	    worker_run(out, slot, test, upcoming, err) < 0)
		return -1;
	*has_failed_test(slot) |= out->verdict == VERDICT_FAIL;
	/* The runner's own option, such as -x, ends the run. */
	if (file_exists(arena_format(&slot->arena, "%s/last", slot->out)))
		slot->harness->is_halted = true;
	return out->is_measured ? read_usage(slot, test, err) : 0;
}

int python_rest(struct slot *slot, struct error *err)
{
	struct error ending;

	if (!slot->worker)
		return 0;
	worker_end(slot, TEARDOWN_SECONDS);
	if (!process_succeeded(&slot->process) && !*has_failed_test(slot) &&
	    fail_quoting(&ending, "end the run", &slot->process) < 0 &&
	    ending.kind != ERR_CANCELLED)
		harness_fail_suite(slot->harness, "%s", ending.text);
	return read_outer_coverage(slot, err);
}
