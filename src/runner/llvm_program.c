/* Finds LLVM's sections in a program, and the counters in a raw profile of LLVM 14 to 22. */
#include "config.h"

#include "counters.h"

#include <string.h>

#define PROFILE_MAGIC UINT64_C(0xff6c70726f667281)
#define DAMAGED "the profile is damaged or cut off"

enum { SECTION_HEADER_BYTES = 64, NOTE_HEADER_BYTES = 16 };

static struct bytes bytes_from(struct bytes whole, uint64_t offset)
{
	bytes_take(&whole, offset);
	return whole;
}

static bool bytes_start_with(struct bytes whole, const char *start, size_t length)
{
	return whole.left >= length && memcmp(whole.at, start, length) == 0;
}

static struct bytes section_at(struct bytes file, struct bytes headers, size_t index)
{
	struct bytes place = bytes_from(headers, index * SECTION_HEADER_BYTES + 24);
	struct bytes rest = bytes_from(file, bytes_u64(&place));

	return bytes_take(&rest, bytes_u64(&place));
}

static struct bytes section_named(struct bytes file, const char *name)
{
	struct bytes place = bytes_from(file, 40), counts = bytes_from(file, 60);
	struct bytes headers = bytes_from(file, bytes_u64(&place));
	size_t count = bytes_number(&counts, 2);
	struct bytes names = section_at(file, headers, bytes_number(&counts, 2));

	for (size_t i = 0; i < count; i++) {
		struct bytes header = bytes_from(headers, i * SECTION_HEADER_BYTES);

		if (bytes_start_with(bytes_from(names, bytes_u32(&header)), name, strlen(name) + 1))
			return section_at(file, headers, i);
	}
	return (struct bytes){ 0 };
}

bool llvm_program_read(struct llvm_program *out, struct bytes file)
{
	if (!bytes_start_with(file, "\177ELF\2\1", 6))
		return false;
	*out = (struct llvm_program){
		.names = section_named(file, "__llvm_prf_names"),
		.build_id =
			bytes_from(section_named(file, ".note.gnu.build-id"), NOTE_HEADER_BYTES),
		.files = section_named(file, "__llvm_covmap"),
		.functions = section_named(file, "__llvm_covfun"),
	};
	return out->names.left && out->files.left;
}

/* The version's upper half has flags for other kinds of counter, so those are unknown too. */
bool llvm_profile_is_known(struct bytes file)
{
	uint64_t magic = bytes_u64(&file), version = bytes_u64(&file);

	return magic == PROFILE_MAGIC && version >= 8 && version <= 10;
}

static struct bytes take_array(struct bytes *in, uint64_t count, size_t size)
{
	return bytes_take(in, count > in->left ? UINT64_MAX : count * size);
}

int llvm_profile_read(struct llvm_profile *out, struct bytes file, struct error *err)
{
	if (!llvm_profile_is_known(file))
		return fail(err, ERR_FORMAT, DAMAGED);
	bytes_u64(&file);

	/* Version 9 adds the bitmaps of MC/DC, and 10 the tables of virtual functions. */
	uint64_t version = bytes_u64(&file), id_bytes = bytes_u64(&file);
	uint64_t record_count = bytes_u64(&file), before_counters = bytes_u64(&file);
	uint64_t counter_count = bytes_u64(&file), after_counters = bytes_u64(&file);
	uint64_t bitmap_bytes = version >= 9 ? bytes_u64(&file) : 0;
	uint64_t after_bitmaps = version >= 9 ? bytes_u64(&file) : 0;
	uint64_t name_bytes = bytes_u64(&file);

	out->counters_distance = bytes_u64(&file);
	take_array(&file, version == 8 ? 2 : version == 9 ? 3 : 5, sizeof(uint64_t));

	struct bytes ids = bytes_take(&file, id_bytes);

	out->build_id = bytes_take(&ids, bytes_u64(&ids));
	out->record_bytes = version >= 9 ? 64 : 48;
	out->records = take_array(&file, record_count, out->record_bytes);
	bytes_take(&file, before_counters);
	out->counters = take_array(&file, counter_count, sizeof(uint64_t));
	bytes_take(&file, after_counters + bitmap_bytes + after_bitmaps);
	out->names = bytes_take(&file, name_bytes);
	return file.has_failed ? fail(err, ERR_FORMAT, DAMAGED) : 0;
}

static bool has_run(struct bytes counters)
{
	while (counters.left)
		if (bytes_u64(&counters))
			return true;
	return false;
}

int llvm_profile_next(struct llvm_function_run *out, struct llvm_profile *profile,
		      struct error *err)
{
	while (profile->records.left) {
		struct bytes record = bytes_take(&profile->records, profile->record_bytes);
		struct bytes count = bytes_from(record, profile->record_bytes == 48 ? 40 : 48);

		out->name_hash = bytes_u64(&record);
		out->structure_hash = bytes_u64(&record);

		/* A record points at its counters by their distance from itself. */
		struct bytes rest = bytes_from(profile->counters,
					       bytes_u64(&record) - profile->counters_distance);

		profile->counters_distance -= profile->record_bytes;
		out->counters = take_array(&rest, bytes_u32(&count), sizeof(uint64_t));
		if (rest.has_failed)
			return fail(err, ERR_FORMAT, DAMAGED);
		if (has_run(out->counters))
			return 1;
	}
	return 0;
}
