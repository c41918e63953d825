/* A report's mutants, matched to the files of a commit and to the tests that are known. */
#include "config.h"

#include "importing.h"

#include <string.h>

/* The known test whose titles read as the alias's do, with or without its file. */
static uint32_t find_by_titles(const struct index_map *by_flat_name, struct test_alias alias,
			       struct arena *arena)
{
	const char *titles = test_name_flat(alias.name, arena);
	uint32_t known = index_map_get(
		by_flat_name, hash_text(arena_format(arena, "%s#%s", alias.scope, titles)));

	return known == NO_INDEX ? index_map_get(by_flat_name, hash_text(titles)) : known;
}

static void note_unknown(struct importing *importing, size_t count, struct test_alias example)
{
	importing_note(
		importing,
		"%zu of the tests that kill mutants, such as %s%s%s, match no recorded test; "
		"they count only where the suite has them",
		count, example.scope, *example.scope ? "#" : "", example.name);
}

/* Lists the killers' aliases. One that would not join its test gives way to that test's name. */
static void name_killers(struct store_batch *batch, struct importing *importing,
			 const struct catalog *catalog)
{
	struct arena *scratch = &importing->scratch;
	struct report *report = &importing->mutation_report;
	size_t count = report->tests.count, unknown_count = 0, example = 0;
	struct test_alias *aliases = arena_array(scratch, count, sizeof *aliases);
	uint32_t *known = arena_array(scratch, count, sizeof *known);
	struct index_map by_flat_name = { 0 };

	aliases_match(known, report->tests.items, count, catalog->test_names, catalog->test_count);
	for (uint32_t test = 0; test < catalog->test_count; test++) {
		uint32_t *first = index_map_slot(
			&by_flat_name,
			hash_text(test_name_flat(catalog->test_names[test], scratch)));

		*first = MIN(*first, test);
	}
	for (size_t i = 0; i < count; i++) {
		aliases[i] = report->tests.items[i];
		if (known[i] != NO_INDEX)
			continue;

		uint32_t test = find_by_titles(&by_flat_name, aliases[i], scratch);

		if (test != NO_INDEX)
			aliases[i] =
				(struct test_alias){ ALIAS_RESULT, "", catalog->test_names[test] };
		else if (unknown_count++ == 0)
			example = i;
	}
	index_map_release(&by_flat_name);
	if (unknown_count && catalog->test_count)
		note_unknown(importing, unknown_count, aliases[example]);
	batch->aliases = aliases;
	batch->alias_count = count;
}

/* PIT gives no column, so two mutants of a line can read the same. The second gains " (2)". */
static void tell_apart(struct mutant *mutants, size_t count, struct arena *arena)
{
	struct index_map repeats = { 0 };

	for (struct mutant *mutant = mutants; mutant < mutants + count; mutant++) {
		uint32_t *seen = index_map_slot(
			&repeats, hash_text(arena_format(arena, "%s\n%u %u %s\n%s", mutant->path,
							 mutant->line, mutant->column,
							 mutant->before, mutant->after)));

		*seen = *seen == NO_INDEX ? 1 : *seen + 1;
		if (*seen > 1)
			mutant->after = arena_format(arena, "%s (%u)", mutant->after, *seen);
	}
	index_map_release(&repeats);
}

int importing_add_mutants(struct importing *importing, const struct report *from, const char *path,
			  struct error *err)
{
	struct report *into = &importing->mutation_report;
	size_t first = into->mutants.count, killed_count = 0, nameless_count = 0;

	for (size_t m = 0; m < from->mutants.count; m++) {
		struct mutant mutant = from->mutants.items[m];
		uint32_t *killers =
			arena_array(&importing->scratch, mutant.killer_count, sizeof *killers);

		for (size_t i = 0; i < mutant.killer_count; i++)
			killers[i] = report_test(into, from->tests.items[mutant.killers[i]]);
		mutant.killers = killers;
		killed_count += mutant.status == MUTANT_KILLED;
		nameless_count += mutant.status == MUTANT_KILLED && !mutant.killer_count;
		report_add_mutant(into, mutant);
	}
	if (into->mutants.count == first)
		return fail(err, ERR_FORMAT, "%s: the report holds no mutant that was run", path);
	if (killed_count && nameless_count == killed_count)
		return fail(
			err, ERR_FORMAT,
			"%s: the report does not say which tests kill each mutant; have the tool "
			"record that (Stryker: coverageAnalysis perTest and disableBail)",
			path);
	tell_apart(into->mutants.items + first, into->mutants.count - first, &into->arena);
	return 0;
}

static int place_mutants(struct mutant_set *set, struct importing *importing, struct error *err)
{
	const struct report *report = &importing->mutation_report;
	struct mutant *mutants =
		arena_array(&importing->scratch, report->mutants.count, sizeof *mutants);
	struct names paths = { 0 };
	struct file_list files;
	ptrdiff_t *matches;

	for (size_t m = 0; m < report->mutants.count; m++)
		names_add(&paths, report->mutants.items[m].path);

	int rc = importing_match_paths(&matches, &files, importing, &paths, "report", err);

	for (size_t m = 0; rc == 0 && m < report->mutants.count; m++) {
		ptrdiff_t file = matches[names_find(&paths, report->mutants.items[m].path)];

		if (file < 0)
			continue;
		mutants[set->count] = report->mutants.items[m];
		mutants[set->count++].path = files.items[file].path;
	}
	set->mutants = mutants;
	names_release(&paths);
	return rc;
}

int importing_mutants(struct store_batch *out, struct importing *importing, struct error *err)
{
	struct mutant_set *set = arena_array(&importing->scratch, 1, sizeof *set);
	struct catalog catalog;

	*set = (struct mutant_set){ .from = "", .to = importing->out->version.id };
	*out = (struct store_batch){ .mutant_sets = set, .mutant_set_count = 1 };
	if (place_mutants(set, importing, err) < 0 ||
	    workspace_catalog(&catalog, importing->workspace, &importing->scratch, err) < 0)
		return -1;
	name_killers(out, importing, &catalog);
	importing->out->mutant_count = set->count;
	return 0;
}
