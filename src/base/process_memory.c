/* How much memory the child processes and their descendants hold. */
#include "config.h"

#include "sooner/process.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from the one after the program's name. */
enum { FIELD_PARENT = 1, FIELD_RESIDENT_PAGES = 21 };

/* 0 if the process is gone. */
static long stat_field(pid_t id, int field)
{
	char path[64], line[1024];

	snprintf(path, sizeof path, "/proc/%ld/stat", (long)id);

	FILE *file = fopen(path, "re");

	if (!file)
		return 0;

	const char *at = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;

	fclose(file);
	for (int i = 0; at && i <= field; i++)
		at = strchr(at + 1, ' ');
	return at ? strtol(at, NULL, 10) : 0;
}

struct process_size process_largest(void)
{
	struct process_size largest = { 0 };
	struct index_map is_ours = { 0 }; /* by session */
	DIR *all = opendir("/proc");

	if (!all)
		return largest;
	for (const struct dirent *entry; (entry = readdir(all));) {
		pid_t id = (pid_t)strtol(entry->d_name, NULL, 10), leader = id > 0 ? getsid(id) : 0;

		if (leader <= 0)
			continue;

		uint32_t *ours = index_map_slot(&is_ours, (uint64_t)leader);

		if (*ours == NO_INDEX)
			*ours = stat_field(leader, FIELD_PARENT) == getpid();

		long bytes =
			*ours ? stat_field(id, FIELD_RESIDENT_PAGES) * sysconf(_SC_PAGESIZE) : 0;

		if ((size_t)bytes > largest.bytes)
			largest = (struct process_size){ id, (size_t)bytes };
	}
	closedir(all);
	index_map_release(&is_ours);
	return largest;
}
