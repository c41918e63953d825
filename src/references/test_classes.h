/* The tests and the set-up of each group of marks, with all that it inherits from other files. */
#ifndef SOONER_REFERENCES_TEST_CLASSES_H
#define SOONER_REFERENCES_TEST_CLASSES_H

#include "sooner/references.h"

/* Marks are numbered through all files here. Each file has one more, which stands for its top. */
struct test_classes {
	const struct source_index *index;
	uint32_t *first_mark;	      /* by file */
	struct sparse_matrix members; /* by mark: the marks of its file that are directly in it */
	struct index_map by_name;     /* by a class's name and a place: an index into classes */
	VEC(struct mark_ref) classes;
	struct index_map shared_lists; /* the set-up of folders */
	uint32_t *list_of;	       /* by mark: its set-up plus 2, so that 0 is unknown */
	VEC(struct setup_list) lists;
	VEC(uint32_t) setups;
	/* Of the last call of test_classes_members. */
	VEC(struct mark_ref) lineage;
	VEC(struct class_member {
		struct mark_ref nearest; /* the definition that counts */
		uint32_t flags;		 /* of all definitions of the name */
		bool overrides;
	}) found;
	bool is_case;
	struct index_map found_by_name;
	struct arena arena;
};

void test_classes_init(struct test_classes *classes, const struct source_index *index);
void test_classes_release(struct test_classes *classes);
/* Sets found and is_case for a group; or for the top of a file, whose mark is NO_INDEX. */
void test_classes_members(struct test_classes *classes, struct mark_ref group);
/* The list of all set-up around a group or a test. It may overwrite found. */
uint32_t test_classes_setup(struct test_classes *classes, struct mark_ref mark);

static inline const struct test_mark *mark_at(const struct source_index *index, struct mark_ref ref)
{
	return &index->files[ref.file].index.marks[ref.mark];
}

#endif
