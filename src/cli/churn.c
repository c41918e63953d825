/* "sooner churn": reports what changed between versions. */
#include "config.h"

#include "sooner/changes.h"
#include "sooner/cli.h"
#include "sooner/hotspots.h"

#include <math.h>
#include <string.h>

static double line_or_unknown(uint32_t line)
{
	return line ? (double)line : NAN;
}

static struct table unit_table(const struct weighted_pair *weighted, bool is_text,
			       struct arena *arena)
{
	static const struct column columns[] = {
		{ "status", "status", COLUMN_TEXT }, { "diversity", "diversity", COLUMN_NUMBER },
		{ "tests", "tests", COLUMN_COUNT },  { "reach", NULL, COLUMN_TEXT },
		{ "path", "file", COLUMN_TEXT },     { "line", "line", COLUMN_COUNT },
		{ "name", "unit", COLUMN_TEXT },     { "kind", NULL, COLUMN_TEXT },
		{ "new_path", NULL, COLUMN_TEXT },   { "new_line", NULL, COLUMN_COUNT },
		{ "new_name", NULL, COLUMN_TEXT },   { "summary", "edits", COLUMN_TEXT },
		{ "coarse", NULL, COLUMN_FLAG },     { "test_code", NULL, COLUMN_FLAG },
	};
	static const char *const kinds[] = {
		[UNIT_FUNCTION] = "function",	[UNIT_DECLARATION] = "declaration",
		[UNIT_STATEMENT] = "statement", [UNIT_FILE] = "file",
		[UNIT_HUNK] = "hunk",
	};
	const struct pair *pair = weighted->pair;
	const struct churn *churn = pair->churn;
	struct table table = { columns, COUNT_OF(columns), arena, { 0 } };

	for (size_t i = 0; i < churn->unit_count; i++) {
		const struct churn_unit *unit = &churn->units[i];
		bool remains = unit->status != UNIT_DELETED;
		size_t estimated = sparse_row_size(&pair->estimate.unit_tests, i);
		struct buffer edits = { 0 };

		describe_edits(&edits, churn, unit);
		table_text(&table, unit_status_name(unit->status));
		table_number(&table, weighted->weights.unit_diversity[i]);
		if (is_text && estimated && !reach_is_known(pair->unit_reach[i]))
			table_text(&table, arena_format(arena, "~%zu", estimated));
		else
			table_number(&table, reach_is_known(pair->unit_reach[i])
						     ? (double)sparse_row_size(&pair->unit_tests, i)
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
		table_text(&table, buffer_finish(&edits, arena));
		table_number(&table, weighted->weights.is_coarse[i]);
		table_number(&table, pair->is_test_code[i]);
	}
	return table;
}

static json_t *edits_json(const struct weighted_pair *weighted, const struct churn_unit *unit,
			  struct arena *arena)
{
	static const struct column columns[] = {
		{ "kind", NULL, COLUMN_TEXT },	    { "what", NULL, COLUMN_TEXT },
		{ "size", NULL, COLUMN_NUMBER },    { "line", NULL, COLUMN_COUNT },
		{ "new_line", NULL, COLUMN_COUNT }, { "tests", NULL, COLUMN_COUNT },
	};
	const struct pair *pair = weighted->pair;
	struct table table = { columns, COUNT_OF(columns), arena, { 0 } };

