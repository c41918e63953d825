/* Finds and opens the git repository. */
#include "config.h"

#include "internal.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void start_once(void)
{
	/*
	 * Repository extensions that libgit2 is told to accept, since they change nothing that we
	 * read. Reftable and SHA-256 would, and stay refused.
	 */
	static const char *extensions[] = { "partialclone", "worktreeconfig", "relativeworktrees" };

	git_libgit2_init();
	git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, COUNT_OF(extensions));
	git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0); /* ownership_check takes its place */
	/* zlib's checksum finds a damaged object, so hashing each one that is read adds only time.
	 */
	git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
	git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, (size_t)1 << 20);
}

void git_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_once);
}

const char *git_reason(void)
{
	const git_error *last = git_error_last();

	return last && last->message ? last->message : "no reason given";
}

int fail_object(struct error *err, const struct repo *repo, const char *what, const char *name)
{
	return fail(err, ERR_IO, "cannot read the %s %s (%s); %s", what, name, git_reason(),
		    repo_is_shallow(repo)
			    ? "this clone is shallow: run 'git fetch --unshallow'"
			    : "if this is a partial clone, run 'git fetch --refetch --no-filter', "
			      "else 'git fsck'");
}

/* Without its final slashes, and with links resolved. */
static char *clean_path(const char *path)
{
	char *real = realpath(path, NULL);

	return real ? real : xstrdup(path);
}

static int fail_open(struct error *err, int code)
{
	const char *reason = git_reason();

	if (strstr(reason, "objectformat") || strstr(reason, "sha256")) {
		error_set(err, ERR_IO,
			  "this repository has SHA-256 ids, which libgit2 cannot read; "
			  "use a SHA-1 copy, made with 'git fast-export' and 'git fast-import'");
	} else if (strstr(reason, "refstorage")) {
		error_set(
			err, ERR_IO,
			"this repository keeps its references as a reftable, which libgit2 cannot "
			"read; run 'git refs migrate --ref-format=files'");
	} else if (code != GIT_ENOTFOUND) {
		error_set(err, ERR_IO, "cannot open the repository: %s", reason);
	} else {
		error_set(err, ERR_MISSING,
			  "not in a git repository; go to one, name it with -C, or try "
			  "'sooner demo'");
	}
	return -1;
}

/* Nothing of a repository's own configuration is read before its owner has been checked. */
static int open_trusted(git_repository **out, const char *folder, struct error *err)
{
	git_buf found = { 0 };
	int code = git_repository_discover(&found, folder, 1, NULL);
	int rc = code < 0 ? fail_open(err, code) : ownership_check(folder, found.ptr, err);

	git_buf_dispose(&found);
	if (rc < 0)
		return -1;
	code = git_repository_open_ext(out, folder, GIT_REPOSITORY_OPEN_CROSS_FS, NULL);
	return code < 0 ? fail_open(err, code) : 0;
}

static int read_shallow_commits(struct repo *repo, struct error *err)
{
	char *path = xformat("%s/shallow", repo->common_folder), *rest = NULL;
	struct buffer text = { 0 };
	int rc = file_read(&text, path, SIZE_MAX, err);

	if (rc == 0)
		for (char *id = strtok_r(text.data, "\r\n", &rest); id;
		     id = strtok_r(NULL, "\r\n", &rest))
			names_add(&repo->shallow_commits, id);
	buffer_release(&text);
	free(path);
	return rc < 0 && err->kind != ERR_MISSING ? -1 : 0;
}

int repo_open(struct repo **out, const char *folder, struct error *err)
{
	git_repository *git;

	*out = NULL;
	git_start();
	if (open_trusted(&git, folder, err) < 0)
		return -1;

	struct repo *repo = xcalloc(1, sizeof *repo);

	repo->git = git;
	repo->common_folder = clean_path(git_repository_commondir(git));
	if (git_repository_workdir(git))
		repo->work_tree = clean_path(git_repository_workdir(git));
	if (read_shallow_commits(repo, err) < 0) {
		repo_close(repo);
		return -1;
	}
	*out = repo;
	return 0;
}

void repo_close(struct repo *repo)
{
	if (!repo)
		return;
	git_repository_free(repo->git);
	free(repo->work_tree);
	free(repo->common_folder);
	names_release(&repo->shallow_commits);
	free(repo->graph.nodes.items);
	free(repo->graph.parents.items);
	index_map_release(&repo->graph.by_id);
	free(repo->tags.items);
	index_map_release(&repo->tag_of_node);
	arena_release(&repo->arena);
	free(repo);
}

const char *repo_work_tree(const struct repo *repo)
{
	return repo->work_tree;
}

const char *repo_common_folder(const struct repo *repo)
{
	return repo->common_folder;
}

bool repo_is_shallow(const struct repo *repo)
{
	return repo->shallow_commits.count > 0;
}
