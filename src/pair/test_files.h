/* The files of two versions, as far as they tell whether a test is written there. */
#ifndef SOONER_PAIR_TEST_FILES_H
#define SOONER_PAIR_TEST_FILES_H

#include "load.h"

/* One version of a file. source.path is NULL if it does not exist or is no text. */
struct test_file {
	struct file_ref ref;
	struct source_file source;
	struct names names; /* its words and strings, without comments */
};

/* Files that were read, each only once. Start it as {.load = load}. */
struct test_files {
	struct load *load;
	struct index_map by_key;
	VEC(struct test_file *) items;
};

/* ref may be NULL. The file stays valid until test_files_release. */
int test_file_read(const struct test_file **out, struct test_files *files,
		   const struct file_ref *ref, struct error *err);
void test_files_release(struct test_files *files);
/* Whether the file has this identifier or title outside its comments. */
bool test_file_has(const struct test_file *file, const char *text);

/* The file's name without its folders and suffixes. */
const char *path_stem(const char *path, struct arena *arena);
/*
 * Whether a test's name says that it is in this file: by its path, as in pytest, or by its module
 * or class, as in "org.x.FooTest#works". Then *within is the rest of the name, without the file.
 */
bool test_names_file(struct test_name *within, const struct test_name *name, const char *path,
		     struct arena *arena);
/* Adds the stem of each file that a test's name could stand for. */
void test_name_add_stems(struct names *stems, const struct test_name *name, struct arena *arena);

#endif
