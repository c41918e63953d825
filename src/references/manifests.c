#include "config.h"

#include "manifests.h"

#include <stdlib.h>
#include <string.h>

enum { MANIFEST_LIMIT_BYTES = 1 << 20 };

static const char *next_line(const char *line)
{
	line += strcspn(line, "\n");
	return line + (*line == '\n');
}

/* Where the value of KEY or [SECTION]KEY starts, or NULL. */
static const char *find_value(const char *text, const char *setting)
{
	const char *bracket = strchr(setting, ']'), *key = bracket ? bracket + 1 : setting;
	bool is_in_section = !bracket;

	for (const char *line = text; *line; line = next_line(line)) {
		line += strspn(line, " \t");
		if (bracket && *line == '[')
			is_in_section = strncmp(line, setting, (size_t)(key - setting)) == 0;
		if (is_in_section && text_starts_with(line, key) &&
		    strspn(line + strlen(key), " \t=:"))
			return line + strlen(key) + strspn(line + strlen(key), " \t=:");
	}
	return NULL;
}

/* A value is words, which go on to the end of a list in brackets, or through indented lines. */
static void read_setting(struct names *out, const char *text, const struct names *setting)
{
	const char *at = setting->count ? find_value(text, setting->items[0]) : NULL;
	bool is_list = at && *at == '[';

	for (at = at ? at + is_list : ""; *at && *at != ']';) {
		size_t length = strcspn(at, " \t\r\n\"',]");

		if (*at == '\n' && !is_list && at[1] != ' ' && at[1] != '\t')
			break;
		if (*at == '#' || *at == ';')
			length = strcspn(at, "\n");
		else if (length)
			names_add_bytes(out, at, length);
		at += MAX(length, 1);
	}
}

static const struct file_ref *find_file(struct manifests *manifests, const char *path)
{
	const struct change_list *changes = manifests->changes;

	if (!manifests->changed.count)
		for (uint32_t i = 0; i < changes->count; i++)
			if (changes->items[i].new.path)
				*index_map_slot(&manifests->changed,
						hash_text(changes->items[i].new.path)) = i;

	uint32_t change = index_map_get(&manifests->changed, hash_text(path));

	return change == NO_INDEX ? file_list_find(manifests->old_files, path)
				  : &changes->items[change].new;
}

/* One that is too large, or that a partial clone lacks, says nothing. */
static int read_manifest(struct manifest *out, struct manifests *manifests, const char *path,
			 const struct names *conventions, struct error *err)
{
	const struct file_ref *file = find_file(manifests, path);
	struct buffer text = { 0 };
	struct names project = { 0 };
	int rc = file && file->is_regular
			 ? repo_read(&text, manifests->repo, file, MANIFEST_LIMIT_BYTES, err)
			 : 0;

	read_setting(&project, buffer_text(&text), &conventions[CONVENTION_PROJECT_SETTING]);
	read_setting(&out->files, buffer_text(&text), &conventions[CONVENTION_FILES_SETTING]);
	read_setting(&out->folders, buffer_text(&text), &conventions[CONVENTION_FOLDERS_SETTING]);
	out->project = project.count ? xstrdup(project.items[0]) : NULL;
	names_release(&project);
	buffer_release(&text);
	return rc < 0 && err->kind != ERR_FORMAT && err->kind != ERR_MISSING ? -1 : 0;
}

static bool says_something(const struct manifest *manifest)
{
	return manifest->project || manifest->files.count || manifest->folders.count;
}

static int manifest_in(const struct manifest **out, struct manifests *manifests, const char *path,
		       size_t folder_length, const struct names *conventions, struct error *err)
{
	const struct names *names = &conventions[CONVENTION_MANIFESTS];
	uint32_t *known = index_map_slot(
		&manifests->by_folder,
		hash_bytes(path, folder_length, names->count ? hash_text(names->items[0]) : 0));
	int rc = 0;

	if (*known == NO_INDEX) {
		struct manifest *manifest = xcalloc(1, sizeof *manifest);

		manifest->folder_length = folder_length;
		*known = (uint32_t)manifests->items.count;
		VEC_PUSH(manifests->items, manifest);
		for (size_t i = 0; rc == 0 && i < names->count && !says_something(manifest); i++) {
			char *name = xformat("%.*s%s", (int)folder_length, path, names->items[i]);

			rc = read_manifest(manifest, manifests, name, conventions, err);
			free(name);
		}
	}
	*out = manifests->items.items[*known];
	return rc;
}

int manifest_for(const struct manifest **out, struct manifests *manifests, const char *path,
		 const struct names *conventions, struct error *err)
{
	for (size_t length = conventions[CONVENTION_MANIFESTS].count ? strlen(path) : 0;;
	     length--) {
		if (length && path[length - 1] != '/')
			continue;
		if (manifest_in(out, manifests, path, length, conventions, err) < 0)
			return -1;
		if (!length || says_something(*out))
			return 0;
	}
}

void manifests_release(struct manifests *manifests)
{
	for (size_t i = 0; i < manifests->items.count; i++) {
		struct manifest *manifest = manifests->items.items[i];

		free((void *)manifest->project);
		names_release(&manifest->files);
		names_release(&manifest->folders);
		free(manifest);
	}
	free((void *)manifests->items.items);
	index_map_release(&manifests->changed);
	index_map_release(&manifests->by_folder);
}
