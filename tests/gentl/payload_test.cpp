#include "producers.hpp"
#include "sources/source_cases.hpp"
#include "support/images.hpp"
#include "support/rig.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

using Payload = ScriptedPayload;

/// Checks a frame of the scripted producer against its id, which must be the camera's own.
testing::AssertionResult is_scripted_image(const Frame& frame) {
  if (frame.spec() == contract_frame && is_uniform(frame.host(), frame.info().id % 256)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "frame " << frame.info().id << " is wrong, and is " << to_string(frame.spec());
}

class ProducerPayloads : public TargetTest {};

TEST_P(ProducerPayloads, EveryKindArrivesInThePoolWithItsPartsAndChunks) {
  for (const Payload payload : {Payload::image, Payload::image_as_chunk, Payload::parts,
                                Payload::gendc_in_flows, Payload::gendc_in_one_buffer}) {
    SCOPED_TRACE(static_cast<int>(payload));
    const ScriptedProducer producer;
    producer.script.payload = payload;
    producer.script.alignment = 4096;
    producer.script.row_padding = payload == Payload::image_as_chunk ? 0 : 32;
    Camera camera = Camera::open("gentl:");
    camera.set("ChunkModeActive", true);
    FlowSetPool pool(device(), camera.flow_set_info(), 4, memory());
    EXPECT_EQ(pool.at(0).size(), payload == Payload::gendc_in_flows ? 3U : 1U);
    Stream stream(device());
    Image copied(device(), contract_frame);

    Acquisition acquisition(camera, pool, Until::frames(6));
    while (const Frame frame = acquisition.next()) {
      const std::uint64_t id = frame.info().id;
      copy(frame.on(stream), copied, stream);
      EXPECT_TRUE(is_uniform(copied.host(), id));
      EXPECT_EQ(frame.chunk<std::uint64_t>("Number"), id);
      EXPECT_EQ(frame.info().camera_time, std::chrono::microseconds(id));
      ASSERT_EQ(frame.part_count(), payload >= Payload::parts ? 2U : 1U);
      if (frame.part_count() == 1) continue;
      EXPECT_EQ(frame.part_kind(1), PartKind::confidence);
      const Lease confidence = frame.part(1);
      copy(confidence.on(stream), copied, stream);
      EXPECT_TRUE(is_uniform(copied.host(), 255 - id));
    }
    EXPECT_EQ(acquisition.counts().incomplete, 0U);
  }
}

CUGRAB_ON_TARGETS(ProducerPayloads, pool_targets());

TEST(ProducerFaults, ADamagedFrameIsCountedAndNeverDelivered) {
  using F = ScriptedFault;
  const std::vector<std::pair<Payload, std::vector<F>>> cases{
      {Payload::image,
       {F::incomplete, F::incomplete_without_id, F::too_large, F::short_payload, F::missing_rows,
        F::oversize_image, F::image_outside, F::chunk_outside}},
      {Payload::parts, {F::oversize_image, F::image_outside, F::chunk_outside}},
      {Payload::gendc_in_flows,
       {F::short_payload, F::oversize_image, F::image_outside, F::chunk_outside,
        F::bad_descriptor}},
      {Payload::gendc_in_one_buffer, {F::short_payload, F::image_outside, F::bad_descriptor}}};
  for (const auto& [payload, faults] : cases) {
    for (const F fault : faults) {
      SCOPED_TRACE(testing::Message()
                   << static_cast<int>(payload) << " " << static_cast<int>(fault));
      const ScriptedProducer producer;
      producer.script.payload = payload;
      producer.script.fault = fault;
      Rig rig(Camera::open("gentl:"));
      rig.camera.set("ChunkModeActive", true);
      rig.start(Until::frames(4));
      for (const std::uint64_t id : {1, 2, 4, 5}) {
        const Frame frame = rig.next();
        EXPECT_EQ(frame.info().id, id);
        EXPECT_TRUE(is_scripted_image(frame));
      }
      EXPECT_EQ(rig.counts().incomplete, 1U);
      EXPECT_EQ(rig.counts().lost, 0U);
    }
  }
}

TEST(ProducerQuirks, AnyInfoCommandMayFailWithAnyError) {
  std::set<std::int32_t> all;
  for (std::int32_t command = 0; command < 32; ++command) all.insert(command);
  std::vector<std::set<std::int32_t>> cases{all, {10, 11, 22}, {20, 21}, {3, 28}};
  for (const std::int32_t command : all) cases.push_back({command});
  for (const std::set<std::int32_t>& refused : cases) {
    for (const std::int32_t refusal : {-1003, -1009}) {
      SCOPED_TRACE(testing::PrintToString(refused));
      const ScriptedProducer producer;
      producer.script.refused_commands = refused;
      producer.script.refusal = refusal;
      Rig rig(Camera::open("gentl:"));
      rig.camera.set("ChunkModeActive", true);
      rig.start(Until::frames(2));
      const Frame first = rig.next();
      const Frame second = rig.next();
      EXPECT_TRUE(is_scripted_image(second));
      EXPECT_EQ(second.chunk<int>("Number"), 2);
      EXPECT_GT(second.info().camera_time, first.info().camera_time);
      EXPECT_TRUE(refused.size() > 1 || second.info().camera_time.count() == 2000);
    }
  }
}

TEST(ProducerQuirks, ChunksAreFoundByTheirTagsWhereTheProducerDoesNotListThem) {
  for (const Payload payload : {Payload::image, Payload::image_as_chunk}) {
    const ScriptedProducer producer;
    producer.script.payload = payload;
    producer.script.lists_chunks = false;
    producer.script.link = "U3V";
    Rig rig(Camera::open("gentl:"));
    rig.camera.set("ChunkModeActive", true);
    const Frame frame = rig.snapshot();
    EXPECT_TRUE(is_scripted_image(frame));
    EXPECT_EQ(frame.chunk<int>("Number"), 1);
  }
}

TEST(ProducerQuirks, AFrameGrabberDecidesTheHeightOfALineScanImage) {
  const ScriptedProducer producer;
  producer.script.is_line_scan = true;
  producer.script.fault = ScriptedFault::missing_rows;
  Rig rig(Camera::open("gentl:"));
  EXPECT_EQ(rig.camera.get<int>("Height"), 1);
  EXPECT_EQ(rig.camera.spec(), contract_frame);
  rig.start();
  EXPECT_TRUE(is_scripted_image(rig.next()));
  EXPECT_TRUE(is_scripted_image(rig.next()));
  EXPECT_EQ(rig.next().size(), (Size{64, 8}));
}

TEST(ProducerQuirks, BigEndianSamplesAreLabelledSo) {
  const ScriptedProducer producer;
  producer.script.is_big_endian = true;
  Rig rig(Camera::open("gentl:"));
  EXPECT_EQ(rig.snapshot().format(), PixelFormat::mono8);
  rig.camera.set("PixelFormat", "Mono16");
  EXPECT_EQ(rig.snapshot().format(), big_endian(PixelFormat::mono16));
}

}  // namespace
}  // namespace cugrab::test
