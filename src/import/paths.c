#include "config.h"

#include "paths.h"

#include <stdlib.h>
#include <string.h>

enum { SEVERAL_FILES = NO_INDEX - 1 };

struct path_matcher {
	const struct file_list *files;
	struct index_map file_of_ending;   /* by hash, for what follows each slash of a path */
	struct index_map file_of_spelling; /* by hash, for the paths that reading alters */
	struct names roots;		   /* what stood before tracked paths in the report */
	struct arena arena;
};

/* With forward slashes, and without empty components, "." and the ".." that can be resolved. */
static const char *tidy(const char *path, struct arena *arena)
{
	char *out = arena_array(arena, strlen(path) + 2, 1);
	size_t length = 0, depth = 0;

	if (*path == '/' || *path == '\\')
		out[length++] = '/';
	for (size_t size; *(path += strspn(path, "/\\")); path += size) {
		size = strcspn(path, "/\\");

		bool up = size == 2 && text_starts_with(path, "..");

		if (up && depth) {
			for (depth--, length--; length && out[length - 1] != '/';)
				length--;
		} else if (size != 1 || *path != '.') {
			memcpy(out + length, path, size);
			length += size;
			out[length++] = '/';
			depth += !up;
		}
	}
	out[length > 1 ? length - 1 : length] = '\0';
	return out;
}

/* What is left of path below the folder; NULL if it is not there. "" holds all relative paths. */
static const char *below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	if (length == 0)
		return *path == '/' ? NULL : path;
	if (strncmp(path, folder, length) != 0)
		return NULL;
	if (folder[length - 1] == '/' || !path[length])
		return path + length;
	return path[length] == '/' ? path + length + 1 : NULL;
}

static int map_paths(const char **paths, size_t count, struct text_list maps, struct arena *arena,
		     struct error *err)
{
	bool *mapped = arena_array(arena, count, sizeof *mapped);

	for (size_t m = maps.count; m--;) {
		const char *rule = maps.items[m], *equals = strchr(rule, '=');

		if (!equals)
			return fail(err, ERR_USAGE, "--map and import.map take FROM=TO, not '%s'",
				    rule);

		const char *from = tidy(arena_strndup(arena, rule, (size_t)(equals - rule)), arena);
		const char *to = equals[1] ? equals + 1 : ".";

		for (size_t i = 0; i < count; i++) {
			const char *rest = mapped[i] ? NULL : below(paths[i], from);

			if (rest)
				paths[i] = tidy(arena_format(arena, "%s/%s", to, rest), arena);
			mapped[i] |= rest != NULL;
		}
	}
	return 0;
}

static const char *next_ending(const char *path)
{
	const char *slash = strchr(path, '/');

	return slash ? slash + 1 : NULL;
}

static void index_endings(struct path_matcher *matcher)
{
	for (uint32_t f = 0; f < matcher->files->count; f++) {
		for (const char *at = matcher->files->items[f].path; (at = next_ending(at));) {
			uint32_t *file = index_map_slot(&matcher->file_of_ending, hash_text(at));

			*file = *file == NO_INDEX ? f : SEVERAL_FILES;
		}
	}
}

/* Readers trim the blanks around a path, and a backslash is taken for a slash. */
static void index_spellings(struct path_matcher *matcher)
{
	for (uint32_t f = 0; f < matcher->files->count; f++) {
		const char *path = matcher->files->items[f].path;
		const char *start = path + strspn(path, " \t");
		size_t length = strlen(start);

		while (length && strchr(" \t", start[length - 1]))
			length--;
		if (length == strlen(path) && !strchr(path, '\\'))
			continue;

		const char *read =
			tidy(arena_strndup(&matcher->arena, start, length), &matcher->arena);

		*index_map_slot(&matcher->file_of_spelling, hash_text(read)) = f;
	}
}

