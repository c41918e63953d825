#include "config.h"

#include "sooner/workspace.h"

#include "sooner/rules.h"

#include <stdlib.h>
#include <string.h>

struct workspace {
	struct arena arena;
	struct settings settings;
	struct repo *repo;
	struct error repo_error; /* why there is no repository */
	const char *folder, *name, *database_path, *cache_path;
	struct store *store;
	enum store_mode store_mode;
	bool store_is_file; /* not the empty stand-in for a database that does not exist */
	struct cache *cache;
	bool has_matrices;
};

static const char *user_settings_path(struct arena *arena)
{
	const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");

	if (config && *config)
		return arena_format(arena, "%s/sooner/config", config);
	return arena_format(arena, "%s/.config/sooner/config", home ? home : "");
}

static const char *project_settings_path(struct workspace *workspace)
{
	return arena_format(&workspace->arena, "%s/.sooner", workspace_top(workspace));
}

static int apply_assignment(struct workspace *workspace, const char *assignment, struct error *err)
{
	const char *equals = strchr(assignment, '=');

	if (!equals)
		return fail(err, ERR_USAGE, "--set takes KEY=VALUE, not '%s'", assignment);
	return settings_set(
		&workspace->settings, &workspace->arena,
		arena_strndup(&workspace->arena, assignment, (size_t)(equals - assignment)),
		equals + 1, err);
}

static int read_settings(struct workspace *workspace, struct text_list assignments,
			 struct error *err)
{
	struct settings *settings = &workspace->settings;
	struct arena *arena = &workspace->arena;

	settings_init(settings);
	/* The usual strategies go by a change, and matrices have none. */
	if (workspace->has_matrices) {
		settings->strategy = "additional";
		settings->ui.strategies = "additional,total,given";
	}

	int rc = settings_file_read(settings, arena, user_settings_path(arena), err);

	if (rc == 0 && workspace_top(workspace))
		rc = settings_file_read(settings, arena, project_settings_path(workspace), err);
	else if (rc == 0 && workspace->repo)
		rc = settings_head_read(settings, arena, workspace->repo, err);
	for (size_t i = 0; rc == 0 && i < assignments.count; i++)
		rc = apply_assignment(workspace, assignments.items[i], err);
	return rc == 0 ? rules_check(settings, err) : -1;
}

static void find_places(struct workspace *workspace, const char *database)
{
	struct arena *arena = &workspace->arena;
	const char *named = database ? database : "";

	if (workspace->repo) {
		const char *common = repo_common_folder(workspace->repo);

		named = workspace_top(workspace) ? workspace_top(workspace) : common;
		workspace->database_path = arena_format(arena, "%s/sooner/sooner.db", common);
		workspace->cache_path = arena_format(arena, "%s/sooner/cache.db", common);
	}
	if (database)
		workspace->database_path = arena_strdup(arena, database);
	workspace->name = arena_strdup(arena, path_basename(named));
}

int workspace_open(struct workspace **out, const struct workspace_options *options,
		   struct error *err)
{
	struct workspace *workspace = xcalloc(1, sizeof *workspace);

	*out = NULL;
	workspace->folder =
		arena_strdup(&workspace->arena, options->folder ? options->folder : ".");
	workspace->has_matrices = options->database && store_holds_matrices(options->database);
	if (workspace->has_matrices)
		error_set(&workspace->repo_error, ERR_MISSING,
			  "this needs a repository, and %s holds only matrices", options->database);
	else
		repo_open(&workspace->repo, workspace->folder, &workspace->repo_error);
	find_places(workspace, options->database);
	if (read_settings(workspace, options->settings, err) < 0) {
		workspace_close(workspace);
		return -1;
	}
	*out = workspace;
	return 0;
}

void workspace_close(struct workspace *workspace)
{
	if (!workspace)
		return;
	if (workspace->cache)
		cache_close(workspace->cache);
	if (workspace->store)
		store_close(workspace->store);
	repo_close(workspace->repo);
	arena_release(&workspace->arena);
	free(workspace);
}

const struct settings *workspace_settings(const struct workspace *workspace)
{
	return &workspace->settings;
}

const char *workspace_name(const struct workspace *workspace)
{
	return workspace->name;
}

bool workspace_has_repo(const struct workspace *workspace)
{
	return workspace->repo != NULL;
}

bool workspace_has_matrices(const struct workspace *workspace)
{
	return workspace->has_matrices;
}

