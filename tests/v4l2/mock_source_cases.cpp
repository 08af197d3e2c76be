#include "mock_driver.hpp"
#include "sources/source_cases.hpp"

namespace cugrab::test {
namespace {

SourceCase mock_case(const char* name, MockModel::UserPointers user_pointers, bool is_multi_planar,
                     const char* method) {
  return {name, false, [=](const TempDir&, const std::function<void(Camera)>& test) {
            MockModel model;
            model.user_pointers = user_pointers;
            model.is_multi_planar = is_multi_planar;
            model.runs_freely = true;
            Camera camera = std::make_shared<MockDriver>(model)->camera();
            camera.set("CaptureMethod", method);
            test(std::move(camera));
          }};
}

}  // namespace

std::vector<SourceCase> source_cases() {
  using UserPointers = MockModel::UserPointers;
  return {mock_case("user pointers", UserPointers::taken, false, "Auto"),
          mock_case("the driver's buffers", UserPointers::refused_when_queued, true, "Auto"),
          mock_case("copies", UserPointers::not_offered, false, "Copy")};
}

}  // namespace cugrab::test
