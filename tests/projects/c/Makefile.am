SUBDIRS = . cases
check_PROGRAMS = checker
checker_SOURCES = check.c shapes.c
