#include <future>
#include <sstream>

#include "cugrab/cugrab.hpp"
#include "recording/recording_queue.hpp"
#include "support/cameras.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/images.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Returns all that a consumer can learn of a frame, except its arrival time.
std::string account_of(const Frame& frame) {
  const FrameInfo& info = frame.info();
  std::ostringstream text;
  text << info.sequence << ' ' << info.id << ' ' << info.connection << ' '
       << info.camera_time.count();
  if (frame.has_chunk("ExposureTime")) text << " exposed " << frame.chunk("ExposureTime");
  for (std::size_t i = 0; i < frame.part_count(); ++i) {
    const Lease part = frame.part(i);
    const ImageView view = part.host();
    text << " | " << static_cast<int>(frame.part_kind(i)) << ' ' << to_string(view.spec()) << ' '
         << view.pitch() << ' '
         << std::hash<std::string_view>()(
                {view.data<char>(), detail::span_bytes(detail::Internals::layout(part))});
  }
  return text.str();
}

struct Played {
  std::vector<std::string> frames;
  std::vector<std::uint64_t> ids;
  FrameCounts counts;
  std::string warnings;
};

Played play(Camera camera, const Until& until = {}) {
  FlowSetPool pool(Device::open("cpu"), camera.flow_set_info(), 3);
  Played played;
  AcquisitionOptions options;
  options.on_event = [&](const CameraEvent& event) { played.warnings += event.message + '\n'; };
  {
    Acquisition acquisition(camera, pool, until, options);
    while (const Frame frame = acquisition.next()) {
      played.frames.push_back(account_of(frame));
      played.ids.push_back(frame.info().id);
    }
    played.counts = acquisition.counts();
  }
  return played;
}

Played play(const fs::path& folder, const Until& until = {}) {
  return play(Camera::open("file:" + folder.string()), until);
}

Played record(Camera& camera, const fs::path& folder, std::uint64_t count) {
  FlowSetPool pool(Device::open("cpu"), camera.flow_set_info(), count + 1);
  Recorder recorder(camera, folder, {count});
  AcquisitionOptions options;
  options.on_event = [](const CameraEvent& /*expected*/) {};
  Acquisition acquisition(camera, pool, Until::frames(count), options);
  Played played;
  while (const Frame frame = acquisition.next()) {
    EXPECT_TRUE(recorder.add(frame));
    played.frames.push_back(account_of(frame));
    played.ids.push_back(frame.info().id);
  }
  recorder.close();
  EXPECT_EQ(recorder.counts().recorded, count);
  return played;
}

class Recordings : public testing::Test {
 protected:
  static constexpr std::size_t frame_bytes = std::size_t{161} * 120;

  void change(const char* name, const std::function<void(std::string&)>& edit) const {
    std::string bytes = read_bytes(path_ / name);
    edit(bytes);
    folder_.write(std::string("r/") + name, bytes);
  }

  TempDir folder_;
  fs::path path_ = folder_ / "r";
  Camera camera_ = open_counting_camera();
};

TEST_F(Recordings, ReplayEveryKindOfPayloadBitForBit) {
  using Choices = std::vector<std::pair<const char*, const char*>>;
  int number = 0;
  for (const Choices& settings :
       {Choices{{"PixelFormat", "BayerRG10p"}, {"Scene", "Conveyor"}},
        {{"PixelFormat", "RGB8"}, {"SimRowAlignment", "64"}},
        {{"SimChunkLayout", "ImageAsChunk"}},
        {{"ComponentSelector", "Confidence"}, {"ComponentEnable", "1"}, {"SimSeparateFlows", "1"}},
        {{"ComponentEnable", "0"}}}) {
    SCOPED_TRACE(settings.front().first);
    Camera camera = open_counting_camera();
    enable_chunks(camera, {"ExposureTime", "FrameID"});
    camera.set("ExposureTime", 1234);
    for (const auto& [name, value] : settings) camera.set(name, value);
    const fs::path folder = path_ / std::to_string(++number);
    const Played original = record(camera, folder, 5);
    const Played replayed = play(folder);
    EXPECT_TRUE(mentions(replayed.frames.at(4), {"exposed 1234"}));
    EXPECT_EQ(replayed.frames, original.frames);
    EXPECT_EQ(replayed.warnings, "");

    Camera twin = Camera::open("sim");
    twin.load(folder / "settings.pfs");
    EXPECT_EQ(twin.settings(), camera.settings());
  }
}

