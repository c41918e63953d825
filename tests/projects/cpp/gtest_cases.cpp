#include "shapes.hpp"

#include <gtest/gtest.h>

struct Global : testing::Environment {
	void SetUp() override
	{
		if (is_asked("skip-all"))
			GTEST_SKIP();
	}
	void TearDown() override { EXPECT_FALSE(is_asked("fail-at-end")); }
};

struct Shared : testing::Test {
	static int side;
	static void SetUpTestSuite()
	{
		if (is_asked("crash-in-set-up"))
			abort();
		side = 3;
	}
};
int Shared::side;

struct Sized : testing::TestWithParam<int> {};

TEST(ShapesDeathTest, Aborts) { EXPECT_DEATH(abort(), ""); }
TEST_F(Shared, Area) { EXPECT_EQ(area(side), 9); }
TEST_P(Sized, Area) { EXPECT_EQ(area(GetParam()), is_asked("fail") ? 1 : GetParam() * GetParam()); }
INSTANTIATE_TEST_SUITE_P(Small, Sized, testing::Values(1, 2));
TEST(Shapes, Skipped) { GTEST_SKIP(); }
TEST(Shapes, DISABLED_Never) { FAIL(); }
TEST(Shapes, Größe) { printf("no end of line"); }
TEST(Shapes, Volume) { EXPECT_EQ(volume(3), 27); }
TEST(Shapes, Surroundings)
{
	EXPECT_TRUE(!is_asked("needs-variable") || getenv("SHAPES"));
	while (is_asked("hang"))
		pause();
}

int main(int argc, char **argv)
{
	testing::InitGoogleTest(&argc, argv);
	testing::AddGlobalTestEnvironment(new Global);
	testing::RegisterTest("Last", "Crashes", nullptr, nullptr, __FILE__, __LINE__, [] {
		struct Crashes : testing::Test {
			void TestBody() override
			{
				if (is_asked("fail"))
					abort();
			}
		};
		return static_cast<testing::Test *>(new Crashes);
	});
	if (is_asked("quiet")) {
		auto &listeners = testing::UnitTest::GetInstance()->listeners();
		delete listeners.Release(listeners.default_result_printer());
	}
	return RUN_ALL_TESTS();
}
