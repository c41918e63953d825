#include "config.h"

#include "learn_marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
	const char *key;
	enum curve_kind curve;
} exercise_scores[] = {
	{ "apfd", CURVE_FAULTS },      { "apfd_planted", CURVE_PLANTED },
	{ "apsc", CURVE_ALL_LINES },   { "area_changes", CURVE_EDITS },
	{ "area_units", CURVE_UNITS },
};

static struct table table_for(struct lesson_list lessons, struct arena *arena)
{
	static const char *const counts[] = { "right", "answered", "questions", "finished" };
	VEC(struct column) columns = { 0 };

	VEC_PUSH(columns, (struct column){ .key = "file", .type = COLUMN_TEXT });
	VEC_PUSH(columns, (struct column){ .key = "student", .type = COLUMN_TEXT });
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		VEC_PUSH(columns, (struct column){ .key = counts[i], .type = COLUMN_COUNT });
	for (const struct lesson_plan *plan = lessons.items; plan < lessons.items + lessons.count;
	     plan++) {
		VEC_PUSH(columns, (struct column){ .key = plan->name, .type = COLUMN_COUNT });
		for (size_t i = 0; i < plan->page_count; i++)
			if (plan->pages[i].asks_order)
				VEC_PUSH(columns,
					 (struct column){ .key = arena_format(
								  arena, "%s_order_%zu", plan->name,
								  plan->pages[i].number),
							  .type = COLUMN_NUMBER });
	}
	VEC_PUSH(columns, (struct column){ .key = "pair", .type = COLUMN_TEXT });
	VEC_PUSH(columns, (struct column){ .key = "picks", .type = COLUMN_COUNT });
	for (size_t i = 0; i < COUNT_OF(exercise_scores); i++)
		VEC_PUSH(columns,
			 (struct column){ .key = exercise_scores[i].key, .type = COLUMN_NUMBER });
	VEC_PUSH(columns, (struct column){ .key = "problem", .type = COLUMN_TEXT });

	struct table table = { arena_copy(arena, columns.items, columns.count,
					  sizeof *columns.items),
			       columns.count, .arena = arena };

	free(columns.items);
	return table;
}

/* One student's stray bytes must not spoil the file for the spreadsheet. */
static void add_student_text(struct table *table, const char *text)
{
	json_t *valid = json_text(text);

	table_text(table, json_string_value(valid));
	json_decref(valid);
}

static void add_marks(struct table *table, const struct marks *marks, struct lesson_list lessons)
{
	table_number(table, (double)marks->right);
	table_number(table, (double)marks->answered);
	table_number(table, (double)marks->questions);
	table_number(table, (double)marks->finished);
	for (size_t lesson = 0; lesson < lessons.count; lesson++) {
		table_number(table, (double)marks->lessons[lesson].right);
		for (size_t page = 0; page < lessons.items[lesson].page_count; page++)
			if (lessons.items[lesson].pages[page].asks_order)
				table_number(table, marks->lessons[lesson].order_areas[page]);
	}
	table_text(table, marks->pair);
	table_number(table, marks->picks);
	for (size_t i = 0; i < COUNT_OF(exercise_scores); i++)
		table_number(table, marks->areas[exercise_scores[i].curve]);
}

/* A file that cannot be marked has empty cells, not zeros. */
static void add_row(struct table *table, const char *path, const char *name,
		    struct marking *marking)
{
	struct answer_sheet sheet;
	struct marks marks;
	struct error err;
	bool is_marked = sheet_read(&sheet, path, &err) == 0 &&
			 sheet_mark(&marks, &sheet, marking, &sheet.arena, &err) == 0;

	add_student_text(table, name);
	add_student_text(table, sheet.student);
	if (is_marked)
		add_marks(table, &marks, marking->lessons);
	while ((table->cells.count + 1) % table->column_count)
		table_number(table, NAN);
	add_student_text(table, is_marked ? marks.notes : err.text);
	if (!is_marked)
		print_note("%s", err.text);
	else if (*marks.notes)
		print_note("%s: %s", path, marks.notes);
	sheet_release(&sheet);
}

int print_marks(struct call *call, const char *path, struct marking *marking, struct error *err)
{
	struct table table = table_for(marking->lessons, &call->arena);
	struct names paths = { 0 };
	int rc = file_exists(path) ? 0 : folder_list(&paths, path, err);

	if (file_exists(path))
		add_row(&table, path, path_basename(path), marking);
	for (size_t i = 0; rc == 0 && i < paths.count; i++) {
		const char *name = paths.items[i] + strlen(path);

		name += *name == '/';
		/* File managers and archivers leave hidden files among the students'. */
		if (*name != '.' && !strstr(name, "/."))
			add_row(&table, paths.items[i], name, marking);
	}
	names_release(&paths);
	if (rc == 0 && !table.cells.count)
		rc = fail(err, ERR_MISSING, "%s holds no file to mark", path);
	if (rc == 0)
		table_print(&table, FORMAT_CSV);
	return rc;
}
