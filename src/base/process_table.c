/*
 * Finds the descendants of child processes, and how much memory they hold. POSIX has no list of
 * processes: macOS has libproc, Linux has /proc, and on other systems the list is empty.
 */
#include "config.h"

#include "sooner/process.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

typedef VEC(pid_t) process_ids;

#if HAVE_PROC_LISTALLPIDS

#include <libproc.h>

enum { MAXRSS_UNIT_BYTES = 1 };

static process_ids list_processes(void)
{
	process_ids all = { 0 };

	/* A list that fills its room may have been cut short. */
	while (all.count == all.capacity) {
		VEC_RESERVE(all, all.capacity + 1024);

		int count = proc_listallpids(all.items, (int)(all.capacity * sizeof *all.items));

		all.count = (size_t)MAX(count, 0);
	}
	return all;
}

static pid_t parent_of(pid_t id)
{
	struct proc_bsdshortinfo info = { 0 };

	proc_pidinfo(id, PROC_PIDT_SHORTBSDINFO, 0, &info, sizeof info);
	return (pid_t)info.pbsi_ppid;
}

/* Unlike the resident size, the footprint includes the pages that macOS has compressed. */
static size_t bytes_held(pid_t id)
{
	struct rusage_info_v0 info = { 0 };

	proc_pid_rusage(id, RUSAGE_INFO_V0, (rusage_info_t *)&info);
	return (size_t)info.ri_phys_footprint;
}

#else

#include <dirent.h>
#include <stdio.h>
#include <string.h>

enum { MAXRSS_UNIT_BYTES = 1024 };

/* Fields of /proc/PID/stat, counted from the one after the program's name. */
enum { FIELD_PARENT = 1, FIELD_RESIDENT_PAGES = 21 };

static process_ids list_processes(void)
{
	process_ids all = { 0 };
	DIR *folder = opendir("/proc");

	if (!folder)
		return all;
	for (const struct dirent *entry; (entry = readdir(folder));)
		VEC_PUSH(all, (pid_t)strtol(entry->d_name, NULL, 10));
	closedir(folder);
	return all;
}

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

static pid_t parent_of(pid_t id)
{
	return (pid_t)stat_field(id, FIELD_PARENT);
}

static size_t bytes_held(pid_t id)
{
	return (size_t)stat_field(id, FIELD_RESIDENT_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

#endif

/* Either list has entries of 0, which getsid would take for this process. */
static pid_t session_of(pid_t id)
{
	return id > 0 ? getsid(id) : -1;
}

void process_kill_session(pid_t leader)
{
	kill(-leader, SIGKILL);

	process_ids all = list_processes();

	for (size_t i = 0; i < all.count; i++)
		if (session_of(all.items[i]) == leader)
			kill(all.items[i], SIGKILL);
	free(all.items);
}

struct process_size process_largest(void)
{
	struct process_size largest = { 0 };
	struct index_map is_ours = { 0 }; /* by session */
	process_ids all = list_processes();

	for (size_t i = 0; i < all.count; i++) {
		pid_t id = all.items[i], leader = session_of(id);

		if (leader <= 0)
			continue;

		uint32_t *ours = index_map_slot(&is_ours, (uint64_t)leader);

		if (*ours == NO_INDEX)
			*ours = parent_of(leader) == getpid();

		size_t bytes = *ours ? bytes_held(id) : 0;

		if (bytes > largest.bytes)
			largest = (struct process_size){ id, bytes };
	}
	free(all.items);
	index_map_release(&is_ours);
	return largest;
}

size_t process_peak_bytes(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_CHILDREN, &usage);
	return (size_t)usage.ru_maxrss * MAXRSS_UNIT_BYTES;
}
