#include "stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "stage_text.hpp"

namespace cugrab::app {
namespace {

using Stage = std::function<void(Chain&)>;
using Text = const StageText&;

/// Converts the image as `prepare` does, and then applies the operation.
template <class Class, class... Options>
Stage after(void (Chain::*prepare)(), Options... options) {
  return [=](Chain& chain) {
    (chain.*prepare)();
    chain.add<Class>(options...);
  };
}

Stage demosaic_stage(Text text) {
  const DemosaicOptions options{
      text.choice<DemosaicMethod>("method", {"malvar", "bilinear", "best"})};
  return after<Demosaic>(&Chain::make_unpacked, options);
}

Stage resize_stage(Text text) {
  return after<Resize>(&Chain::make_picture,
                       ResizeOptions{{text.integer("width"), text.integer("height")},
                                     text.choice<Filter>("filter", {"bilinear", "area", "nearest"}),
                                     text.choice<Fit>("fit", {"stretch", "letterbox", "corner"}),
                                     text.integer("fill", 0)});
}

Stage matrix_stage(Text text) {
  ColourMatrix values{};
  const std::vector<double> given = text.reals("values", {values.size()});
  std::copy(given.begin(), given.end(), values.begin());
  return after<Matrix>(&Chain::make_colour, values);
}

std::shared_ptr<const Image> image_in(Text text, const char* option) {
  return std::make_shared<Image>(read_image(text.text(option)));
}

Stage flatfield_stage(Text text) {
  return [dark = image_in(text, "dark"), flat = image_in(text, "flat")](Chain& chain) {
    chain.make_plain();
    chain.add<Flatfield>(dark->host(), flat->host());
  };
}

Stage defects_stage(Text text) {
  return [map = image_in(text, "map")](Chain& chain) {
    chain.make_plain();
    chain.add<Defects>(map->host());
  };
}

Stage tensor_stage(Text text) {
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
  return [=](Chain& chain) {
    is_for_colour ? chain.make_colour() : chain.make_picture();
    chain.add_tensor(options);
  };
}

struct Entry {
  std::string_view name;
  std::string_view usage;
  Stage (*read)(Text);
};

constexpr std::array<Entry, 20> entries{{
    {"sobel", "norm=l1|l2",
     [](Text t) {
       return after<Sobel>(&Chain::make_gray, SobelOptions{t.choice<Norm>("norm", {"l1", "l2"})});
     }},
    {"unpack", "", [](Text) -> Stage { return &Chain::make_unpacked; }},
    {"demosaic", "method=malvar|bilinear|best", demosaic_stage},
    {"gray", "", [](Text) -> Stage { return &Chain::make_gray; }},
    {"rgb", "", [](Text) -> Stage { return &Chain::make_colour; }},
    {"convert", "bits=8|16|f32",
     [](Text t) {
       return after<Convert>(&Chain::make_plain,
                             t.choice<SampleType>("bits", {"8", "16", "f32"}, true));
     }},
    {"crop", "x= y= width= height=",
     [](Text t) {
       return after<Crop>(&Chain::make_plain, Rect{t.integer("x", 0), t.integer("y", 0),
                                                   t.integer("width"), t.integer("height")});
     }},
    {"flip", "axis=x|y",
     [](Text t) {
       return after<Flip>(&Chain::make_plain, t.choice<Axis>("axis", {"x", "y"}, true));
     }},
    {"resize", "width= height= filter=bilinear|area|nearest fit=stretch|letterbox|corner fill=",
     resize_stage},
    {"blur", "size= kind=gaussian|box sigma=",
     [](Text t) {
       return after<Blur>(
           &Chain::make_picture,
           BlurOptions{t.integer("size"), t.choice<BlurKind>("kind", {"gaussian", "box"}),
                       t.real("sigma", 0)});
     }},
    {"threshold",
     "value=", [](Text t) { return after<Threshold>(&Chain::make_gray, t.integer("value")); }},
    {"flatfield", "dark= flat=", flatfield_stage},
    {"defects", "map=", defects_stage},
    {"balance", "r= g= b=",
     [](Text t) {
       return after<Balance>(&Chain::make_colour,
                             Gains{t.real("r", 1), t.real("g", 1), t.real("b", 1)});
     }},
    {"matrix", "values=", matrix_stage},
    {"gamma", "value=", [](Text t) { return after<Gamma>(&Chain::make_picture, t.real("value")); }},
    {"undistort", "calibration=",
     [](Text t) {
       return after<Undistort>(&Chain::make_picture, read_calibration(t.text("calibration")));
     }},
    {"stats", "", [](Text) -> Stage { return &Chain::add_stats; }},
    {"tensor", "layout=nchw|nhwc type=f32|f16 order=rgb|bgr scale= mean= std=", tensor_stage},
    {"none", "", [](Text) { return Stage(); }},
}};

const Entry& entry_for(const std::string& name) {
  std::vector<std::string_view> names;
  for (const Entry& entry : entries) {
    if (entry.name == name) return entry;
    names.push_back(entry.name);
  }
  throw InputError(fmt::format("the pipeline has {}. Choose from: {}.",
                               name.empty() ? "an empty stage" : "an unknown stage '" + name + "'",
                               fmt::join(names, ", ")));
}

}  // namespace

Stages::Stages(std::string_view text) {
  bool has_tensor = false;
  for (const StageText& stage : StageText::parse(text)) {
    const Entry& entry = entry_for(stage.name());
    stage.require_only(entry.usage);
    if (has_tensor)
      throw InputError(fmt::format("{} cannot follow tensor. Put it before.", entry.name));
    has_tensor = entry.name == "tensor";
    if (Stage read = entry.read(stage)) stages_.push_back(std::move(read));
  }
}

void Stages::add_to(Chain& chain) const {
  for (const Stage& stage : stages_) stage(chain);
}

}  // namespace cugrab::app
