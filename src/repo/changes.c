/* Builds the list of files that differ between two versions, and finds the moves among them. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

static int compare_paths(const void *a, const void *b)
{
	return strcmp(changed_file_path(a), changed_file_path(b));
}

static bool differs(const struct changed_file *file)
{
	if (!file->old.path || !file->new.path)
		return file->old.path || file->new.path;
	return strcmp(file->old.path, file->new.path) != 0 ||
	       strcmp(file->old.blob, file->new.blob) != 0;
}

static void drop_unchanged(struct change_builder *changes)
{
	size_t kept = 0;

	for (size_t i = 0; i < changes->files.count; i++)
		if (differs(&changes->files.items[i]))
			changes->files.items[kept++] = changes->files.items[i];
	changes->files.count = kept;
}

static uint64_t move_key(const struct file_ref *file, bool by_name)
{
	return hash_combine(hash_text(file->blob),
			    by_name ? hash_text(path_basename(file->path)) : 0);
}

/*
 * Finds moved files: pairs each added file with a deleted one that has the same content and, with
 * by_name, also the same name.
 */
static void pair_moves(struct change_builder *changes, bool by_name)
{
	struct changed_file *files = changes->files.items;
	struct index_map deleted = { 0 };

	for (size_t i = 0; i < changes->files.count; i++)
		if (files[i].old.path && !files[i].new.path)
			*index_map_slot(&deleted, move_key(&files[i].old, by_name)) = (uint32_t)i;
	for (size_t i = 0; i < changes->files.count; i++) {
		if (files[i].old.path || !files[i].new.path)
			continue;

		uint32_t origin = index_map_get(&deleted, move_key(&files[i].new, by_name));

		if (origin != NO_INDEX && !files[origin].new.path) {
			files[origin].new = files[i].new;
			files[i].new.path = NULL;
		}
	}
	index_map_release(&deleted);
	drop_unchanged(changes);
}

int repo_changes(struct change_list *out, struct repo *repo, const struct version *from,
		 const struct version *to, struct arena *arena, struct error *err)
{
	struct change_builder changes = { .arena = arena };
	int rc = from->is_work_tree
			 ? fail(err, ERR_USAGE, "the working tree can only be the newer side")
			 : trees_compare(&changes, repo, from->id, to->id, err);

	if (rc == 0 && to->is_work_tree)
		rc = work_tree_compare(&changes, repo, to->id, err);
	drop_unchanged(&changes);
	if (changes.files.count)
		qsort(changes.files.items, changes.files.count, sizeof *out->items, compare_paths);
	pair_moves(&changes, true);
	pair_moves(&changes, false);
	out->count = changes.files.count;
	out->items = arena_copy(arena, changes.files.items, out->count, sizeof *out->items);
	free(changes.files.items);
	return rc;
}
