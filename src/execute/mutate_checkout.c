/* Changes files in the temporary checkout where mutants are planted. */
#include "config.h"

#include "mutate.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { COPY_LIMIT_BYTES = 1 << 30, PERMISSIONS = 0777 };

static int fail_writing(struct error *err, const char *path)
{
	return fail(err, ERR_IO, "cannot write %s: %s", path, strerror(errno));
}

static int set_date(const char *path, struct timespec date, struct error *err)
{
	const struct timespec dates[] = { date, date };

	return utimensat(AT_FDCWD, path, dates, 0) < 0 ? fail_writing(err, path) : 0;
}

static int copy_link(const char *from, const char *to, struct error *err)
{
	char target[PATH_MAX] = "";

	if (readlink(from, target, sizeof target - 1) < 0 || symlink(target, to) < 0)
		return fail_writing(err, to);
	return 0;
}

/* Passes over what is neither a file nor a link, such as a submodule. */
static int copy_file(const char *from, const char *to, struct arena *arena, struct error *err)
{
	struct buffer text = { 0 };
	struct stat info;

	if (lstat(from, &info) < 0 || !(S_ISREG(info.st_mode) || S_ISLNK(info.st_mode)))
		return 0;
	if (folder_make(arena_strndup(arena, to, (size_t)(path_basename(to) - to) - 1), err) < 0)
		return -1;
	/* A link in its place must not be written through, and a folder must make way. */
	if (unlink(to) < 0 && errno != ENOENT)
		folder_remove(to);
	if (S_ISLNK(info.st_mode))
		return copy_link(from, to, err);

	int rc = file_read(&text, from, COPY_LIMIT_BYTES, err);

	if (rc == 0)
		rc = file_write(to, buffer_text(&text), text.length, err);
	if (rc == 0 && chmod(to, info.st_mode & PERMISSIONS) < 0)
		rc = fail_writing(err, to);
	/* An object file that is not ignored must not look newer than its source. */
	if (rc == 0 && strlen(buffer_text(&text)) < text.length)
		rc = set_date(to, info.st_mtim, err);
	buffer_release(&text);
	return rc;
}

int checkout_add_uncommitted(const char *top, struct repo *repo, const struct version *work,
			     struct arena *arena, struct error *err)
{
	const char *work_tree = repo_work_tree(repo);
	struct change_list changes;
	struct version head;

	if (repo_resolve(&head, repo, work->id, err) < 0 ||
	    repo_changes(&changes, repo, &head, work, arena, err) < 0)
		return -1;
	for (size_t i = 0; i < changes.count; i++)
		if (changes.items[i].old.path)
			unlink(arena_format(arena, "%s/%s", top, changes.items[i].old.path));
	for (size_t i = 0; i < changes.count; i++) {
		const char *path = changes.items[i].new.path;

		/* A copied build folder would go on building the user's own files. */
		if (path && (changes.items[i].old.path || !path_is_built(work_tree, path, arena)) &&
		    copy_file(arena_format(arena, "%s/%s", work_tree, path),
			      arena_format(arena, "%s/%s", top, path), arena, err) < 0)
			return -1;
	}
	return 0;
}

int checkout_rewrite(const char *path, const char *text, size_t length, bool by_seconds,
		     struct error *err)
{
	struct timespec date;
	struct stat before;

	if (lstat(path, &before) < 0 || unlink(path) < 0)
		return fail_writing(err, path);
	if (file_write(path, text, length, err) < 0)
		return -1;
	if (chmod(path, before.st_mode & PERMISSIONS) < 0)
		return fail_writing(err, path);
	/* The kernel's own stamp is coarser, and may equal that of what was just built. */
	clock_gettime(CLOCK_REALTIME, &date);
	if (!before.st_mtim.tv_nsec) /* The file system keeps only whole seconds. */
		date = (struct timespec){ .tv_sec = MAX(date.tv_sec, before.st_mtim.tv_sec) + 1 };
	else if (by_seconds)
		date.tv_sec = MAX(date.tv_sec, before.st_mtim.tv_sec + 1);
	return set_date(path, date, err);
}
