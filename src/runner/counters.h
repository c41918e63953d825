/*
 * Readers of what compilers write for coverage: once for a program, which lines each counter stands
 * for, and for each test the counters. They trust none of the bytes, and know nothing of files.
 */
#ifndef RUNNER_COUNTERS_H
#define RUNNER_COUNTERS_H

#include "sooner/facts.h"

/* Bytes that are yet to be read. Reading past their end gives zeros, and sets has_failed. */
struct bytes {
	const uint8_t *at;
	size_t left;
	bool has_failed;
};

static inline struct bytes bytes_of(const void *data, size_t length)
{
	return (struct bytes){ .at = data, .left = length };
}

static inline struct bytes bytes_take(struct bytes *in, uint64_t length)
{
	if (in->has_failed || length > in->left) {
		*in = (struct bytes){ .has_failed = true };
		return *in;
	}

	struct bytes taken = bytes_of(in->at, (size_t)length);

	if (length) {
		in->at += length;
		in->left -= length;
	}
	return taken;
}

/* A little-endian number of so many bytes. */
static inline uint64_t bytes_number(struct bytes *in, size_t size)
{
	struct bytes taken = bytes_take(in, size);
	uint64_t number = 0;

	for (size_t i = 0; i < taken.left; i++)
		number |= (uint64_t)taken.at[i] << 8 * i;
	return number;
}

static inline uint32_t bytes_u32(struct bytes *in)
{
	return (uint32_t)bytes_number(in, sizeof(uint32_t));
}

static inline uint64_t bytes_u64(struct bytes *in)
{
	return bytes_number(in, sizeof(uint64_t));
}

struct line_range {
	const char *path;
	uint32_t first, last; /* from 1 to LINE_LIMIT */
};

struct line_ranges {
	struct line_range *items;
	size_t count, capacity;
};

struct source_finder {
	/*
	 * The path of a source file, which must outlive what is read, and is the same pointer for
	 * the same file. NULL for a file whose lines are not wanted. folder is "" if it is unknown.
	 */
	const char *(*find)(void *data, const char *folder, const char *name);
	void *data;
};

/* gcov: an object's notes (.gcno), and its counters (.gcda). */

struct gcov_notes;

/* Both look at the head of either file. Only files of a known version can be read here. */
bool gcov_version_is_known(struct bytes file);
/* The same for notes and counters of one compilation. */
uint32_t gcov_stamp(struct bytes file);
/* *out lives in the arena. */
int gcov_notes_read(const struct gcov_notes **out, struct bytes file, struct source_finder finder,
		    struct arena *arena, struct error *err);
/* Adds the lines that ran. */
int gcov_counters_read(struct line_ranges *out, const struct gcov_notes *notes, struct bytes file,
		       struct error *err);

/* LLVM: the coverage mapping inside a program, and the raw profile that the program writes. */

/* The sections of a program or shared library. The first two also stand in its profiles. */
struct llvm_program {
	struct bytes names, build_id;
	struct bytes files, functions;
};

/* false unless it is a 64-bit little-endian ELF file with a coverage mapping. */
bool llvm_program_read(struct llvm_program *out, struct bytes file);

struct llvm_profile {
	struct bytes names, build_id; /* the id may be empty */
	struct bytes records, counters;
	size_t record_bytes;
	uint64_t counters_distance; /* in the program's memory, from the next record */
};

struct llvm_function_run {
	uint64_t name_hash, structure_hash;
	struct bytes counters;
};

bool llvm_profile_is_known(struct bytes file);
int llvm_profile_read(struct llvm_profile *out, struct bytes file, struct error *err);
/* Takes the profile's next function that ran. Returns 1, or 0 at the end. */
int llvm_profile_next(struct llvm_function_run *out, struct llvm_profile *profile,
		      struct error *err);

struct llvm_mapping;

bool llvm_mapping_is_known(const struct llvm_program *program);
int llvm_mapping_read(struct llvm_mapping **out, const struct llvm_program *program,
		      struct source_finder finder, struct error *err);
void llvm_mapping_free(struct llvm_mapping *mapping);
/* Adds the lines that ran. */
int llvm_counters_read(struct line_ranges *out, const struct llvm_mapping *mapping,
		       struct llvm_profile profile, struct error *err);

#endif
