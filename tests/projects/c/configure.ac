AC_INIT([shapes], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_CONFIG_FILES([Makefile cases/Makefile])
AC_OUTPUT
