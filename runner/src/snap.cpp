#include "cugrab/snap.hpp"

#include <fmt/format.h>

#include "cugrab/acquisition.hpp"
#include "cugrab/error.hpp"
#include "cugrab/pipeline.hpp"
#include "cugrab/transfer.hpp"

namespace cugrab {

Image snap_picture(Camera& camera, std::chrono::nanoseconds timeout) {
  const Device cpu = Device::open("cpu");
  FlowSetPool pool(cpu, camera.flow_set_info(), 3);
  Acquisition acquisition(camera, pool, Until::frames(1));
  if (camera.is_triggered() && camera.get("TriggerSource") == "Software") camera.trigger();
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
