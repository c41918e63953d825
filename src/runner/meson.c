/* meson: its command, and its list of tests. */
#include "config.h"

#include "meson.h"

#include <stdlib.h>
#include <string.h>

enum { LIST_LIMIT_BYTES = 256 << 20 };

uint32_t meson_find(const struct meson *meson, const char *shown)
{
	for (const char *at = shown; *at; at++) {
		bool starts_name = at == shown || at[-1] == ':' ||
				   (at - shown >= 3 && text_starts_with(at - 3, " / "));
		uint32_t found = starts_name ? names_find(&meson->entry_names, at) : NO_INDEX;

		if (found != NO_INDEX)
			return found;
	}
	return NO_INDEX;
}

/* Whether the word is one of the options, perhaps with its value: "--name=X" or "-tX". */
static bool is_option(const char *word, const char *const *options)
{
	for (; *options; options++)
		if (text_starts_with(word, *options) &&
		    (strlen(*options) == 2 || strchr("=", word[strlen(*options)])))
			return true;
	return false;
}

static int read_command(const char **named, struct harness *harness, struct error *err)
{
	const char *const *with_value =
		TEXTS("-C", "-t", "-j", "--timeout-multiplier", "--num-processes", "--maxfail",
		      "--repeat", "--wrapper", "--suite", "--no-suite", "--setup", "--test-args",
		      "--logbase", "--max-lines", "--slice", "--exclude", "--gdb-path");
	const char *const *refused = TEXTS("--list", "--gdb", "-i", "--interactive", "--benchmark");
	/* Cases are started without meson, so only these leave them as meson would run them. */
	const char *const *harmless =
		TEXTS("-C", "-j", "--num-processes", "--suite", "--no-suite", "--print-errorlogs",
		      "--no-rebuild", "-v", "--verbose", "--logbase", "--max-lines",
		      "--no-stdsplit", "--test-args", "--maxfail");
	struct meson *meson = harness->own;
	struct arena *arena = &harness->arena;
	struct words typed = { 0 };
	size_t at = 0;

	if (!harness_plain_command(&typed, harness))
		return fail(err, ERR_USAGE, "meson test cannot be part of a longer shell command");
	while (at < typed.count && strcmp(typed.items[at], "test") != 0)
		at++;
	if (at++ == typed.count)
		return fail(err, ERR_USAGE, "the meson runner needs the command \"meson test\"");
	words_add(&meson->command, arena, typed.items, at);
	meson->keeps_entries_whole = at != 2;
	*named = harness->options.settings->dir;
	for (; at < typed.count; at++) {
		const char *word = typed.items[at];
		bool is_whole_option =
			word[0] && word[1] == '-' ? !strchr(word, '=') : strlen(word) == 2;
		size_t length =
			is_whole_option && is_option(word, with_value) && at + 1 < typed.count ? 2
											       : 1;

		if (is_option(word, refused))
			return fail(err, ERR_USAGE,
				    "cannot run chosen tests with meson test %s; leave it out",
				    word);
		if (is_option(word, TEXTS("-C")))
			*named = length == 2 ? typed.items[at + 1] : word + 2;
		else if (*word != '-' || is_option(word, TEXTS("--slice")))
			words_add(&meson->names, arena, typed.items + at, length);
		else if (!is_option(word, TEXTS("-q", "--quiet")) && strcmp(word, "--") != 0)
			words_add(&meson->command, arena, typed.items + at, length);
		meson->keeps_entries_whole |= *word == '-' && !is_option(word, harmless);
		at += length - 1;
	}
	return 0;
}

static json_t *load_info(struct harness *harness, const char *name, struct error *err)
{
	const struct meson *meson = harness->own;
	const char *path = arena_format(&harness->arena, "%s/meson-info/%s", meson->folder, name);
	json_error_t problem;
	json_t *root = json_load_file(path, 0, &problem);

	if (!root)
		error_set(err, ERR_FORMAT, "cannot read %s: %s", path, problem.text);
	return root;
}

