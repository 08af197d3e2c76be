#include <cmath>

#include "on_device.hpp"

namespace cugrab::test {
namespace {

class Expressions : public OperationTest {
 protected:
  [[nodiscard]] float value_of(const std::string& expression, float v = 3) const {
    return samples_of<float>(apply<Map>(row_of<float>({v}), PixelFormat::mono32f, expression))[0];
  }
};

TEST_P(Expressions, OperatorsBindAsInC) {
  const std::vector<std::pair<const char*, float>> cases{{"1 + v * 2", 7},
                                                         {"(1 + v) * 2", 8},
                                                         {"10 - v - 2", 5},
                                                         {"12 / v / 2", 2},
                                                         {"-v * -2", 6},
                                                         {"7 % v", 1},
                                                         {"1 << v + 1", 16},
                                                         {"0xF0 >> v", 30},
                                                         {"v & 6 | 8", 10},
                                                         {"v > 2 == 1", 1},
                                                         {"v <= 2", 0},
                                                         {"v >= 3 && v != 3", 0},
                                                         {"v < 1 || !0", 1},
                                                         {"0 ? 1 : v ? 2 : 4", 2},
                                                         {"1.5e+1 + .5", 15.5},
                                                         {"abs(1 - v)", 2},
                                                         {"sqrt(v * 3)", 3},
                                                         {"floor(-v / 2)", -2},
                                                         {"ceil(v / 2)", 2},
                                                         {"round(v / 2)", 2},
                                                         {"min(v, 2) + max(v, 5)", 7},
                                                         {"clamp(v, 4, 9)", 4},
                                                         {"pow(0, v)", 0},
                                                         {"max", 1}};
  for (const auto& [expression, expected] : cases) {
    EXPECT_EQ(value_of(expression), expected) << expression;
  }
}

TEST_P(Expressions, PowersAreNearlyExact) {
  for (const float v : {0.02F, 1.0F, 7.5F}) {
    EXPECT_NEAR(value_of("exp(v)", v) / std::exp(v), 1, 1e-5);
    EXPECT_NEAR(value_of("log(v)", v), std::log(v), 1e-5);
    EXPECT_NEAR(value_of("pow(-v, 3)", v) / std::pow(-v, 3), 1, 1e-5);
  }
}

TEST_P(Expressions, KnowThePlaceAndSaturate) {
  const cv::Mat black(2, 2, CV_8UC3, cv::Scalar::all(0));
  EXPECT_EQ(samples_of<int>(apply<Map>(black, PixelFormat::rgb8, "100 * y + 10 * x + c")),
            (std::vector{0, 1, 2, 10, 11, 12, 100, 101, 102, 110, 111, 112}));
  const cv::Mat row = row_of<std::uint16_t>({0, 1, 3, 4000});
  const auto mapped = [&](const char* expression) {
    return samples_of<int>(apply<Map>(row, PixelFormat::mono12, expression));
  };
  EXPECT_EQ(mapped("v * 1.5 - 2"), (std::vector{0, 0, 3, 4095}));
  EXPECT_EQ(mapped("max - width * height"), std::vector(4, 4091));
  EXPECT_EQ(mapped("v / (v - 1) * v / v"), (std::vector{0, 4095, 2, 1}));
}

CUGRAB_ON_TARGETS(Expressions, kernel_targets());

TEST(Expression, AWrongOneIsRefusedWithItsPlace) {
  const auto refused = [](const std::string& text, std::initializer_list<std::string_view> words) {
    return refuses(
        [&] {
          return Map(Device::open("cpu"), {{4, 4}, PixelFormat::mono8}, text);
        },
        words);
  };
  const auto times = [](int count, const std::string& text) {
    std::string all;
    for (int i = 0; i < count; ++i) all += text;
    return all;
  };
  EXPECT_TRUE(refused("", {"ends at character 1"}));
  EXPECT_TRUE(refused("v + sqr(v)", {"function 'sqr' at character 5", "sqrt"}));
  EXPECT_TRUE(refused("widht", {"name 'widht'", "width"}));
  EXPECT_TRUE(refused("v ^ 2", {"pow(a, b)"}));
  EXPECT_TRUE(refused("min(v)", {"min takes 2 values"}));
  EXPECT_TRUE(refused("(v", {"A ) belongs"}));
  EXPECT_TRUE(refused("1e99", {"no number"}));
  EXPECT_TRUE(refused("v; asm(\"trap;\")", {"at character 2"}));
  EXPECT_TRUE(refused(std::string(1025, ' '), {"1024 characters"}));
  EXPECT_TRUE(refused(times(33, "(") + "v", {"32 levels"}));
  EXPECT_TRUE(refused(times(48, "v+") + "v", {"96 values and operators"}));
  EXPECT_TRUE(refused(times(32, "1+") + "1", {"32 numbers"}));
  EXPECT_TRUE(refused(times(17, "v+("), {"16 values waiting"}));
}

}  // namespace
}  // namespace cugrab::test
