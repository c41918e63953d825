/* Reports what became of a unit: as a whole, or statement by statement. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

static void add_definitions(struct names *names, const struct unit_version *version,
			    const struct syntax_node *nodes)
{
	const char *text = version->side->source.text;

	for (uint32_t i = 0; i < nodes->size; i++)
		if (syntax_is_definition(nodes, i))
			names_add_bytes(names, text + nodes[i].start,
					nodes[i].end - nodes[i].start);
}

/* An import that gains or loses a name leaves the others as they were. */
static void add_difference(struct names *out, const struct names *from, const struct names *without)
{
	for (size_t i = 0; i < from->count; i++)
		if (names_find(without, from->items[i]) == NO_INDEX)
			names_add(out, from->items[i]);
}

/* The names that a declaration defines, less those in statements that are untouched. */
static void list_defines(struct churn_unit *unit, struct unit_comparison *pair,
			 const struct pending_edit *edits)
{
	struct names old = { 0 }, new = { 0 }, all = { 0 }, none = { 0 };
	bool whole = unit->status != UNIT_CHANGED;

	if (pair->old_version)
		add_definitions(&old, pair->old_version,
				whole ? pair->old_version->unit->nodes : pair->old.items->nodes);
	if (pair->new_version)
		add_definitions(&new, pair->new_version,
				whole ? pair->new_version->unit->nodes : pair->new.items->nodes);
	for (size_t i = 0; !whole && i < unit->edit_count; i++) {
		if (edits[i].old_statement != NO_INDEX)
			add_definitions(&old, pair->old_version,
					pair->old.items[edits[i].old_statement].nodes);
		if (edits[i].new_statement != NO_INDEX)
			add_definitions(&new, pair->new_version,
					pair->new.items[edits[i].new_statement].nodes);
	}
	add_difference(&all, &old, &new);
	add_difference(&all, &new, &old);
	if (!whole && (!all.count || !pair->old_version->unit->is_import))
		add_difference(&all, &old, &none);

	const char **defines = arena_array(&pair->file->kept, all.count, sizeof *defines);

	for (size_t i = 0; i < all.count; i++)
		defines[i] = arena_strdup(&pair->file->kept, all.items[i]);
	unit->defines = defines;
	unit->define_count = all.count;
	names_release(&old);
	names_release(&new);
	names_release(&all);
}

static void add_finding(struct unit_comparison *pair, struct churn_unit unit,
			const struct pending_edit *edits)
{
	bool has_old = unit.status != UNIT_ADDED;

	/* An inserted statement is reached through the old file, so it keeps that. */
	unit.old_file = pair->old_version ? pair->old_version->side->file : NO_INDEX;
	unit.new_file = unit.status != UNIT_DELETED ? pair->new_version->side->file : NO_INDEX;
	unit.outline_index =
		has_old ? pair->old_version->outline_index + unit.outline_index : NO_INDEX;
	if (unit.kind == UNIT_DECLARATION)
		list_defines(&unit, pair, edits);
	VEC_PUSH(pair->file->findings,
		 (struct unit_finding){ unit, arena_copy(&pair->file->scratch, edits,
							 unit.edit_count, sizeof *edits) });
}

static enum unit_status status_of(bool has_old, bool has_new)
{
	return !has_old ? UNIT_ADDED : has_new ? UNIT_CHANGED : UNIT_DELETED;
}

static void report_unit(struct unit_comparison *pair)
{
	const struct unit_version *old = pair->old_version, *new = pair->new_version;
	const struct syntax_unit *unit = (old ? old : new)->unit;
	bool renamed = old && new && unit->is_named &&strcmp(unit->name, new->unit->name) != 0;
	struct arena *kept = &pair->file->kept;

	add_finding(pair,
		    (struct churn_unit){
			    .name = arena_strdup(kept, unit->title),
			    .new_name = renamed ? arena_strdup(kept, new->unit->title) : NULL,
			    .kind = unit->is_function ? UNIT_FUNCTION : UNIT_DECLARATION,
			    .status = status_of(old, new),
			    .old_lines = unit_version_span(old),
			    .new_lines = unit_version_span(new),
			    .probes = pair->body.items,
			    .probe_count = pair->body.count,
			    .edit_count = pair->edits.count,
		    },
		    pair->edits.items);
}

static void report_statement(struct unit_comparison *pair, const struct pending_edit *edits,
			     size_t count)
{
	bool has_old = edits->old_statement != NO_INDEX;
	const struct unit_version *version = has_old ? pair->old_version : pair->new_version;
	uint32_t index = has_old ? edits->old_statement : edits->new_statement;

	add_finding(pair,
		    (struct churn_unit){
			    .name = statement_name(version->unit, has_old ? &pair->old : &pair->new,
						   index, version->side->source.text,
						   &pair->file->kept),
			    .kind = index || version->unit->is_function ? UNIT_STATEMENT
									: UNIT_DECLARATION,
			    .status = status_of(has_old, edits->new_statement != NO_INDEX),
			    .outline_index = index,
			    .old_lines = edits->shown.old_lines,
			    .new_lines = edits->shown.new_lines,
			    .probes = edits->shown.probes,
			    .probe_count = edits->shown.probe_count,
			    .edit_count = count,
		    },
		    edits);
}

static void report_statements(struct unit_comparison *pair)
{
	const struct pending_edit *edits = pair->edits.items;

	for (size_t first = 0, end = 0; first < pair->edits.count; first = end) {
		while (end < pair->edits.count &&
		       edits[end].old_statement == edits[first].old_statement &&
		       edits[end].new_statement == edits[first].new_statement)
			end++;
		report_statement(pair, edits + first, end - first);
	}
}

static void share_whole_unit(struct unit_comparison *pair)
{
	struct whole_unit *whole = arena_array(&pair->file->kept, 1, sizeof *whole);

	whole->site = whole_site(pair->old_version->unit->nodes, pair->new_version->unit->nodes,
				 &pair->file->kept);
	whole->edit_count = pair->edits.count;
	for (size_t i = 0; i < pair->edits.count; i++)
		pair->edits.items[i].cost.whole = whole;
}

void compare_unit_versions(const struct churn_work *work, struct file_work *file,
			   struct unit_version *old, struct unit_version *new)
{
	struct unit_comparison pair = {
		.work = work, .file = file, .old_version = old, .new_version = new
	};
	bool by_statement = work->granularity == GRANULARITY_STATEMENT;

	if ((!old || old->is_kept_import) && (!new || new->is_kept_import))
		return;
	if (old) {
		pair.old = statements_of(old->unit, &pair.scratch);
		pair.body =
			(struct line_numbers){ arena_copy(&file->kept, old->unit->body,
							  old->unit->body_count, sizeof(uint32_t)),
					       old->unit->body_count };
	}
	if (new)
		pair.new = statements_of(new->unit, &pair.scratch);
	if (old && new) {
		find_edits(&pair);
		if (pair.edits.count)
			share_whole_unit(&pair);
	} else if (by_statement) {
		for (uint32_t i = 0; i < pair.old.count + pair.new.count; i++)
			add_whole_edit(&pair, i);
	} else {
		add_whole_edit(&pair, NO_INDEX);
	}
	if (by_statement)
		report_statements(&pair);
	else if (pair.edits.count)
		report_unit(&pair);
	free(pair.edits.items);
	arena_release(&pair.scratch);
}
