/* Builds a git repository from a series of patches. */
#include "config.h"

#include "sooner/patches.h"

#include "internal.h"

#include <string.h>
#include <time.h>

#define BRANCH "refs/heads/main"

enum { PATCH_LIMIT_BYTES = 1 << 20 };

struct patch {
	int64_t time;
	const char *tag; /* NULL for none */
	const char *message, *diff;
};

struct history_builder {
	const struct patch_series *series;
	git_repository *git;
	git_commit *head; /* NULL before the first commit */
	git_tree *tree;
	struct buffer text;
};

/* Cuts the text into the patch's parts, in place. */
static bool patch_parse(struct patch *out, char *text)
{
	struct tm date = { 0 };
	char *rest = strptime(text, "Date: %Y-%m-%dT%H:%M:%SZ", &date);
	char *gap = rest ? strstr(rest, "\n\n") : NULL;
	char *message_end = gap ? strstr(gap + 2, "\ndiff --git ") : NULL;

	if (!message_end)
		return false;
	*gap = *message_end = '\0';
	*out = (struct patch){ .time = timegm(&date), .message = gap + 2, .diff = message_end + 1 };
	if (text_starts_with(rest, "\nTag: "))
		out->tag = rest + strlen("\nTag: ");
	return true;
}

/* The steps below return false when libgit2 fails, and leave the reason with it. */

static bool start(struct history_builder *builder, const char *folder)
{
	git_repository_init_options options = {
		.version = GIT_REPOSITORY_INIT_OPTIONS_VERSION,
		.flags = GIT_REPOSITORY_INIT_MKDIR | GIT_REPOSITORY_INIT_NO_REINIT,
		.initial_head = BRANCH,
	};
	git_config *config = NULL;
	git_treebuilder *empty = NULL;
	git_oid id;
	/* The diffs have plain line ends, whatever the user's git settings ask for. */
	bool ok = git_repository_init_ext(&builder->git, folder, &options) == 0 &&
		  git_repository_config(&config, builder->git) == 0 &&
		  git_config_set_bool(config, "core.autocrlf", false) == 0 &&
		  git_treebuilder_new(&empty, builder->git, NULL) == 0 &&
		  git_treebuilder_write(&id, empty) == 0 &&
		  git_tree_lookup(&builder->tree, builder->git, &id) == 0;

	git_treebuilder_free(empty);
	git_config_free(config);
	return ok;
}

static bool advance_tree(struct history_builder *builder, const char *text)
{
	git_tree *before = builder->tree;
	git_diff *diff = NULL;
	git_index *index = NULL;
	git_oid id;

	builder->tree = NULL;

	bool ok = git_diff_from_buffer(&diff, text, strlen(text)) == 0 &&
		  git_apply_to_tree(&index, builder->git, before, diff, NULL) == 0 &&
		  git_index_write_tree_to(&id, index, builder->git) == 0 &&
		  git_tree_lookup(&builder->tree, builder->git, &id) == 0;

	git_index_free(index);
	git_diff_free(diff);
	git_tree_free(before);
	return ok;
}

static bool commit_tree(struct history_builder *builder, const struct patch *patch)
{
	const struct patch_series *series = builder->series;
	git_commit *parent = builder->head;
	git_signature *author = NULL;
	git_oid id;

	builder->head = NULL;

	bool ok = git_signature_new(&author, series->name, series->email, patch->time, 0) == 0 &&
		  git_commit_create_v(&id, builder->git, NULL, author, author, NULL, patch->message,
				      builder->tree, parent ? 1 : 0, parent) == 0 &&
		  git_commit_lookup(&builder->head, builder->git, &id) == 0 &&
		  (!patch->tag || git_tag_create_lightweight(&id, builder->git, patch->tag,
							     (git_object *)builder->head, 0) == 0);

	git_signature_free(author);
	git_commit_free(parent);
	return ok;
}

static bool check_out(struct history_builder *builder, const char *uncommitted)
{
	git_checkout_options options = { .version = GIT_CHECKOUT_OPTIONS_VERSION,
					 .checkout_strategy = GIT_CHECKOUT_FORCE };
	git_reference *branch = NULL;
	git_diff *diff = NULL;
	bool ok = git_reference_create(&branch, builder->git, BRANCH, git_commit_id(builder->head),
				       0, NULL) == 0 &&
		  git_checkout_head(builder->git, &options) == 0 &&
		  git_diff_from_buffer(&diff, uncommitted, strlen(uncommitted)) == 0 &&
		  git_apply(builder->git, diff, GIT_APPLY_LOCATION_WORKDIR, NULL) == 0;

	git_diff_free(diff);
	git_reference_free(branch);
	return ok;
}

static int add_commit(struct history_builder *builder, const char *path, struct error *err)
{
	struct patch patch;

	if (file_read(&builder->text, path, PATCH_LIMIT_BYTES, err) < 0)
		return -1;
	if (!patch_parse(&patch, builder->text.data))
		return fail(err, ERR_FORMAT, "%s lacks its date, its message or its diff", path);
	if (!advance_tree(builder, patch.diff) || !commit_tree(builder, &patch))
		return fail(err, ERR_IO, "cannot commit %s: %s", path, git_reason());
	return 0;
}

static int build(struct history_builder *builder, const char *folder, const struct names *paths,
		 struct progress *progress, struct error *err)
{
	if (paths->count == 0)
		return fail(err, ERR_MISSING, "%s holds no patches", builder->series->folder);
	git_start();
	if (!start(builder, folder))
		return fail(err, ERR_IO, "cannot make a repository in %s: %s", folder,
			    git_reason());
	for (size_t i = 0; i < paths->count; i++)
		if (progress_step(progress, "making commits", i, paths->count, err) < 0 ||
		    add_commit(builder, paths->items[i], err) < 0)
			return -1;
	if (file_read(&builder->text, builder->series->uncommitted, PATCH_LIMIT_BYTES, err) < 0)
		return -1;
	if (!check_out(builder, buffer_text(&builder->text)))
		return fail(err, ERR_IO, "cannot write the files in %s: %s", folder, git_reason());
	return 0;
}

int repo_from_patches(const char *folder, const struct patch_series *series,
		      struct progress *progress, struct error *err)
{
	struct history_builder builder = { .series = series };
	struct names paths = { 0 };
	int rc = folder_list(&paths, series->folder, err);

	if (rc == 0)
		rc = build(&builder, folder, &paths, progress, err);
	buffer_release(&builder.text);
	git_tree_free(builder.tree);
	git_commit_free(builder.head);
	git_repository_free(builder.git);
	names_release(&paths);
	return rc;
}
