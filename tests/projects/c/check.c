#include "shapes.h"

#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";

	if (strstr(name, "area"))
		return area(3) != 9;
	if (strstr(name, "volume"))
		return volume(3) != 27;
	if (strstr(name, "crash"))
		abort();
	return 77;
}
