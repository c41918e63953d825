/*
 * The packed forms of bulk data. Numbers are unsigned LEB128, fixed-width words are little-endian,
 * and where NO_INDEX can occur a number is stored plus one, so that it becomes 0.
 */
#include "config.h"

#include "internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 8 };

/*
 * A packed test run starts with one number: these flags in its low bits, and above them the
 * difference between its alias id and the previous run's.
 */
enum { RUN_VERDICT = 3, RUN_FLAKY = 4, RUN_MICROSECONDS = 8, RUN_DOUBLE = 16, RUN_FLAG_BITS = 5 };

/* Reads a blob. After meeting damage it yields only zeros, so callers check once, at the end. */
struct blob_reader {
	const uint8_t *at, *end;
	bool bad;
};

static void put_number(struct buffer *out, uint64_t number)
{
	uint8_t bytes[10];
	size_t length = 0;

	for (; number >= 0x80; number >>= 7)
		bytes[length++] = (uint8_t)(number | 0x80);
	bytes[length++] = (uint8_t)number;
	buffer_add(out, bytes, length);
}

static void put_word(struct buffer *out, uint64_t word, size_t length)
{
	uint8_t bytes[WORD_BYTES];

	for (size_t i = 0; i < WORD_BYTES; i++)
		bytes[i] = (uint8_t)(word >> 8 * i);
	buffer_add(out, bytes, length);
}

static size_t remaining(const struct blob_reader *in)
{
	return (size_t)(in->end - in->at);
}

static uint64_t spoil(struct blob_reader *in)
{
	in->bad = true;
	in->at = in->end;
	return 0;
}

static inline uint64_t take_number(struct blob_reader *in, uint64_t most)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
		uint8_t byte = *in->at++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number <= most ? number : spoil(in);
	}
	return spoil(in);
}

/*
 * Reads a count of items. Each item takes a byte or more, so a count above the bytes left is
 * damage, and cannot cause a huge allocation.
 */
static size_t take_count(struct blob_reader *in)
{
	return take_number(in, remaining(in));
}

static inline uint64_t take_word(struct blob_reader *in, size_t length)
{
	uint64_t word = 0;

	if (remaining(in) < length)
		return spoil(in);
	for (size_t i = 0; i < length; i++)
		word |= (uint64_t)in->at[i] << 8 * i;
	in->at += length;
	return word;
}

static uint32_t known_id(struct blob_reader *in, const struct store *store, uint64_t id)
{
	return (uint32_t)(id < store->id_count && store->test_of[id] != NO_INDEX ? id : spoil(in));
}

struct blob column_blob(sqlite3_stmt *rows, int column)
{
	const uint8_t *bytes = sqlite3_column_blob(rows, column);

	return (struct blob){ bytes, (size_t)sqlite3_column_bytes(rows, column) };
}

void blob_seal(struct buffer *out)
{
	put_word(out, hash_bytes(buffer_text(out), out->length, 0), WORD_BYTES);
}

bool blob_unseal(struct blob *blob)
{
	if (blob->length < WORD_BYTES)
		return false;

	struct blob_reader seal = { .at = blob->bytes + blob->length - WORD_BYTES,
				    .end = blob->bytes + blob->length };

	blob->length -= WORD_BYTES;
	return take_word(&seal, WORD_BYTES) == hash_bytes(blob->bytes, blob->length, 0);
}

static struct blob_reader open_blob(struct blob blob)
{
	if (!blob_unseal(&blob))
		return (struct blob_reader){ .bad = true };
	return (struct blob_reader){ .at = blob.bytes, .end = blob.bytes + blob.length };
}

static bool used_up(const struct blob_reader *in)
{
	return !in->bad && in->at == in->end;
}

void encode_joined(struct buffer *out, const struct joined_aliases *joined)
{
	put_number(out, joined->alias_count);
	put_number(out, joined->test_count);
	for (size_t i = 0; i < joined->alias_count; i++)
		put_number(out, (uint32_t)(joined->test_of[i] + 1));
	for (size_t t = 0; t < joined->test_count; t++)
		buffer_add(out, joined->names[t], strlen(joined->names[t]) + 1);
	blob_seal(out);
}

