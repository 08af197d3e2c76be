#include "source_cases.hpp"

#include <fmt/format.h>

#include "cugrab/acquisition.hpp"
#include "cugrab/recorder.hpp"
#include "suppliers.hpp"
#include "support/process.hpp"
#include "videos.hpp"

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

std::string write_dump(const TempDir& folder) {
  std::string dump;
  for (int id = 1; id <= 256; ++id) dump += pixels_of_frame(id);
  return folder.write("dump.raw", dump);
}

Camera open_raw_dump(const TempDir& folder) {
  write_dump(folder);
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

constexpr const char* parse_dump = "rawvideoparse format=gray8 width=64 height=16 framerate=500/1";

void with_video_file(const TempDir& folder, const SourceTest& test) {
  write_dump(folder);
  const std::string command = fmt::format(
      "gst-launch-1.0 filesrc location=dump.raw ! {} ! matroskamux ! filesink location=clip.mkv",
      parse_dump);
  ASSERT_EQ(Process({"sh", "-c", command}, folder.path()).wait().status, 0);
  test(open_in(folder, "clip.mkv"));
}

/// A pipeline that keeps to the clock is live.
SourceCase gstreamer_case(const char* name, bool is_live) {
  return {name, false, [is_live](const TempDir& folder, const SourceTest& test) {
            Camera camera = Camera::open(
                fmt::format("gst:multifilesrc location={} loop=true ! {} ! identity sync={}",
                            write_dump(folder), parse_dump, is_live));
            EXPECT_EQ(camera.is_live(), is_live);
            test(std::move(camera));
          }};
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
  std::vector<SourceCase> cases{
      simulator_case("sim", false),
      simulator_case("sim-gige", true),
      {"images", false, with_images},
      {"raw dump", false,
       [](const TempDir& folder, const SourceTest& test) { test(open_raw_dump(folder)); }},
      {"recording", false, with_recording},
      {"pipe", false, [](const TempDir&, const SourceTest& test) { test(EndlessPipe().camera()); }},
      feed_case("feed that waits", WhenFull::wait),
      feed_case("feed that loses", WhenFull::lose)};
  if (can_read_video()) {
    cases.insert(cases.end(), {{"video file", false, with_video_file},
                               gstreamer_case("pipeline that waits", false),
                               gstreamer_case("live pipeline", true)});
  }
  return cases;
}

}  // namespace cugrab::test
