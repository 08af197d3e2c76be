#include <set>

#include "announced_buffers.hpp"
#include "cugrab/cugrab.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "description_url.hpp"
#include "genicam_feature_map.hpp"
#include "gentl_search.hpp"
#include "suites.hpp"

namespace cugrab::app::benchmarks {
namespace {

namespace gentl = detail::gentl;

/// Returns the whole process's CPU time for a frame, which includes the producer's own.
template <class Step>
Sample cpu_for_each_frame(const Step& take_frame) {
  for (int warm_up = 0; warm_up < 10; ++warm_up) take_frame();
  const auto end = detail::from_now(std::chrono::milliseconds(500));
  const double before = process_cpu_us();
  int frames = 0;
  for (; detail::Clock::now() < end; ++frames) take_frame();
  return {(process_cpu_us() - before) / frames};
}

/// Streams as any consumer must: it waits for a buffer, asks whether the buffer is whole and what
/// it holds, and queues it again.
Sample run_bare_loop(const std::string& name, const FlowSetPool& pool) {
  gentl::DeviceConnection camera(gentl::find_device(name));
  const gentl::Api& api = camera.api();
  const detail::GenicamFeatureMap features(gentl::read_description(camera), camera);
  gentl::DataStream stream(camera);
  std::vector<detail::FlowAddresses> flow_sets(pool.size());
  for (std::size_t i = 0; i < pool.size(); ++i) {
    for (const Buffer& flow : pool.at(i)) {
      flow_sets[i].push_back(static_cast<std::uint8_t*>(detail::Internals::state(flow).base()));
    }
  }
  std::vector<std::size_t> sizes = stream.flow_sizes();
  if (sizes.empty()) {
    sizes = {stream.payload_size().value_or(features.at("PayloadSize").number())};
  }
  const gentl::AnnouncedBuffers buffers(stream, flow_sets, sizes);
  for (std::size_t i = 0; i < pool.size(); ++i) api.queue(stream.handle(), buffers[i].handle);
  gentl::Handle event = nullptr;
  camera.require(api.register_event(stream.handle(), gentl::new_buffer_event, &event),
                 "offer frames");
  stream.start();
  features.at("AcquisitionStart").execute();

  const Sample sample = cpu_for_each_frame([&] {
    gentl::NewBuffer filled;
    std::size_t size = sizeof filled;
    camera.require(api.wait_for_event(event, &filled, &size, 5000), "deliver a frame");
    using Info = gentl::BufferInfo;
    for (const Info what :
         {Info::is_incomplete, Info::frame_id, Info::width, Info::height, Info::format}) {
      static_cast<void>(gentl::ask_number(api.buffer_info, stream.handle(), filled.buffer, what));
    }
    api.queue(stream.handle(), filled.buffer);
  });
  features.at("AcquisitionStop").execute();
  api.unregister_event(stream.handle(), gentl::new_buffer_event);
  return sample;
}

Sample run_acquisition(const std::string& id, FlowSetPool& pool) {
  Camera camera = Camera::open(id);
  Acquisition acquisition(camera, pool);
  return cpu_for_each_frame([&] {
    if (acquisition.wait_for(std::chrono::seconds(5)).frame) return;
    throw CameraError("the camera sends no frames.");
  });
}

}  // namespace

Table measure_gentl(const Device& device, Size size, int rounds) {
  Table table{"gentl", "CPU time a frame, with each GenTL camera's own settings", size, {}};
  std::set<std::string> models;
  for (const CameraInfo& info : list_cameras("gentl")) {
    if (!models.insert(info.model).second) continue;
    measure_part(info.model, table, [&] {
      FlowSetPool pool(device, Camera::open(info.id).flow_set_info(), 8);
      const std::string name = info.id.substr(info.id.find(':') + 1);
      std::vector<Sample> own;
      std::vector<Sample> bare;
      for (int round = 0; round < rounds; ++round) {
        own.push_back(run_acquisition(info.id, pool));
        bare.push_back(run_bare_loop(name, pool));
      }
      const std::vector<Figure> figures{summarize(info.model + ", cugrab", own),
                                        summarize(info.model + ", bare loop", bare)};
      table.goals.push_back({"gentl: " + info.model + " / bare loop",
                             figures[0].median_us / figures[1].median_us, 1.05});
      return figures;
    });
  }
  if (models.empty()) table.failures.emplace_back("no GenTL producer has a camera.");
  return table;
}

}  // namespace cugrab::app::benchmarks
