#include "config.h"

#include "sooner/cli.h"

#include <math.h>
#include <string.h>

static double line_or_unknown(uint32_t line)
{
	return line ? (double)line : NAN;
}

static bool tests_are_known(enum reach reach)
{
	return reach == REACH_TESTED || reach == REACH_NONE;
}

/* The different things that a unit's edits touch, the first three of them. */
static const char *describe_edits(const struct churn *churn, const struct churn_unit *unit,
				  struct arena *arena)
{
	struct buffer text = { 0 };
	struct names said = { 0 };

	if (unit->new_name)
		buffer_printf(&text, "now %s", unit->new_name);
	for (size_t i = 0; unit->status == UNIT_CHANGED && i < unit->edit_count; i++)
		names_add(&said, churn->edits[unit->first_edit + i].what);
	for (size_t i = 0; i < MIN(said.count, 4); i++)
		buffer_printf(&text, "%s%s", text.length ? ", " : "",
			      i < 3 ? said.items[i] : "...");
	names_release(&said);
	return buffer_finish(&text, arena);
}

static struct table unit_table(const struct weighing *weighing, struct arena *arena)
{
	static const struct column columns[] = {
		{ "status", "status", COLUMN_TEXT }, { "diversity", "diversity", COLUMN_NUMBER },
		{ "tests", "tests", COLUMN_COUNT },  { "reach", NULL, COLUMN_TEXT },
		{ "path", "file", COLUMN_TEXT },     { "line", "line", COLUMN_COUNT },
		{ "name", "unit", COLUMN_TEXT },     { "kind", NULL, COLUMN_TEXT },
		{ "new_path", NULL, COLUMN_TEXT },   { "new_line", NULL, COLUMN_COUNT },
		{ "new_name", NULL, COLUMN_TEXT },   { "summary", "edits", COLUMN_TEXT },
	};
	static const char *const kinds[] = {
		[UNIT_FUNCTION] = "function",	[UNIT_DECLARATION] = "declaration",
		[UNIT_STATEMENT] = "statement", [UNIT_FILE] = "file",
		[UNIT_HUNK] = "hunk",
	};
	const struct pair *pair = weighing->pair;
	const struct churn *churn = pair->churn;
	struct table table = { columns, COUNT_OF(columns), arena, { 0 } };

	for (size_t i = 0; i < churn->unit_count; i++) {
		const struct churn_unit *unit = &churn->units[i];
		bool remains = unit->status != UNIT_DELETED;

		table_text(&table, unit_status_name(unit->status));
		table_number(&table, weighing->weights.unit_diversity[i]);
		table_number(&table, tests_are_known(pair->unit_reach[i])
					     ? (double)incidence_size(&pair->unit_tests, i)
					     : NAN);
		table_text(&table, reach_name(pair->unit_reach[i]));
		table_text(&table, churn_unit_path(churn, unit));
		table_number(&table,
			     line_or_unknown(unit->status == UNIT_ADDED ? unit->new_lines.first
									: unit->old_lines.first));
		table_text(&table, unit->name);
		table_text(&table, kinds[unit->kind]);
		table_text(&table, remains ? churn->files[unit->new_file].new.path : NULL);
		table_number(&table, line_or_unknown(unit->new_lines.first));
		table_text(&table, unit->new_name);
		table_text(&table, describe_edits(churn, unit, arena));
	}
	return table;
}

static json_t *edits_json(const struct weighing *weighing, const struct churn_unit *unit,
			  struct arena *arena)
{
	static const struct column columns[] = {
		{ "kind", NULL, COLUMN_TEXT },	    { "what", NULL, COLUMN_TEXT },
		{ "size", NULL, COLUMN_NUMBER },    { "line", NULL, COLUMN_COUNT },
		{ "new_line", NULL, COLUMN_COUNT }, { "tests", NULL, COLUMN_COUNT },
	};
	const struct pair *pair = weighing->pair;
	struct table table = { columns, COUNT_OF(columns), arena, { 0 } };

	for (size_t i = unit->first_edit; i < unit->first_edit + unit->edit_count; i++) {
		const struct churn_edit *edit = &pair->churn->edits[i];

		table_text(&table, edit->kind);
		table_text(&table, edit->what);
		table_number(&table, weighing->weights.edit_size[i]);
		table_number(&table, line_or_unknown(edit->old_lines.first));
		table_number(&table, line_or_unknown(edit->new_lines.first));
		table_number(&table, tests_are_known(pair->edit_reach[i])
					     ? (double)incidence_size(&pair->edit_tests, i)
					     : NAN);
	}
	return table_json(&table);
}

