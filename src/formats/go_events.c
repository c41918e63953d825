/* The events that go test -json prints. */
#include "config.h"

#include "json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct go_package_state {
	bool running;
	size_t unpassed;
};

struct go_events_state {
	struct report *report;
	const struct source *in;
	uint32_t cycle;
	struct index_map open_run_of_test;
	struct names packages;
	VEC(struct go_package_state) states;
};

static const struct verdict_word outcomes[] = {
	{ "pass", VERDICT_PASS },
	{ "bench", VERDICT_PASS },
	{ "fail", VERDICT_FAIL },
	{ "skip", VERDICT_SKIP },
	{ 0 },
};

/* Before Go 1.24, build errors come first, as plain text. */
static bool go_test_recognizes(const char *head, size_t length)
{
	const char *event = *head == '{' ? head : strstr(head, "\n{");

	(void)length;
	return event && document_mentions(event, "Action") &&
	       (document_mentions(event, "Package") || document_mentions(event, "ImportPath") ||
		document_mentions(event, "Test"));
}

/* A test counts as failed from its start, since one that kills the process reports no outcome. */
static void read_test_event(struct go_events_state *events, struct go_package_state *package,
			    const json_t *event, double seconds)
{
	const char *action = member_text(event, "Action");
	struct test_alias alias = { ALIAS_RESULT, member_text(event, "Package"),
				    member_text(event, "Test") };
	uint8_t verdict;
	bool ends = verdict_find(&verdict, outcomes, action);

	/* A benchmark that goes well reports no outcome either. */
	if (!ends && (strcmp(action, "run") != 0 || text_starts_with(alias.name, "Benchmark")))
		return;

	uint32_t test = report_test(events->report, alias);
	uint32_t *open = index_map_slot(&events->open_run_of_test, test);
	struct report_cycle *cycle = &events->report->cycles.items[events->cycle];

	if (!ends || *open == NO_INDEX) {
		*open = (uint32_t)cycle->runs.count;
		report_add_run(
			events->report, events->cycle,
			(struct test_run){ .test = test, .verdict = VERDICT_FAIL, .seconds = NAN });
		package->unpassed++;
	}
	if (ends) {
		cycle->runs.items[*open].verdict = verdict;
		cycle->runs.items[*open].seconds = seconds;
		package->unpassed -= verdict != VERDICT_FAIL;
		*open = NO_INDEX;
	}
}

static void read_event(struct go_events_state *events, const json_t *event, double seconds)
{
	const char *name = member_text(event, "Package");
	uint32_t index = names_add(&events->packages, name);
	uint8_t verdict;

	if (index == events->states.count)
		VEC_PUSH(events->states, (struct go_package_state){ 0 });

	struct go_package_state *package = &events->states.items[index];

	report_date_cycle(events->report, events->cycle, time_parse(member_text(event, "Time")));
	if (*member_text(event, "Test")) {
		package->running = true;
		read_test_event(events, package, event, seconds);
	} else if (verdict_find(&verdict, outcomes, member_text(event, "Action"))) {
		package->running = false;
		if (verdict == VERDICT_FAIL && package->unpassed == 0)
			report_warn(
				events->report, events->in,
				"package %s failed outside its tests, as when it does not build",
				name);
	} else if (strcmp(member_text(event, "Action"), "start") == 0) {
		package->running = true;
	}
}

static int read_line(struct go_events_state *events, const char *line, struct error *err)
{
	json_t *event;
	double seconds;

	if (*line != '{')
		return 0;
	if (document_parse_line(&event, events->in, line, err) < 0)
		return -1;

	int rc = member_seconds(&seconds, event, "Elapsed", err);

	if (rc == 0)
		read_event(events, event, seconds);
	json_decref(event);
	return rc < 0 ? -1 : report_check_size(events->report, err);
}

static int go_test_read(struct report *report, struct source *in,
			const struct read_options *options, struct error *err)
{
	struct go_events_state events = { .report = report,
					  .in = in,
					  .cycle = report_cycle(report, NULL) };
	char *line;
	int rc;

	(void)options;
	while ((rc = source_line(in, &line, err)) > 0 && (rc = read_line(&events, line, err)) == 0)
		continue;
	for (size_t i = 0; rc == 0 && i < events.states.count; i++)
		if (events.states.items[i].running && *events.packages.items[i])
			rc = fail(err, ERR_FORMAT, "package %.500s never ends: " CUT_OFF,
				  events.packages.items[i]);
	index_map_release(&events.open_run_of_test);
	names_release(&events.packages);
	free(events.states.items);
	return rc;
}

const struct reader go_test_reader = {
	.name = "go-test",
	.summary = "go test -json",
	.has_results = true,
	.recognizes = go_test_recognizes,
	.read = go_test_read,
};
