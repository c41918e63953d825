/*
 * Keeps the verdicts from the screen while the exercise is open. The views then get a pair that has
 * none. Whatever reads them from the database by itself says so with tells_verdicts, and is
 * refused.
 */
#include "config.h"

#include "framework.h"

void app_hide_verdicts(struct app *app, bool hides)
{
	if (hides && !app->hides_verdicts)
		comparison_drop(app);
	app->hides_verdicts = hides;
}

bool app_refuses_verdicts(struct app *app, const char *what)
{
	if (app->hides_verdicts)
		app_say(app,
			"%s could give the verdicts away. Finish or leave the exercise (%s) first.",
			what, app_key(app, "view-learn").text);
	return app->hides_verdicts;
}

/* A later pair has this one's verdicts in its past. */
bool app_refuses_pair(struct app *app)
{
	if (app->view == view_table[VIEW_LEARN] || !app_refuses_verdicts(app, "Another pair"))
		return false;
	versions_locate(app);
	return true;
}
