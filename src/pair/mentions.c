/* Coverage seldom sees a constant or a table, so this finds the functions that name one. */
#include "config.h"

#include "load.h"

#include "sooner/syntax.h"

#include <stdlib.h>
#include <string.h>

/* A doubtful reference is still worth a look at the file. */
static const float least_strength = 0.02F;

enum { MOST_USERS = 5000 };

struct mention_search {
	struct load *load;
	struct names defined, paths;	   /* what to look for, and where */
	struct sparse_matrix declarations; /* by defined name */
	VEC(struct mention) found;
	struct sparse_builder tests;
	bool *has_hidden_uses;

	/* The file being searched. */
	const struct source_file *source;
	const struct outline *outline;
	struct index_map seen; /* by declaration and function: its mention */
	struct probe probe;
};

/* The name that a constant, table or macro goes by: the end of its title. */
static const char *own_name(const char *title)
{
	const char *name = title + strlen(title);

	while (name > title && is_word_byte(name[-1]))
		name--;
	return name;
}

/* Notes the files that use a declaration, and the values that hand it on, as in "B = 2 * A". */
static void follow_users(struct mention_search *search, struct graph_search *users, uint32_t unit,
			 struct sparse_builder *declarations)
{
	const struct load *load = search->load;
	uint32_t start = definition_of_unit(load, &load->pair->churn->units[unit]);

	if (start == NO_INDEX)
		return;
	graph_search_users(users, start, least_strength, MOST_USERS);

	bool *hands_on = xcalloc(users->reached.count, sizeof *hands_on);

	hands_on[0] = true;
	for (size_t i = 1; i < users->reached.count; i++) {
		struct reached user = users->reached.items[i];

		if (!hands_on[user.from] || graph_test(load->graph, user.node) != NO_INDEX)
			continue;

		const struct indexed_file *file = source_index_file_of(&load->index, user.node);
		size_t number = user.node - file->first_definition;
		const struct definition *definition = &file->index.definitions[number];

		names_add(&search->paths, file->ref.path);
		hands_on[i] = definition->kind == DEFINITION_VALUE && definition->names.count;
		if (hands_on[i])
			sparse_add(declarations,
				   names_add(&search->defined,
					     own_name(definition_title(&file->index, number))),
				   unit);
	}
	free(hands_on);
}

static void gather_names(struct mention_search *search)
{
	const struct churn *churn = search->load->pair->churn;
	struct graph_search users = { .graph = search->load->graph };
	struct sparse_builder declarations = { 0 };

	for (uint32_t i = 0; i < churn->unit_count; i++) {
		if (churn->units[i].status == UNIT_ADDED || !churn->units[i].define_count)
			continue;
		for (size_t d = 0; d < churn->units[i].define_count; d++)
			sparse_add(&declarations,
				   names_add(&search->defined, churn->units[i].defines[d]), i);
		follow_users(search, &users, i, &declarations);
	}
	search->declarations = sparse_finish(&declarations, search->defined.count,
					     churn->unit_count, &search->load->scratch);
	graph_search_release(&users);
}

static void add_mention(struct mention_search *search, uint32_t declaration, uint32_t function,
			uint32_t line)
{
	const struct outline_unit *unit = &search->outline->units[function];
	uint32_t *mention = index_map_slot(&search->seen, (uint64_t)declaration << 32 | function);
	struct arena *arena = search->load->arena;

	if (*mention == NO_INDEX) {
		*mention = (uint32_t)search->found.count;
		VEC_PUSH(search->found,
			 (struct mention){ declaration, arena_strdup(arena, search->source->path),
					   arena_strdup(arena, unit->name), line });
	}
	if (search->probe.file)
		probe_add(&search->probe, *mention, line);
}

static bool spans(struct line_span lines, uint32_t line)
{
	return line >= lines.first && line <= lines.last;
}

/* Whether a use outside functions hands the value on, as in "DOUBLE = 2 * LIMIT". */
static bool passes_value_on(const struct mention_search *search, uint32_t declaration,
			    uint32_t line)
{
	const struct churn *churn = search->load->pair->churn;
	const struct churn_unit *unit = &churn->units[declaration];

	if (search->source == &churn->files[unit->old_file].old && spans(unit->old_lines, line))
		return false;
	for (size_t i = 0; i < search->outline->unit_count; i++)
		if (search->outline->units[i].is_import &&
		    spans(search->outline->units[i].lines, line))
			return false;
	return true;
}