TEST(FrameCopy, KeepsEverythingButTheCamerasBuffer) {
  Camera camera = open_counting_camera();
  enable_chunks(camera, {"ExposureTime"});
  camera.set("ComponentSelector", "Confidence");
  camera.set("ComponentEnable", true);
  FlowSetPool pool(Device::open("cpu"), camera.flow_set_info(), 3);
  std::vector<std::pair<std::string, Frame>> kept;
  Acquisition acquisition(camera, pool, Until::frames(8));
  while (const Frame frame = acquisition.next()) kept.emplace_back(account_of(frame), frame.copy());
  ASSERT_EQ(kept.size(), 8U);
  for (const auto& [account, copy] : kept) {
    EXPECT_EQ(copy.part_count(), 2U);
    EXPECT_EQ(account_of(copy), account);
  }
  EXPECT_THROW(static_cast<void>(Frame().copy()), InputError);
}

TEST_F(Recordings, AreReadInAnyOrder) {
  enable_chunks(camera_, {"ExposureTime"});
  const Played original = record(camera_, path_, 5);
  change("frames.raw", [](std::string& bytes) { bytes[2 * frame_bytes + 77] ^= 1; });
  const Device cpu = Device::open("cpu");
  const Recording recording(path_, cpu);
  ASSERT_EQ(recording.size(), 5U);
  EXPECT_EQ(recording.spec(2), camera_.spec());
  EXPECT_TRUE(refuses([&] { return recording.frame(2); }, {"frame 2", "checksum"}));
  for (const std::size_t index : {4, 0, 3, 3, 1}) {
    EXPECT_EQ(account_of(recording.frame(index)), original.frames[index]);
  }
  const Frame kept = Recording(path_, cpu).frame(1);
  EXPECT_EQ(account_of(kept), original.frames[1]);

  EXPECT_TRUE(refuses([&] { return recording.frame(5); }, {"no frame 5", "last frame is 4"}));
  EXPECT_TRUE(refuses([&] { return recording.spec(5); }, {"no frame 5"}));
  EXPECT_TRUE(refuses([&] { return Recording(path_ / "x", cpu); }, {"does not exist"}));
  EXPECT_TRUE(refuses([&] { return Recording(path_ / "index.csv", cpu); }, {"not a recording"}));
  EXPECT_TRUE(refuses([&] { return Recording(path_.parent_path(), cpu); }, {"holds 1 recording"}));
}

TEST_F(Recordings, KeepGapsAndReconnectionsAndLoop) {
  camera_.set("SimFrameLoss", 0.3);
  camera_.set("SimUnplugTime", 0.01);
  camera_.set("AcquisitionFrameRate", 200);
  camera_.set("SimUnplugEvery", 20);
  const Played original = record(camera_, path_, 30);
  ASSERT_LT(original.ids.back(), 30U) << "the ids should have restarted";
  const Played once = play(path_);
  EXPECT_EQ(once.frames, original.frames);
  const std::uint64_t span = std::stoull(once.frames.back()) - std::stoull(once.frames.front()) + 1;
  EXPECT_GT(span, 30U);
  EXPECT_EQ(once.counts.lost, span - 30);

  const Played twice = play(path_, Until::frames(60));
  EXPECT_EQ(twice.ids.at(30), original.ids.front());
  EXPECT_EQ(twice.counts.lost, 2 * once.counts.lost);
}