	for (size_t i = unit->first_edit; i < unit->first_edit + unit->edit_count; i++) {
		const struct churn_edit *edit = &pair->churn->edits[i];

		table_text(&table, edit->kind);
		table_text(&table, edit->what);
		table_number(&table, weighted->weights.edit_size[i]);
		table_number(&table, line_or_unknown(edit->old_lines.first));
		table_number(&table, line_or_unknown(edit->new_lines.first));
		table_number(&table, reach_is_known(pair->edit_reach[i])
					     ? (double)sparse_row_size(&pair->edit_tests, i)
					     : NAN);
	}
	return table_json(&table);
}

static void print_json(const struct weighted_pair *weighted, struct table *table, struct call *call)
{
	const struct pair *pair = weighted->pair;
	json_t *report = json_pair_report(pair, call->settings);
	json_t *units = table_json(table), *files = json_array();

	for (size_t i = 0; i < pair->churn->unit_count; i++) {
		json_t *unit = json_array_get(units, i);
		size_t estimated = sparse_row_size(&pair->estimate.unit_tests, i);

		json_object_set_new(unit, "edits",
				    edits_json(weighted, &pair->churn->units[i], &call->arena));
		json_object_set_new(unit, "mentions", json_array());
		if (estimated)
			json_object_set_new(unit, "estimated",
					    json_pack("{s:I}", "tests", (json_int_t)estimated));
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
						       json_text(churn_file_path(file)), "old_path",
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

static void print_text(const struct weighted_pair *weighted, struct table *table)
{
	const struct pair *pair = weighted->pair;
	size_t test_units = 0;

	for (size_t i = 0; i < pair->churn->unit_count; i++)
		test_units += pair->is_test_code[i];
	print_pair_title(pair);
	if (pair->churn->unit_count)
		pair_note_estimates(pair, print_line);
	if (pair->churn->unit_count)
		table_print(table, FORMAT_TEXT);
	if (test_units)
		print_line("%zu unit%s of test code listed, but not counted", test_units,
			   plural(test_units));
	print_mentions(pair);
	for (size_t i = 0; i < pair->churn->unit_count; i++)
		if (weighted->weights.is_coarse[i])
			print_line("%s is " COARSE_REMARK, pair->churn->units[i].name);
	for (size_t i = 0; i < pair->churn->file_count; i++)
		if (pair->churn->files[i].fallback)
			print_line("%s: %s", churn_file_path(&pair->churn->files[i]),
				   pair->churn->files[i].fallback);
	for (size_t i = 0; i < pair->other_files.count; i++)
		print_line("%s: changed, but not compared as source", pair->other_files.items[i]);
}

static struct table hot_spot_table(const struct hot_spots *spots, struct arena *arena)
{
	static const struct column columns[] = {
		{ "changes", "changes", COLUMN_COUNT }, { "diversity", "diversity", COLUMN_NUMBER },
		{ "path", "file", COLUMN_TEXT },	{ "name", "unit", COLUMN_TEXT },
		{ "latest_from", NULL, COLUMN_TEXT },	{ "latest_to", NULL, COLUMN_TEXT },
		{ "deleted", NULL, COLUMN_FLAG },	{ NULL, "latest", COLUMN_TEXT },
	};
	struct table table = { columns, COUNT_OF(columns), arena, { 0 } };

	for (const struct hot_spot *spot = spots->items; spot < spots->items + spots->count;
	     spot++) {
		struct range latest = hot_spot_latest(spots, spot);

		table_number(&table, (double)spot->change_count);
		table_number(&table, spot->diversity);
		table_text(&table, spot->path);
		table_text(&table, spot->name);
		table_text(&table, latest.from.name);
		table_text(&table, latest.to.name);
		table_number(&table, spot->is_deleted);
		table_text(&table, arena_format(arena, "%s..%s%s", latest.from.name, latest.to.name,
						spot->is_deleted ? ", since deleted" : ""));
	}
	return table;
}

static void print_hot_spots(const struct hot_spots *spots, enum version_kind kind,
			    struct call *call)
{
	struct table table = hot_spot_table(spots, &call->arena);
	const char *from = spots->versions[0].name, *to = spots->versions[spots->pair_count].name;
	const char *versions = kind == VERSIONS_TAGS ? "tags" : "commits";

	if (call->format == FORMAT_JSON) {
		json_t *report = json_report(call->settings);

		json_object_set_new(report, "from_name", json_text(from));
		json_object_set_new(report, "to_name", json_text(to));
		json_object_set_new(report, "versions", json_text(versions));
		json_object_set_new(report, "pairs", json_integer((json_int_t)spots->pair_count));
		json_object_set_new(report, "hot_spots", table_json(&table));
		json_print(report);
		return;
	}
	if (call->format == FORMAT_TEXT)
		print_line("%s..%s: %zu unit%s changed in %zu pair%s of %s", from, to, spots->count,
			   plural(spots->count), spots->pair_count, plural(spots->pair_count),
			   versions);
	if (call->format == FORMAT_CSV || spots->count)
		table_print(&table, call->format);
}

static int run_hot_spots(struct call *call, struct error *err)
{
	enum { MOST_PAIRS = 1000000 };
	struct timeline timeline;
	struct hot_spots spots;
	int pairs = 0;

	if (call->operands.count)
		return fail(err, ERR_USAGE,
			    "--hot-spots looks at the last pairs, and takes no range");
	if (call_integer(&pairs, call, "hot-spots", 1, MOST_PAIRS, err) < 0 ||
	    workspace_timeline(&timeline, call->workspace, call->settings->ui.versions,
			       (size_t)pairs + 1, &call->arena, err) < 0 ||
	    hot_spots_find(&spots, call->workspace, &timeline, (size_t)pairs, call->settings,
			   &call->arena, &call->progress, err) < 0)
		return -1;
	print_hot_spots(&spots, timeline.kind, call);
	return STATUS_OK;
}

static int run_churn(struct call *call, struct error *err)
{
	struct pair *pair;

	if (call_option(call, "hot-spots"))
		return run_hot_spots(call, err);
	if (call_pair(&pair, call, PAIR_CHANGES, err) < 0)
		return -1;

	const struct weighted_pair *weighted = weighted_pair_of(pair, call->settings, &call->arena);
	struct table table = unit_table(weighted, call->format == FORMAT_TEXT, &call->arena);

	if (call->format == FORMAT_JSON)
		print_json(weighted, &table, call);
	else if (call->format == FORMAT_CSV)
		table_print(&table, FORMAT_CSV);
	else
		print_text(weighted, &table);
	pair_free(pair);
	return STATUS_OK;
}

static const struct option_spec options[] = {
	{ .name = "hot-spots",
	  .value = "N",
	  .help = "list the units that the last N pairs changed most often" },
	{ 0 },
};

const struct command command_churn = {
	.name = "churn",
	.summary = "list the changed, deleted and added units",
	.operands = "[RANGE]",
	.description = "Lists the units that a range changes, deletes or adds, each with its "
		       "diversity, its edits and the number of tests that reach it. A '?' marks "
		       "what coverage cannot tell. JSON also has the kind and size of every edit. "
		       "The pairs of --hot-spots are those of the explorer: neighbouring tags or "
		       "commits, as ui.versions says, and then the working tree if it differs.",
	.most_operands = 1,
	.reports = true,
	.options = options,
	.run = run_churn,
};
