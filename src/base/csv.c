/* Writes CSV fields that are safe to open in a spreadsheet. */
#include "config.h"

#include "sooner/base.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

void csv_add_text(struct buffer *out, const char *text)
{
	char *guarded = xformat("%s%s", *text && strchr("=+-@\t\r", *text) ? "'" : "", text);
	size_t length = strlen(guarded);

	if (strpbrk(guarded, ",;\"\t\r\n") || *guarded == ' ' || text_ends_with(guarded, " ")) {
		char *quoted = xcalloc(length + 1, 2);

		buffer_add(out, quoted, csv_write(quoted, (length + 1) * 2, guarded, length));
		free(quoted);
	} else {
		buffer_puts(out, guarded);
	}
	free(guarded);
}