TEST_F(Recordings, NeverRunAheadOfTheRecordedPace) {
  camera_.set("AcquisitionFrameRate", 20);
  const auto start = std::chrono::steady_clock::now();
  record(camera_, path_, 5);
  const auto middle = std::chrono::steady_clock::now();
  const std::string index = read_bytes(path_ / "index.csv");
  const auto arrival = [&](std::size_t row) {
    std::istringstream cells(index.substr(row));
    std::string cell;
    for (int column = 0; column < 5; ++column) std::getline(cells, cell, ',');
    return std::chrono::nanoseconds(std::stoll(cell));
  };
  const auto length =
      arrival(index.rfind('\n', index.size() - 2) + 1) - arrival(index.find('\n') + 1);
  ASSERT_LT(length, middle - start);

  Camera replay = Camera::open("file:" + path_.string());
  replay.set("ReplaySpeed", 0.5);
  EXPECT_EQ(play(std::move(replay)).frames.size(), 5U);
  EXPECT_GE(std::chrono::steady_clock::now() - middle, 2 * length);
}

TEST_F(Recordings, GiveEveryWholeFrameWhereverTheyAreCut) {
  const Played original = record(camera_, path_, 4);
  const std::string index = read_bytes(path_ / "index.csv");
  const std::size_t last_row = index.rfind('\n', index.size() - 2) + 1;
  // The row is written first, and then the frame.
  for (const auto& [index_bytes, data_bytes] : {std::pair(index.size(), 4 * frame_bytes - 1),
                                                {index.size(), 3 * frame_bytes},
                                                {index.size() - 3, 3 * frame_bytes},
                                                {last_row + 1, 3 * frame_bytes}}) {
    fs::resize_file(path_ / "index.csv", index_bytes);
    fs::resize_file(path_ / "frames.raw", data_bytes);
    const Played played = play(path_);
    EXPECT_EQ(played.frames, std::vector(original.frames.begin(), original.frames.end() - 1));
    EXPECT_TRUE(mentions(played.warnings, {"3 whole frames", "torn"}));
  }
  fs::resize_file(path_ / "frames.raw", 5);
  EXPECT_TRUE(refuses([&] { return play(path_); }, {"cut short", "No frame"}));
}

TEST_F(Recordings, NameAndSkipWhatIsDamaged) {
  const std::vector<std::uint64_t> ids = record(camera_, path_, 5).ids;
  change("frames.raw",
         [](std::string& bytes) { bytes[2 * frame_bytes + 77] ^= 1, bytes.back() ^= 1; });
  Played played = play(path_);
  EXPECT_EQ(played.ids, (std::vector{ids[0], ids[1], ids[3]}));
  EXPECT_EQ(played.counts.incomplete, 2U);
  EXPECT_TRUE(mentions(played.warnings, {"frame 2 (id", "frame 4 (id", "checksum"}));

  change("index.csv", [](std::string& text) { text.replace(text.find(",161,"), 5, ",160,"); });
  played = play(path_);
  EXPECT_EQ(played.ids, (std::vector{ids[1], ids[3]}));
  EXPECT_TRUE(mentions(played.warnings, {"1 damaged row"}));

  change("frames.raw", [](std::string& bytes) { bytes.assign(bytes.size(), '\xEE'); });
  EXPECT_TRUE(refuses([&] { return play(path_, Until::frames(3)); }, {"every frame", "checksum"}));
}

TEST_F(Recordings, ReadAnIndexThatWindowsHasTouched) {
  const Played original = record(camera_, path_, 3);
  change("index.csv", [](std::string& text) {
    std::string touched = "\xEF\xBB\xBF";
    for (const char c : text) touched += c == '\n' ? "\r\n\r\n" : std::string(1, c);
    text = touched;
  });
  const Played played = play(path_);
  EXPECT_EQ(played.frames, original.frames);
  EXPECT_EQ(played.warnings, "");
}

