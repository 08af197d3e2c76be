#include "source_cases.hpp"

#include <fmt/format.h>

#include "cugrab/acquisition.hpp"
#include "cugrab/recorder.hpp"
#include "suppliers.hpp"

namespace cugrab::test {
namespace {

using SourceTest = std::function<void(Camera)>;

std::string pixels_of_frame(int id) {
  std::string pixels(dense_bytes(contract_frame), static_cast<char>(id));
  return pixels;
}

Camera open_in(const TempDir& folder, std::string_view name) {
  return Camera::open("file:" + (folder / name).string());
}

Camera open_raw_dump(const TempDir& folder) {
  std::string dump;
  for (int id = 1; id <= 256; ++id) dump += pixels_of_frame(id);
  folder.write("dump.raw", dump);
  return with_contract_size(open_in(folder, "dump.raw"));
}

void with_images(const TempDir& folder, const SourceTest& test) {
  for (int id = 1; id <= 256; ++id) {
    folder.write(fmt::format("{}.pgm", id), "P5 64 16 255\n" + pixels_of_frame(id));
  }
  test(open_in(folder, "."));
}

void with_recording(const TempDir& folder, const SourceTest& test) {
  Camera original = open_raw_dump(folder);
  FlowSetPool pool(Device::open("cpu"), original.flow_set_info(), 8);
  Recorder recorder(original, folder / "recording");
  Acquisition acquisition(original, pool, Until::frames(40));
  while (const Frame frame = acquisition.next()) recorder.add(frame);
  recorder.close();
  test(open_in(folder, "recording"));
}

SourceCase simulator_case(const char* name, bool needs_network) {
  return {name, needs_network, [name](const TempDir&, const SourceTest& test) {
            test(with_contract_frames(Camera::open(name)));
          }};
}

SourceCase feed_case(const char* name, WhenFull when_full) {
  return {name, false, [when_full](const TempDir&, const SourceTest& test) {
            test(EndlessFeed(when_full).camera());
          }};
}

}  // namespace

std::vector<SourceCase> source_cases() {
  return {
      simulator_case("sim", false),
      simulator_case("sim-gige", true),
      {"images", false, with_images},
      {"raw dump", false,
       [](const TempDir& folder, const SourceTest& test) { test(open_raw_dump(folder)); }},
      {"recording", false, with_recording},
      {"pipe", false, [](const TempDir&, const SourceTest& test) { test(EndlessPipe().camera()); }},
      feed_case("feed that waits", WhenFull::wait),
      feed_case("feed that loses", WhenFull::lose)};
}

}  // namespace cugrab::test
