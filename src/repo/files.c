/* Reads the files of a version. */
#include "config.h"

#include "internal.h"

#include <git2/sys/repository.h>
#include <stdlib.h>
#include <string.h>

static int compare_refs(const void *a, const void *b)
{
	return strcmp(((const struct file_ref *)a)->path, ((const struct file_ref *)b)->path);
}

int repo_files(struct file_list *out, struct repo *repo, const char *commit, struct arena *arena,
	       struct error *err)
{
	struct change_builder all = { .arena = arena };
	int rc = trees_compare(&all, repo, NULL, commit, err);

	out->items = arena_array(arena, all.files.count, sizeof *out->items);
	out->count = 0;
	for (size_t i = 0; i < all.files.count; i++)
		if (all.files.items[i].new.is_regular)
			out->items[out->count++] = all.files.items[i].new;
	qsort(out->items, out->count, sizeof *out->items, compare_refs);
	free(all.files.items);
	return rc;
}

const struct file_ref *file_list_find(const struct file_list *files, const char *path)
{
	const struct file_ref key = { .path = path };

	return files->count ? bsearch(&key, files->items, files->count, sizeof key, compare_refs)
			    : NULL;
}

static int read_blob(struct buffer *out, struct repo *repo, const struct file_ref *file,
		     size_t limit_bytes, struct error *err)
{
	git_odb *objects = NULL;
	git_odb_object *blob = NULL;
	git_object_t type;
	size_t size = 0;
	git_oid id;
	int rc = 0;

	/* The size comes first, so that a huge file is never unpacked. */
	if (git_oid_fromstr(&id, file->blob) < 0 || git_repository_odb(&objects, repo->git) < 0 ||
	    git_odb_read_header(&size, &type, objects, &id) < 0 ||
	    (size <= limit_bytes && git_odb_read(&blob, objects, &id) < 0))
		rc = fail_object(err, repo, "file", file->path);
	else if (size > limit_bytes)
		rc = fail(err, ERR_FORMAT, "%s is over the limit of %zu bytes", file->path,
			  limit_bytes);
	else
		buffer_add(out, git_odb_object_data(blob), git_odb_object_size(blob));
	git_odb_object_free(blob);
	git_odb_free(objects);
	return rc;
}

int repo_read(struct buffer *out, struct repo *repo, const struct file_ref *file,
	      size_t limit_bytes, struct error *err)
{
	buffer_truncate(out, 0);
	if (*file->blob)
		return read_blob(out, repo, file, limit_bytes, err);

	char *path = xformat("%s/%s", repo->work_tree, file->path);
	int rc = file_read(out, path, limit_bytes, err);

	free(path);
	return rc;
}

int repo_export(struct repo *repo, const char *commit, const char *folder, struct error *err)
{
	git_repository *apart = NULL;
	git_index *index = NULL;
	git_tree *tree = NULL, *own_tree = NULL;
	git_checkout_options options;
	int rc = tree_of_commit(&tree, repo, commit, err);

	git_checkout_options_init(&options, GIT_CHECKOUT_OPTIONS_VERSION);
	options.checkout_strategy = GIT_CHECKOUT_FORCE | GIT_CHECKOUT_DONT_UPDATE_INDEX;
	options.target_directory = folder;
	/* A bare handle with an index in memory can touch neither the user's files nor index. */
	if (rc == 0 && (git_repository_open_bare(&apart, git_repository_path(repo->git)) < 0 ||
			git_index_new(&index) < 0 ||
			git_tree_lookup(&own_tree, apart, git_tree_id(tree)) < 0 ||
			git_index_read_tree(index, own_tree) < 0 ||
			git_repository_set_index(apart, index) < 0 ||
			git_checkout_index(apart, index, &options) < 0))
		rc = fail_object(err, repo, "files of the commit", commit);
	git_tree_free(own_tree);
	git_tree_free(tree);
	git_index_free(index);
	git_repository_free(apart);
	return rc;
}
