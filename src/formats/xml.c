#include "config.h"

#include "xml.h"

#include <expat.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_PIECE_BYTES = 1024, LARGEST_PIECE_BYTES = 4 << 20 };

struct xml_parse {
	XML_Parser parser;
	const struct xml_handlers *handlers;
	void *data;
	struct error *err;
	size_t depth;
	bool failed;
};

bool xml_root_is(const char *head, const char *element)
{
	if (*scan_space(head) != '<')
		return false;
	while (head && (head = strchr(head, '<')) && (head[1] == '?' || head[1] == '!'))
		head = text_starts_with(head, "<!--") ? strstr(head, "-->") : head + 1;

	const char *after = head ? text_after(head + 1, element) : NULL;

	return after && strchr(" \t\r\n/>", *after);
}

const char *xml_attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2)
		if (strcmp(*attributes, name) == 0)
			return attributes[1];
	return "";
}

int xml_number(uint32_t *out, const char **attributes, const char *name, struct error *err)
{
	const char *text = xml_attribute(attributes, name), *at = scan_space(text);

	if (!scan_number(out, &at) || *scan_space(at))
		return fail(err, ERR_FORMAT, "%s=\"%.40s\" is not a whole number; " WRITE_AGAIN,
			    name, text);
	return 0;
}

static bool is_forbidden(unsigned long code)
{
	return code < ' ' && code != '\t' && code != '\n' && code != '\r';
}

/* The length of a reference to a forbidden character, such as "&#27;"; else 0. */
static size_t forbidden_reference(const char *text)
{
	if (text[0] != '&' || text[1] != '#')
		return 0;

	bool hex = text[2] == 'x';
	const char *digits = text + 2 + hex;
	char *end;
	unsigned long code = strtoul(digits, &end, hex ? 16 : 10);

	return end != digits && *end == ';' && is_forbidden(code) ? (size_t)(end + 1 - text) : 0;
}

/* Captured test output is full of colour codes, which XML forbids. Returns the new length. */
static size_t mask_control_characters(char *text, size_t length)
{
	size_t kept = 0;

	for (size_t at = 0; at < length;) {
		size_t masked =
			is_forbidden((unsigned char)text[at]) ? 1 : forbidden_reference(text + at);

		text[kept] = text[at];
		if (masked)
			text[kept] = '?';
		kept++;
		at += MAX(masked, 1);
	}
	text[kept] = '\0';
	return kept;
}

static void stop_if_failed(struct xml_parse *walk, int rc)
{
	if (rc < 0) {
		walk->failed = true;
		XML_StopParser(walk->parser, XML_FALSE);
	}
}

static void on_open(void *data, const char *element, const char **attributes)
{
	struct xml_parse *walk = data;

	if (++walk->depth > NESTING_LIMIT)
		stop_if_failed(walk, fail(walk->err, ERR_FORMAT,
					  "elements nest deeper than the limit of %d; " WRITE_AGAIN,
					  NESTING_LIMIT));
	else
		stop_if_failed(walk,
			       walk->handlers->open(walk->data, element, attributes, walk->err));
}

static void on_close(void *data, const char *element)
{
	struct xml_parse *walk = data;

	walk->depth--;
	if (!walk->failed)
		stop_if_failed(walk, walk->handlers->close(walk->data, element, walk->err));
}

static void on_text(void *data, const char *piece, int length)
{
	struct xml_parse *walk = data;

	if (walk->handlers->text)
		walk->handlers->text(walk->data, piece, (size_t)length);
}

static void on_doctype(void *data, const char *name, const char *system, const char *public,
		       int has_declarations)
{
	struct xml_parse *walk = data;

	(void)name, (void)system, (void)public;
	if (has_declarations)
		stop_if_failed(walk, fail(walk->err, ERR_FORMAT,
					  "the DOCTYPE holds declarations, and entities are never "
					  "expanded; remove the DOCTYPE"));
}

