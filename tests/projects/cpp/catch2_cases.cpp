#include "shapes.hpp"

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

TEST_CASE("area")
{
	SECTION("small") { CHECK(area(1) == 1); }
	SECTION("large") { CHECK(area(3) == (is_asked("fail") ? 0 : 9)); }
}
TEST_CASE("-odd, [name] <&> \"größe\" a\\b ~*") { CHECK(true); }
TEST_CASE("#12") { CHECK(true); }
TEST_CASE("hidden", "[.]") { FAIL(); }
TEST_CASE("known bug", "[!shouldfail]") { FAIL(); }
TEMPLATE_TEST_CASE("typed", "", int, long) { CHECK(area(2) == TestType(4)); }
TEST_CASE("volume") { CHECK(volume(3) == 27); }
TEST_CASE("crashes")
{
	if (is_asked("fail"))
		abort();
}
