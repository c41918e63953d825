/* Writes a commit and its submodules into a folder, and changes nothing in the repository. */
#include "config.h"

#include "internal.h"

#include <git2/sys/repository.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LFS_POINTER_LIMIT_BYTES = 1024 };

/* The repository itself, or a submodule at any depth. */
struct module {
	git_repository *git; /* bare, so that it can touch neither the user's files nor index */
	git_oid commit;
	const char *prefix; /* "" or a path from the top, with a final slash */
};

struct checkout {
	struct repo *repo;
	const char *folder;
	char *scratch;
	VEC(struct module) modules;
	struct module current;
	size_t pointer_count; /* Git LFS files without their content */
	const char *first_pointer;
	struct names notes;
	struct progress *progress;
	struct arena arena;
};

static const char *path_in(struct checkout *checkout, const char *top, const char *path)
{
	return arena_format(&checkout->arena, "%s/%s%s", top, checkout->current.prefix, path);
}

static int write_with_libgit2(struct checkout *checkout, git_tree *tree, struct error *err)
{
	git_checkout_options options = {
		.version = GIT_CHECKOUT_OPTIONS_VERSION,
		.checkout_strategy = GIT_CHECKOUT_FORCE | GIT_CHECKOUT_DONT_UPDATE_INDEX,
		.target_directory = path_in(checkout, checkout->folder, ""),
	};
	git_repository *git = checkout->current.git;
	git_index *index = NULL;
	int rc = 0;

	if (git_index_new(&index) < 0 || git_index_read_tree(index, tree) < 0 ||
	    git_repository_set_index(git, index) < 0 ||
	    git_checkout_index(git, index, &options) < 0)
		rc = fail_object(err, checkout->repo, "files of the commit",
				 git_oid_tostr_s(&checkout->current.commit));
	git_index_free(index);
	names_add(&checkout->notes, "git is not installed, so no filter ran in the checkout");
	return rc;
}

/* The first of git's errors, or NULL. */
static const char *complaint_of(const struct process *git, struct arena *arena)
{
	const char *output = buffer_text(&git->output), *found = strstr(output, "error: ");

	if (!found)
		found = strstr(output, "fatal: ");
	return found ? arena_strndup(arena, found, strcspn(found, "\n")) : NULL;
}

/* ERR_MISSING if git is not installed. */
static int write_with_git(struct checkout *checkout, struct error *err)
{
	struct arena *arena = &checkout->arena;
	const char *commit = arena_strdup(arena, git_oid_tostr_s(&checkout->current.commit));
	const char *index = arena_format(arena, "%s/index", checkout->scratch);
	struct process_spec spec =
		git_program_spec(git_repository_path(checkout->current.git),
				 path_in(checkout, checkout->folder, ""), index, arena);
	struct process git = { 0 };

	remove(index);
	spec.progress = checkout->progress;
	WORDS_ADD(&spec.words, arena, "-c", "core.sparseCheckout=false", "-c",
		  "core.splitIndex=false", "read-tree", "--reset", "-u", "--no-recurse-submodules",
		  commit);

	int rc = process_run(&git, &spec, 0, err);
	const char *complaint = complaint_of(&git, arena);

	if (rc == 0 && !process_succeeded(&git))
		rc = fail(err, ERR_IO,
			  "git cannot check out %s (%s); check its filters, and in a partial clone "
			  "run 'git fetch --refetch --no-filter'",
			  commit, complaint ? complaint : "no reason given");
	else if (rc == 0 && complaint)
		names_add(&checkout->notes,
			  arena_format(arena, "the checkout may be incomplete; git said: %s",
				       complaint));
	process_release(&git);
	return rc;
}

/* The name under which git keeps a submodule, from the commit's .gitmodules. NULL if it has none.
 */
static const char *submodule_name(struct checkout *checkout, const char *path)
{
	static const char before[] = "submodule.", after[] = ".path";
	git_config_iterator *entries = NULL;
	git_config_entry *entry;
	git_config *config = NULL;
	const char *name = NULL;

	if (git_config_open_ondisk(&config, path_in(checkout, checkout->folder, ".gitmodules")) ==
		    0 &&
	    git_config_iterator_glob_new(&entries, config, "^submodule\\..+\\.path$") == 0)
		while (git_config_next(&entry, entries) == 0)
			if (entry->value && strcmp(entry->value, path) == 0)
				name = arena_strndup(&checkout->arena, entry->name + strlen(before),
						     strlen(entry->name) - strlen(before) -
							     strlen(after));
	git_config_iterator_free(entries);
	git_config_free(config);
	/* Like git, we refuse a name that leads out of the folder of modules. */
	return name && !strstr(arena_format(&checkout->arena, "/%s/", name), "/../") ? name : NULL;
}

/* The repository of that very git folder or .git file, if it has the commit. */
static git_repository *open_with_commit(const char *place, const git_oid *id)
{
	git_repository *git = NULL;
	git_commit *commit = NULL;

	if (git_repository_open_ext(&git, place,
				    GIT_REPOSITORY_OPEN_NO_SEARCH | GIT_REPOSITORY_OPEN_BARE,
				    NULL) < 0 ||
	    git_commit_lookup(&commit, git, id) < 0) {
		git_repository_free(git);
		return NULL;
	}
	git_commit_free(commit);
	return git;
}