static const char **take_names(struct blob_reader *in, size_t count, struct arena *arena)
{
	const char **names = arena_array(arena, count, sizeof *names);
	size_t length = remaining(in), at = 0;
	const char *text = arena_strndup(arena, (const char *)in->at, length);

	for (size_t t = 0; t < count && at <= length; t++) {
		names[t] = text + at;
		at += strlen(names[t]) + 1;
	}
	in->bad |= at != length;
	return names;
}

bool decode_joined(struct joined_aliases *out, struct blob blob, struct arena *arena,
		   struct arena *names_arena)
{
	struct blob_reader in = open_blob(blob);
	size_t alias_count = take_count(&in), test_count = take_count(&in);
	uint32_t *test_of = arena_array(arena, alias_count, sizeof *test_of);

	for (size_t i = 0; i < alias_count; i++)
		test_of[i] = (uint32_t)(take_number(&in, test_count) - 1);
	*out = (struct joined_aliases){ test_of, alias_count, NULL, test_count };
	if (names_arena)
		out->names = take_names(&in, test_count, names_arena);
	return !in.bad;
}

void encode_measured(struct buffer *out, struct measured_list list)
{
	put_number(out, list.count);
	for (size_t i = 0; i < list.count; i++) {
		put_number(out, list.items[i].id);
		put_number(out, list.items[i].lines);
	}
	blob_seal(out);
}

bool decode_measured(struct measured_list *out, struct blob blob, const struct store *store,
		     struct arena *arena)
{
	struct blob_reader in = open_blob(blob);

	out->count = take_count(&in);
	out->items = arena_array(arena, out->count, sizeof *out->items);
	for (size_t i = 0; i < out->count; i++) {
		out->items[i].id = known_id(&in, store, take_number(&in, UINT32_MAX));
		out->items[i].lines = (uint32_t)take_number(&in, UINT32_MAX);
	}
	return used_up(&in);
}

