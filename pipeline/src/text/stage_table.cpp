#include "text/stage_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "cugrab/blur.hpp"
#include "cugrab/colour.hpp"
#include "cugrab/convert.hpp"
#include "cugrab/copy.hpp"
#include "cugrab/defects.hpp"
#include "cugrab/demosaic.hpp"
#include "cugrab/flatfield.hpp"
#include "cugrab/flip.hpp"
#include "cugrab/gamma.hpp"
#include "cugrab/image_file.hpp"
#include "cugrab/internal/expression_parser.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/map.hpp"
#include "cugrab/resize.hpp"
#include "cugrab/sobel.hpp"
#include "cugrab/threshold.hpp"
#include "cugrab/undistort.hpp"
#include "graph_state.hpp"

namespace cugrab::detail {
namespace {

using Node = Graph::Node;
using In = const Node&;
using Text = const StageText&;

/// An image from a file, which stays for as long as the graph has its stage.
class Reference {
 public:
  Reference(Text text, const char* option)
      : image_(std::make_shared<Image>(read_image(text.text(option)))) {}

  operator ImageView() const { return image_->host(); }

 private:
  std::shared_ptr<const Image> image_;
};

Node add_resize(In in, Text text) {
  return in.then<Resize>(
      ResizeOptions{{text.integer("width"), text.integer("height")},
                    text.choice<Filter>("filter", {"bilinear", "area", "nearest"}),
                    text.choice<Fit>("fit", {"stretch", "letterbox", "corner"}),
                    text.integer("fill", 0),
                    !text.choice<bool>("enlarge", {"yes", "no"})});
}

Node add_matrix(In in, Text text) {
  ColourMatrix values{};
  const std::vector<double> given = text.reals("values", {values.size()});
  std::copy(given.begin(), given.end(), values.begin());
  return in.then<Matrix>(values);
}

Node add_map(In in, Text text) {
  static_cast<void>(parse_expression(text.text("expr")));
  return in.then<Map>(text.text("expr"));
}

Node add_tensor(In in, Text text) {
  TensorOptions options{text.choice<TensorLayout>("layout", {"nchw", "nhwc"}),
                        text.choice<TensorType>("type", {"f32", "f16"}),
                        text.choice<ChannelOrder>("order", {"rgb", "bgr"})};
  if (text.has("scale")) options.scale = text.real("scale");
  bool is_for_colour = text.has("order");
  for (auto [option, values] : {std::pair("mean", &options.mean), {"std", &options.deviation}}) {
    if (!text.has(option)) continue;
    const std::vector<double> given = text.reals(option, {1, 3});
    for (std::size_t c = 0; c < values->size(); ++c) (*values)[c] = given[c % given.size()];
    is_for_colour |= given.size() == 3;
  }
  return (is_for_colour ? in.converted(Takes::colour) : in).tensor(options);
}

Node add_stats(In in, Text text) {
  in.stats(text.has("name") ? text.text("name") : "stats");
  return in;
}

ModelOptions model_options(Text text) {
  ModelOptions options;
  if (text.has("provider")) options.provider = parse_provider(text.text("provider"));
  if (text.has("width") || text.has("height")) {
    options.size = Size{text.integer("width"), text.integer("height")};
  }
  if (text.has("output")) options.outputs = {text.text("output")};
  return options;
}

Node add_detect(In in, Text text) {
  DetectOptions options;
  options.decoder = text.choice<Decoder>(
      "decoder", {"auto", "yunet", "yolo", "yolov5", "yolov8", "yolov10", "yolox"});
  if (text.has("threshold")) options.threshold = text.real("threshold");
  if (text.has("classes")) options.classes = text.integer("classes");
  options.overlap = text.real("overlap", options.overlap);
  options.limit = text.integer("limit", options.limit);
  return in.detect(text.text("model"), options, model_options(text));
}

struct Entry {
  std::string_view name;
  std::string_view usage;
  Node (*add)(In, Text);
};

constexpr std::array<Entry, 26> entries{{
    {"sobel", "norm=l1|l2",
     [](In in, Text t) {
       return in.then<Sobel>(SobelOptions{t.choice<Norm>("norm", {"l1", "l2"})});
     }},
    {"unpack", "", [](In in, Text) { return in.converted(Takes::unpacked); }},
    {"demosaic", "method=malvar|bilinear|best",
     [](In in, Text t) {
       return in.then<Demosaic>(
           DemosaicOptions{t.choice<DemosaicMethod>("method", {"malvar", "bilinear", "best"})});
     }},
    {"gray", "", [](In in, Text) { return in.converted(Takes::gray); }},
    {"rgb", "", [](In in, Text) { return in.converted(Takes::colour); }},
    {"convert", "bits=8|16|f32",
     [](In in, Text t) {
       return in.then<Convert>(t.choice<SampleType>("bits", {"8", "16", "f32"}, true));
     }},
    {"crop", "x= y= width= height=",
     [](In in, Text t) {
       return in.then<Crop>(
           Rect{t.integer("x", 0), t.integer("y", 0), t.integer("width"), t.integer("height")});
     }},
    {"flip", "axis=x|y",
     [](In in, Text t) {
       return in.then<Flip>(t.choice<Axis>("axis", {"x", "y"}, true));
     }},
    {"resize",
     "width= height= filter=bilinear|area|nearest fit=stretch|letterbox|corner fill= "
     "enlarge=yes|no",
     add_resize},
    {"blur", "size= kind=gaussian|box sigma=",
     [](In in, Text t) {
       return in.then<Blur>(BlurOptions{
           t.integer("size"), t.choice<BlurKind>("kind", {"gaussian", "box"}), t.real("sigma", 0)});
     }},
    {"threshold", "value=", [](In in, Text t) { return in.then<Threshold>(t.integer("value")); }},
    {"flatfield", "dark= flat=",
     [](In in, Text t) {
       const Reference dark(t, "dark");
       return in.then<Flatfield>(dark, Reference(t, "flat"));
     }},
    {"defects", "map=", [](In in, Text t) { return in.then<Defects>(Reference(t, "map")); }},
    {"balance", "r= g= b=",
     [](In in, Text t) {
       return in.then<Balance>(Gains{t.real("r", 1), t.real("g", 1), t.real("b", 1)});
     }},
    {"matrix", "values=", add_matrix},
    {"gamma", "value=", [](In in, Text t) { return in.then<Gamma>(t.real("value")); }},
    {"undistort", "calibration=",
     [](In in, Text t) { return in.then<Undistort>(read_calibration(t.text("calibration"))); }},
    {"map", "expr=", add_map},
    {"stats", "name=", add_stats},
    {"tensor", "layout=nchw|nhwc type=f32|f16 order=rgb|bgr scale= mean= std=", add_tensor},
    {"layout", "to=nchw|nhwc",
     [](In in, Text t) {
       return in.layout(t.choice<TensorLayout>("to", {"nchw", "nhwc"}, true));
     }},
    {"infer", "model= output= provider= width= height=",
     [](In in, Text t) { return in.infer(t.text("model"), model_options(t)); }},
    {"detect",
     "model= decoder= threshold= overlap= limit= classes= provider= width= height=", add_detect},
    {"upload", "", [](In in, Text) { return in.upload(); }},
    {"download", "", [](In in, Text) { return in.download(); }},
    {"none", "", [](In in, Text) { return in; }},
}};

const Entry& entry_for(const std::string& name) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) {
    if (equal_ignoring_case(entry.name, name)) return entry;
    names.emplace_back(entry.name);
  }
  throw InputError(
      fmt::format("'{}' is an unknown stage. {}", abridged(name), advice(name, names)));
}

}  // namespace

Node add_stage(const Node& after, const StageText& text) {
  return about(text.label(), [&] {
    const Entry& entry = entry_for(text.name());
    text.require_only(entry.usage);
    std::vector<Stage>& stages = after.graph().stages;
    const std::size_t first = stages.size();
    const Node node = entry.add(after, text);
    for (std::size_t i = first; i < stages.size(); ++i) stages[i].text = text;
    return text.has("id") && stages.size() > first ? node.with_id(text.text("id")) : node;
  });
}

}  // namespace cugrab::detail
