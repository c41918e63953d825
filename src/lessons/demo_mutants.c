#include "config.h"

#include "demo_mutants.h"

#include "sooner/pair.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

struct recorded_mutants {
	struct workspace *workspace;
	const char *path;
	struct arena *arena;
	struct names tests;
	VEC(struct mutant_set) sets;
};

/* Points into the entry. False if it is not as 'sooner mutate' prints it. */
static bool read_mutant(struct mutant *out, json_t *entry, struct recorded_mutants *recorded)
{
	const char *status;
	json_t *tests;
	int line, column, is_reached;

	if (json_unpack(entry, "{s:s, s:i, s:i, s:s, s:s, s:s, s:b, s:o}", "path", &out->path,
			"line", &line, "column", &column, "before", &out->before, "after",
			&out->after, "status", &status, "reached", &is_reached, "killed_by",
			&tests) < 0)
		return false;

	uint32_t *killers = arena_array(recorded->arena, json_array_size(tests), sizeof *killers);

	for (size_t i = 0; i < json_array_size(tests); i++) {
		const char *name = json_string_value(json_array_get(tests, i));

		if (!name)
			return false;
		killers[out->killer_count++] = names_add(&recorded->tests, name);
	}
	out->line = (uint32_t)line;
	out->column = (uint32_t)column;
	out->is_unreached = !is_reached;
	out->killers = killers;
	while (out->status < MUTANT_INVALID && strcmp(status, mutant_status_name(out->status)) != 0)
		out->status++;
	return strcmp(status, mutant_status_name(out->status)) == 0;
}

/* A work tree has no id; only the loaded pair knows what stands for one. */
static int find_key(const char **out, const struct range *range,
		    const struct recorded_mutants *recorded, struct error *err)
{
	struct pair *pair = NULL;

	if (range->to.is_work_tree &&
	    pair_load(&pair, recorded->workspace, range, PAIR_CHANGES,
		      workspace_settings(recorded->workspace), NULL, err) < 0)
		return -1;
	*out = arena_strdup(recorded->arena, pair ? pair->mutants_key : range->to.id);
	pair_free(pair);
	return 0;
}

static int read_set(struct recorded_mutants *recorded, const char *range_text, json_t *entries,
		    bool is_pristine, struct error *err)
{
	struct mutant_set set = { .count = json_array_size(entries) };
	struct mutant *mutants = arena_array(recorded->arena, set.count, sizeof *mutants);
	struct range range;

	if (workspace_range(&range, recorded->workspace, range_text, err) < 0)
		return -1;
	if (range.to.is_work_tree && !is_pristine)
		return 0;
	for (size_t i = 0; i < set.count; i++)
		if (!read_mutant(&mutants[i], json_array_get(entries, i), recorded))
			return fail(err, ERR_FORMAT, "%s: mutant %zu of %s is damaged",
				    recorded->path, i + 1, range_text);
	if (find_key(&set.to, &range, recorded, err) < 0)
		return -1;
	set.from = arena_strdup(recorded->arena, range.from.id);
	set.mutants = mutants;
	VEC_PUSH(recorded->sets, set);
	return 0;
}

static int write_sets(const struct recorded_mutants *recorded, struct error *err)
{
	struct test_alias *aliases =
		arena_array(recorded->arena, recorded->tests.count, sizeof *aliases);
	struct store_batch batch = { .aliases = aliases,
				     .alias_count = recorded->tests.count,
				     .mutant_sets = recorded->sets.items,
				     .mutant_set_count = recorded->sets.count };
	struct store_changes changes;

	for (size_t i = 0; i < recorded->tests.count; i++)
		aliases[i] = (struct test_alias){ ALIAS_RUNNER, "", recorded->tests.items[i] };
	return workspace_write(&changes, recorded->workspace, &batch, 1, NULL, err);
}

int demo_store_mutants(struct workspace *workspace, const char *path, bool is_pristine,
		       struct arena *arena, struct error *err)
{
	struct recorded_mutants recorded = { .workspace = workspace, .path = path, .arena = arena };
	json_error_t problem;
	json_t *ranges = json_load_file(path, 0, &problem);
	int rc = ranges ? 0 : fail(err, ERR_FORMAT, "%s: %s", path, problem.text);

	for (void *at = json_object_iter(ranges); rc == 0 && at;
	     at = json_object_iter_next(ranges, at))
		rc = read_set(&recorded, json_object_iter_key(at), json_object_iter_value(at),
			      is_pristine, err);
	if (rc == 0)
		rc = write_sets(&recorded, err);
	free(recorded.sets.items);
	names_release(&recorded.tests);
	json_decref(ranges);
	return rc;
}