static int compare_words(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

static size_t bytes_of_word(const struct file_coverage *file, size_t word)
{
	return MIN(WORD_BYTES, (file->group_count - word * 64 + 7) / 8);
}

/* Rows go in order of id, so that equal coverage has equal bytes. */
static void put_rows(struct buffer *out, const struct file_coverage *file)
{
	uint64_t *order = xcalloc(file->row_count, sizeof *order), previous = 0;

	for (size_t r = 0; r < file->row_count; r++)
		order[r] = (uint64_t)(uint32_t)(file->row_test[r] + 1) << 32 | r;
	qsort(order, file->row_count, sizeof *order, compare_words);
	for (size_t r = 0; r < file->row_count; r++) {
		const uint64_t *row = coverage_row(file, (uint32_t)order[r]);

		put_number(out, (order[r] >> 32) - previous);
		previous = order[r] >> 32;
		for (size_t w = 0; w < file->row_words; w++)
			put_word(out, row[w], bytes_of_word(file, w));
	}
	free(order);
}

void encode_coverage(struct buffer *out, const struct file_coverage *file)
{
	put_number(out, file->line_count);
	put_number(out, file->group_count);
	put_number(out, file->instructions != NULL);
	for (size_t line = 0; line < file->line_count; line++)
		put_number(out, (uint32_t)(file->group_of_line[line] + 1));
	for (size_t line = 0; file->instructions && line < file->line_count; line++)
		put_number(out, file->instructions[line]);
	put_number(out, file->row_count);
	put_rows(out, file);
	blob_seal(out);
}

static void take_rows(struct file_coverage *file, struct blob_reader *in, const struct store *store,
		      struct arena *arena)
{
	size_t row_bytes = 1 + (file->group_count + 7) / 8, spare = file->group_count % 64;
	size_t count = take_number(in, remaining(in) / row_bytes), words = file->row_words;
	uint32_t *row_test = arena_array(arena, count, sizeof *row_test);
	uint64_t *rows = arena_array(arena, count * words, sizeof *rows), id = 0;

	for (size_t r = 0; r < count; r++) {
		id += take_number(in, UINT32_MAX);
		row_test[r] = id ? known_id(in, store, id - 1) : NO_INDEX;
		for (size_t w = 0; w < words; w++)
			rows[r * words + w] = take_word(in, bytes_of_word(file, w));
		if (spare && rows[(r + 1) * words - 1] >> spare)
			spoil(in);
	}
	file->row_count = count;
	file->row_test = row_test;
	file->rows = rows;
}

bool decode_coverage(struct file_coverage *out, struct blob blob, const struct store *store,
		     struct arena *arena)
{
	struct blob_reader in = open_blob(blob);
	size_t line_count = take_number(&in, MIN(remaining(&in), (size_t)LINE_LIMIT + 1));
	size_t group_count = take_number(&in, line_count);
	uint32_t *group_of_line = arena_array(arena, line_count, sizeof *group_of_line);
	uint32_t *instructions =
		take_number(&in, 1) ? arena_array(arena, line_count, sizeof *instructions) : NULL;

	for (size_t line = 0; line < line_count; line++)
		group_of_line[line] = (uint32_t)(take_number(&in, group_count) - 1);
	for (size_t line = 0; instructions && line < line_count; line++)
		instructions[line] = (uint32_t)take_number(&in, UINT32_MAX);
	*out = (struct file_coverage){
		.line_count = line_count,
		.group_count = group_count,
		.row_words = bits_words(group_count),
		.group_of_line = group_of_line,
		.instructions = instructions,
	};
	take_rows(out, &in, store, arena);
	return used_up(&in);
}

uint64_t number_bits(double number)
{
	uint64_t bits;

	memcpy(&bits, &number, sizeof bits);
	return bits;
}

/* Most durations are whole microseconds, which are short. The others are kept bit for bit. */
static unsigned duration_form(double seconds)
{
	if (!isfinite(seconds) || seconds < 0)
		return 0;
	return seconds < 1e9 && round(seconds * 1e6) / 1e6 == seconds ? RUN_MICROSECONDS
								      : RUN_DOUBLE;
}

void encode_runs(struct buffer *out, const struct test_run *runs, size_t count)
{
	uint64_t previous = 0;

	put_number(out, count);
	for (const struct test_run *run = runs; run < runs + count; run++) {
		uint64_t id = run->test;
		uint64_t step = id >= previous ? 2 * (id - previous) : 2 * (previous - id) - 1;
		unsigned form = duration_form(run->seconds);

		put_number(out, step << RUN_FLAG_BITS | form | (run->flaky ? RUN_FLAKY : 0) |
					run->verdict);
		if (form == RUN_MICROSECONDS)
			put_number(out, (uint64_t)round(run->seconds * 1e6));
		else if (form == RUN_DOUBLE)
			put_word(out, number_bits(run->seconds), WORD_BYTES);
		previous = id;
	}
	blob_seal(out);
}

static double take_duration(struct blob_reader *in, uint64_t head)
{
	double seconds = NAN;

	if (head & RUN_MICROSECONDS)
		return (double)(int64_t)take_number(in, INT64_MAX) / 1e6;
	if (head & RUN_DOUBLE) {
		uint64_t bits = take_word(in, WORD_BYTES);

		memcpy(&seconds, &bits, sizeof seconds);
		in->bad |= !isfinite(seconds) || seconds < 0;
	}
	return seconds;
}

bool decode_runs(struct cycle *out, struct blob blob, const struct store *store,
		 struct arena *arena)
{
	struct blob_reader in = open_blob(blob);
	size_t count = take_count(&in);
	struct test_run *runs = arena_array(arena, count, sizeof *runs);
	uint64_t id = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t head = take_number(&in, UINT64_MAX), step = head >> RUN_FLAG_BITS;

		id = step % 2 ? id - (step + 1) / 2 : id + step / 2;
		runs[i].test = known_id(&in, store, id);
		runs[i].verdict = head & RUN_VERDICT;
		runs[i].flaky = head & RUN_FLAKY;
		runs[i].seconds = take_duration(&in, head);
		in.bad |= runs[i].verdict > VERDICT_SKIP;
	}
	out->runs = runs;
	out->run_count = count;
	return used_up(&in);
}
