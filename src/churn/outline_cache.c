/* An outline as bytes: numbers of seven bits a byte, names that end in NUL, then a checksum. */
#include "config.h"

#include "sooner/churn.h"

#include <string.h>

struct reader {
	const unsigned char *at, *end;
	bool damaged;
};

static void put_number(struct buffer *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		buffer_putc(out, (char)(number | 0x80));
	buffer_putc(out, (char)number);
}

static uint32_t take_number(struct reader *in, size_t bound)
{
	uint64_t number = 0;

	for (unsigned shift = 0; in->at < in->end && shift < 35; shift += 7) {
		number |= (uint64_t)(*in->at & 0x7f) << shift;
		if (*in->at++ & 0x80)
			continue;
		if (number < bound)
			return (uint32_t)number;
		break;
	}
	in->damaged = true;
	return 0;
}

static const char *take_name(struct reader *in, struct arena *arena)
{
	const unsigned char *start = in->at, *end = memchr(start, 0, (size_t)(in->end - start));

	in->damaged |= !end;
	in->at = end ? end + 1 : in->end;
	return end ? arena_strdup(arena, (const char *)start) : "";
}

void outline_pack(struct buffer *out, const struct outline *outline)
{
	const struct incidence *lines = &outline->line_units;
	size_t start = out->length;

	put_number(out, outline->unit_count);
	for (size_t i = 0; i < outline->unit_count; i++) {
		const struct outline_unit *unit = &outline->units[i];

		buffer_add(out, unit->name, strlen(unit->name) + 1);
		put_number(out, unit->kind);
		put_number(out, unit->lines.first);
		put_number(out, unit->lines.last);
	}
	put_number(out, lines->row_count);
	for (size_t row = 0; row < lines->row_count; row++) {
		put_number(out, incidence_size(lines, row));
		for (size_t i = 0; i < incidence_size(lines, row); i++)
			put_number(out, incidence_row(lines, row)[i]);
	}

	uint64_t checksum = hash_bytes(out->data + start, out->length - start, 0);

	buffer_add(out, &checksum, sizeof checksum);
}

bool outline_unpack(struct outline *out, const void *bytes, size_t length, struct arena *arena)
{
	uint64_t checksum;

	if (length < sizeof checksum)
		return false;
	length -= sizeof checksum;

	struct reader in = { bytes, (const unsigned char *)bytes + length, false };

	memcpy(&checksum, in.end, sizeof checksum);
	if (checksum != hash_bytes(bytes, length, 0))
		return false;

	size_t count = take_number(&in, length);
	struct outline_unit *units = arena_array(arena, count, sizeof *units);
	struct incidence_builder cells = { 0 };

	for (size_t i = 0; i < count; i++) {
		units[i].name = take_name(&in, arena);
		units[i].kind = take_number(&in, UNIT_HUNK + 1);
		units[i].lines.first = take_number(&in, UINT32_MAX);
		units[i].lines.last = take_number(&in, UINT32_MAX);
	}

	uint32_t row_count = take_number(&in, length);

	for (uint32_t row = 0; row < row_count; row++)
		for (size_t left = take_number(&in, length); left && !in.damaged; left--)
			incidence_add(&cells, row, take_number(&in, count));
	*out = (struct outline){ units, count, incidence_finish(&cells, row_count, count, arena) };
	return !in.damaged && in.at == in.end;
}
