/* JSON documents, within limits, and members that must be there. */
#ifndef FORMATS_JSON_H
#define FORMATS_JSON_H

#include "reading.h"

#include <jansson.h>

/* Whether head opens an object, and has a member of this name at any depth. */
bool document_mentions(const char *head, const char *key);
/* Hands over each of the documents in the file, which it frees afterwards. */
int documents_read(struct source *in, int (*take)(void *data, json_t *document, struct error *err),
		   void *data, struct error *err);
/* Parses the line that the source gave last. The caller frees *out. */
int document_parse_line(json_t **out, const struct source *in, const char *line, struct error *err);
/* Fails unless the object has a member of that type. */
int member_require(json_t **out, const json_t *object, const char *key, json_type type,
		   struct error *err);
/* "" unless the member is a string. */
const char *member_text(const json_t *object, const char *key);
/* NAN if the member is absent or null. Fails unless it is a duration, as a number or a string. */
int member_seconds(double *out, const json_t *object, const char *key, struct error *err);
/* Adds the line that a value stands for. Line 0 is no line, and is passed over. */
int report_add_json_line(struct report *report, uint32_t test, uint32_t path, const json_t *value,
			 struct error *err);

#endif