static int read_version(struct harness *harness, struct error *err)
{
	struct meson *meson = harness->own;
	json_t *info = load_info(harness, "meson-info.json", err);
	const json_t *version = json_object_get(info, "meson_version");
	double major = json_number_value(json_object_get(version, "major"));

	if (!info)
		return -1;
	meson->takes_patterns =
		major > 1 ||
		(major == 1 && json_number_value(json_object_get(version, "minor")) >= 2);
	json_decref(info);
	return 0;
}

static void set_command(struct program *program, const json_t *words, size_t from,
			struct arena *arena)
{
	program->command = (struct words){ 0 };
	for (size_t i = from; i < json_array_size(words); i++) {
		const char *word = json_string_value(json_array_get(words, i));

		WORDS_ADD(&program->command, arena, arena_strdup(arena, word ? word : ""));
	}
}

static int read_entries(struct harness *harness, struct error *err)
{
	struct meson *meson = harness->own;
	struct arena *arena = &harness->arena;
	json_t *items = load_info(harness, "intro-tests.json", err), *item;
	size_t i;

	if (!items)
		return -1;
	meson->entries = arena_array(arena, json_array_size(items), sizeof *meson->entries);
	json_array_foreach (items, i, item) {
		uint32_t index = names_add(&meson->entry_names, meson_text(item, "name"));
		struct meson_entry *entry = &meson->entries[index];
		const char *protocol = meson_text(item, "protocol"),
			   *folder = meson_text(item, "workdir");

		entry->is_whole |=
			entry->name || meson->keeps_entries_whole ||
			(strcmp(protocol, "exitcode") != 0 && strcmp(protocol, "gtest") != 0);
		entry->name = meson->entry_names.items[index];
		entry->is_serial |= json_is_false(json_object_get(item, "is_parallel"));
		entry->program.folder = *folder ? arena_strdup(arena, folder) : meson->folder;
		entry->program.limit_seconds =
			MAX(json_number_value(json_object_get(item, "timeout")), 0);
		set_command(&entry->program, json_object_get(item, "cmd"), 0, arena);
	}
	meson->entry_count = meson->entry_names.count;
	json_decref(items);
	return 0;
}

/* Only meson knows which entries its options and the project's test set-ups select. */
static int count_selected(struct harness *harness, struct error *err)
{
	struct meson *meson = harness->own;
	struct arena *arena = &harness->arena;
	struct process_spec spec = meson_command(harness, arena);
	struct buffer listing = { 0 };
	char *rest;

	WORDS_ADD(&spec.words, arena, "--list");
	words_add(&spec.words, arena, meson->names.items, meson->names.count);
	spec.output_path = arena_format(arena, "%s/listed", harness->scratch);
	if (step_run(&spec, "list the tests", err) < 0 ||
	    file_read(&listing, spec.output_path, LIST_LIMIT_BYTES, err) < 0)
		return -1;

	int rc = 0;

	for (char *line = strtok_r(listing.data, "\n", &rest); line && rc == 0;
	     line = strtok_r(NULL, "\n", &rest)) {
		uint32_t found = meson_find(meson, line);

		if (found != NO_INDEX)
			meson->entries[found].copies++;
		else if (!text_starts_with(line, "WARNING: "))
			rc = fail(err, ERR_FORMAT,
				  "meson lists a test that it does not describe: %s", line);
	}
	buffer_release(&listing);
	return rc;
}

static void take_start(struct meson_entry *entry, const json_t *result, struct arena *arena)
{
	struct program *program = &entry->program;
	const char *name;
	json_t *value;

	entry->is_whole = strcmp(meson_text(result, "result"), "OK") != 0;
	set_command(program, json_object_get(result, "command"), 1, arena);
	json_object_foreach (json_object_get(result, "env"), name, value)
		if (json_is_string(value) && strcmp(name, "PWD") != 0)
			WORDS_ADD(&program->environment, arena,
				  arena_format(arena, "%s=%s", name, json_string_value(value)));
}