const char *workspace_top(const struct workspace *workspace)
{
	return workspace->repo ? repo_work_tree(workspace->repo) : NULL;
}

const char *workspace_database_path(const struct workspace *workspace)
{
	return workspace->database_path;
}

const char *workspace_cache_path(const struct workspace *workspace)
{
	return workspace->cache_path;
}

/* Copies the texts that the settings point to, which may be the caller's. */
static void own_texts(struct workspace *workspace)
{
	struct arena *arena = &workspace->arena;

	for (size_t i = 0; i < setting_count; i++) {
		void *value = (char *)&workspace->settings + setting_table[i].offset;

		if (setting_table[i].type == SETTING_TEXT) {
			*(const char **)value = arena_strdup(arena, *(const char **)value);
		} else if (setting_table[i].type == SETTING_LIST) {
			struct text_list *list = value;
			const char **items = arena_array(arena, list->count, sizeof *items);

			for (size_t item = 0; item < list->count; item++)
				items[item] = arena_strdup(arena, list->items[item]);
			list->items = items;
		}
	}
}

int workspace_copy(struct workspace **out, const struct workspace *from, struct error *err)
{
	struct repo *repo = NULL;

	*out = NULL;
	if (from->repo && repo_open(&repo, from->folder, err) < 0)
		return -1;

	struct workspace *copy = *out = xcalloc(1, sizeof *copy);

	copy->repo = repo;
	copy->repo_error = from->repo_error;
	copy->has_matrices = from->has_matrices;
	copy->folder = arena_strdup(&copy->arena, from->folder);
	copy->settings = from->settings;
	own_texts(copy);
	find_places(copy, from->database_path);
	return 0;
}

int workspace_save_settings(struct workspace *workspace, const struct settings *settings,
			    struct error *err)
{
	if (!workspace_top(workspace))
		return fail(err, ERR_MISSING, "there is no work tree to save .sooner in");
	if (settings_file_update(project_settings_path(workspace), &workspace->settings, settings,
				 err) < 0)
		return -1;
	workspace->settings = *settings;
	own_texts(workspace);
	return 0;
}

int workspace_repo(struct repo **out, struct workspace *workspace, struct error *err)
{
	*out = workspace->repo;
	if (*out)
		return 0;
	*err = workspace->repo_error;
	return -1;
}

int workspace_store(struct store **out, struct workspace *workspace, enum store_mode mode,
		    struct error *err)
{
	const char *path = workspace->database_path;

	if (!path && workspace->repo_error.kind == ERR_MISSING)
		return fail(err, ERR_MISSING,
			    "not in a git repository; go to one, or name a database with --db");
	if (!path)
		return fail(err, ERR_IO, "%s", workspace->repo_error.text);
	if (workspace->store &&
	    (mode > workspace->store_mode || (!workspace->store_is_file && file_exists(path)))) {
		store_close(workspace->store);
		workspace->store = NULL;
	}
	if (!workspace->store) {
		workspace->store_mode = mode;
		workspace->store_is_file = mode == STORE_WRITE || file_exists(path);
		if (store_open(&workspace->store, path, mode,
			       workspace->settings.database.wait_seconds, err) < 0)
			return -1;
	}
	*out = workspace->store;
	return 0;
}

struct cache *workspace_cache(struct workspace *workspace)
{
	if (!workspace->cache)
		workspace->cache = cache_open(workspace->cache_path);
	return workspace->cache;
}

int workspace_history(struct history *out, struct workspace *workspace, struct arena *arena,
		      struct error *err)
{
	struct catalog catalog;
	struct store *store;
	int rc = 0;

	if (workspace_store(&store, workspace, STORE_READ, err) < 0 ||
	    store_read_begin(&catalog, store, arena, err) < 0)
		return -1;
	for (size_t i = 0; rc == 0 && i < catalog.cycle_count; i++)
		rc = store_read_runs(&catalog, store, i, arena, err);
	store_read_end(store);
	*out = (struct history){ catalog.test_names, catalog.test_count, catalog.cycles,
				 catalog.cycle_count };
	return rc;
}

int workspace_catalog(struct catalog *out, struct workspace *workspace, struct arena *arena,
		      struct error *err)
{
	struct store *store;

	if (workspace_store(&store, workspace, STORE_READ, err) < 0 ||
	    store_read_begin(out, store, arena, err) < 0)
		return -1;
	store_read_end(store);
	return 0;
}
