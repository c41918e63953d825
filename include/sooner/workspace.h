/*
 * A project's repository, database, cache and settings, and the versions and ranges in it.
 * One thread at a time may use a workspace.
 */
#ifndef SOONER_WORKSPACE_H
#define SOONER_WORKSPACE_H

#include "sooner/repo.h"
#include "sooner/store.h"

struct workspace;

struct workspace_options {
	const char *folder;	   /* where to look for a repository */
	const char *database;	   /* NULL for the repository's own */
	struct text_list settings; /* KEY=VALUE, over those of the files */
};

/* Reads the settings. Having no repository is no error until one is needed. */
int workspace_open(struct workspace **out, const struct workspace_options *options,
		   struct error *err);
void workspace_close(struct workspace *workspace);
/* Valid until the workspace is closed. */
const struct settings *workspace_settings(const struct workspace *workspace);
/* The repository's name, or the database's. */
const char *workspace_name(const struct workspace *workspace);
bool workspace_has_repo(const struct workspace *workspace);
/* The top of the work tree; NULL if there is none. */
const char *workspace_top(const struct workspace *workspace);
/* NULL with neither a repository nor a database. */
const char *workspace_database_path(const struct workspace *workspace);
const char *workspace_cache_path(const struct workspace *workspace);
/* Writes to .sooner the settings that differ from those in force, and takes them as in force. */
int workspace_save_settings(struct workspace *workspace, const struct settings *settings,
			    struct error *err);

/* Each is opened when first asked for, and stays the workspace's. */
int workspace_repo(struct repo **out, struct workspace *workspace, struct error *err);
int workspace_store(struct store **out, struct workspace *workspace, enum store_mode mode,
		    struct error *err);
struct cache *workspace_cache(struct workspace *workspace);

/* Every stored cycle, with its runs. Needs no repository. */
int workspace_history(struct history *out, struct workspace *workspace, struct arena *arena,
		      struct error *err);

/* Versions and ranges. */

struct range {
	struct version from, to;
};

/* FROM..TO, FROM...TO, FROM, or NULL for the default. */
int workspace_range(struct range *out, struct workspace *workspace, const char *text,
		    struct error *err);
/*
 * The older side of the default range that ends at a commit: the nearest commit with coverage, else
 * the latest tag, else the parent. With only_before, the commit itself is never chosen.
 */
int workspace_default_base(struct version *out, struct workspace *workspace, const char *commit,
			   bool only_before, struct error *err);
/* The nearest commit with coverage from start back. *distance is NO_INDEX if there is none. */
int nearest_covered(struct version *out, uint32_t *distance, struct repo *repo,
		    const struct catalog *catalog, const char *start, struct error *err);
/* Whether any file differs. */
int workspace_differs(bool *out, struct workspace *workspace, const struct range *range,
		      struct error *err);

/* Versions from oldest to newest, up to HEAD and the working tree. Neighbours form the pairs. */
struct timeline {
	enum version_kind kind; /* never VERSIONS_AUTO */
	const struct version *versions;
	const bool *covered; /* has coverage of its own */
	size_t count;
	bool has_older; /* ask again with a higher limit */
};

int workspace_timeline(struct timeline *out, struct workspace *workspace, enum version_kind kind,
		       size_t limit, struct arena *arena, struct error *err);

#endif
