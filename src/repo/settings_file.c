/* Reads and writes settings files, which have the syntax of git's config files. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { SETTINGS_LIMIT_BYTES = 1 << 20 };

/* git's syntax has no key without a section, so seed and its like stand under [sooner]. */
static const char plain_section[] = "sooner.";

/* libgit2 keeps no line numbers: this finds the first line that sets the name to the value. */
static size_t line_of(const char *path, const git_config_entry *entry)
{
	const char *name = strrchr(entry->name, '.') + 1;
	struct buffer text = { 0 };
	struct error ignored;
	size_t number = 0, found = 0;

	file_read(&text, path, SETTINGS_LIMIT_BYTES, &ignored);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		number++;
		line += strspn(line, " \t");
		if (strncasecmp(line, name, strlen(name)) != 0 ||
		    !strchr(" \t=\r", line[strlen(name)]))
			continue;
		if (!found || (entry->value && strstr(line, entry->value)))
			found = number;
		if (entry->value && strstr(line, entry->value))
			break;
	}
	buffer_release(&text);
	return found;
}

static int read_named(struct settings *settings, struct arena *arena, const char *path,
		      const char *shown, struct error *err)
{
	git_config_iterator *entries = NULL;
	git_config_entry *entry;
	git_config *config = NULL;
	int rc = 0;

	git_start();
	if (git_config_open_ondisk(&config, path) < 0 ||
	    git_config_iterator_new(&entries, config) < 0)
		rc = fail(err, ERR_USAGE, "%s is not in git's config syntax: %s", shown,
			  git_reason());
	while (rc == 0 && git_config_next(&entry, entries) == 0) {
		const char *key = entry->name;

		if (text_starts_with(key, plain_section))
			key += strlen(plain_section);
		if (settings_set(settings, arena, key, entry->value ? entry->value : "true", err) <
		    0)
			rc = fail_within(err, "%s:%zu", shown, line_of(path, entry));
	}
	git_config_iterator_free(entries);
	git_config_free(config);
	return rc;
}

int settings_file_read(struct settings *settings, struct arena *arena, const char *path,
		       struct error *err)
{
	return file_exists(path) ? read_named(settings, arena, path, path, err) : 0;
}

int settings_head_read(struct settings *settings, struct arena *arena, struct repo *repo,
		       struct error *err)
{
	static const char name[] = "HEAD:.sooner";
	git_object *found;
	char *folder = NULL;

	if (git_revparse_single(&found, repo->git, name) < 0)
		return 0;

	int rc =
		git_object_type(found) == GIT_OBJECT_BLOB ? folder_make_temporary(&folder, err) : 0;

	/* libgit2 1.5 reads its config syntax from files alone. */
	if (folder) {
		const git_blob *blob = (git_blob *)found;
		char *path = xformat("%s/config", folder);

		rc = file_write(path, git_blob_rawcontent(blob), git_blob_rawsize(blob), err);
		if (rc == 0)
			rc = read_named(settings, arena, path, name, err);
		free(path);
	}
	folder_remove(folder);
	free(folder);
	git_object_free(found);
	return rc;
}

static bool list_has(const struct text_list *list, const char *item)
{
	return text_find(item, list->items, list->count) != NO_INDEX;
}

/* Unlike git_config_set_string, libgit2 writes this value into the file just as it is given. */
static int set_value(git_config *config, const char *key, const char *replaced, const char *value)
{
	struct buffer escaped = { 0 };

	for (const char *c = value; *c; c++) {
		if (strchr("\\\"\n\t", *c))
			buffer_putc(&escaped, '\\');
		buffer_putc(&escaped, (char)(*c == '\n' ? 'n' : *c == '\t' ? 't' : *c));
	}

	int code = git_config_set_multivar(config, key, replaced, buffer_text(&escaped));

	buffer_release(&escaped);
	return code;
}

/* Items from other files stay where they are: only the difference is written here. */
static int update_list(git_config *config, const char *key, const struct text_list *before,
		       const struct text_list *after)
{
	int code = 0;

	for (size_t i = 0; i < before->count && code == 0; i++) {
		if (list_has(after, before->items[i]))
			continue;

		struct buffer exact = { 0 };

		buffer_putc(&exact, '^');
		for (const char *c = before->items[i]; *c; c++)
			buffer_printf(&exact, "%s%c", strchr("\\^$.|?*+()[]{}", *c) ? "\\" : "",
				      *c);
		buffer_putc(&exact, '$');
		code = git_config_delete_multivar(config, key, exact.data);
		code = code == GIT_ENOTFOUND ? 0 : code;
		buffer_release(&exact);
	}
	for (size_t i = 0; i < after->count && code == 0; i++)
		if (!list_has(before, after->items[i]))
			code = set_value(config, key, "a^", after->items[i]);
	return code;
}

static int update_setting(git_config *config, const struct setting *setting,
			  const struct settings *before, const struct settings *after)
{
	char *key = xformat("%s%s", strchr(setting->key, '.') ? "" : plain_section, setting->key);
	struct buffer old = { 0 }, new = { 0 };
	int code = 0;

	setting_print(&old, setting, before);
	setting_print(&new, setting, after);
	if (setting->type == SETTING_LIST)
		code = update_list(config, key, setting_value(setting, before),
				   setting_value(setting, after));
	else if (strcmp(buffer_text(&old), buffer_text(&new)) != 0)
		code = set_value(config, key, ".*", buffer_text(&new));
	buffer_release(&old);
	buffer_release(&new);
	free(key);
	return code;
}

/* A clone brings its links with it, and one could name any file of the user's, or .git/config. */
static bool leads_out_of_work_tree(const char *path)
{
	struct stat info;

	if (lstat(path, &info) < 0 || !S_ISLNK(info.st_mode))
		return false;

	size_t top_length = (size_t)(path_basename(path) - path);
	char *target = realpath(path, NULL);
	bool is_inside = target && strncmp(target, path, top_length) == 0;

	for (const char *c = is_inside ? target + top_length - 1 : NULL; c; c = strchr(c + 1, '/'))
		is_inside &= strncasecmp(c, "/.git", strlen("/.git")) != 0 ||
			     !strchr("/", c[strlen("/.git")]);
	free(target);
	return !is_inside;
}

int settings_file_update(const char *path, const struct settings *before,
			 const struct settings *after, struct error *err)
{
	git_config *config = NULL;

	if (leads_out_of_work_tree(path))
		return fail(err, ERR_IO,
			    "cannot save %s: it is a link to no file of the work tree; replace it "
			    "with a file",
			    path_basename(path));
	git_start();

	int code = git_config_open_ondisk(&config, path);

	for (size_t i = 0; i < setting_count && code == 0; i++)
		code = update_setting(config, &setting_table[i], before, after);
	git_config_free(config);
	return code == 0 ? 0 : fail(err, ERR_IO, "cannot save %s: %s", path, git_reason());
}
