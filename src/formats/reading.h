/* What the readers share: their input, their limits, and helpers for the sink. */
#ifndef FORMATS_READING_H
#define FORMATS_READING_H

#include "sooner/formats.h"

/* The limits, as sooner-formats(5) states them. */
#define MEGABYTES(count) ((uint64_t)(count) << 20)
enum {
	FILE_LIMIT_MB = 16384,
	DOCUMENT_LIMIT_MB = 1024, /* for formats that are read whole */
	TEXT_LIMIT_MB = 32,	  /* for one line, cell or XML tag */
	MEMORY_LIMIT_MB = 2048,
	EXPANSION_LIMIT = 500,
	EXPANSION_FREE_MB = 16, /* what any gzip file may unpack to */
	GROWTH_LIMIT = 100,	/* of memory, to the bytes that were read */
	GROWTH_FREE_MB = 128,
	NESTING_LIMIT = 256,
	ENCLOSING_LIMIT = 4096, /* bytes in the name of a folder or suite */
};

#define CUT_OFF "the file is cut off; let the tool that writes it finish, or copy it again"
#define WRITE_AGAIN "have the tool write the report again"
#define SPLIT_IT "split the report into several files"

/* A file, unpacked if it is gzipped, and without its byte-order mark. */
struct source {
	const char *path;
	/* Errors are said to be on this line, unless it is 0. source_line keeps it up to date. */
	size_t line;
	bool lacks_last_line_end; /* known once the last line has been handed out */

	struct gzFile_s *file;
	struct progress *progress;
	char *data; /* start..end is yet to be handed out, and a NUL follows it */
	size_t start, end, capacity;
	uint64_t file_bytes, unpacked_bytes;
	bool ended;
};

/* Reads the head of the file into start..end. Close the source even if this fails. */
int source_open(struct source *in, const char *path, struct progress *progress, struct error *err);
void source_close(struct source *in);
/* Puts the file's name and line before an error, and returns -1. */
int source_locate_error(const struct source *in, struct error *err);
/*
 * These return 1, or 0 at the end of the file. The text is the caller's to change until the next
 * call. A block is many whole lines, each with a line feed. A line has no white space at its end.
 */
int source_block(struct source *in, char **begin, char **end, struct error *err);
int source_line(struct source *in, char **line, struct error *err);
/* All that is left, followed by a NUL; valid until the source is closed. */
int source_rest(struct source *in, char **text, size_t *length, struct error *err);
/* The file's name without its folder, ".gz" and extension. The caller frees it. */
char *source_stem(const struct source *in);

/* The reader for a source that has just been opened, or NULL. settings may be NULL. */
const struct reader *reader_for(const struct source *in, const struct settings *settings);
/* Reads the source. Without a reader, it fails and says what the file seems to be. */
int reader_run(struct report *report, const struct reader *reader, struct source *in,
	       const struct read_options *options, struct error *err);

/* Fails once the report takes more memory than it may. */
int report_check_size(const struct report *report, struct error *err);
/*
 * The test to credit coverage to: the options' test, else named (the one that the file names, or
 * NULL), else the options' fallback. NO_INDEX if there is none.
 */
uint32_t report_owner(struct report *report, const struct test_alias *named,
		      const struct read_options *options);
/* As report_path, for a name that is absolute or lies in the folder. Resolves "." and "..". */
int report_path_in(uint32_t *out, struct report *report, const char *folder, const char *name,
		   struct error *err);
/* The name of a folder or suite is copied for all that it holds, so its length is limited. */
int report_check_enclosing(size_t length, struct error *err);
/* Adds a run to the cycle that has no name. */
void report_add_result(struct report *report, struct test_alias alias, struct test_run run);
/* Moves a cycle's start back to time, which may be NAN. */
void report_date_cycle(struct report *report, uint32_t cycle, double time);
void report_warn(struct report *report, const struct source *in, const char *fmt, ...)
	PRINTF_LIKE(3, 4);

/* Pieces of text. */

static inline bool is_space(char byte)
{
	return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static inline bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

/* What follows the prefix, or NULL if text starts otherwise. */
const char *text_after(const char *text, const char *prefix);
const char *scan_space(const char *text);
/* Cuts the white space from the end of the length bytes at text, and returns text. */
char *text_trim_end(char *text, size_t length);
/* The first line that is neither blank nor a comment after '#'. */
const char *scan_comments(const char *text);
/* The number of the line that holds a byte. */
size_t text_line_at(const char *text, size_t offset);
/* Moves *text past digits. A number too large for 32 bits gives UINT32_MAX. */
bool scan_number(uint32_t *out, const char **text);
/* Moves *text past the byte if that comes next. */
bool scan_byte(const char **text, char byte);
/* Tells whether a count of hits, of any size, is above zero. Fails if it is no number. */
int hits_parse(bool *hit, const char *text, struct error *err);
/* Midnight UTC of a date, in seconds since 1970; NAN if there is no such day. */
double time_of_date(uint32_t year, uint32_t month, uint32_t day);
/* What follows a date, such as "T10:30:00+01:00" or " 9:05 PM", as seconds to add; else NAN. */
double time_parse_clock(const char *text);

struct verdict_word {
	const char *word;
	uint8_t verdict; /* enum verdict */
};

/* words ends with {0}. */
bool verdict_find(uint8_t *out, const struct verdict_word *words, const char *word);

extern const struct reader cobertura_reader, coveragepy_reader, coveragepy_json_reader, gcov_reader,
	go_cover_reader, go_test_reader, history_reader, jacoco_reader, junit_reader, lcov_reader,
	pit_reader, stryker_reader, tap_reader, teamscale_reader, trs_reader;

/* Whether head is a history table once import.column is applied. */
bool history_recognizes_with(const char *head, const struct settings *settings);

#endif