TEST_F(Recordings, OfANewerVersionAreRefusedByName) {
  record(camera_, path_, 1);
  fs::remove(path_ / "index.csv");
  folder_.write("r/recording.json", R"({"format": "cugrab recording", "version": 2})");
  EXPECT_TRUE(refuses([&] { return play(path_); }, {"version 2", "up to 1", "newer cugrab"}));
  folder_.write("r/recording.json", R"({"format": "cugrab rec)");
  EXPECT_TRUE(refuses([&] { return play(path_); }, {"recording.json", "damaged"}));
}

/// Never make that folder again, because it stands for what users have stored.
TEST_F(Recordings, OfVersionOneStillOpen) {
  Camera camera = Camera::open("file:" + fixture("recording-1").string());
  FlowSetPool pool(Device::open("cpu"), camera.flow_set_info(), 2);
  Acquisition acquisition(camera, pool);
  std::ostringstream seen;
  while (const Frame frame = acquisition.next()) {
    const Lease confidence = frame.part(1);
    seen << frame.info().sequence << ' ' << frame.info().id << ' '
         << frame.info().camera_time.count() << ' ' << to_string(frame.spec()) << ' '
         << frame.host().pitch() << ' ' << frame.host().row<std::uint16_t>(3)[7] << ' '
         << +confidence.host().row(2)[0] << ' ' << frame.chunk("ExposureTime") << '\n';
  }
  EXPECT_EQ(seen.str(),
            "0 7 11522667 8x4 Mono12 32 7 9 10000\n"
            "1 8 28189334 8x4 Mono12 32 8 10 10000\n"
            "7 14 128189336 8x4 Mono12 32 14 16 10000\n");
}

TEST_F(Recordings, AreNeverOverwrittenUnasked) {
  const Played original = record(camera_, path_, 2);
  folder_.write("r/notes.txt", "mine");
  EXPECT_TRUE(refuses([&] { return Recorder(camera_, path_); }, {"has a recording"}));
  EXPECT_TRUE(refuses([&] { return Recorder(camera_, path_, {0, true}); }, {"queue"}));
  EXPECT_EQ(play(path_).frames, original.frames);

  Recorder replacing(camera_, path_, {4, true});
  EXPECT_EQ(play(path_).frames, original.frames);
  FlowSetPool pool(Device::open("cpu"), camera_.flow_set_info(), 2);
  replacing.add(Acquisition(camera_, pool).next());
  ASSERT_TRUE(eventually([&] { return replacing.counts().recorded == 1; }));
  EXPECT_EQ(play(path_).frames.size(), 1U);
  EXPECT_TRUE(refuses([&] { return Recorder(camera_, path_, {4, true}); }, {"being recorded"}));
  EXPECT_EQ(read_bytes(path_ / "notes.txt"), "mine");

  folder_.write("settings.pfs", "mine");
  EXPECT_TRUE(refuses(
      [&] {
        return Recorder(camera_, folder_.path(), {4, true});
      },
      {"in the way"}));
}

TEST_F(Recordings, ASlowDiskDropsCountedFramesAndStarvesNobody) {
  std::promise<void> disk;
  std::vector<std::string> warnings;
  const RecorderOptions options{2, false,
                                [&](const std::string& text) { warnings.push_back(text); }};
  detail::RecordingQueue queue(camera_, options, "slow",
                               [ready = disk.get_future().share()](const auto&, const auto&) {
                                 ready.wait();
                                 return true;
                               });
  FlowSetPool pool(Device::open("cpu"), camera_.flow_set_info(), 3);
  Acquisition acquisition(camera_, pool, Until::frames(20));
  int taken = 0;
  while (const Frame frame = acquisition.next()) taken += queue.add(frame) ? 1 : 0;
  disk.set_value();
  queue.drain();
  EXPECT_EQ(taken, 2);
  EXPECT_EQ(queue.counts().recorded, 2U);
  EXPECT_EQ(queue.counts().dropped, 18U);
  EXPECT_EQ(warnings, std::vector<std::string>{"slow"});
}

