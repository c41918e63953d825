#include "shapes.hpp"

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

TEST_CASE("area")
{
	SUBCASE("small") { CHECK(area(1) == 1); }
	SUBCASE("large") { CHECK(area(3) == (is_asked("fail") ? 0 : 9)); }
}
TEST_CASE("-odd, [name] <&> \"größe\" a\\b ~*") { CHECK(true); }
TEST_CASE("twin") { CHECK(true); }
TEST_CASE("twin") { CHECK(!is_asked("fail")); }
TEST_CASE("disabled" * doctest::skip()) { FAIL(""); }
TEST_CASE("known bug" * doctest::should_fail()) { CHECK(false); }
TEST_CASE_TEMPLATE("typed", Type, int, long) { CHECK(area(2) == Type(4)); }
TEST_CASE("volume") { CHECK(volume(3) == 27); }
TEST_CASE("crashes")
{
	if (is_asked("fail"))
		abort();
}
