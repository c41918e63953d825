/*
 * Refuses another user's repository unless safe.directory lists it, by git's rules. libgit2's own
 * check differs by version: 1.5 knows neither * nor git's environment variables.
 */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const char safe_key[] = "safe.directory";

struct safe_search {
	const char *start; /* the folder that sooner was started in */
	const char *path;  /* the top of the work tree, or the git folder if that was found first */
	bool is_listed;
	struct arena arena;
};

/* "" if there is no such path. */
static char *resolved(const char *path, struct arena *arena)
{
	char *real = realpath(path, NULL), *copy = arena_strdup(arena, real ? real : "");

	free(real);
	return copy;
}

static bool is_own(const char *path)
{
	const char *sudo_user = getenv("SUDO_UID");
	struct stat info;
	double id;

	return lstat(path, &info) == 0 &&
	       (info.st_uid == geteuid() ||
		(geteuid() == 0 && sudo_user && number_parse(&id, sudo_user) && id == info.st_uid));
}

static bool names_repository(struct safe_search *search, const char *entry)
{
	if (strcmp(entry, ".") == 0)
		return strcmp(search->start, search->path) == 0;
	if (text_starts_with(entry, "~/") && getenv("HOME"))
		entry = arena_format(&search->arena, "%s%s", getenv("HOME"), entry + 1);
	if (*entry != '/')
		return false;
	if (!text_ends_with(entry, "/*"))
		return strcmp(resolved(entry, &search->arena), search->path) == 0;

	const char *above =
		resolved(arena_strndup(&search->arena, entry, strlen(entry) - 1), &search->arena);

	return *above && text_starts_with(search->path, above) &&
	       (strcmp(above, "/") == 0 || search->path[strlen(above)] == '/');
}

static void take_entry(struct safe_search *search, const char *key, const char *value)
{
	if (!key || strcasecmp(key, safe_key) != 0)
		return;
	if (!value || !*value)
		search->is_listed = false;
	else if (strcmp(value, "*") == 0 || names_repository(search, value))
		search->is_listed = true;
}

static int take_file_entry(const git_config_entry *entry, void *search)
{
	take_entry(search, entry->name, entry->value);
	return 0;
}

static int read_file(struct safe_search *search, const char *path, struct error *err)
{
	git_config *config = NULL;
	int rc = 0;

	if (access(path, R_OK) == 0 && (git_config_open_ondisk(&config, path) < 0 ||
					git_config_foreach(config, take_file_entry, search) < 0))
		rc = fail(err, ERR_IO, "cannot read %s: %s", path, git_reason());
	git_config_free(config);
	return rc;
}

static int read_found_file(struct safe_search *search, int (*find)(git_buf *out), struct error *err)
{
	git_buf path = { 0 };
	int rc = find(&path) == 0 ? read_file(search, path.ptr, err) : 0;

	git_buf_dispose(&path);
	return rc;
}

static int read_files(struct safe_search *search, struct error *err)
{
	const char *system = getenv("GIT_CONFIG_SYSTEM"), *global = getenv("GIT_CONFIG_GLOBAL");
	const char *no_system = getenv("GIT_CONFIG_NOSYSTEM");
	int skips_system = 0;

	if (no_system)
		git_config_parse_bool(&skips_system, no_system);
	if (!skips_system && (system ? read_file(search, system, err)
				     : read_found_file(search, git_config_find_system, err)) < 0)
		return -1;
	if (global)
		return read_file(search, global, err);
	if (read_found_file(search, git_config_find_xdg, err) < 0)
		return -1;
	return read_found_file(search, git_config_find_global, err);
}

static void read_numbered_variables(struct safe_search *search)
{
	const char *count = getenv("GIT_CONFIG_COUNT"), *key;

	for (long i = 0; count && i < strtol(count, NULL, 10); i++) {
		if (!(key = getenv(arena_format(&search->arena, "GIT_CONFIG_KEY_%ld", i))))
			break;
		take_entry(search, key,
			   getenv(arena_format(&search->arena, "GIT_CONFIG_VALUE_%ld", i)));
	}
}

/* git -c passes on words such as 'KEY'='VALUE', quoted as for a shell. */
static void read_parameters(struct safe_search *search)
{
	for (const char *at = getenv("GIT_CONFIG_PARAMETERS"); at && *(at += strspn(at, " "));) {
		struct buffer word = { 0 };

		for (bool is_quoted = false; *at && (is_quoted || *at != ' '); at++) {
			if (*at == '\'') {
				is_quoted = !is_quoted;
				continue;
			}
			at += !is_quoted && *at == '\\' && at[1];
			buffer_putc(&word, *at);
		}

		char *value = buffer_finish(&word, &search->arena);
		const char *key = strsep(&value, "=");

		take_entry(search, key, value);
	}
}

/* Where the search for a repository ends. libgit2 tells only the git folder that it led to. */
static const char *top_of(const char *start, const char *git_folder, struct arena *arena)
{
	char *top = arena_strdup(arena, start);

	while (strcmp(top, git_folder) != 0 && strcmp(top, "/") != 0 &&
	       git_repository_open_ext(NULL, top, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) < 0)
		top[MAX(path_basename(top) - top - 1, 1)] = '\0';
	return top;
}

static bool is_all_own(const char *top, const char *git_folder, struct arena *arena)
{
	return is_own(top) && is_own(git_folder) &&
	       (strcmp(top, git_folder) == 0 || is_own(arena_format(arena, "%s/.git", top)));
}

static int check_listed(struct safe_search *search, struct error *err)
{
	struct buffer quoted = { 0 };

	if (read_files(search, err) < 0)
		return -1;
	read_numbered_variables(search);
	read_parameters(search);
	if (search->is_listed)
		return 0;
	words_quote(&quoted, &search->path, 1);
	return fail(err, ERR_IO,
		    "the repository belongs to another user; if you trust it, run\n"
		    "git config --global --add %s %s",
		    safe_key, buffer_finish(&quoted, &search->arena));
}

int ownership_check(const char *folder, const char *git_folder, struct error *err)
{
	struct safe_search search = { 0 };

	git_folder = resolved(git_folder, &search.arena);
	search.start = resolved(folder, &search.arena);
	search.path = *search.start ? top_of(search.start, git_folder, &search.arena) : git_folder;

	int rc =
		is_all_own(search.path, git_folder, &search.arena) ? 0 : check_listed(&search, err);

	arena_release(&search.arena);
	return rc;
}
