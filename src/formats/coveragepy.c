/* coverage.py's data file, which is an SQLite database. */
#include "config.h"

#include "contexts.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum { SCHEMA_VERSION = 7, HEADER_BYTES = 100 };

struct coveragepy_file {
	sqlite3 *db;
	struct progress *progress;
	struct coveragepy_contexts contexts;
	struct index_map path_of_id, label_of_id;
	VEC(uint32_t) lines;
	int version;
};

static bool coveragepy_recognizes(const char *head, size_t length)
{
	static const char table[] = "CREATE TABLE coverage_schema";

	return strcmp(head, "SQLite format 3") == 0 && memmem(head, length, table, strlen(table));
}

static int damaged(const char *cause, struct error *err)
{
	return fail(err, ERR_FORMAT,
		    "coverage.py's data file is damaged or cut off (%s); record it again", cause);
}

static int each_row(struct coveragepy_file *file, const char *query,
		    int (*take)(struct coveragepy_file *, sqlite3_stmt *, struct error *),
		    struct error *err)
{
	sqlite3_stmt *row = NULL;
	int status = sqlite3_prepare_v2(file->db, query, -1, &row, NULL), rc = 0;

	if (status == SQLITE_OK)
		while (rc == 0 && (status = sqlite3_step(row)) == SQLITE_ROW)
			rc = progress_cancelled(file->progress)
				     ? fail(err, ERR_CANCELLED, "cancelled")
				     : take(file, row, err);
	if (rc == 0 && status != SQLITE_DONE)
		rc = damaged(sqlite3_errmsg(file->db), err);
	sqlite3_finalize(row);
	return rc;
}

static const char *text_in(sqlite3_stmt *row, int column)
{
	const unsigned char *text = sqlite3_column_text(row, column);

	return text ? (const char *)text : "";
}

static uint64_t id_in(sqlite3_stmt *row, int column)
{
	return (uint64_t)sqlite3_column_int64(row, column);
}

static int take_version(struct coveragepy_file *file, sqlite3_stmt *row, struct error *err)
{
	(void)err;
	file->version = sqlite3_column_int(row, 0);
	return 0;
}

static int take_path(struct coveragepy_file *file, sqlite3_stmt *row, struct error *err)
{
	struct report *report = file->contexts.report;

	*index_map_slot(&file->path_of_id, id_in(row, 0)) = report_path(report, text_in(row, 1));
	return report_check_size(report, err);
}

static int take_label(struct coveragepy_file *file, sqlite3_stmt *row, struct error *err)
{
	(void)err;
	*index_map_slot(&file->label_of_id, id_in(row, 0)) =
		names_add(&file->contexts.labels, text_in(row, 1));
	return 0;
}

/* The row starts with the ids of a file and a context. */
static int add_lines(struct coveragepy_file *file, sqlite3_stmt *row, struct error *err)
{
	uint32_t path = index_map_get(&file->path_of_id, id_in(row, 0));
	uint32_t label = index_map_get(&file->label_of_id, id_in(row, 1));
	size_t count = file->lines.count;

	if (path == NO_INDEX || label == NO_INDEX)
		return damaged("lines belong to no file or context", err);
	file->lines.count = 0;
	return contexts_add_lines(&file->contexts, label, path, file->lines.items, count, err);
}

static int take_line_bits(struct coveragepy_file *file, sqlite3_stmt *row, struct error *err)
{
	const unsigned char *bytes = sqlite3_column_blob(row, 2);
	uint32_t byte_count = (uint32_t)sqlite3_column_bytes(row, 2);

	/* More lines than the limit are enough for the sink to refuse them. */
	for (uint32_t i = 0; i < byte_count && file->lines.count <= LINE_LIMIT; i++)
		for (unsigned rest = i ? bytes[i] : bytes[i] & ~1U; rest; rest &= rest - 1)
			VEC_PUSH(file->lines, i * 8 + (uint32_t)__builtin_ctz(rest));
	return add_lines(file, row, err);
}

/* The negative end of an arc marks the way into or out of a function. */
static int take_arc(struct coveragepy_file *file, sqlite3_stmt *row, struct error *err)
{
	for (int column = 2; column <= 3; column++) {
		int64_t line = sqlite3_column_int64(row, column);

		if (line > 0)
			VEC_PUSH(file->lines, (uint32_t)MIN(line, UINT32_MAX));
	}
	return add_lines(file, row, err);
}

/* SQLite notices a missing page, but fills one that is cut short with zeros. */
static bool has_whole_pages(const unsigned char *image, size_t length)
{
	/* Big-endian, except that 1 stands for 65536. */
	size_t page_bytes =
		length < HEADER_BYTES ? 0 : (size_t)image[16] << 8 | (size_t)image[17] << 16;

	return page_bytes && length % page_bytes == 0;
}

/* The file is not ours, so nothing in its schema may compute: a view could run for ever. */
static int open_image(struct coveragepy_file *file, char *image, size_t length, struct error *err)
{
	if (!has_whole_pages((unsigned char *)image, length))
		return damaged("its last page is incomplete", err);
	if (sqlite3_open_v2(":memory:", &file->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
			    NULL) != SQLITE_OK)
		memory_exhausted();
	sqlite3_db_config(file->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(file->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_drop_modules(file->db, NULL);
	sqlite3_limit(file->db, SQLITE_LIMIT_LENGTH, (int)MEGABYTES(TEXT_LIMIT_MB));
	if (sqlite3_deserialize(file->db, "main", (unsigned char *)image, (int64_t)length,
				(int64_t)length, SQLITE_DESERIALIZE_READONLY) != SQLITE_OK)
		return damaged(sqlite3_errmsg(file->db), err);
	return 0;
}

static int read_tables(struct coveragepy_file *file, const struct read_options *options,
		       struct error *err)
{
	if (each_row(file, "SELECT version FROM coverage_schema", take_version, err) < 0)
		return -1;
	if (file->version != SCHEMA_VERSION)
		return fail(err, ERR_FORMAT,
			    "coverage.py's data file has schema %d, and only %d is known; import "
			    "what 'coverage json --show-contexts' makes of it",
			    file->version, SCHEMA_VERSION);
	if (each_row(file, "SELECT id, path FROM file ORDER BY id", take_path, err) < 0 ||
	    each_row(file, "SELECT id, context FROM context ORDER BY id", take_label, err) < 0)
		return -1;
	contexts_resolve(&file->contexts, options);
	if (each_row(file, "SELECT file_id, context_id, numbits FROM line_bits", take_line_bits,
		     err) < 0)
		return -1;
	return each_row(file, "SELECT file_id, context_id, fromno, tono FROM arc", take_arc, err);
}

static int coveragepy_read(struct report *report, struct source *in,
			   const struct read_options *options, struct error *err)
{
	struct coveragepy_file file = { .progress = options->progress, .contexts.report = report };
	char *image;
	size_t length;
	int rc = -1;

	if (source_rest(in, &image, &length, err) < 0 ||
	    open_image(&file, image, length, err) < 0 || read_tables(&file, options, err) < 0)
		goto done;
	contexts_check(&file.contexts, in);
	rc = 0;
done:
	sqlite3_close(file.db);
	contexts_release(&file.contexts);
	index_map_release(&file.path_of_id);
	index_map_release(&file.label_of_id);
	free(file.lines.items);
	return rc;
}

const struct reader coveragepy_reader = {
	.name = "coveragepy",
	.summary = "coverage.py's data file",
	.has_coverage = true,
	.recognizes = coveragepy_recognizes,
	.read = coveragepy_read,
};
