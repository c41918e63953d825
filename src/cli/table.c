/* Prints a table as text or CSV, or turns it into JSON. */
#include "config.h"

#include "sooner/cli.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One very long name must not push every row's further columns off the screen. */
enum { WIDEST_PADDING_COLS = 60 };

void table_text(struct table *table, const char *text)
{
	VEC_PUSH(table->cells,
		 (struct table_cell){ text ? arena_strdup(table->arena, text) : NULL, NAN });
}

void table_number(struct table *table, double number)
{
	VEC_PUSH(table->cells, (struct table_cell){ NULL, number });
}

static void use_up(struct table *table)
{
	free(table->cells.items);
	table->cells.items = NULL;
	table->cells.count = table->cells.capacity = 0;
}

static const char *cell_for_people(struct table_cell cell, enum column_type type,
				   struct arena *arena)
{
	if (isnan(cell.number))
		return type == COLUMN_TEXT ? "" : "?";
	if (type == COLUMN_FLAG)
		return cell.number != 0 ? "yes" : "no";
	if (type == COLUMN_SECONDS)
		return arena_strdup(arena, duration_text(cell.number).text);

	char text[64];

	if (type == COLUMN_COUNT)
		snprintf(text, sizeof text, "%lld", (long long)cell.number);
	else if (type == COLUMN_SHARE)
		snprintf(text, sizeof text, "%.1f%%", cell.number * 100);
	else
		snprintf(text, sizeof text, "%.3f", cell.number);
	return arena_strdup(arena, text);
}

/* Long tables repeat their numbers, and printf is the larger part of printing them. */
struct number_texts {
	struct index_map by_value;
	VEC(const char *) texts;
};

static const char *text_of_cell(struct number_texts *known, struct table_cell cell,
				enum column_type type, struct arena *arena)
{
	if (cell.text)
		return cell.text;

	uint32_t *index = index_map_slot(&known->by_value,
					 hash_bytes(&cell.number, sizeof cell.number, type));

	if (*index == NO_INDEX) {
		*index = (uint32_t)known->texts.count;
		VEC_PUSH(known->texts, cell_for_people(cell, type, arena));
	}
	return known->texts.items[*index];
}

static void add_spaces(struct buffer *out, size_t count)
{
	static const char spaces[] = "                ";

	for (; count > strlen(spaces); count -= strlen(spaces))
		buffer_puts(out, spaces);
	buffer_add(out, spaces, count);
}

static void add_text_row(struct buffer *out, const struct table *table, const char *const *texts,
			 const size_t *widths)
{
	size_t owed_cols = 0;

	for (size_t c = 0; c < table->column_count; c++) {
		if (!table->columns[c].title)
			continue;

		size_t width_cols = text_width(texts[c]);
		size_t padding_cols = widths[c] - MIN(width_cols, widths[c]);
		bool flush_left = table->columns[c].type == COLUMN_TEXT;

		owed_cols += flush_left ? 0 : padding_cols;
		if (*texts[c]) {
			add_spaces(out, owed_cols);
			text_printable(out, texts[c]);
			owed_cols = 0;
		}
		owed_cols += 2 + (flush_left ? padding_cols : 0);
	}
	buffer_putc(out, '\n');
}

static void add_text(struct buffer *out, const struct table *table)
{
	size_t columns = table->column_count, count = columns + table->cells.count;
	const char **texts = arena_array(table->arena, count, sizeof *texts);
	size_t *widths = arena_array(table->arena, columns, sizeof *widths);
	struct number_texts known = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct column *column = &table->columns[i % columns];

		if (!column->title)
			continue;
		texts[i] = i < columns ? column->title
				       : text_of_cell(&known, table->cells.items[i - columns],
						      column->type, table->arena);

		size_t width_cols = text_width(texts[i]);

		widths[i % columns] = CLAMP(width_cols, widths[i % columns], WIDEST_PADDING_COLS);
	}
	for (size_t i = 0; i < count; i += columns)
		add_text_row(out, table, texts + i, widths);
	index_map_release(&known.by_value);
	free(known.texts.items);
}

static void add_csv(struct buffer *out, const struct table *table)
{
	size_t columns = table->column_count;

	for (size_t i = 0; i < columns + table->cells.count; i += columns) {
		const char *separator = "";

		for (size_t c = 0; c < columns; c++) {
			const struct column *column = &table->columns[c];
			const struct table_cell *cell =
				i ? &table->cells.items[i - columns + c] : NULL;

			if (!column->key)
				continue;
			buffer_puts(out, separator);
			separator = ",";
			if (!cell || cell->text)
				csv_add_text(out, cell ? cell->text : column->key);
			else if (column->type == COLUMN_FLAG && !isnan(cell->number))
				buffer_puts(out, cell->number != 0 ? "true" : "false");
			else if (!isnan(cell->number))
				buffer_printf(out, "%.12g", cell->number);
		}
		buffer_putc(out, '\n');
	}
}

void table_print(struct table *table, enum output_format format)
{
	struct buffer out = { 0 };

	if (format == FORMAT_CSV)
		add_csv(&out, table);
	else
		add_text(&out, table);
	print_exact(buffer_text(&out));
	buffer_release(&out);
	use_up(table);
}

static json_t *cell_for_json(struct table_cell cell, enum column_type type)
{
	if (cell.text || isnan(cell.number))
		return json_text(cell.text);
	if (type == COLUMN_FLAG)
		return json_boolean(cell.number != 0);
	return type == COLUMN_COUNT ? json_integer((json_int_t)cell.number)
				    : json_number(cell.number);
}

json_t *table_json(struct table *table)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < table->cells.count; i += table->column_count) {
		json_t *row = json_object();

		for (size_t c = 0; c < table->column_count; c++)
			if (table->columns[c].key)
				json_object_set_new(row, table->columns[c].key,
						    cell_for_json(table->cells.items[i + c],
								  table->columns[c].type));
		json_array_append_new(rows, row);
	}
	use_up(table);
	return rows;
}