TEST_F(Recordings, ARingKeepsItsLengthWithinItsMemory) {
  std::string warnings;
  const RecorderOptions options{64, false, [&](const std::string& text) { warnings += text; }};
  RingRecorder timed(camera_, 10ms, 100 * frame_bytes, options);
  RingRecorder capped(camera_, 1h, 10 * frame_bytes, options);
  FlowSetPool pool(Device::open("cpu"), camera_.flow_set_info(), 64);
  Acquisition acquisition(camera_, pool, Until::frames(60));
  std::vector<std::string> frames;
  std::vector<std::chrono::steady_clock::time_point> arrivals;
  while (const Frame frame = acquisition.next()) {
    EXPECT_TRUE(timed.add(frame) && capped.add(frame));
    frames.push_back(account_of(frame));
    arrivals.push_back(frame.info().arrival);
  }
  const auto recent = std::count_if(arrivals.begin(), arrivals.end(),
                                    [&](auto time) { return arrivals.back() - time <= 10ms; });
  EXPECT_EQ(timed.save(path_), recent);
  EXPECT_EQ(play(path_).frames, std::vector(frames.end() - recent, frames.end()));

  EXPECT_TRUE(refuses([&] { return capped.save(path_); }, {"has a recording"}));
  const auto held = static_cast<std::ptrdiff_t>(capped.save(folder_ / "capped"));
  EXPECT_TRUE(held >= 7 && held < 10) << held;
  EXPECT_EQ(play(folder_ / "capped").frames, std::vector(frames.end() - held, frames.end()));
  EXPECT_TRUE(mentions(warnings, {"less than 3600 s"}));
  EXPECT_TRUE(refuses([&] { return RingRecorder(camera_, 1s, frame_bytes); }, {"two frames"}));
  EXPECT_TRUE(refuses([&] { return RingRecorder(camera_, 1s, SIZE_MAX / 4); }, {"the ring"}));
}

TEST_F(Recordings, ARingIsSavedWholeWhileFramesKeepComing) {
  camera_.set("AcquisitionFrameRate", 1e5);
  RingRecorder ring(camera_, 1h, 40 * frame_bytes, {4, false, [](const std::string& /*drops*/) {}});
  FlowSetPool pool(Device::open("cpu"), camera_.flow_set_info(), 8);
  Acquisition acquisition(camera_, pool);
  auto feeding = std::async(std::launch::async, [&] {
    while (const Frame frame = acquisition.next()) ring.add(frame);
  });
  EXPECT_TRUE(eventually([&] { return ring.counts().recorded > 50; }));
  std::vector<std::size_t> counts(5);
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = ring.save(path_ / std::to_string(i));
  acquisition.stop();
  feeding.get();

  for (std::size_t i = 0; i < counts.size(); ++i) {
    Camera replay = Camera::open("file:" + (path_ / std::to_string(i)).string());
    Acquisition playing(replay, pool = FlowSetPool(pool.device(), replay.flow_set_info(), 2));
    while (const Frame frame = playing.next()) {
      EXPECT_TRUE(is_uniform(frame.host(), frame.info().id % 256));
    }
    EXPECT_EQ(playing.counts().delivered, counts[i]);
    EXPECT_GE(counts[i], 25U);
  }
}

class RecordingOn : public TargetTest {};

TEST_P(RecordingOn, GoesOnBesideTheKernels) {
  const TempDir folder;
  Camera camera = open_counting_camera();
  FlowSetPool pool(device(), camera.flow_set_info(), 12, memory());
  Image copied(device(), camera.spec());
  Stream stream(device());
  Recorder recorder(camera, folder / "r", {10});
  std::vector<std::string> frames;
  for (Acquisition acquisition(camera, pool, Until::frames(10));
       Frame frame = acquisition.next();) {
    frames.push_back(account_of(frame));
    EXPECT_TRUE(recorder.add(frame));
    copy(frame.on(stream), copied, stream);
    EXPECT_TRUE(is_uniform(copied.host(), frame.info().id % 256));
  }
  recorder.close();
  EXPECT_EQ(play(folder / "r").frames, frames);
}

CUGRAB_ON_TARGETS(RecordingOn, pool_targets());

}  // namespace
}  // namespace cugrab::test