/* git keeps a submodule's repository also after the submodule was moved or removed. */
static void add_submodule(struct checkout *checkout, const char *path, const git_oid *commit)
{
	struct arena *arena = &checkout->arena;
	git_repository *parent = checkout->current.git;
	const char *homes[] = { git_repository_path(parent), git_repository_commondir(parent) };
	const char *name = submodule_name(checkout, path), *work_tree = checkout->repo->work_tree;
	const char *inside = arena_format(arena, "%s/.git", path);
	struct module module = {
		.git = work_tree ? open_with_commit(path_in(checkout, work_tree, inside), commit)
				 : NULL,
		.commit = *commit,
		.prefix = arena_format(arena, "%s%s/", checkout->current.prefix, path),
	};

	for (size_t i = 0; name && !module.git && i < COUNT_OF(homes); i++)
		module.git = open_with_commit(arena_format(arena, "%smodules/%s", homes[i], name),
					      commit);
	if (module.git)
		VEC_PUSH(checkout->modules, module);
	else
		names_add(&checkout->notes,
			  arena_format(arena,
				       "the submodule %s%s is empty in the checkout, since this "
				       "clone lacks its commit %.7s; run 'git submodule update "
				       "--init --recursive', or fetch in the submodule",
				       checkout->current.prefix, path, git_oid_tostr_s(commit)));
}

static bool is_lfs_pointer(const char *path)
{
	struct buffer text = { 0 };
	struct error too_long;
	bool is_pointer = file_read(&text, path, LFS_POINTER_LIMIT_BYTES, &too_long) == 0 &&
			  text_starts_with(buffer_text(&text), "version https://git-lfs.");

	buffer_release(&text);
	return is_pointer;
}

static int inspect_entry(const char *folder, const git_tree_entry *entry, void *data)
{
	struct checkout *checkout = data;
	git_filemode_t mode = git_tree_entry_filemode(entry);
	const char *path =
		arena_format(&checkout->arena, "%s%s", folder, git_tree_entry_name(entry));

	if (mode == GIT_FILEMODE_COMMIT)
		add_submodule(checkout, path, git_tree_entry_id(entry));
	else if (mode_is_regular(mode) &&
		 is_lfs_pointer(path_in(checkout, checkout->folder, path)) &&
		 checkout->pointer_count++ == 0)
		checkout->first_pointer =
			arena_format(&checkout->arena, "%s%s", checkout->current.prefix, path);
	return 0;
}

/* Writes the current module, and queues its submodules. */
static int write_module(struct checkout *checkout, struct error *err)
{
	const git_oid *id = &checkout->current.commit;
	git_commit *commit = NULL;
	git_tree *tree = NULL;
	int rc;

	if (git_commit_lookup(&commit, checkout->current.git, id) < 0 ||
	    git_commit_tree(&tree, commit) < 0)
		rc = fail_object(err, checkout->repo, "files of the commit", git_oid_tostr_s(id));
	else
		rc = folder_make(path_in(checkout, checkout->folder, ""), err);
	if (rc == 0 && write_with_git(checkout, err) < 0)
		rc = err->kind == ERR_MISSING ? write_with_libgit2(checkout, tree, err) : -1;
	if (rc == 0 && git_tree_walk(tree, GIT_TREEWALK_PRE, inspect_entry, checkout) < 0)
		rc = fail_object(err, checkout->repo, "files of the commit", git_oid_tostr_s(id));
	git_tree_free(tree);
	git_commit_free(commit);
	return rc;
}

int repo_export(struct repo *repo, const char *commit, const char *folder, struct text_list *notes,
		struct arena *arena, struct progress *progress, struct error *err)
{
	struct checkout checkout = { .repo = repo, .folder = folder, .progress = progress };
	struct module top = { .prefix = "" };

	if (git_oid_fromstr(&top.commit, commit) < 0 ||
	    git_repository_open_bare(&top.git, git_repository_path(repo->git)) < 0)
		return fail_object(err, repo, "commit", commit);
	VEC_PUSH(checkout.modules, top);

	int rc = folder_make_temporary(&checkout.scratch, err);

	for (size_t i = 0; i < checkout.modules.count; i++) {
		checkout.current = checkout.modules.items[i];
		if (rc == 0)
			rc = write_module(&checkout, err);
		git_repository_free(checkout.current.git);
	}
	if (checkout.pointer_count)
		names_add(&checkout.notes,
			  arena_format(&checkout.arena,
				       "the checkout has only the pointer%s of %zu Git LFS "
				       "file%s, such as %s; run 'git lfs fetch --all'",
				       plural(checkout.pointer_count), checkout.pointer_count,
				       plural(checkout.pointer_count), checkout.first_pointer));

	const char **sentences = arena_array(arena, checkout.notes.count, sizeof *sentences);

	for (size_t i = 0; i < checkout.notes.count; i++)
		sentences[i] = arena_strdup(arena, checkout.notes.items[i]);
	*notes = (struct text_list){ sentences, checkout.notes.count };
	names_release(&checkout.notes);
	folder_remove(checkout.scratch);
	free(checkout.scratch);
	free(checkout.modules.items);
	arena_release(&checkout.arena);
	return rc;
}
