/* Fills in a struct error. */
#include "config.h"

#include "sooner/base.h"

#include <stdio.h>

void error_set(struct error *err, enum error_kind kind, const char *fmt, ...)
{
	/* Formatted aside, since the arguments may point into err. */
	struct error made = { .kind = kind };
	va_list args;

	va_start(args, fmt);
	vsnprintf(made.text, sizeof made.text, fmt, args);
	va_end(args);
	*err = made;
}

void error_prefix(struct error *err, const char *fmt, ...)
{
	char place[sizeof err->text / 2];
	va_list args;

	va_start(args, fmt);
	vsnprintf(place, sizeof place, fmt, args);
	va_end(args);
	error_set(err, err->kind, "%s: %s", place, err->text);
}
