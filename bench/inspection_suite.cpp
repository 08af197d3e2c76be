#include <algorithm>

#include "pipeline_contenders.hpp"
#include "suites.hpp"

namespace cugrab::app::benchmarks {

Table measure_inspection(const Device& device, Size size, int rounds) {
  Table table{"inspection", "Finding blobs", size, {}};
  const auto measure = [&](const std::string& name, Bytes (*scene)(Size), int most_rounds,
                           const std::function<void(PipelineContenders&)>& add) {
    if (!is_selected(name)) return;
    measure_part(name, table, [&] {
      PipelineContenders contenders(device, size, scene(size));
      add(contenders);
      return contenders.run(std::min(rounds, most_rounds));
    });
  };

  measure("blobs, conveyor", conveyor_mask, 3, [](PipelineContenders& contenders) {
    contenders.add_once("blobs, conveyor", PixelFormat::mono8, Graph("blobs"), true);
    contenders.add_npp_labelling("blobs, conveyor");
  });

  const auto measure_hard_case = [&](const std::string& name, Bytes (*scene)(Size)) {
    measure(name, scene, 1, [&](PipelineContenders& contenders) {
      contenders.add_once(name, PixelFormat::mono8, Graph("blobs"), true);
    });
  };
  measure_hard_case("blobs, noise", noise_mask);
  measure_hard_case("blobs, checkerboard", checkerboard_mask);
  measure_hard_case("blobs, spiral", spiral_mask);
  measure_hard_case("blobs, full frame", [](Size full) {
    return Bytes(dense_bytes({full, PixelFormat::mono8}), 255);
  });

  measure("inspection", conveyor_image, rounds, [](PipelineContenders& contenders) {
    const Graph graph("threshold value=otsu | open size=5 | blobs");
    contenders.add_once("inspection", PixelFormat::mono8, graph, true);
    contenders.add_from_pool("inspection", PixelFormat::mono8, graph, [](const Results& results) {
      if (results.blobs().blobs.empty()) throw Error("the inspection found no part.");
    });
  });
  return table;
}

}  // namespace cugrab::app::benchmarks
