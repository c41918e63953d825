/* Per-test coverage of programs built with GCC's --coverage. */
#include "config.h"

#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Few enough for any system's command line. */
enum { FILES_PER_CALL = 200 };

bool native_is_instrumented(const char *folder)
{
	struct names files = { 0 };
	struct error unreadable;
	bool found = false;

	folder_list(&files, folder, &unreadable);
	for (size_t i = 0; i < files.count && !found; i++)
		found = text_ends_with(files.items[i], ".gcno");
	names_release(&files);
	return found;
}

int native_require(struct harness *harness, const char *folder, const char *remedy,
		   struct error *err)
{
	if (!harness->options.coverage || native_is_instrumented(folder))
		return 0;
	return fail(err, ERR_MISSING, "%s was not built for coverage; %s", folder, remedy);
}

static const char *destination_of(struct slot *slot, uint32_t test)
{
	return arena_format(&slot->arena, "%s/counters%u", slot->out, test);
}

void native_redirect(struct words *environment, struct slot *slot, uint32_t test)
{
	const char *folder = destination_of(slot, test);

	WORDS_ADD(environment, &slot->arena, arena_format(&slot->arena, "GCOV_PREFIX=%s", folder),
		  arena_format(&slot->arena, "LLVM_PROFILE_FILE=%s/%%p-%%m.profraw", folder));
}

/*
 * Lists a test's counter files (.gcda), which lie in the slot under their object's whole path. gcov
 * wants each object's notes file (.gcno) beside them.
 */
static int find_counters(struct words *out, struct slot *slot, uint32_t test, struct error *err)
{
	const char *root = destination_of(slot, test);
	struct names files = { 0 };
	int rc = folder_exists(root) ? folder_list(&files, root, err) : 0;

	for (size_t i = 0; i < files.count; i++) {
		const char *path = files.items[i];
		const char *link = arena_format(&slot->arena, "%.*s.gcno",
						(int)(strlen(path) - strlen(".gcda")), path);
		const char *notes = link + strlen(root);

		if (text_ends_with(path, ".gcda") && file_exists(notes) &&
		    symlink(notes, link) == 0)
			WORDS_ADD(out, &slot->arena, arena_strdup(&slot->arena, path));
	}
	names_release(&files);
	return rc;
}

int native_gather(struct outcome *outcome, struct slot *slot, uint32_t test, struct error *err)
{
	struct harness *harness = slot->harness;
	const char *program = getenv("GCOV");
	struct words counters = { 0 };

	if (!harness->options.coverage || outcome->has_crashed)
		return 0;
	if (find_counters(&counters, slot, test, err) < 0)
		return -1;
	for (size_t done = 0; done < counters.count; done += FILES_PER_CALL) {
		/* Not to be cancelled: half of a test's coverage would pass for all of it. */
		struct process_spec spec = {
			.folder = slot->out,
			.output_path = arena_format(&slot->arena, "%s/gcov.json", slot->out),
		};

		WORDS_ADD(&spec.words, &slot->arena, program && *program ? program : "gcov",
			  "--json-format", "--stdout");
		words_add(&spec.words, &slot->arena, counters.items + done,
			  MIN(counters.count - done, FILES_PER_CALL));
		if (step_run(&spec,
			     "read the counters with gcov (GCOV must name the one that "
			     "belongs to the compiler, which must be GCC)",
			     err) < 0 ||
		    harness_read_coverage(harness, test, spec.output_path, err) < 0) {
			if (done)
				harness->is_coverage_spoilt = true;
			return -1;
		}
	}
	/* A program that aborts writes no counters, even if a wrapper hides that it did. */
	outcome->is_measured = counters.count > 0;
	return 0;
}