static void note_use(struct mention_search *search, uint32_t name, uint32_t line)
{
	const struct sparse_matrix *line_units = &search->outline->line_units;

	if (line >= line_units->row_count)
		return;
	for (size_t d = 0; d < sparse_row_size(&search->declarations, name); d++) {
		uint32_t declaration = sparse_row(&search->declarations, name)[d];
		bool is_in_function = false;

		for (size_t u = 0; u < sparse_row_size(line_units, line); u++) {
			uint32_t function = sparse_row(line_units, line)[u];

			if (search->outline->units[function].kind == UNIT_DECLARATION)
				continue;
			is_in_function = true;
			add_mention(search, declaration, function, line);
		}
		if (!search->has_hidden_uses[declaration])
			search->has_hidden_uses[declaration] =
				is_in_function ? !search->probe.file
					       : passes_value_on(search, declaration, line);
	}
}

/* Without an outline, the file is parsed if it turns out to have a mention. */
static int search_file(struct mention_search *search, const struct source_file *source,
		       const struct outline *outline, struct error *err)
{
	const struct pair *pair = search->load->pair;
	uint32_t covered = coverage_index(pair, source->path);
	const struct name_use *uses;
	size_t count = churn_find_names(&uses, source, &search->defined, &search->load->scratch);
	struct outline parsed;

	if (count && !outline &&
	    outline_files(&parsed, search->load, &source->path, 1,
			  search->load->settings->granularity, err) < 0)
		return -1;
	search->source = source;
	search->outline = outline ? outline : &parsed;
	search->probe.file = covered == NO_INDEX ? NULL : &pair->coverage.files[covered];
	for (size_t i = 0; i < count; i++)
		note_use(search, uses[i].name, uses[i].line);
	if (search->probe.file)
		probe_finish(&search->tests, &search->probe, search->found.count);
	index_map_release(&search->seen);
	search->outline = NULL;
	return 0;
}

static int search_files(struct mention_search *search, struct error *err)
{
	struct load *load = search->load;
	const struct pair *pair = load->pair;
	bool *searched = arena_array(&load->scratch, search->paths.count, sizeof *searched);

	for (size_t i = 0; i < pair->churn->file_count; i++) {
		const struct churn_file *file = &pair->churn->files[i];
		uint32_t listed =
			file->old.path ? names_find(&search->paths, file->old.path) : NO_INDEX;

		if (file->old.path && search_file(search, &file->old, &file->outline, err) < 0)
			return -1;
		if (listed != NO_INDEX)
			searched[listed] = true;
	}
	for (size_t i = 0; i < search->paths.count; i++) {
		uint32_t covered = coverage_index(pair, search->paths.items[i]);
		struct source_file source;

		if (searched[i])
			continue;
		if (progress_step(load->progress, "looking for mentions", i, search->paths.count,
				  err) < 0 ||
		    load_old_source(&source, load, search->paths.items[i], err) < 0)
			return -1;
		if (source.path &&
		    search_file(search, &source,
				covered == NO_INDEX ? NULL : load->outlines[covered], err) < 0)
			return -1;
	}
	return 0;
}

/* Moves the mentions into the pair, in the order of their declarations. */
static void keep_mentions(struct mention_search *search)
{
	struct load *load = search->load;
	struct pair *pair = load->pair;
	size_t count = search->found.count;
	struct mention *mentions = arena_array(load->arena, count, sizeof *mentions);
	uint32_t *place = arena_array(&load->scratch, count, sizeof *place);
	struct sparse_builder by_unit = { 0 };

	for (uint32_t i = 0; i < count; i++)
		sparse_add(&by_unit, search->found.items[i].unit, i);

	const uint32_t *sorted =
		sparse_finish(&by_unit, pair->churn->unit_count, count, &load->scratch).items;

	for (uint32_t i = 0; i < count; i++) {
		mentions[i] = search->found.items[sorted[i]];
		place[sorted[i]] = i;
	}
	for (size_t i = 0; i < search->tests.cells.count; i++)
		search->tests.cells.items[i].row = place[search->tests.cells.items[i].row];
	pair->mentions = mentions;
	pair->mention_count = count;
	pair->mention_tests = sparse_finish(&search->tests, count, pair->suite.count, load->arena);
}

int load_mentions(struct load *load, struct error *err)
{
	struct mention_search search = { .load = load };

	search.has_hidden_uses =
		arena_array(load->arena, load->pair->churn->unit_count, sizeof(bool));
	load->pair->has_hidden_uses = search.has_hidden_uses;
	gather_names(&search);

	int rc = search.defined.count ? search_files(&search, err) : 0;

	keep_mentions(&search);
	free(search.found.items);
	names_release(&search.defined);
	names_release(&search.paths);
	return rc;
}
