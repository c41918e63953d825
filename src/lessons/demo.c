#include "config.h"

#include "sooner/demo.h"

#include "demo_mutants.h"

#include "sooner/import.h"
#include "sooner/patches.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* This file marks a finished demo. It is inside .git, so that no clone or checkout copies it. */
static const char marker_name[] = ".git/sooner-demo";

struct demo_builder {
	const char *folder;
	DIR *listing;
	struct arena *arena;
	struct progress *progress;
	bool is_new;
};

/* Takes a string from malloc into the arena. */
static const char *keep(struct arena *arena, char *text)
{
	const char *kept = arena_strdup(arena, text);

	free(text);
	return kept;
}

static int default_folder(const char **out, struct arena *arena, struct error *err)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

	/* The XDG specification says to ignore a relative path. */
	if (cache && cache[0] == '/')
		*out = arena_format(arena, "%s/sooner/demo", cache);
	else if (home && *home)
		*out = arena_format(arena, "%s/.cache/sooner/demo", home);
	else
		return fail(err, ERR_MISSING,
			    "neither XDG_CACHE_HOME nor HOME is set; name a folder for the demo");
	return 0;
}

/* NULL after the last. */
static const char *next_child(DIR *listing)
{
	for (struct dirent *entry; (entry = readdir(listing));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			return entry->d_name;
	return NULL;
}

/* The folder itself stays, since it may be the one that the user's shell is in. */
static void clear_folder(const struct demo_builder *builder)
{
	rewinddir(builder->listing);
	for (const char *name; (name = next_child(builder->listing));)
		folder_remove(arena_format(builder->arena, "%s/%s", builder->folder, name));
}

static int import_file(const struct demo_builder *builder, struct workspace *workspace,
		       const char *path, const char *tag, struct error *err)
{
	struct import_options options = { .at = tag, .progress = builder->progress };
	struct import_outcome outcome;

	return import_files(&outcome, workspace, (struct text_list){ &path, 1 }, &options,
			    builder->arena, err);
}

static int import_snapshot(const struct demo_builder *builder, struct workspace *workspace,
			   struct error *err)
{
	struct arena *arena = builder->arena;
	const char *snapshot = keep(arena, share_path("demo/recording"));
	struct names paths = { 0 };
	int rc = folder_list(&paths, arena_format(arena, "%s/coverage", snapshot), err);

	for (size_t i = 0; rc == 0 && i < paths.count; i++) {
		const char *name = path_basename(paths.items[i]),
			   *suffix = strstr(name, ".info.gz");

		if (suffix)
			rc = import_file(builder, workspace, paths.items[i],
					 arena_strndup(arena, name, (size_t)(suffix - name)), err);
	}
	if (rc == 0)
		rc = import_file(builder, workspace,
				 arena_format(arena, "%s/history.csv.gz", snapshot), NULL, err);
	if (rc == 0)
		rc = demo_store_mutants(workspace, arena_format(arena, "%s/mutants.json", snapshot),
					builder->is_new, arena, err);
	names_release(&paths);
	return rc;
}

/* A database that is there may hold the user's own runs, and is left alone. */
static int make_database(const struct demo_builder *builder, struct error *err)
{
	/* The user's own mappings are for other files. */
	static const char *const settings[] = { "import.map=", "import.column=" };
	struct workspace_options options = { .folder = builder->folder,
					     .settings = { settings, COUNT_OF(settings) } };
	struct workspace *workspace;

	if (workspace_open(&workspace, &options, err) < 0)
		return -1;

	const char *path = workspace_database_path(workspace);
	int rc = 0;

	if (!path)
		rc = fail(err, ERR_MISSING,
			  "the demo in %s has lost its repository; remove the folder",
			  builder->folder);
	else if (!file_exists(path) && (rc = import_snapshot(builder, workspace, err)) < 0)
		unlink(path);
	workspace_close(workspace);
	return rc;
}

static int fill_folder(struct demo *out, struct demo_builder *builder, struct error *err)
{
	const char *marker = arena_format(builder->arena, "%s/%s", builder->folder, marker_name);
	struct patch_series series = {
		.folder = keep(builder->arena, share_path("demo/patches")),
		.uncommitted = keep(builder->arena, share_path("demo/uncommitted.patch")),
		.name = "sooner demo",
		.email = "demo@example.org",
	};

	builder->is_new = !file_exists(marker);
	*out = (struct demo){ .folder = builder->folder, .is_new = builder->is_new };
	if (!out->is_new)
		return make_database(builder, err);
	if (next_child(builder->listing))
		return fail(err, ERR_IO,
			    "%s is not empty, and is not a demo; name a new or empty folder",
			    builder->folder);
	if (repo_from_patches(builder->folder, &series, builder->progress, err) == 0 &&
	    make_database(builder, err) == 0 && file_write(marker, "", 0, err) == 0)
		return 0;
	clear_folder(builder);
	return -1;
}

int demo_make(struct demo *out, const char *folder, struct arena *arena, struct progress *progress,
	      struct error *err)
{
	if (!folder && default_folder(&folder, arena, err) < 0)
		return -1;
	if (!*folder)
		return fail(err, ERR_USAGE, "the name of the demo's folder is empty");
	if (folder_make(folder, err) < 0)
		return -1;

	char *absolute = realpath(folder, NULL);
	struct demo_builder builder = { .arena = arena, .progress = progress };

	if (absolute) {
		builder.folder = keep(arena, absolute);
		builder.listing = opendir(builder.folder);
	}
	if (!builder.listing)
		return fail(err, ERR_IO, "cannot open the folder %s: %s", folder, strerror(errno));
	/* A second caller waits here, and then finds the demo made. Closing lets go of the lock. */
	flock(dirfd(builder.listing), LOCK_EX);

	int rc = fill_folder(out, &builder, err);

	closedir(builder.listing);
	return rc;
}

bool demo_is_at(const char *top)
{
	char *marker = top ? xformat("%s/%s", top, marker_name) : NULL;
	bool is_demo = marker && file_exists(marker);

	free(marker);
	return is_demo;
}

bool demo_is_in(const struct workspace *workspace)
{
	const char *top = workspace_top(workspace), *database = workspace_database_path(workspace);

	return demo_is_at(top) && text_starts_with(database, top) &&
	       text_starts_with(database + strlen(top), "/.git/");
}
