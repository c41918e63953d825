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
/* The same project and settings, with connections of its own, for another thread to use. */
int workspace_copy(struct workspace **out, const struct workspace *from, struct error *err);
void workspace_close(struct workspace *workspace);
/* Valid until the workspace is closed. */
const struct settings *workspace_settings(const struct workspace *workspace);
/* The repository's name, or the database's. */
const char *workspace_name(const struct workspace *workspace);
bool workspace_has_repo(const struct workspace *workspace);
/* Whether its database holds matrices. They form its one pair, and it has no repository. */
bool workspace_has_matrices(const struct workspace *workspace);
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
/* What the database holds at this moment, with no read left open. */
int workspace_catalog(struct catalog *out, struct workspace *workspace, struct arena *arena,
		      struct error *err);
struct cache *workspace_cache(struct workspace *workspace);

/* store_write, with a record of each commit that the batches name. */
int workspace_write(struct store_changes *out, struct workspace *workspace,
		    const struct store_batch *batches, size_t count, struct progress *progress,
		    struct error *err);
/* A listing that is made now. It speaks for the present only if its commit is HEAD. */
struct listing workspace_listing(struct workspace *workspace, const char *commit,
				 const char *runner, const char *filter);
/* Stores what a runner lists at a commit. filter is as in struct listing. */
int workspace_write_listing(struct workspace *workspace, const char *commit, const char *runner,
			    const char *filter, const struct test_alias *tests, size_t count,
			    struct error *err);

/* Every stored cycle, with its runs. Needs no repository. */
int workspace_history(struct history *out, struct workspace *workspace, struct arena *arena,
		      struct error *err);

/* Versions and ranges. */

struct range {
	struct version from, to;
	/* A default range in a shallow clone, whose true older side the clone lacks. */
	bool lacks_history;
};

bool same_version(const struct version *a, const struct version *b);
bool same_range(const struct range *a, const struct range *b);
/* FROM..TO, by the names of its sides. */
const char *range_text(const struct range *range, struct arena *arena);
/* FROM..TO, FROM...TO, FROM, or NULL for the default. */
int workspace_range(struct range *out, struct workspace *workspace, const char *text,
		    struct error *err);
/*
 * Sets the older side of the default range that ends at a commit: the nearest commit with coverage,
 * else the latest tag, else the parent. With only_before, the commit itself is never chosen.
 */
int workspace_default_base(struct range *out, struct workspace *workspace, const char *commit,
			   bool only_before, struct error *err);
/* The default range, or if only prose differs in it, the newest earlier pair with other changes. */
int workspace_opening_range(struct range *out, struct workspace *workspace, enum version_kind kind,
			    struct progress *progress, struct error *err);
/* Whether any file differs. */
int workspace_differs(bool *out, struct workspace *workspace, const struct range *range,
		      struct error *err);

/* How a coverage snapshot is related to a version. The first two are its own past. */
enum snapshot_origin {
	SNAPSHOT_EARLIER,   /* at an ancestor, or at a commit with an ancestor's very files */
	SNAPSHOT_REWRITTEN, /* at a commit that was amended, rebased or squashed since */
	SNAPSHOT_BORROWED,  /* at a later commit, or on another branch */
};

struct placed_snapshot {
	const char *commit; /* as the database knows it */
	/* The commit that has its files: it, or its stand-in. Only id, name and time if absent. */
	struct version version;
	bool is_present;
	enum snapshot_origin origin;
	size_t age_commits; /* the work done between it and the version */
};

/* The nearest first, and the borrowed ones last. */
struct placed_snapshots {
	struct placed_snapshot *items;
	size_t count;
};

/*
 * Places the snapshots of a catalog, which is being read, in the history of start. One whose commit
 * the clone lacks is taken as rewritten unless it is later than the time horizon.
 */
int snapshots_place(struct placed_snapshots *out, struct repo *repo, struct store *store,
		    const struct catalog *catalog, const char *start, int64_t horizon,
		    struct arena *arena, struct progress *progress, struct error *err);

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
