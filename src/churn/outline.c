/* The units of one file, with the lines by which tests cover them. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

struct outline_builder {
	VEC(struct outline_unit) units;
	struct sparse_builder cells;
	uint32_t line_count;
};

bool churn_is_source(const char *path)
{
	return language_is_source(path);
}

uint64_t outline_version(const char *path)
{
	return language_version(path);
}

struct line_numbers statement_lines(const struct syntax_unit *unit,
				    const struct statements *statements, uint32_t index,
				    struct arena *arena)
{
	const struct syntax_node *nodes = statements->items[index].nodes;

	if (!index || !unit->body_count)
		return (struct line_numbers){ unit->body, unit->body_count };

	uint32_t *lines = arena_array(arena, nodes->size, sizeof *lines);
	size_t count = 0;

	for (uint32_t i = 0; i < nodes->size; i++)
		if (!count || nodes[i].first_line > lines[count - 1])
			lines[count++] = nodes[i].first_line;
	return (struct line_numbers){ lines, count };
}

const char *statement_name(const struct syntax_unit *unit, const struct statements *statements,
			   uint32_t index, const char *text, struct arena *arena)
{
	const struct syntax_node *nodes = statements->items[index].nodes;

	if (!index)
		return arena_strdup(arena, unit->title);

	const char *line_end =
		memchr(text + nodes->start, '\n', MIN(nodes->end - nodes->start, 256));
	size_t end = line_end ? (size_t)(line_end - text) : nodes->end;

	return arena_format(arena, "%s: %s", unit->title,
			    syntax_excerpt(text, nodes->start, end, arena));
}

static void add_unit(struct outline_builder *builder, struct outline_unit unit,
		     struct line_numbers lines)
{
	for (size_t i = 0; i < lines.count && lines.items[i] <= builder->line_count; i++)
		sparse_add(&builder->cells, lines.items[i], (uint32_t)builder->units.count);
	VEC_PUSH(builder->units, unit);
}

static void add_statements(struct outline_builder *builder, const struct syntax_unit *unit,
			   const char *text, struct arena *arena)
{
	struct arena scratch = { 0 };
	struct statements statements = statements_of(unit, &scratch);

	for (uint32_t i = 0; i < statements.count; i++) {
		const struct statement *statement = &statements.items[i];
		struct outline_unit listed = { statement_name(unit, &statements, i, text, arena),
					       i || unit->is_function ? UNIT_STATEMENT
								      : UNIT_DECLARATION,
					       { statement->first_line, statement->last_line },
					       unit->is_import };

		add_unit(builder, listed, statement_lines(unit, &statements, i, &scratch));
	}
	arena_release(&scratch);
}

static void add_file(struct outline_builder *builder, const struct source_file *file,
		     const struct syntax_units *units, struct arena *arena)
{
	bool *counts = xcalloc(builder->line_count + 1, sizeof *counts);

	for (size_t i = 0; i < units->count; i++)
		for (size_t k = 0; k < units->items[i].body_count; k++)
			counts[MIN(units->items[i].body[k], builder->line_count)] = true;
	for (uint32_t line = 1; line <= builder->line_count; line++)
		if (counts[line] || units->problem)
			sparse_add(&builder->cells, line, 0);
	VEC_PUSH(builder->units,
		 (struct outline_unit){ arena_strdup(arena, path_basename(file->path)),
					UNIT_FILE,
					{ MIN(1, builder->line_count), builder->line_count } });
	free(counts);
}

struct outline outline_from(uint32_t *first_index, const struct source_file *file,
			    const struct syntax_units *units, enum granularity granularity,
			    struct arena *arena)
{
	struct outline_builder builder = { 0 };
	struct arena scratch = { 0 };

	line_starts_of(&builder.line_count, file, &scratch);
	arena_release(&scratch);
	if (file->path && (units->problem || granularity == GRANULARITY_FILE))
		add_file(&builder, file, units, arena);
	for (size_t i = 0; granularity != GRANULARITY_FILE && i < units->count; i++) {
		const struct syntax_unit *unit = &units->items[i];

		if (first_index)
			first_index[i] = (uint32_t)builder.units.count;
		if (granularity == GRANULARITY_STATEMENT)
			add_statements(&builder, unit, file->text, arena);
		else
			add_unit(&builder,
				 (struct outline_unit){ arena_strdup(arena, unit->title),
							unit->is_function ? UNIT_FUNCTION
									  : UNIT_DECLARATION,
							{ unit->first_line, unit->last_line },
							unit->is_import },
				 (struct line_numbers){ unit->body, unit->body_count });
	}

	size_t count = builder.units.count;
	struct outline outline = {
		arena_copy(arena, builder.units.items, count, sizeof *outline.units), count,
		sparse_finish(&builder.cells, builder.line_count + 1, count, arena)
	};

	free(builder.units.items);
	return outline;
}

struct outline outline_of(const struct source_file *file, enum granularity granularity,
			  struct arena *arena)
{
	struct arena scratch = { 0 };
	struct syntax_units units =
		syntax_units_of(language_for(file->path, file->text, file->length), file->text,
				file->length, &scratch);
	struct outline outline = outline_from(NULL, file, &units, granularity, arena);

	syntax_units_release(&units);
	arena_release(&scratch);
	return outline;
}
