#include "config.h"

#include "test_files.h"

#include "sooner/syntax.h"

#include <stdlib.h>
#include <string.h>

int test_file_read(const struct test_file **out, struct test_files *files,
		   const struct file_ref *ref, struct error *err)
{
	static const struct test_file absent;
	struct load *load = files->load;

	*out = &absent;
	if (!ref || !ref->path)
		return 0;

	uint32_t *index = index_map_slot(&files->by_key,
					 hash_combine(hash_text(ref->path), hash_text(ref->blob)));

	if (*index == NO_INDEX) {
		struct test_file *file = arena_array(&load->scratch, 1, sizeof *file);

		*index = (uint32_t)files->items.count;
		VEC_PUSH(files->items, file);
		file->ref = *ref;
		if (source_read(&file->source, load->repo, ref, &load->scratch, err) < 0)
			return -1;
		if (file->source.path)
			churn_add_names(&file->names, &file->source);
	}
	*out = files->items.items[*index];
	return 0;
}

void test_files_release(struct test_files *files)
{
	for (size_t i = 0; i < files->items.count; i++)
		names_release(&files->items.items[i]->names);
	free(files->items.items);
	index_map_release(&files->by_key);
}

bool test_file_has(const struct test_file *file, const char *text)
{
	const struct source_file *source = &file->source;

	if (!source->path || !*text)
		return false;
	if (language_for(source->path, "", 0))
		return names_find(&file->names, text) != NO_INDEX;
	/* A build file or a script may hold a name such as parse-empty with no quotes. */
	for (const char *at = source->text; (at = strstr(at, text)); at++)
		if ((at == source->text || !is_word_byte(at[-1])) &&
		    !is_word_byte(at[strlen(text)]))
			return true;
	return false;
}

const char *path_stem(const char *path, struct arena *arena)
{
	const char *name = path_basename(path);

	return arena_strndup(arena, name, strcspn(name, "."));
}

/* Only in these languages does a dotted name lead to one file. */
static bool is_module(const char *path)
{
	static const char *const suffixes[] = { ".py", ".java", ".kt", ".scala", ".groovy" };
	const char *dot = strrchr(path, '.');

	return dot && text_find(dot, suffixes, COUNT_OF(suffixes)) != NO_INDEX;
}

static bool ends_with_parts(const char *path, size_t length, const char *ending,
			    size_t ending_length)
{
	if (ending_length > length ||
	    (ending_length < length && path[length - ending_length - 1] != '/'))
		return false;
	path += length - ending_length;
	for (size_t i = 0; i < ending_length; i++)
		if (path[i] != ending[i] && !(path[i] == '/' && ending[i] == '.'))
			return false;
	return true;
}

bool test_names_file(struct test_name *within, const struct test_name *name, const char *path,
		     struct arena *arena)
{
	*within = *name;
	if (name->path)
		return ends_with_parts(path, strlen(path), name->path, strlen(name->path));
	if (!is_module(path))
		return false;

	size_t length = (size_t)(strrchr(path, '.') - path);

	for (const char *end = name->scope; *end; end += *end == '.') {
		end += strcspn(end, ".");
		within->scope = end + (*end == '.');
		if (ends_with_parts(path, length, name->scope, (size_t)(end - name->scope)))
			return true;
	}

	/* A history of whole classes names no function. */
	const char *whole =
		*name->scope ? arena_format(arena, "%s.%s", name->scope, name->function) : "";

	*within = (struct test_name){ .scope = "", .function = "" };
	return *whole && ends_with_parts(path, length, whole, strlen(whole));
}

void test_name_add_stems(struct names *stems, const struct test_name *name, struct arena *arena)
{
	if (name->path) {
		names_add(stems, path_stem(name->path, arena));
		return;
	}
	for (const char *at = name->scope; *at; at += *at == '.') {
		names_add_bytes(stems, at, strcspn(at, "."));
		at += strcspn(at, ".");
	}
	if (*name->scope)
		names_add(stems, name->function);
}
