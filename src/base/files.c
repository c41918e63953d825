/* Reads, writes and lists files. */
#include "config.h"

#include "sooner/base.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int fail_on(struct error *err, const char *verb, const char *path)
{
	return fail(err, errno == ENOENT ? ERR_MISSING : ERR_IO, "cannot %s %s: %s", verb, path,
		    strerror(errno));
}

int file_read(struct buffer *out, const char *path, size_t limit_bytes, struct error *err)
{
	FILE *file = fopen(path, "rbe");
	char chunk[16384];
	size_t length;
	int rc = 0;

	if (!file)
		return fail_on(err, "read", path);
	buffer_truncate(out, 0);
	do {
		length = fread(chunk, 1, sizeof chunk, file);
		buffer_add(out, chunk, length);
	} while (length == sizeof chunk && out->length <= limit_bytes);
	if (ferror(file))
		rc = fail_on(err, "read", path);
	else if (out->length > limit_bytes)
		rc = fail(err, ERR_FORMAT, "%s is over the limit of %zu bytes", path, limit_bytes);
	fclose(file);
	return rc;
}

int file_write(const char *path, const void *bytes, size_t length, struct error *err)
{
	FILE *file = fopen(path, "wbe");

	if (!file)
		return fail_on(err, "write", path);

	bool written = length == 0 || fwrite(bytes, 1, length, file) == length;

	return fclose(file) == 0 && written ? 0 : fail_on(err, "write", path);
}

bool file_exists(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 && !S_ISDIR(info.st_mode);
}

bool folder_exists(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

int folder_make(const char *path, struct error *err)
{
	char *partial = xformat("%s/", path);
	int rc = 0;

	for (char *slash = strchr(partial + 1, '/'); slash && rc == 0;
	     slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(partial, 0777) < 0 && !folder_exists(partial))
			rc = fail_on(err, "make the folder", partial);
		*slash = '/';
	}
	free(partial);
	return rc;
}

static int is_child(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
	return text_compare_versions((*a)->d_name, (*b)->d_name);
}

int folder_list(struct names *out, const char *path, struct error *err)
{
	struct dirent **entries;
	int count = scandir(path, &entries, is_child, compare_entries), rc = 0;

	if (count < 0)
		return fail_on(err, "list", path);
	for (int i = 0; i < count; i++) {
		char *child = xformat("%s%s%s", path, text_ends_with(path, "/") ? "" : "/",
				      entries[i]->d_name);
		struct stat info;

		if (rc == 0 && lstat(child, &info) == 0 && S_ISDIR(info.st_mode))
			rc = folder_list(out, child, err);
		else if (stat(child, &info) == 0 && S_ISREG(info.st_mode))
			names_add(out, child);
		free(child);
		free(entries[i]);
	}
	free(entries);
	return rc;
}

const char *path_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