/* Serves a declared encoding of one byte to a character, such as windows-1252. */
static int on_encoding(void *data, const char *name, XML_Encoding *encoding)
{
	iconv_t converter = iconv_open("UCS-2BE", name);

	(void)data;
	if ((intptr_t)converter == -1)
		return XML_STATUS_ERROR;
	for (int byte = 0; byte < 256; byte++) {
		unsigned char from = (unsigned char)byte, to[2] = { 0 };
		char *in = (char *)&from, *out = (char *)to;
		size_t in_left = 1, out_left = sizeof to;

		iconv(converter, &in, &in_left, &out, &out_left);
		encoding->map[byte] = out_left ? -1 : to[0] << 8 | to[1];
	}
	iconv_close(converter);
	return XML_STATUS_OK;
}

static int explain(enum XML_Error code, struct error *err)
{
	if (code == XML_ERROR_NO_MEMORY)
		memory_exhausted();
	if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
	    code == XML_ERROR_PARTIAL_CHAR || code == XML_ERROR_UNCLOSED_CDATA_SECTION)
		return fail(err, ERR_FORMAT, "the XML ends too early: " CUT_OFF);
	return fail(err, ERR_FORMAT, "bad XML: %s; " WRITE_AGAIN ", in UTF-8",
		    XML_ErrorString(code));
}

/*
 * Reads one root element, and sets *used to where the next begins, or where the fault is. The
 * pieces start small, since expat copies each and a file can hold very many roots.
 */
static int read_root(size_t *used, struct xml_parse *walk, const char *text, size_t length,
		     struct progress *progress)
{
	for (size_t fed = 0, piece = FIRST_PIECE_BYTES; fed < length;
	     piece = MIN(piece * 2, LARGEST_PIECE_BYTES)) {
		size_t size = MIN(piece, length - fed);
		enum XML_Status status =
			XML_Parse(walk->parser, text + fed, (int)size, fed + size == length);
		enum XML_Error code = XML_GetErrorCode(walk->parser);
		XML_Index reached = XML_GetCurrentByteIndex(walk->parser);

		fed += size;
		if (reached >= 0)
			*used = (size_t)reached;
		if (walk->failed)
			return -1;
		if (code == XML_ERROR_JUNK_AFTER_DOC_ELEMENT && *used && text[*used] == '<')
			return 0;
		if (status != XML_STATUS_OK)
			return explain(code, walk->err);
		if (fed - *used > MEGABYTES(TEXT_LIMIT_MB))
			return fail(walk->err, ERR_FORMAT,
				    "a tag is longer than the limit of %d MB; " WRITE_AGAIN,
				    TEXT_LIMIT_MB);
		if (progress_step(progress, "Reading", fed, length, walk->err) < 0)
			return -1;
	}
	*used = length;
	return 0;
}

static XML_Parser new_parser(struct xml_parse *walk)
{
	XML_Parser parser = XML_ParserCreate(NULL);

	if (!parser)
		memory_exhausted();
	XML_SetUserData(parser, walk);
	XML_SetElementHandler(parser, on_open, on_close);
	XML_SetCharacterDataHandler(parser, on_text);
	XML_SetStartDoctypeDeclHandler(parser, on_doctype);
	XML_SetUnknownEncodingHandler(parser, on_encoding, NULL);
	return parser;
}

int xml_read(struct source *in, const struct xml_handlers *handlers, void *data, struct error *err)
{
	struct xml_parse walk = { .handlers = handlers, .data = data, .err = err };
	char *text;
	size_t length;

	if (source_rest(in, &text, &length, err) < 0)
		return -1;
	length = mask_control_characters(text, length);
	for (size_t at = (size_t)(scan_space(text) - text); at < length;) {
		size_t used = 0;

		walk.parser = new_parser(&walk);

		int rc = read_root(&used, &walk, text + at, length - at, in->progress);

		XML_ParserFree(walk.parser);
		at += used;
		if (rc < 0) {
			in->line = text_line_at(text, at);
			return -1;
		}
	}
	return 0;
}
