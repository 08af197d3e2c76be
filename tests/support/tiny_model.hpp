#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cugrab::test {

/// Writes an ONNX file's bytes. Its input is called "x".
class TinyModel {
 public:
  /// ONNX's own numbers.
  enum Type { f32 = 1, u8 = 2, i64 = 7, f16 = 10 };
  using Shape = std::vector<std::int64_t>;

  /// A side of -1 is left open.
  explicit TinyModel(const Shape& shape, Type type = f32) { input("x", shape, type); }

  TinyModel& input(const std::string& name, const Shape& shape, Type type = f32);
  TinyModel& constant(const std::string& name, const Shape& shape,
                      const std::vector<float>& values);
  /// With at most one attribute, which is a whole number.
  TinyModel& node(const std::string& result, const std::string& operation,
                  const std::vector<std::string>& inputs, const std::string& attribute = "",
                  std::int64_t value = 0);
  TinyModel& output(const std::string& name, Type type = f32);
  /// An output that has these values, whatever the picture.
  TinyModel& fixed_output(const std::string& name, const Shape& shape,
                          const std::vector<float>& values);

  [[nodiscard]] std::string bytes() const;

 private:
  std::string graph_;
};

/// Gives each channel's mean as "means", and its input as "same".
[[nodiscard]] TinyModel means_model(const TinyModel::Shape& shape);

/// Call from `SetUp`. Without ONNX Runtime the test is skipped, or fails in CI.
void require_inference();

}  // namespace cugrab::test
