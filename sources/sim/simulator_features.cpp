#include "simulator_features.hpp"

#include "gvcp.hpp"
#include "io_lines.hpp"
#include "shutter.hpp"
#include "simulated_clock.hpp"
#include "sync_server.hpp"

namespace cugrab::detail {
namespace {

constexpr auto before_start = Description::Settable::before_start;
constexpr auto numbered = Description::numbered;
constexpr std::int64_t largest = INT64_MAX / 2;

void describe_exposure(Description& d) {
  d.begin_category("ExposureControl");
  d.add_real({"AcquisitionFrameRate", "Without a trigger, as far as the machine can."},
             Register::frame_rate, {60, 0.01, 1e6, "Hz"});
  Description::Head time{"ExposureTime",
                         "Sets the brightness. Above 10 ms it also takes that long."};
  time.automatic = "ExposureAuto";
  d.add_real(time, Register::exposure_us, {normal_exposure_us, 1, 1e7, "us"});
  d.add_choice({"ExposureAuto", "Sets ExposureTime for a mean of 40% of full scale."},
               Register::exposure_auto, numbered({"Off", "Once", "Continuous"}));
  d.add_choice({"GainSelector", "Which gain."}, Register::gain_selector, numbered({"All"}),
               {"Gain"});
  d.add_real({"Gain", "Sets the brightness."}, Register::gain_db, {0, 0, 48, "dB"});
}

void describe_triggers(Description& d, bool takes_actions) {
  std::vector<std::string> sources{"Software", "Line1", "Line0"};
  if (takes_actions) sources.emplace_back("Action0");
  d.begin_category("TriggerControl");
  d.add_choice({"TriggerSelector", "Which trigger."}, Register::trigger_selector,
               numbered({"FrameStart"}), {"TriggerMode", "TriggerSource"});
  d.add_choice({"TriggerMode", "Whether each frame waits for the trigger."}, Register::trigger_mode,
               numbered({"Off", "On"}));
  d.add_choice({"TriggerSource", "What fires the trigger."}, Register::trigger_source,
               numbered(sources));
  d.add_command({"TriggerSoftware", "Takes a frame."}, Register::trigger_software,
                "(A = 1) && (B = 0)", "TriggerModeRegister", "TriggerSourceRegister");
  d.add_real(
      {"SimLineRate",
       "Triggers a second for Line0 or Line1. Simulators with the same rate get the same pulses."},
      Register::line_rate, {0, 0, 1e4, "Hz"});
  d.add_command({"SimLinePulse", "One trigger for this camera's Line0 or Line1."},
                Register::line_pulse);
}

void describe_payload(Description& d) {
  d.begin_category("ChunkDataControl");
  d.add_switch({"ChunkModeActive", "Sends the enabled chunks with each frame.", before_start},
               Register::chunk_mode);
  d.add_choice({"ChunkSelector", "Which chunk."}, Register::chunk_selector,
               numbered({"ExposureTime", "Gain", "FrameID", "CounterValue"}), {"ChunkEnable"});
  d.add_switch({"ChunkEnable", "Sends the selected chunk.", before_start, "ChunkSelector",
                static_cast<std::uint32_t>(Chunk::count)},
               Register::chunk_enable);
  d.add_choice({"SimChunkLayout", "Whether the frame is announced as an image.", before_start},
               Register::chunk_layout, numbered({"AfterImage", "ImageAsChunk"}));
  d.add_chunk({"ChunkExposureTime", "The frame's exposure."}, Chunk::exposure_time, true, "us");
  d.add_chunk({"ChunkGain", "The frame's gain."}, Chunk::gain, true, "dB");
  d.add_chunk({"ChunkFrameID", "The frame's id."}, Chunk::frame_id, false);
  d.add_chunk({"ChunkCounterValue", "Frames taken since the start, from 1."}, Chunk::counter_value,
              false);

  d.begin_category("PayloadControl");
  d.add_choice({"ComponentSelector", "Which image of a frame."}, Register::component_selector,
               numbered({"Intensity", "Confidence"}), {"ComponentEnable"});
  d.add_switch(
      {"ComponentEnable", "Sends the selected image.", before_start, "ComponentSelector", 2},
      Register::intensity_enable, true);
  d.add_integer({"SimRowAlignment", "Pads each row to a multiple of this.", before_start},
                Register::row_alignment, {1, 1, 4096, "B"});
  d.add_integer({"SimPayloadAlignment", "Pads the payload to a multiple of this.", before_start},
                Register::payload_alignment, {1, 1, 1 << 20, "B"});
}

void describe_mishaps(Description& d) {
  d.begin_category("SimulatedMishaps");
  d.add_integer({"SimSeed", "Decides the losses, the noise and the bad pixels."}, Register::seed,
                {1, 0, largest});
  d.add_real({"SimFrameLoss", "The chance that a frame is never sent."}, Register::frame_loss,
             {0, 0, 1});
  d.add_real({"SimPacketLoss", "The chance that a packet does not arrive."}, Register::packet_loss,
             {0, 0, 1});
  d.add_command({"SimLoseFrame", "The next frame is never sent."}, Register::lose_frame);
  d.add_choice(
      {"SimFault", "Makes each frame lie about itself."}, Register::fault,
      numbered({"None", "ShortPayload", "OversizeImage", "OversizePadding", "OversizeChunk"}));
  d.add_integer({"SimFirstId", "The id of a run's first frame.", before_start}, Register::first_id,
                {1, 1, largest});
  d.add_reading({"SimFrameCount", "The frames taken since the start, lost ones included."},
                Register::frame_count, {});
  d.add_real({"SimClockOffset", "What the camera's clock shows at power-on.", before_start},
             Register::clock_offset_s, {0, 0, 1e9, "s"});
  d.add_real({"SimClockDrift", "How much faster than the host's it runs.", before_start},
             Register::clock_drift_ppm, {0, -1e5, 1e5, "ppm"});
  d.add_command({"SimUnplug", "Cuts the power, and with it all settings."}, Register::unplug);
  d.add_integer({"SimUnplugEvery", "Does that after this many frames; 0 for never."},
                Register::unplug_every, {0, 0, largest});
  d.add_real({"SimUnplugTime", "How long the power stays off."}, Register::unplug_time_s,
             {1, 0, 1e6, "s"});
  d.add_command({"DeviceReset", "Restarts the camera at once."}, Register::reset);
}

}  // namespace

void describe_simulator(Description& description, bool takes_actions) {
  describe_exposure(description);
  describe_triggers(description, takes_actions);
  IoLines::describe(description);
  describe_payload(description);
  describe_mishaps(description);
}

void describe_in_process_link(Description& description) {
  description.add_switch(
      {"SimSeparateFlows", "Gives each part of a frame a flow of its own.", before_start},
      Register::separate_flows);
}

void describe_gige_link(Description& description) {
  Description& d = description;
  d.add_bootstrap({"GevSCPSPacketSize", "With IP and UDP headers.", before_start}, "Integer",
                  gvcp::packet_size, {16, 31}, "<Min>576</Min><Max>16000</Max><Unit>B</Unit>");
  d.add_bootstrap({"GevSCPSFireTestPacket", "Sends one packet of that size."}, "Command",
                  gvcp::packet_size, {0, 0}, "<CommandValue>1</CommandValue>");
  d.add_bootstrap({"GevSCPD", "The pause after each packet.", before_start}, "Integer",
                  gvcp::packet_delay, {0, 31}, "<Min>0</Min><Max>10000000</Max><Unit>ns</Unit>");
  d.add_integer({"GevLinkSpeed", "Packets leave no faster than this."}, Register::link_speed_mbps,
                {10'000, 10, 100'000, "Mbit/s"});
  d.add_integer({"SimMtu", "Larger packets do not arrive."}, Register::mtu,
                {9000, 576, 16000, "B"});
  d.add_switch({"SimResend", "Sends lost packets again when asked."}, Register::resend, true);
  d.add_switch(
      {"SimExtendedIds", "Sends 64-bit ids, as multi-part frames always do.", before_start},
      Register::extended_ids);
  d.add_real(
      {"SimPacketReordering", "The chance that up to eight later packets overtake a packet."},
      Register::packet_reordering, {0, 0, 1});
  d.add_real({"SimPacketDuplication", "The chance that a packet comes again a little later."},
             Register::packet_duplication, {0, 0, 1});
  SyncServer::describe(d);
  SimulatedClock::describe(d);
}

}  // namespace cugrab::detail
