/* XML as test tools write it: with control characters, and sometimes with several roots. */
#ifndef FORMATS_XML_H
#define FORMATS_XML_H

#include "reading.h"

struct xml_handlers {
	int (*open)(void *data, const char *element, const char **attributes, struct error *err);
	int (*close)(void *data, const char *element, struct error *err);
	/* Optional. A text can arrive in several pieces. */
	void (*text)(void *data, const char *piece, size_t length);
};

bool xml_root_is(const char *head, const char *element);
/* No entity is ever expanded, and no DTD is fetched. */
int xml_read(struct source *in, const struct xml_handlers *handlers, void *data, struct error *err);
/* "" if the attribute is absent. */
const char *xml_attribute(const char **attributes, const char *name);
/* Fails unless the attribute is a whole number. */
int xml_number(uint32_t *out, const char **attributes, const char *name, struct error *err);

#endif