static const char *path_of(const struct churn_file *file)
{
	return file->new.path ? file->new.path : file->old.path;
}

static void print_json(const struct weighing *weighing, struct table *table, struct call *call)
{
	const struct pair *pair = weighing->pair;
	json_t *report = json_pair_report(pair, call->settings);
	json_t *units = table_json(table), *files = json_array();

	for (size_t i = 0; i < pair->churn->unit_count; i++) {
		json_t *unit = json_array_get(units, i);

		json_object_set_new(unit, "edits",
				    edits_json(weighing, &pair->churn->units[i], &call->arena));
		json_object_set_new(unit, "mentions", json_array());
	}
	for (const struct mention *m = pair->mentions; m < pair->mentions + pair->mention_count;
	     m++)
		json_array_append_new(json_object_get(json_array_get(units, m->unit), "mentions"),
				      json_pack("{s:o, s:o, s:i}", "path", json_text(m->path),
						"name", json_text(m->function), "line",
						(int)m->line));
	for (size_t i = 0; i < pair->churn->file_count; i++) {
		const struct churn_file *file = &pair->churn->files[i];

		json_array_append_new(files, json_pack("{s:o, s:o, s:o, s:o}", "path",
						       json_text(path_of(file)), "old_path",
						       json_text(file->old.path), "language",
						       json_text(file->language), "fallback",
						       json_text(file->fallback)));
	}
	json_object_set_new(report, "units", units);
	json_object_set_new(report, "files", files);
	json_object_set_new(report, "other_files", json_texts(pair->other_files));
	json_print(report);
}

static void print_mentions(const struct pair *pair)
{
	enum { SHOWN = 5 };

	for (size_t first = 0, end = 0; first < pair->mention_count; first = end) {
		uint32_t unit = pair->mentions[first].unit;
		struct buffer names = { 0 };

		for (; end < pair->mention_count && pair->mentions[end].unit == unit; end++)
			if (end - first < SHOWN)
				buffer_printf(&names, "%s%s", end > first ? ", " : "",
					      pair->mentions[end].function);
		if (end - first > SHOWN)
			buffer_printf(&names, " and %zu more", end - first - SHOWN);
		print_line("%s is mentioned in %s", pair->churn->units[unit].name,
			   buffer_text(&names));
		buffer_release(&names);
	}
}

static void print_text(const struct pair *pair, struct table *table)
{
	print_pair_title(pair);
	if (pair->churn->unit_count)
		table_print(table, FORMAT_TEXT);
	print_mentions(pair);
	for (size_t i = 0; i < pair->churn->file_count; i++)
		if (pair->churn->files[i].fallback)
			print_line("%s: %s", path_of(&pair->churn->files[i]),
				   pair->churn->files[i].fallback);
	for (size_t i = 0; i < pair->other_files.count; i++)
		print_line("%s: changed, but not compared as source", pair->other_files.items[i]);
}

static bool changes_a_declaration(const struct churn *churn)
{
	for (size_t i = 0; i < churn->unit_count; i++)
		if (churn->units[i].status != UNIT_ADDED && churn->units[i].define_count)
			return true;
	return false;
}

static int run_churn(struct call *call, struct error *err)
{
	struct pair *pair;

	if (call_pair(&pair, call, PAIR_CHANGES, err) < 0)
		return -1;
	/* Only mentions in unchanged files need the whole pair. */
	if (pair->coverage.present && changes_a_declaration(pair->churn)) {
		pair_free(pair);
		if (call_pair(&pair, call, PAIR_WHOLE, err) < 0)
			return -1;
	}

	const struct weighing *weighing = weighing_of(pair, call->settings, &call->arena);
	struct table table = unit_table(weighing, &call->arena);

	if (call->format == FORMAT_JSON)
		print_json(weighing, &table, call);
	else if (call->format == FORMAT_CSV)
		table_print(&table, FORMAT_CSV);
	else
		print_text(pair, &table);
	pair_free(pair);
	return STATUS_OK;
}

const struct command command_churn = {
	.name = "churn",
	.summary = "list the changed, deleted and added units",
	.operands = "[RANGE]",
	.description = "Lists the units that a range changes, deletes or adds, each with its "
		       "diversity, its edits and the number of tests that reach it. A '?' marks "
		       "what coverage cannot tell. JSON also has the kind and size of every edit.",
	.most_operands = 1,
	.reports = true,
	.run = run_churn,
};
