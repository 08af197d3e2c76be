#include "cugrab/snap.hpp"

#include <fmt/format.h>

#include <thread>

#include "cugrab/acquisition.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/software_trigger.hpp"
#include "cugrab/pipeline.hpp"
#include "cugrab/transfer.hpp"

namespace cugrab {
namespace {

/// Some cameras refuse a trigger for a moment after they start.
void trigger_when_ready(Camera& camera) {
  const detail::Clock::time_point deadline = detail::from_now(std::chrono::seconds(1));
  while (true) {
    try {
      return camera.trigger();
    } catch (const InputError&) {
      if (detail::Clock::now() >= deadline) throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace

Image snap_picture(Camera& camera, std::chrono::nanoseconds timeout) {
  const Device cpu = Device::open("cpu");
  FlowSetPool pool(cpu, camera.flow_set_info(), 3);
  Acquisition acquisition(camera, pool, Until::frames(1));
  if (detail::waits_for_software_trigger(camera)) trigger_when_ready(camera);
  const Frame frame = acquisition.wait_for(timeout).frame;
  if (!frame) {
    throw CameraError(fmt::format("no frame came from camera '{}' within {:g} s.", camera.info().id,
                                  std::chrono::duration<double>(timeout).count()));
  }
  Graph graph;
  graph.input().converted(Takes::picture).output("picture");
  Pipeline pipeline(cpu, frame.spec(), graph);
  pipeline.submit(frame);
  const Image& result = pipeline.next().image();
  Image picture(cpu, result.spec());
  download(result, picture.host(Access::write));
  return picture;
}

}  // namespace cugrab