/* The tracked file that a report would name so, or NULL. */
static const struct file_ref *find_tracked(const struct path_matcher *matcher, const char *path)
{
	const struct file_ref *exact = file_list_find(matcher->files, path);
	uint32_t file =
		exact ? NO_INDEX : index_map_get(&matcher->file_of_spelling, hash_text(path));

	return file == NO_INDEX ? exact : &matcher->files->items[file];
}

/*
 * Finds the tracked file that shares the longest ending with the path: "/ci/src/a.c" matches
 * "src/a.c". Sharing the file name alone counts only if that is the whole of one of the two paths.
 */
static ptrdiff_t match_ending(struct path_matcher *matcher, const char *path)
{
	for (const char *at = path; at; at = next_ending(at)) {
		const struct file_ref *whole = find_tracked(matcher, at);

		if (whole) {
			names_add_bytes(&matcher->roots, path, (size_t)(at - path));
			return whole - matcher->files->items;
		}

		uint32_t file = index_map_get(&matcher->file_of_ending, hash_text(at));

		if (file != NO_INDEX && (at == path || strchr(at, '/')))
			return file == SEVERAL_FILES ? PATH_AMBIGUOUS : (ptrdiff_t)file;
	}
	return PATH_UNMATCHED;
}

/*
 * Whether a path only shares its name with a file at the top: it is a system header, or lies in a
 * folder of the project that is not tracked.
 */
static bool is_namesake(const struct path_matcher *matcher, const char *path, const char *tracked)
{
	size_t folder_length = (size_t)(path_basename(path) - path);

	if (strpbrk(tracked, "/\\") || text_starts_with(path, "../"))
		return false;
	for (size_t i = 0; i < matcher->roots.count; i++)
		if (strlen(matcher->roots.items[i]) < folder_length &&
		    below(path, matcher->roots.items[i]))
			return true;
	return below(path, "/usr/include") || below(path, "/usr/local/include") ||
	       below(path, "/usr/lib");
}

static bool starts_with_host(const char *path)
{
	return *path != '.' && strchr(path, '/') && path[strcspn(path, "./")] == '.';
}

int paths_match(ptrdiff_t *out, const struct names *reported, const struct file_list *files,
		struct go_modules modules, struct text_list maps, const char *top,
		struct error *err)
{
	struct path_matcher matcher = { .files = files };
	const char **paths = arena_array(&matcher.arena, reported->count, sizeof *paths);

	for (size_t i = 0; i < reported->count; i++)
		paths[i] = tidy(reported->items[i], &matcher.arena);

	int rc = map_paths(paths, reported->count, maps, &matcher.arena, err);

	index_endings(&matcher);
	index_spellings(&matcher);
	for (size_t i = 0; rc == 0 && i < reported->count; i++) {
		const char *inside = top ? below(paths[i], top) : NULL;

		if (inside && find_tracked(&matcher, inside))
			paths[i] = inside;
		bool is_import_path = modules.count && paths[i] != inside && *paths[i] != '/' &&
				      text_ends_with(paths[i], ".go");

		out[i] = is_import_path ? go_modules_match(modules, files, paths[i], &matcher.arena)
					: PATH_UNMATCHED;
		/* Another module's file may end like one of ours. Its path starts with a host. */
		if (out[i] == PATH_UNMATCHED && (!is_import_path || !starts_with_host(paths[i]) ||
						 find_tracked(&matcher, paths[i])))
			out[i] = match_ending(&matcher, paths[i]);
	}
	if (top)
		names_add(&matcher.roots, arena_format(&matcher.arena, "%s/", top));
	for (size_t i = 0; rc == 0 && i < reported->count; i++)
		if (out[i] >= 0 &&
		    go_modules_match(modules, files, paths[i], &matcher.arena) != out[i] &&
		    is_namesake(&matcher, paths[i], files->items[out[i]].path))
			out[i] = PATH_UNMATCHED;
	index_map_release(&matcher.file_of_ending);
	index_map_release(&matcher.file_of_spelling);
	names_release(&matcher.roots);
	arena_release(&matcher.arena);
	return rc;
}
