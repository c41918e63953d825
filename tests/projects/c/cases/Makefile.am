TESTS = area.case skipped.case volume.case
TEST_EXTENSIONS = .case
CASE_LOG_COMPILER = ../checker
