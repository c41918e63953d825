# Read after a Makefile of automake's: builds its tests as "make check" would, and names them.
sooner-list: $(check_LIBRARIES) $(check_LTLIBRARIES) $(check_PROGRAMS) $(check_SCRIPTS) $(check_DATA)
	@: $(info sooner-tests: $(TESTS)) $(info sooner-logs: $(TEST_LOGS))
	@: $(info sooner-folders: $(SUBDIRS))

.PHONY: sooner-list
