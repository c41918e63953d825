/*
 * Temporary folders. Their maker holds a lock on each, which the system drops however the process
 * ends. So a folder that can be locked was left behind, and may be removed.
 */
#include "config.h"

#include "sooner/base.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_OPEN_FOLDERS = 32 };

struct held_folder {
	struct held_folder *next;
	char *path;
	int lock;
};

static pthread_mutex_t held_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct held_folder *held_folders;

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
	(void)info, (void)type, (void)place;
	remove(path);
	return 0;
}

static int allow_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
	(void)info, (void)place;
	if (type == FTW_D || type == FTW_DNR)
		chmod(path, S_IRWXU);
	return 0;
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	/* Some tools leave read-only folders, such as Go's cache of modules. */
	if (nftw(path, allow_entry, MOST_OPEN_FOLDERS, FTW_PHYS) == 0)
		nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static int open_folder(const char *path)
{
	return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_if_abandoned(const char *path)
{
	int lock = open_folder(path);
	struct stat info;

	if (lock < 0)
		return;
	if (fstat(lock, &info) == 0 && info.st_uid == geteuid() &&
	    flock(lock, LOCK_EX | LOCK_NB) == 0)
		remove_tree(path);
	close(lock);
}

static void remove_abandoned(const char *parent, const char *prefix)
{
	DIR *folder = opendir(parent);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (!text_starts_with(entry->d_name, prefix))
			continue;

		char *path = xformat("%s/%s", parent, entry->d_name);

		remove_if_abandoned(path);
		free(path);
	}
	closedir(folder);
}

/* False if another sooner removed the new folder before it was locked. */
static bool hold(const char *path)
{
	int lock = open_folder(path);

	if (lock < 0)
		return errno != ENOENT;
	/* Where locks do not work, nobody else gets one either. */
	flock(lock, LOCK_EX);
	if (!folder_exists(path)) {
		close(lock);
		return false;
	}

	struct held_folder *held = xcalloc(1, sizeof *held);

	pthread_mutex_lock(&held_mutex);
	*held = (struct held_folder){ held_folders, xstrdup(path), lock };
	held_folders = held;
	pthread_mutex_unlock(&held_mutex);
	return true;
}

static void let_go(const char *path)
{
	struct held_folder **link = &held_folders;

	pthread_mutex_lock(&held_mutex);
	while (*link && strcmp((*link)->path, path) != 0)
		link = &(*link)->next;

	struct held_folder *held = *link;

	if (held) {
		*link = held->next;
		close(held->lock);
		free(held->path);
		free(held);
	}
	pthread_mutex_unlock(&held_mutex);
}

/* It stands for the host, since a lock on a network folder may not be seen from another. */
static char *name_prefix(void)
{
	char host[256] = "";

	gethostname(host, sizeof host - 1);
	return xformat("sooner-%08x-", (unsigned)hash_text(host));
}

int folder_make_temporary(char **out, struct error *err)
{
	const char *named = getenv("TMPDIR");
	char *parent = realpath(named && *named ? named : "/tmp", NULL), *prefix = name_prefix();
	int rc = parent ? 0 : -1;

	*out = NULL;
	if (parent)
		remove_abandoned(parent, prefix);
	while (rc == 0 && !*out) {
		char *path = xformat("%s/%sXXXXXX", parent, prefix);

		rc = mkdtemp(path) ? 0 : -1;
		if (rc == 0 && hold(path))
			*out = path;
		else
			free(path);
	}
	if (rc < 0)
		error_set(err, ERR_IO, "cannot make a temporary folder in %s: %s; set TMPDIR",
			  named && *named ? named : "/tmp", strerror(errno));
	free(parent);
	free(prefix);
	return rc;
}

void folder_remove(const char *path)
{
	if (!path)
		return;
	remove_tree(path);
	let_go(path);
}