/*
 * meson's description lacks should_fail and the whole environment. Its log has both after a run in
 * which "true" stands in for each program. A test set-up with a wrapper makes that run fail.
 */
static int learn_starts(struct harness *harness, struct error *err)
{
	struct meson *meson = harness->own;
	struct words names = { 0 };
	json_t *results, *result;
	struct slot *slot;
	size_t i;

	for (struct meson_entry *entry = meson->entries;
	     entry < meson->entries + meson->entry_count; entry++) {
		if (entry->copies && !entry->is_whole &&
		    program_may_split(&entry->program, harness))
			WORDS_ADD(&names, &harness->arena, entry->name);
		entry->is_whole = true;
	}
	if (!names.count)
		return 0;
	if (slot_prepare(&slot, harness, 0, err) < 0)
		return -1;

	struct process_spec spec = meson_command(harness, &slot->arena);

	WORDS_ADD(&spec.words, &slot->arena, "--wrapper", "true");
	if (meson_run_entries(&results, slot, &spec, &names, err) < 0)
		return -1;
	json_array_foreach (results, i, result) {
		uint32_t found = meson_find(meson, meson_text(result, "name"));

		if (found != NO_INDEX &&
		    text_find(meson->entries[found].name, names.items, names.count) != NO_INDEX)
			take_start(&meson->entries[found], result, &harness->arena);
	}
	json_decref(results);
	return 0;
}

static int add_tests(struct harness *harness, struct error *err)
{
	struct meson *meson = harness->own;

	for (struct meson_entry *entry = meson->entries;
	     entry < meson->entries + meson->entry_count; entry++) {
		size_t first = harness->tests.count;

		entry->test = NO_INDEX;
		if (!entry->copies)
			continue;
		if (!entry->is_whole &&
		    program_split(&entry->program, harness, entry->name, err) < 0)
			return -1;
		if (!entry->program.case_count)
			entry->test = harness_add_test(harness, entry->name, NULL);
		if (entry->test < first)
			return fail(err, ERR_USAGE, "an entry and a case are both named %s",
				    entry->name);
		for (size_t test = first; entry->is_serial && test < harness->tests.count; test++)
			names_add(&harness->serial_tests, harness->tests.items[test]);
	}
	meson->entry_of_test = arena_array(&harness->arena, harness->tests.count, sizeof(uint32_t));
	for (uint32_t e = 0, test = 0; e < meson->entry_count; e++)
		for (size_t n = MAX(meson->entries[e].program.case_count, 1);
		     n && meson->entries[e].copies; n--)
			meson->entry_of_test[test++] = e;
	return 0;
}

static int meson_open(struct harness *harness, struct error *err)
{
	struct meson *meson = harness->own = arena_array(&harness->arena, 1, sizeof *meson);
	const char *named;

	harness->batching = BATCH_GROWING;
	if (read_command(&named, harness, err) < 0 ||
	    meson_build(&meson->folder, harness, named, err) < 0 ||
	    read_version(harness, err) < 0 || read_entries(harness, err) < 0 ||
	    count_selected(harness, err) < 0 || learn_starts(harness, err) < 0)
		return -1;
	return add_tests(harness, err);
}

static void meson_close(struct harness *harness)
{
	struct meson *meson = harness->own;

	if (meson)
		names_release(&meson->entry_names);
}

const struct runner runner_meson = {
	.name = "meson",
	.summary = "meson",
	.command = "meson test",
	.build = "ninja",
	.programs = TEXTS("meson"),
	.markers = TEXTS("meson.build"),
	.filter_variables = TEXTS("GTEST_FILTER"),
	.ops = &(const struct runner_ops){ .open = meson_open,
					   .run_batch = meson_run_batch,
					   .close = meson_close },
};
