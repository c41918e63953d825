/* Finds the code of each test: that of the written test it joins, or else by its name alone. */
#include "config.h"

#include "sooner/references.h"

#include <stdlib.h>
#include <string.h>

/* Tests are looked up by two keys: a class or file and a function, or 0 and either. */
struct root_finder {
	const struct source_index *index;
	struct index_map definitions;
	struct sparse_builder bodies, setups;
	struct arena scratch;
};

/* Two definitions answer to one pair of keys. */
#define SEVERAL (NO_INDEX - 1)

static uint32_t text_key(const char *text)
{
	return name_key(text, strlen(text));
}

static uint32_t stem_key(const char *path)
{
	const char *name = path_basename(path);

	return name_key(name, strcspn(name, "."));
}

/* Overloads, and the two forms of a changed file, do not make a name ambiguous: the first stays. */
static void offer(struct root_finder *finder, const struct indexed_file *file, uint32_t scope,
		  uint32_t name, uint32_t definition)
{
	uint32_t *known = index_map_slot(&finder->definitions, (uint64_t)scope << 32 | name);
	const struct indexed_file *rival =
		*known < SEVERAL ? source_index_file_of(finder->index, *known) : NULL;

	if (*known == NO_INDEX || (rival && file->is_test_code && !rival->is_test_code))
		*known = file->first_definition + definition;
	else if (rival && rival != file && !file->is_old &&
		 file->is_test_code == rival->is_test_code)
		*known = SEVERAL;
}

/* A callback is titled after the string before it, as in <"adds">. 0 for any other definition. */
static uint32_t title_key(const char *title)
{
	const char *start = strchr(title, '<');
	size_t length = start ? strlen(start) : 0;

	return length > 4 && strchr("\"'`", start[1]) ? name_key(start + 2, length - 4) : 0;
}

static void offer_file(struct root_finder *finder, const struct indexed_file *file)
{
	const struct file_index *index = &file->index;
	uint32_t path = text_key(file->ref.path), stem = stem_key(file->ref.path);

	offer(finder, file, 0, path, 0);
	if (file->is_test_code)
		offer(finder, file, 0, stem, 0);
	for (uint32_t d = 1; d < index->definition_count; d++) {
		const struct definition *definition = &index->definitions[d];
		uint32_t name = definition->names.count ? index->keys[definition->names.first]
							: title_key(definition_title(index, d));

		if (definition->kind != DEFINITION_FUNCTION || definition->is_local || !name ||
		    !definition->words.count)
			continue;
		offer(finder, file, path ^ definition->owner, name, d);
		offer(finder, file, stem ^ definition->owner, name, d);
		offer(finder, file, definition->owner, name, d);
		offer(finder, file, stem, name, d);
		offer(finder, file, 0, name, d);
	}
}

static uint32_t look_up(const struct root_finder *finder, uint32_t scope, const char *name)
{
	uint32_t found =
		index_map_get(&finder->definitions, (uint64_t)scope << 32 | text_key(name));

	return found < SEVERAL ? found : NO_INDEX;
}

static uint32_t find_function(const struct root_finder *finder, const struct test_name *name,
			      const char *function)
{
	const char *class = test_name_class(name), *module = class;
	uint32_t owner = *class ? text_key(class) : 0;

	if (module > name->scope)
		for (module--; module > name->scope && module[-1] != '.';)
			module--;

	const uint32_t scopes[] = {
		name->path ? text_key(name->path) ^ owner
			   : name_key(module, strcspn(module, ".")) ^ owner,
		name->path ? stem_key(name->path) ^ owner : owner,
		name->path ? stem_key(name->path) : owner,
		owner,
		0,
	};
	uint32_t found = NO_INDEX;

	for (size_t i = 0; found == NO_INDEX && i < COUNT_OF(scopes); i++)
		found = look_up(finder, scopes[i], function);
	return found;
}

/* The function that a name ends with, or else the file of a whole program or class. */
static uint32_t locate(struct root_finder *finder, const char *text)
{
	struct test_name name = test_name_parse(text, &finder->scratch);
	const char *joint = strstr(name.function, "__");

	/* lcov leaves Suite#case as Suite__case. */
	if (!name.path && !*name.scope && joint && joint > name.function && joint[2]) {
		name.scope = arena_strndup(&finder->scratch, name.function,
					   (size_t)(joint - name.function));
		name.function = joint + 2;
	}

	uint32_t found = find_function(finder, &name, name.function);

	if (found == NO_INDEX)
		found = find_function(finder, &name,
				      arena_format(&finder->scratch, "test_%s", name.function));
	if (found == NO_INDEX && name.path && !*name.function)
		found = look_up(finder, 0, name.path);
	if (found == NO_INDEX && name.path && !*name.function)
		found = index_map_get(&finder->definitions, stem_key(name.path));
	/* A CTest entry "parse" is often the program test_parse.c or parse_test.c. */
	if (found == NO_INDEX && !name.path && !*name.scope)
		found = look_up(finder, 0,
				arena_format(&finder->scratch, "%s_test", name.function));
	return found < SEVERAL ? found : NO_INDEX;
}

static void add_roots(struct root_finder *finder, uint32_t test, uint32_t root)
{
	const struct indexed_file *file = source_index_file_of(finder->index, root);

	sparse_add(&finder->bodies, test, root);
	for (uint32_t d = 1; root == file->first_definition && d < file->index.definition_count;
	     d++)
		if (file->index.definitions[d].kind != DEFINITION_IMPORT)
			sparse_add(&finder->bodies, test, root + d);
}

static void add_written_roots(struct root_finder *finder, uint32_t test,
			      const struct written_tests *written, const struct written_test *item)
{
	const struct indexed_file *file = &finder->index->files[item->own.file];
	size_t left = MOST_SETUPS;

	if (item->own.mark == NO_INDEX) {
		add_roots(finder, test, file->first_definition);
		return;
	}

	struct key_span body = file->index.marks[item->own.mark].definitions;

	for (uint32_t i = 0; i < body.count; i++)
		sparse_add(&finder->bodies, test, file->first_definition + body.first + i);
	for (uint32_t list = item->setup_list; list != NO_INDEX;
	     list = written->setup_lists[list].outer) {
		struct key_span setups = written->setup_lists[list].definitions;

		for (uint32_t i = 0; i < setups.count && left; i++, left--)
			sparse_add(&finder->setups, test, written->setups[setups.first + i]);
	}
}

struct test_roots test_roots_of(const struct source_index *index,
				const struct written_tests *written, const char *const *names,
				size_t count, struct arena *arena)
{
	struct root_finder finder = { .index = index };
	uint32_t *joined = arena_array(&finder.scratch, count, sizeof *joined);

	written_names_match(joined, names, count, written->names, written->count);
	for (uint32_t test = 0; test < count; test++) {
		if (joined[test] != NO_INDEX) {
			add_written_roots(&finder, test, written, &written->items[joined[test]]);
			continue;
		}
		if (!index->file_count)
			continue;
		if (!finder.definitions.count)
			for (size_t f = 0; f < index->file_count; f++)
				offer_file(&finder, &index->files[f]);

		uint32_t root = locate(&finder, names[test]);

		if (root != NO_INDEX)
			add_roots(&finder, test, root);
	}
	index_map_release(&finder.definitions);
	arena_release(&finder.scratch);
	return (struct test_roots){
		sparse_finish(&finder.bodies, count, index->definition_count, arena),
		sparse_finish(&finder.setups, count, index->definition_count, arena),
	};
}
