#include <future>

#include "suppliers.hpp"
#include "support/images.hpp"
#include "support/rig.hpp"

namespace cugrab::test {
namespace {

using namespace std::chrono_literals;

bool push_numbered(FrameFeed& feed, std::uint64_t id,
                   std::optional<std::chrono::nanoseconds> time = std::nullopt) {
  ContractPixels pixels = contract_pixels(id);
  return feed.push({pixels.data(), contract_frame.size, contract_frame.format}, id, time);
}

using FrameIdList = std::vector<std::uint64_t>;

FrameIdList remaining_ids(Rig& rig) {
  FrameIdList ids;
  while (const Frame frame = rig.next()) {
    EXPECT_TRUE(is_uniform(frame.host(), frame.info().id % 256));
    ids.push_back(frame.info().id);
  }
  return ids;
}

TEST(Feeds, CopyRowsOfAnyPitchAndKeepTheirIdsAndTimes) {
  const ImageSpec spec{{5, 3}, PixelFormat::rgb16};
  const cv::Mat pixels = random_pixels(spec.size, spec.format);
  std::vector<std::uint8_t> memory(200);
  const ImageView odd(memory.data() + 1, spec.size, spec.format, 37);
  fill(odd, pixels);

  FrameFeed feed(spec);
  Rig rig(feed.camera());
  rig.start();
  const auto before = std::chrono::steady_clock::now().time_since_epoch();
  EXPECT_TRUE(feed.push(odd, 70, 5ms));
  EXPECT_TRUE(feed.push(odd));
  std::fill(memory.begin(), memory.end(), 0);

  const Frame first = rig.acquisition->wait_for(0s).frame;
  EXPECT_TRUE(same_pixels(first.host(), pixels));
  EXPECT_EQ(first.info().id, 70U);
  EXPECT_EQ(first.info().camera_time, 5ms);
  const Frame second = rig.next();
  EXPECT_EQ(second.info().id, 71U);
  EXPECT_GE(second.info().camera_time, before);
}

TEST(Feeds, CountGapsInIdsAsLostAndWarnOfARestart) {
  FrameFeed feed(contract_frame);
  Rig rig(feed.camera());
  rig.start();
  const FrameIdList ids{7, 8, 11, 1'000'012, 3, 3, 5};
  for (const std::uint64_t id : ids) push_numbered(feed, id);
  feed.close();
  EXPECT_FALSE(push_numbered(feed, 9));
  EXPECT_EQ(remaining_ids(rig), ids);
  EXPECT_EQ(rig.counts().lost, 1'000'003U);
  EXPECT_TRUE(adds_up(rig.counts()));
  EXPECT_EQ(rig.acquisition->uncounted_gaps(), 1U);
  EXPECT_TRUE(rig.hears(Kind::warning));
  EXPECT_TRUE(mentions(rig.messages(Kind::warning), {"wrapped or restarted"}));
}

TEST(Feeds, ThatLoseFramesCountEachOneUpToTheEnd) {
  for (const bool closes : {true, false}) {
    FrameFeed feed(contract_frame, {WhenFull::lose});
    Rig rig(feed.camera());
    EXPECT_TRUE(rig.camera.is_live());
    EXPECT_FALSE(push_numbered(feed, 1));
    rig.start({}, {}, 2);
    for (int id = 11; id <= 15; ++id) EXPECT_EQ(push_numbered(feed, id), id <= 12);
    EXPECT_EQ(rig.next().info().id, 11U);
    for (int id = 16; id <= 18; ++id) EXPECT_EQ(push_numbered(feed, id), id == 16);
    closes ? feed.close() : rig.acquisition->finish();
    EXPECT_EQ(remaining_ids(rig), (FrameIdList{12, 16}));
    EXPECT_EQ(rig.counts().lost, 5U);
    EXPECT_EQ(rig.counts().sent, 8U);
    EXPECT_EQ(rig.acquisition->uncounted_gaps(), 0U);
  }
}

TEST(Feeds, TellAProgramThatWaitsForItself) {
  FrameFeed feed(contract_frame, {WhenFull::wait, 10ms, "left"});
  Rig rig(feed.camera());
  EXPECT_TRUE(refuses([&] { return push_numbered(feed, 1); }, {"'left'", "no acquisition"}));
  rig.start({}, {}, 1);
  EXPECT_TRUE(feed.wait_until_ready(0s));
  EXPECT_TRUE(push_numbered(feed, 1));
  EXPECT_FALSE(feed.wait_until_ready(0s));
  EXPECT_TRUE(refuses([&] { return push_numbered(feed, 2); }, {"0.01 s", "no buffer is free"}));
  EXPECT_TRUE(rig.next());
  EXPECT_TRUE(push_numbered(feed, 2));
  EXPECT_EQ(rig.next().info().sequence, 1U);
  EXPECT_TRUE(rig.hears(Kind::warning));
  EXPECT_TRUE(mentions(rig.messages(Kind::warning), {"'left'", "close the feed"}));
}

TEST(Feeds, RefuseWhatDoesNotFit) {
  EXPECT_TRUE(refuses([] { return FrameFeed({{0, 4}, PixelFormat::mono8}); }, {"0x4"}));
  EXPECT_TRUE(refuses([] { return FrameFeed({{4, 4}, PixelFormat{}}); }, {"pixel format"}));
  FrameFeed feed({{3, 2}, PixelFormat::mono12p});
  ContractPixels pixels{};
  const auto refused = [&](Size size, PixelFormat format, std::size_t pitch, Memory memory,
                           std::string_view phrase) {
    return refuses(
        [&] {
          return feed.push({pixels.data(), size, format, pitch, memory}, 1, -1ns);
        },
        {phrase});
  };
  EXPECT_TRUE(refused({2, 3}, PixelFormat::mono12p, 0, Memory::host, "takes 3x2 Mono12p"));
  EXPECT_TRUE(refused({3, 2}, PixelFormat::mono8, 0, Memory::host, "is 3x2 Mono8"));
  EXPECT_TRUE(refused({3, 2}, PixelFormat::mono12p, 0, Memory::device, "device memory"));
  EXPECT_TRUE(refused({3, 2}, PixelFormat::mono12p, 8, Memory::host, "inside a byte"));
  EXPECT_TRUE(refused({3, 2}, PixelFormat::mono12p, 0, Memory::host, "-1 ns"));
}

TEST(Feeds, LoseNothingBetweenAcquisitionsAndWakeAPusherWhenClosed) {
  FrameFeed feed(contract_frame, {WhenFull::wait, 1min});
  std::future<void> pusher = std::async(std::launch::async, [&] {
    for (std::uint64_t id = 1; push_numbered(feed, id);) ++id;
  });
  Rig rig(feed.camera());
  for (std::uint64_t id = 1; id <= 60; ++id) {
    if (id % 3 == 1) rig.start({}, {}, 1 + id % 7);
    const Frame frame = rig.next();
    EXPECT_EQ(frame.info().id, id);
    EXPECT_TRUE(is_uniform(frame.host(), id));
    EXPECT_EQ(rig.counts().lost, 0U);
  }
  feed.close();
  pusher.get();
}

TEST(Feeds, AreRunAndRecordedLikeACamera) {
  const TempDir folder;
  FrameFeed feed(contract_frame);
  RunnerOptions options;
  options.recording = RecordingOptions{folder / "run"};
  Runner runner(feed.camera(), Device::open("cpu"), Graph("flip axis=x"), options);
  runner.add([](const Frame& frame, const ResultLease& results) {
    EXPECT_TRUE(is_uniform(results->image().host(), frame.info().id));
  });
  std::future<void> pusher = std::async(std::launch::async, [&] {
    for (int id = 2; id <= 200; id += 2) push_numbered(feed, id, id * 1ms);
    feed.close();
  });
  runner.run();
  pusher.get();
  EXPECT_EQ(runner.report().processed, 100U);
  EXPECT_EQ(runner.report().frames.lost, 99U);

  Rig replay(Camera::open("file:" + (folder / "run").string()));
  EXPECT_EQ(replay.start().next().info().camera_time, 2ms);
  EXPECT_EQ(remaining_ids(replay).size(), 99U);
  EXPECT_EQ(replay.counts().lost, 99U);
}

/// Pushes frames that are 40 ms apart, one feed after the other. Returns the ids in the sets.
FrameIdList matched_feed_ids(const MatchOptions& options, std::chrono::nanoseconds right_offset) {
  FrameFeed left_feed(contract_frame);
  FrameFeed right_feed(contract_frame);
  Rig left(left_feed.camera());
  Rig right(right_feed.camera());
  FrameMatcher matcher({&left.start(), &right.start()}, options);
  for (const int id : {1, 2, 4, 5, 6}) push_numbered(left_feed, id, id * 40ms);
  std::this_thread::sleep_for(20ms);
  for (const int id : {1, 3, 4, 6}) push_numbered(right_feed, id + 10, id * 40ms + right_offset);
  left_feed.close();
  right_feed.close();
  FrameIdList ids;
  for (std::vector<Frame> set; matcher.next(set);) {
    for (const Frame& frame : set) ids.push_back(frame.info().id);
  }
  return ids;
}

TEST(Feeds, AreMatchedByTimeAndByCount) {
  const FrameIdList expected{1, 11, 4, 14, 6, 16};
  EXPECT_EQ(matched_feed_ids({MatchBy::time, 5ms, true}, 2ms), expected);
  EXPECT_EQ(matched_feed_ids({MatchBy::count}, 1h), expected);
}

TEST(Feeds, ThatOutrunTheirTimestampsGetAWarningFromAMatcher) {
  std::string log;
  const LogHandler earlier = set_log_handler([&](LogLevel, std::string_view text) { log += text; });
  FrameFeed feed(contract_frame);
  Rig rig(feed.camera());
  FrameMatcher matcher({&rig.start()});
  std::vector<Frame> set;
  for (const int id : {1, 2}) EXPECT_TRUE(push_numbered(feed, id, id * 1h) && matcher.next(set));
  set_log_handler(earlier);
  EXPECT_TRUE(mentions(log, {"synchronized_clocks"}));
}

TEST(Feeds, AreMatchedAgainAfterTheirCommonClockGoesBack) {
  std::array<FrameFeed, 2> feeds{FrameFeed(contract_frame), FrameFeed(contract_frame)};
  Rig left(feeds[0].camera());
  Rig right(feeds[1].camera());
  FrameMatcher matcher({&left.start(), &right.start()}, {MatchBy::time, 1ms, true});
  const Image image(Device::open("cpu"), contract_frame);
  const auto push = [&](std::size_t feed, std::chrono::seconds time) {
    feeds[feed].push(image.host(), std::nullopt, time);
  };
  push(0, 100s);
  push(1, 100s);
  push(0, 101s);
  for (const auto time : {1s, 2s}) {
    push(0, time);
    push(1, time);
  }
  for (FrameFeed& feed : feeds) feed.close();

  std::vector<std::chrono::nanoseconds> times;
  for (std::vector<Frame> set; matcher.next(set);) times.push_back(set[1].info().camera_time);
  EXPECT_EQ(times, (std::vector<std::chrono::nanoseconds>{100s, 1s, 2s}));
}

TEST(Feeds, AreRunTogetherInMatchedSetsWithoutLosingOne) {
  std::array<FrameFeed, 2> feeds{FrameFeed(contract_frame), FrameFeed(contract_frame)};
  Runner left(feeds[0].camera(), Device::open("cpu"), Graph("sobel"));
  Runner right(feeds[1].camera(), Device::open("cpu"), Graph("sobel"));
  const auto supply = [](FrameFeed* feed) {
    for (int id = 1; id <= 40; ++id) push_numbered(*feed, id);
    feed->close();
  };
  std::future<void> first = std::async(std::launch::async, supply, &feeds.front());
  std::future<void> second = std::async(std::launch::async, supply, &feeds.back());
  run_together({&left, &right}, {}, MatchOptions{MatchBy::count});
  first.get();
  second.get();
  EXPECT_EQ(left.report().processed, 40U);
  EXPECT_EQ(right.report().processed, 40U);
}

}  // namespace
}  // namespace cugrab::test
