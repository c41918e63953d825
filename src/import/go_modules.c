/* Go names a file by its import path: that of its module, and then the way from its go.mod. */
#include "config.h"

#include "paths.h"

#include <string.h>

enum { MANIFEST_LIMIT_BYTES = 16 << 20 };

/* The path in the line "module PATH", which may be quoted; NULL if there is none. */
static const char *module_path(const char *text, struct arena *arena)
{
	for (const char *at = text; *(at += strspn(at, " \t\r\n")); at += strcspn(at, "\n")) {
		if (text_starts_with(at, "module") && strspn(at + 6, " \t\"(")) {
			at += 6 + strspn(at + 6, " \t\r\n\"`(");
			return arena_strndup(arena, at, strcspn(at, " \t\r\n\"`)"));
		}
	}
	return NULL;
}

/* Whether the text of a go.work has the folder, which is "" or ends with a slash, as a word. */
static bool workspace_uses(const char *text, const char *folder)
{
	size_t length = strlen(folder) - (*folder != '\0');

	for (const char *at = text; *(at += strspn(at, " \t\r\n\"()"));) {
		const char *word = at + (text_starts_with(at, "./") ? 2 : *at == '.');

		at += strcspn(at, " \t\r\n\"()");
		if ((size_t)(at - word) - (at > word && at[-1] == '/') == length &&
		    strncmp(word, folder, length) == 0)
			return true;
	}
	return false;
}

int go_modules_read(struct go_modules *out, struct repo *repo, const struct file_list *files,
		    struct arena *arena, struct error *err)
{
	const struct file_ref *work = file_list_find(files, "go.work");
	struct buffer text = { 0 }, uses = { 0 };
	size_t count = 0;
	int rc = work ? repo_read(&uses, repo, work, MANIFEST_LIMIT_BYTES, err) : 0;

	for (size_t f = 0; f < files->count; f++)
		count += strcmp(path_basename(files->items[f].path), "go.mod") == 0;
	*out = (struct go_modules){ .items = arena_array(arena, count, sizeof *out->items) };
	for (size_t f = 0; rc == 0 && f < files->count; f++) {
		const char *path = files->items[f].path, *name = path_basename(path);

		if (strcmp(name, "go.mod") != 0 ||
		    (rc = repo_read(&text, repo, &files->items[f], MANIFEST_LIMIT_BYTES, err)) < 0)
			continue;

		struct go_module module = { .path = module_path(buffer_text(&text), arena),
					    .folder = arena_strndup(arena, path,
								    (size_t)(name - path)) };

		module.is_preferred =
			work ? workspace_uses(buffer_text(&uses), module.folder) : !*module.folder;
		if (module.path && *module.path)
			out->items[out->count++] = module;
	}
	buffer_release(&text);
	buffer_release(&uses);
	return rc;
}

ptrdiff_t go_modules_match(struct go_modules modules, const struct file_list *files,
			   const char *path, struct arena *arena)
{
	ptrdiff_t match = PATH_UNMATCHED;
	size_t best = 0;

	for (const struct go_module *module = modules.items; module < modules.items + modules.count;
	     module++) {
		size_t length = strlen(module->path), merit = 2 * length + module->is_preferred;

		if (merit < best || strncmp(path, module->path, length) != 0 || path[length] != '/')
			continue;

		const struct file_ref *file = file_list_find(
			files, arena_format(arena, "%s%s", module->folder, path + length + 1));

		if (file) {
			match = merit == best ? PATH_AMBIGUOUS : file - files->items;
			best = merit;
		}
	}
	return match;
}
