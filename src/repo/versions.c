/* Resolves revisions to versions, and names versions after their tags. */
#include "config.h"

#include "internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SHORT_ID_LENGTH = 7 };

/* Cuts between characters of UTF-8, not within one. */
static void copy_text(char *out, size_t size, const char *text)
{
	size_t length = strnlen(text, size - 1);

	while (length && (text[length] & 0xc0) == 0x80)
		length--;
	snprintf(out, size, "%.*s", (int)length, text);
}

static void describe(struct version *out, git_commit *commit)
{
	const char *subject = git_commit_summary(commit);

	*out = (struct version){ .time = git_commit_time(commit) };
	git_oid_tostr(out->id, sizeof out->id, git_commit_id(commit));
	memcpy(out->name, out->id, SHORT_ID_LENGTH);
	copy_text(out->subject, sizeof out->subject, subject ? subject : "");
}

int version_of_node(struct version *out, struct repo *repo, uint32_t node, struct error *err)
{
	const git_oid *id = &repo->graph.nodes.items[node].id;
	git_commit *commit;

	if (git_commit_lookup(&commit, repo->git, id) < 0)
		return fail_object(err, repo, "commit", git_oid_tostr_s(id));
	describe(out, commit);
	git_commit_free(commit);
	return 0;
}

static int fail_revision(struct error *err, struct repo *repo, const char *revision, int code)
{
	const git_error *cause = git_error_last();

	if (code == GIT_ERROR && cause &&
	    (cause->klass == GIT_ERROR_OS || cause->klass == GIT_ERROR_ZLIB ||
	     cause->klass == GIT_ERROR_ODB || cause->klass == GIT_ERROR_OBJECT))
		return fail_object(err, repo, "revision", revision);
	if (git_repository_head_unborn(repo->git) == 1 && text_starts_with(revision, "HEAD"))
		return fail(err, ERR_MISSING, "this branch has no commit yet; make one first");
	if (code == GIT_EAMBIGUOUS && strlen(revision) >= GIT_OID_MINPREFIXLEN)
		return fail(err, ERR_MISSING, "the revision '%s' is ambiguous; give more of its id",
			    revision);
	return fail(err, ERR_MISSING, "unknown revision '%s'; %s", revision,
		    repo_is_shallow(repo)
			    ? "this clone is shallow, so 'git fetch --unshallow' may bring it"
			    : "name a commit, branch or tag that 'git log --all' shows");
}

int repo_resolve(struct version *out, struct repo *repo, const char *revision, struct error *err)
{
	git_object *named = NULL, *commit = NULL;
	int code = git_revparse_single(&named, repo->git, revision), rc = 0;

	if (code < 0) {
		rc = fail_revision(err, repo, revision, code);
	} else if (git_object_peel(&commit, named, GIT_OBJECT_COMMIT) < 0) {
		rc = fail(err, ERR_MISSING, "'%s' is not a commit", revision);
	} else {
		describe(out, (git_commit *)commit);
		if (!text_starts_with(out->id, revision))
			copy_text(out->name, sizeof out->name, revision);
	}
	git_object_free(commit);
	git_object_free(named);
	return rc;
}

int repo_find(struct version *out, struct repo *repo, const char *revision, struct error *err)
{
	if (repo_resolve(out, repo, revision, err) == 0)
		return 1;
	return err->kind == ERR_MISSING ? 0 : -1;
}

int repo_work_version(struct version *out, struct repo *repo, struct error *err)
{
	if (repo_resolve(out, repo, "HEAD", err) < 0)
		return -1;
	if (repo->work_tree) {
		out->is_work_tree = true;
		out->time = time(NULL);
		copy_text(out->name, sizeof out->name, "work");
		copy_text(out->subject, sizeof out->subject, "The working tree");
	}
	return 0;
}

