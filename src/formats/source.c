/* Reads a report's file, gzipped or not, by blocks, by lines or whole. */
#include "config.h"

#include "reading.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

/* Small enough to stay in the processor's cache between the read and the parse. */
enum { BLOCK_BYTES = 256 * 1024 };

static int too_large(int limit_mb, struct error *err)
{
	return fail(err, ERR_FORMAT, "it is larger than the limit of %d MB; " SPLIT_IT, limit_mb);
}

/* A gzip file that is cut off reads like one that has ended, so zlib has to be asked. */
static int check_stream(struct source *in, struct error *err)
{
	int status = Z_OK;

	gzerror(in->file, &status);
	if (status == Z_ERRNO)
		return fail(err, ERR_IO, "%s", strerror(errno));
	if (status == Z_BUF_ERROR)
		return fail(err, ERR_FORMAT, "the gzip data ends early, at byte %lld: " CUT_OFF,
			    (long long)gzoffset(in->file));
	if (status != Z_OK)
		return fail(err, ERR_FORMAT, "the gzip data is damaged; copy the file again");
	return 0;
}

static int check_growth(struct source *in, struct error *err)
{
	int64_t offset = gzoffset(in->file); /* unknown in a pipe */

	if (in->unpacked_bytes > MEGABYTES(FILE_LIMIT_MB))
		return too_large(FILE_LIMIT_MB, err);
	if (offset >= 0 && in->unpacked_bytes > MEGABYTES(EXPANSION_FREE_MB) &&
	    in->unpacked_bytes / EXPANSION_LIMIT > (uint64_t)offset)
		return fail(err, ERR_FORMAT,
			    "it unpacks to more than the limit of %d times its size; "
			    "if it really is a report, unpack it first",
			    EXPANSION_LIMIT);
	return progress_step(in->progress, "Reading", (size_t)MAX(offset, 0), in->file_bytes, err);
}

/* Reads one more block behind what is left. There is always room for a line feed and a NUL. */
static int fill(struct source *in, struct error *err)
{
	size_t kept = in->end - in->start, needed = kept + BLOCK_BYTES + 2;

	if (in->start)
		memmove(in->data, in->data + in->start, kept);
	if (needed > in->capacity) {
		in->capacity = needed + needed / 4;
		in->data = xreallocarray(in->data, in->capacity, 1);
	}

	int got = gzread(in->file, in->data + kept, BLOCK_BYTES);

	in->start = 0;
	in->end = kept + (size_t)MAX(got, 0);
	in->data[in->end] = '\0';
	in->unpacked_bytes += in->end - kept;
	in->ended = got < BLOCK_BYTES;
	return check_stream(in, err) < 0 ? -1 : check_growth(in, err);
}

int source_open(struct source *in, const char *path, struct progress *progress, struct error *err)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	*in = (struct source){ .path = path, .progress = progress };
	if (descriptor < 0)
		return fail(err, errno == ENOENT ? ERR_MISSING : ERR_IO, "%s", strerror(errno));
	if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
		in->file_bytes = (uint64_t)status.st_size;
	in->file = gzdopen(descriptor, "rb");
	if (!in->file)
		memory_exhausted();
	if (in->file_bytes > MEGABYTES(FILE_LIMIT_MB))
		return too_large(FILE_LIMIT_MB, err);
	if (fill(in, err) < 0)
		return -1;
	if (text_starts_with(in->data, "\xef\xbb\xbf"))
		in->start = 3;
	return 0;
}

void source_close(struct source *in)
{
	if (in->file)
		gzclose(in->file);
	free(in->data);
	*in = (struct source){ 0 };
}

int source_locate_error(const struct source *in, struct error *err)
{
	if (err->kind == ERR_CANCELLED)
		return -1;
	if (in->line)
		return fail_within(err, "%s, line %zu", in->path, in->line);
	return fail_within(err, "%s", in->path);
}

/* Finds the first line feed, reading on until there is one. */
static int await_line(char **line_end, struct source *in, struct error *err)
{
	size_t searched = 0;

	while (!(*line_end = memchr(in->data + in->start + searched, '\n',
				    in->end - in->start - searched))) {
		searched = in->end - in->start;
		if (searched > MEGABYTES(TEXT_LIMIT_MB)) {
			in->line++;
			return fail(err, ERR_FORMAT,
				    "the line is longer than the limit of %d MB; " WRITE_AGAIN,
				    TEXT_LIMIT_MB);
		}
		if (!in->ended) {
			if (fill(in, err) < 0)
				return -1;
		} else if (searched) {
			in->lacks_last_line_end = true;
			in->data[in->end++] = '\n';
			in->data[in->end] = '\0';
		} else {
			return 0;
		}
	}
	return 1;
}

int source_block(struct source *in, char **begin, char **end, struct error *err)
{
	int found = await_line(end, in, err);

	if (found <= 0)
		return found;
	*begin = in->data + in->start;
	for (*end = in->data + in->end; (*end)[-1] != '\n';)
		--*end;
	in->start = (size_t)(*end - in->data);
	return 1;
}

int source_line(struct source *in, char **line, struct error *err)
{
	char *end;
	int found = await_line(&end, in, err);

	if (found <= 0)
		return found;
	*line = text_trim_end(in->data + in->start, (size_t)(end - in->data) - in->start);
	in->start = (size_t)(end - in->data) + 1;
	in->line++;
	return 1;
}

int source_rest(struct source *in, char **text, size_t *length, struct error *err)
{
	while (MAX(in->file_bytes, in->unpacked_bytes) <= MEGABYTES(DOCUMENT_LIMIT_MB)) {
		if (in->ended) {
			*text = in->data + in->start;
			*length = in->end - in->start;
			return 0;
		}
		if (fill(in, err) < 0)
			return -1;
	}
	return too_large(DOCUMENT_LIMIT_MB, err);
}

char *source_stem(const struct source *in)
{
	char *stem = xstrdup(path_basename(in->path));

	if (text_ends_with(stem, ".gz"))
		stem[strlen(stem) - strlen(".gz")] = '\0';

	char *dot = strrchr(stem, '.');

	if (dot && dot != stem)
		*dot = '\0';
	return stem;
}
