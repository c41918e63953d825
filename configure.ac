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

PKG_CHECK_MODULES([LIBRARIES],
	[ncursesw sqlite3 >= 3.37 libgit2 >= 1.5 tree-sitter expat jansson zlib libxxhash >= 0.8 libmd])
# Only "make check" needs cmocka, which may be installed after configuring.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [CMOCKA_LIBS=-lcmocka])
AC_SEARCH_LIBS([csv_init], [csv], [], [AC_MSG_ERROR([libcsv is missing])])
AC_SEARCH_LIBS([pow], [m])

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