/* Of several tags on one commit, the highest version number names it. */
static void add_tag(struct repo *repo, const char *name, const git_oid *commit)
{
	uint32_t node = graph_node(repo, commit), *index = index_map_slot(&repo->tag_of_node, node);
	struct tag tag = { arena_strdup(&repo->arena, name), node };

	if (*index == NO_INDEX) {
		*index = (uint32_t)repo->tags.count;
		VEC_PUSH(repo->tags, tag);
	} else if (text_compare_versions(name, repo->tags.items[*index].name) > 0) {
		repo->tags.items[*index] = tag;
	}
}

int tags_read(struct repo *repo, struct error *err)
{
	git_reference_iterator *tags;
	git_reference *tag;

	if (repo->tags_read)
		return 0;
	if (git_reference_iterator_glob_new(&tags, repo->git, "refs/tags/*") < 0)
		return fail(err, ERR_IO, "cannot list the tags: %s", git_reason());
	while (git_reference_next(&tag, tags) == 0) {
		git_object *commit;

		/* A tag can also name a tree or a blob, which is no version. */
		if (git_reference_peel(&commit, tag, GIT_OBJECT_COMMIT) == 0) {
			add_tag(repo, git_reference_shorthand(tag), git_object_id(commit));
			git_object_free(commit);
		}
		git_reference_free(tag);
	}
	git_reference_iterator_free(tags);
	repo->tags_read = true;
	return 0;
}

bool repo_name_by_tag(struct version *version, struct repo *repo)
{
	struct error ignored; /* the version keeps the name that it has */
	uint32_t node;

	if (tags_read(repo, &ignored) < 0 ||
	    graph_node_named(&node, repo, version->id, &ignored) < 0)
		return false;

	uint32_t tag = index_map_get(&repo->tag_of_node, node);

	if (tag != NO_INDEX)
		copy_text(version->name, sizeof version->name, repo->tags.items[tag].name);
	return tag != NO_INDEX;
}

static int list_nodes(struct version_list *out, struct repo *repo, const uint32_t *nodes,
		      size_t count, struct arena *arena, struct error *err)
{
	out->items = arena_array(arena, count, sizeof *out->items);
	out->count = count;
	for (size_t i = 0; i < count; i++) {
		if (version_of_node(&out->items[i], repo, nodes[i], err) < 0)
			return -1;
		repo_name_by_tag(&out->items[i], repo);
	}
	return 0;
}

int repo_tags(struct version_list *out, struct repo *repo, size_t limit, struct arena *arena,
	      struct error *err)
{
	if (tags_read(repo, err) < 0)
		return -1;

	size_t count = repo->tags.count, shown = MIN(count, limit);
	uint32_t *nodes = arena_array(arena, count, sizeof *nodes);

	for (size_t i = 0; i < count; i++)
		nodes[i] = repo->tags.items[i].node;
	if (graph_sort(repo, nodes, count, err) < 0)
		return -1;
	out->has_older = shown < count;
	return list_nodes(out, repo, nodes + count - shown, shown, arena, err);
}

int repo_commits(struct version_list *out, struct repo *repo, size_t limit, struct arena *arena,
		 struct error *err)
{
	VEC(uint32_t) newest_first = { 0 };
	struct version head;
	uint32_t node;

	if (repo_resolve(&head, repo, "HEAD", err) < 0 ||
	    graph_node_named(&node, repo, head.id, err) < 0)
		return -1;
	for (; node != NO_INDEX && newest_first.count < limit; node = graph_parent(repo, node, 0)) {
		if (graph_load(repo, node, err) < 0) {
			free(newest_first.items);
			return -1;
		}
		VEC_PUSH(newest_first, node);
	}

	size_t count = newest_first.count;
	uint32_t *nodes = arena_array(arena, count, sizeof *nodes);

	for (size_t i = 0; i < count; i++)
		nodes[i] = newest_first.items[count - 1 - i];
	free(newest_first.items);
	out->has_older = node != NO_INDEX;
	return list_nodes(out, repo, nodes, count, arena, err);
}
