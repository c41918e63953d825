AC_INIT([sooner], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([include/sooner/base.h])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S

. "$srcdir/build-aux/homebrew.sh"
PKG_CHECK_MODULES([LIBRARIES], [ncursesw >= 6.1 sqlite3 >= 3.37 libgit2 >= 1.5 tree-sitter expat \
	jansson zlib libxxhash >= 0.8 libmd])
# Only "make check" needs cmocka, which may be installed after configuring.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [CMOCKA_LIBS=-lcmocka])
AC_SEARCH_LIBS([csv_init], [csv], [], [AC_MSG_ERROR([libcsv is missing])])
AC_SEARCH_LIBS([pow], [m])
AC_SEARCH_LIBS([iconv_open], [iconv])

# Beyond POSIX.1-2008. glibc, musl and macOS have all of these; .ci/posix/config.h repeats them.
AC_CHECK_FUNCS([flock getloadavg memmem posix_spawn_file_actions_addchdir_np strcasestr strsep
	timegm vasprintf], [], [AC_MSG_ERROR([the C library lacks $ac_func])])
AC_CHECK_DECLS([FNM_LEADING_DIR, NSIG, POSIX_SPAWN_SETSID], [],
	[AC_MSG_ERROR([the C library lacks this constant])],
	[[#include <fnmatch.h>
	#include <signal.h>
	#include <spawn.h>]])
# The code has another way for each of these.
AC_CHECK_FUNCS([pipe2 proc_listallpids pthread_condattr_setclock])
AC_CHECK_HEADERS([mach-o/dyld.h])
AC_CHECK_DECLS([environ], [], [], [[#include <unistd.h>]])
AC_CHECK_MEMBER([struct stat.st_mtim], [],
	[AC_DEFINE([st_mtim], [st_mtimespec], [The name that macOS has for this member.])])

# Each library that is loaded without need slows every start.
AC_MSG_CHECKING([whether the linker takes --as-needed])
given_LDFLAGS=$LDFLAGS
LDFLAGS="$LDFLAGS -Wl,--as-needed"
AC_LINK_IFELSE([AC_LANG_PROGRAM], [AC_SUBST([AS_NEEDED], [-Wl,--as-needed]) AC_MSG_RESULT([yes])],
	[AC_MSG_RESULT([no])])
LDFLAGS=$given_LDFLAGS

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])
AC_ARG_ENABLE([sanitizers],
	[AS_HELP_STRING([--enable-sanitizers@<:@=LIST@:>@],
		[build with -fsanitize=LIST (default: address,undefined)])],
	[], [enable_sanitizers=no])
AS_IF([test "$enable_sanitizers" = yes], [enable_sanitizers=address,undefined])
AC_SUBST([SANITIZER_LIST], [$enable_sanitizers])
AM_CONDITIONAL([SANITIZERS], [test "$enable_sanitizers" != no])
AC_ARG_VAR([GRAMMARS], [the libgrammars.a of another build, to link in place of compiling one])
AM_CONDITIONAL([BUILD_GRAMMARS], [test -z "$GRAMMARS"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
