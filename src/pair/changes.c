#include "config.h"

#include "sooner/changes.h"

void describe_edits(struct buffer *out, const struct churn *churn, const struct churn_unit *unit)
{
	enum { SHOWN = 3 };
	struct names said = { 0 };
	size_t count = unit->status == UNIT_CHANGED ? unit->edit_count : 0;

	if (unit->new_name)
		buffer_printf(out, "now %s", unit->new_name);
	for (size_t i = 0; i < count && said.count <= SHOWN; i++)
		names_add(&said, churn->edits[unit->first_edit + i].what);
	for (size_t i = 0; i < said.count; i++)
		buffer_printf(out, "%s%s", out->length ? ", " : "",
			      i < SHOWN ? said.items[i] : "...");
	names_release(&said);
}
