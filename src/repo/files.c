/* Reads the files of a version. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

static int compare_refs(const void *a, const void *b)
{
	return strcmp(((const struct file_ref *)a)->path, ((const struct file_ref *)b)->path);
}

void file_list_sort(struct file_list *files)
{
	if (files->count)
		qsort(files->items, files->count, sizeof *files->items, compare_refs);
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
	file_list_sort(out);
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
