#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <list>
#include <random>

#include "cugrab/cugrab.hpp"
#include "pipeline_contenders.hpp"
#include "stage_files.hpp"
#include "suites.hpp"

namespace cugrab::app::benchmarks {
namespace {

Image speckled(Size size, int low, int range) {
  Image image(Device::open("cpu"), size, PixelFormat::mono12);
  const ImageView view = image.host();
  std::minstd_rand random(static_cast<unsigned>(low));
  for (int y = 0; y < size.height; ++y) {
    std::generate_n(view.row<std::uint16_t>(y), size.width, [&] { return low + random() % range; });
  }
  return image;
}

struct FusedPair {
  const char* name;
  PixelFormat format;
  const char* text;
};

constexpr std::array<FusedPair, 7> fused_pairs{{
    {"blur 5, threshold", PixelFormat::mono8, "blur size=5 | threshold value=100"},
    {"difference, threshold", PixelFormat::mono8,
     "difference reference=$flat | threshold value=100"},
    {"erode 3, threshold", PixelFormat::mono8, "erode size=3 | threshold value=100"},
    {"median 3, threshold", PixelFormat::mono8, "median size=3 | threshold value=100"},
    {"demosaic, gray, sobel", PixelFormat::bayer_rg8, "demosaic | gray | sobel"},
    {"warp, sRGB", PixelFormat::mono8,
     "warp matrix=0.9848,-0.1736,291.5,0.1736,0.9848,-332.7 | gamma value=srgb"},
    {"edges, 16 bits", PixelFormat::mono16, "sobel | threshold value=25600"},
}};

/// Measures each pair by itself, so that a pair that fails does not stop the others.
void add_fused_pairs(const Device& device, int rounds, Table& table) {
  const StageFiles files;
  for (const FusedPair& pair : fused_pairs) {
    if (!is_selected(pair.name)) continue;
    measure_part(pair.name, table, [&] {
      PipelineContenders pipelines(device, table.size);
      pipelines.add(pair.name, pair.format,
                    Graph(files.fill_in(pair.text, {table.size, pair.format})));
      std::vector<Figure> figures = pipelines.run(std::min(rounds, 5));
      table.goals.push_back({fmt::format("pipelines: {} / unfused", pair.name),
                             figures[0].median_us / figures[1].median_us, 1});
      return figures;
    });
  }
}

}  // namespace

Table measure_pipelines(const Device& device, Size size, int rounds) {
  using Format = PixelFormat;
  PipelineContenders pipelines(device, size);
  const Graph tensor(tensor_pipeline);
  pipelines.add("tensor", Format::bayer_rg8, tensor);
  pipelines.add_npp_tensor("tensor");
  pipelines.add_from_pool("tensor", Format::bayer_rg8, tensor);
  pipelines.add_from_pool("tensor 12p", Format::bayer_rg12p, tensor);

  const Image dark = speckled(size, 40, 30);
  const Image flat = speckled(size, 3000, 500);
  Graph develop;
  develop.input()
      .then<Flatfield>(dark.host(), flat.host())
      .then("demosaic method=malvar | balance r=1.8 b=1.5 | gamma value=2.2 | convert bits=8")
      .output("image");
  pipelines.add("develop", Format::bayer_rg12p, develop);

  pipelines.add("colour", Format::bayer_rg8, Graph("balance r=1.8 b=1.5 | gamma value=2.2"));
  pipelines.add("edges", Format::mono8, Graph("sobel | threshold value=100"));
  pipelines.add("levels", Format::mono12p, Graph("map expr=(v-64)*1.2 | convert bits=8"));
  pipelines.add("branches", Format::bayer_rg8,
                Graph("stats | demosaic | {input: resize width=640 height=640 fit=letterbox | "
                      "tensor; preview: resize width=800 height=600 | gamma value=2.2}"));
  Table table{"pipelines", "Pipelines", size, pipelines.run(rounds)};
  add_fused_pairs(device, rounds, table);
  return table;
}

Table measure_replay(const Device& device, Size size, int rounds) {
  const Graph graph(
      "blur size=5 | sobel | blur size=5 kind=box | sobel norm=l2 | blur size=5 | sobel");
  std::list<PipelineRig> rigs;
  std::vector<Contender> contenders;
  for (const bool replays : {true, false}) {
    PipelineOptions options;
    options.cuda_graph = replays;
    PipelineRig& rig =
        rigs.emplace_back(device, ImageSpec{size, PixelFormat::mono8}, graph, options);
    const std::string name = replays ? "graph" : "launches";
    const auto verify = [&] { return rig.is_right(); };
    contenders.push_back({name + ", CPU", repeat([&] {
                            const double us = time_us([&] { rig.submit(); });
                            rig.wait();
                            return Sample{us};
                          }),
                          verify});
    contenders.push_back({name + ", to the result", repeat([&] {
                            return Sample{time_us([&] {
                              rig.submit();
                              rig.wait();
                            })};
                          }),
                          verify});
  }
  return {"replay", "Six stages that do not fuse", size, compete(contenders, rounds, 50)};
}

}  // namespace cugrab::app::benchmarks
