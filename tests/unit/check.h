/* What every unit test includes first. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include "config.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's own would clash with the one in sooner/base.h. */
#undef fail
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__))

#include "sooner/base.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void check_close(double got, double wanted, double tolerance, const char *file,
			       int line)
{
	if (!(fabs(got - wanted) <= tolerance)) {
		print_error("%.12g is not within %g of %.12g\n", got, tolerance, wanted);
		_fail(file, line);
	}
}

#define assert_within(got, wanted, tolerance)                                                      \
	check_close(got, wanted, tolerance, __FILE__, __LINE__)
#define assert_close(got, wanted) assert_within(got, wanted, 1e-9)
#define assert_contains(text, part) assert_non_null(strstr(text, part))

#endif
