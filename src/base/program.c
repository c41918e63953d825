/* What the running program asks of the system: its own file, its data, and a quick heap. */
#include "config.h"

#include "sooner/base.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif
#if HAVE_MACH_O_DYLD_H
#include <mach-o/dyld.h>
#endif

static struct {
	char path[PATH_MAX]; /* with links resolved; empty if the system does not tell */
	uint64_t stamp;
} program;

static void find_once(void)
{
	char named[PATH_MAX] = "/proc/self/exe";
	struct stat info;

#if HAVE_MACH_O_DYLD_H
	_NSGetExecutablePath(named, &(uint32_t){ sizeof named });
#endif
	if (!realpath(named, program.path))
		*program.path = '\0';
	/* A program that cannot tell its build from another shares its cache with none. */
	if (stat(named, &info) == 0)
		program.stamp = hash_combine((uint64_t)info.st_size, (uint64_t)info.st_mtime);
	else
		program.stamp = hash_combine((uint64_t)getpid(), (uint64_t)time(NULL));
}

/* Only once, since an upgrade can replace the file while the program runs. */
static void find_program(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_once);
}

char *share_path(const char *relative)
{
	/* A build folder, the unit tests in one, then an installation that was moved. */
	static const char *const places[] = { "share", "../../share", "../share/sooner" };
	const char *path = program.path;
	char *found = NULL;

	find_program();

	int folder_length = (int)(path_basename(path) - path);

	for (size_t i = 0; *path && !found && i < COUNT_OF(places); i++) {
		char *marker = xformat("%.*s%s/languages", folder_length, path, places[i]);

		if (folder_exists(marker))
			found = xformat("%.*s%s/%s", folder_length, path, places[i], relative);
		free(marker);
	}
	return found ? found : xformat("%s/%s", PKGDATADIR, relative);
}

uint64_t program_stamp(void)
{
	find_program();
	return hash_combine(hash_text(PACKAGE_VERSION), program.stamp);
}

/*
 * Page faults would take a quarter of a short command's time. So glibc is told to keep what is
 * freed, and Linux to back the start of the heap with huge pages.
 */
void program_prepare_heap(void)
{
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
	enum { HUGE_PAGE = 2 << 20, HEAP_START = 28 << 20 };
	void *start;

	/* Another allocator, such as a sanitizer's, refuses this and would gain nothing. */
	if (mallopt(M_MMAP_THRESHOLD, HEAP_START + 2 * HUGE_PAGE) != 1)
		return;
	mallopt(M_TRIM_THRESHOLD, 2 * HEAP_START);
	if (posix_memalign(&start, HUGE_PAGE, HEAP_START) == 0) {
		madvise(start, HEAP_START, MADV_HUGEPAGE);
		free(start);
	}
#endif
}
