/*
 * Takes the place of config.h for the linter, so that the C library declares only POSIX.1-2008 and
 * what configure.ac insists on. Any other function is then an error here, not first on a Mac.
 */
// NOLINTBEGIN
#ifndef POSIX_CONFIG_H
#define POSIX_CONFIG_H

#undef _DEFAULT_SOURCE
#undef _GNU_SOURCE
#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700

#define PACKAGE_STRING "sooner 0"
#define PACKAGE_VERSION "0"
#define PKGDATADIR ""

#include <spawn.h>
#include <stdarg.h>
#include <time.h>

#define FNM_LEADING_DIR 8
#define NSIG 65
#define POSIX_SPAWN_SETSID 128

int getloadavg(double *, int);
void *memmem(const void *, size_t, const void *, size_t);
int posix_spawn_file_actions_addchdir_np(posix_spawn_file_actions_t *, const char *);
char *strcasestr(const char *, const char *);
char *strsep(char **, const char *);
time_t timegm(struct tm *);
int vasprintf(char **, const char *, va_list);

#endif
// NOLINTEND
