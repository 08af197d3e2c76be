#include "fusion/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cugrab/internal/format_table.hpp"
#include "fusion/headers.hpp"

namespace cugrab::detail {
namespace {

/// The compiler knows a stage's position only modulo this width, which no patch exceeds.
constexpr int widest_patch = 16;
/// This depth is in bits. A table for deeper samples would not fit in shared memory.
constexpr int deepest_table = 12;

struct PixelLayout {
  int sample_bytes;
  int channels;
  int planes = 1;

  [[nodiscard]] std::string type() const {
    const char* whole = sample_bytes == 1 ? "std::uint8_t" : "std::uint16_t";
    return fmt::format("PixelType<{}, {}>", sample_bytes == 4 ? "float" : whole, channels);
  }
  [[nodiscard]] int plane_bytes() const { return sample_bytes * channels / planes; }
};

PixelLayout layout_of(const Spec& spec) {
  if (const auto* tensor = std::get_if<TensorSpec>(&spec)) {
    return {tensor->type == TensorType::f32 ? 4 : 2, tensor->channels,
            tensor->layout == TensorLayout::nchw ? tensor->channels : 1};
  }
  const PixelFormat format = std::get<ImageSpec>(spec).format;
  return {bits_per_pixel(format) / channels(format) / 8, channels(format)};
}

bool moves(Role role) { return role == Role::crop || role == Role::flip_x || role == Role::flip_y; }

class SourceGenerator {
 public:
  SourceGenerator(const ResolvedGraph& resolved, const Step& step)
      : resolved_(resolved), chain_(step.chain) {}

  KernelSource run() && {
    choose_patch();
    choose_table();
    source_.name = "fused";
    if (value(0).role() != Role::map) {
      const std::string pixel = layout_of(resolved_.input_of(chain_.front())).type();
      opening_ += fmt::format("  const Unchanged<{}> unchanged{{}};\n", pixel);
      then(fmt::format("read<{}, 1>(in, unchanged)", pixel));
    }
    for (std::size_t i = 0; i < chain_.size(); ++i) add(i);

    for (const Header& header : fusion_headers()) {
      source_.text += fmt::format("#include \"{}\"\n", header.name);
    }
    source_.text += fmt::format(
        "using namespace cugrab::detail;\n"
        "extern \"C\" __global__ void __launch_bounds__(max_fused_threads, {8})\n"
        "{0}(const Plane in, const Plane out, const int first_row, const int passes{1}) {{\n"
        "  using Each = Shape<{2}, {3}, {2}>;\n{4}"
        "  each_pass<Each>(out, first_row, passes, [&](const int2 corner) {{\n"
        "{5}    write<Each, {6}>({7}, out, corner);\n  }});\n}}\n",
        source_.name, parameters_, source_.patch.width, source_.patch.height, opening_, body_,
        result().planes, last(), resident_blocks_);
    return std::move(source_);
  }

 private:
  [[nodiscard]] const Value& value(std::size_t i) const { return resolved_.values[chain_[i]]; }
  [[nodiscard]] PixelLayout result() const {
    return layout_of(resolved_.values[chain_.back()].spec);
  }
  [[nodiscard]] std::string last() const { return fmt::format("image{}", images_ - 1); }

  [[nodiscard]] std::size_t find(Role role) const {
    std::size_t i = 0;
    while (i < chain_.size() && value(i).role() != role) ++i;
    return i;
  }
  [[nodiscard]] bool has(Role role) const { return find(role) < chain_.size(); }

  /// Neighbouring pixels of a resampler share no work, so its patch has the fewest pixels that fill
  /// a word.
  void choose_patch() {
    const int bytes = result().plane_bytes();
    if (has(Role::resample)) {
      source_.patch = {4 / std::gcd(bytes, 4), 1};
    } else if (has(Role::window)) {
      choose_window_patch(find(Role::window));
    } else {
      const int in_bits = bits_per_pixel(resolved_.input_of(chain_.front()).format);
      source_.patch = {bytes > 3 ? 4 : 8, 1};
      if (in_bits <= 10 && bytes <= 2) source_.patch.width = widest_patch;
    }
  }

  /// Windows share most of what they read. Reading a pixel again for the next patch is cheap, but
  /// computing it again is not, so those pixels go through a tile.
  void choose_window_patch(std::size_t window) {
    bool computes = false;
    bool moves_after = false;
    for (std::size_t i = 0; i < chain_.size(); ++i) {
      moves_after |= i > window && moves(value(i).role());
      computes |= i < window && !moves(value(i).role());
    }
    if (!computes) {
      source_.patch = {result().plane_bytes() > 3 ? 4 : 8, 4};
      // A 3x3 filter of one channel does too little to hide its loads without more warps.
      resident_blocks_ = value(window).kernel.fusion.reach == 1 && result().channels == 1 ? 3 : 2;
    } else if (moves_after) {
      source_.patch = {4, 2};
    } else {
      source_.patch = {4, 4};
      source_.tile_radius = value(window).kernel.fusion.reach;
      source_.tile_sample_bytes = layout_of(resolved_.input_of(chain_[window])).sample_bytes;
      resident_blocks_ = 3;  // While one waits for its tile, the others work.
    }
  }

  /// The first costly curve and the curves that follow it are computed once for each level, into a
  /// table.
  void choose_table() {
    if (has(Role::resample)) return;
    const auto curve = [&](std::size_t i) { return value(i).kernel.fusion.curve; };
    for (std::size_t i = 0; i < chain_.size() && !source_.has_table; ++i) {
      if (curve(i) != Curve::costly || bit_depth(value(i).image().format) > deepest_table) continue;
      source_.has_table = true;
      table_begin_ = table_end_ = i;
      while (table_end_ < chain_.size() && curve(table_end_) != Curve::none) ++table_end_;
    }
  }

  void add_map(std::size_t i) {
    std::string map = fmt::format("map{}", i);
    opening_ += fmt::format("  const auto& {0} = shared_copy<{1}>(work{1});\n", map, i);
    if (i >= table_begin_ && i < table_end_) {
      curve_ =
          fmt::format("mapped<{}, 1>({}, {})",
                      PixelLayout{layout_of(value(i).spec).sample_bytes, 1}.type(), curve_, map);
      if (i + 1 < table_end_) return;
      opening_ += fmt::format("  const auto& table = tabulated<{}>({});\n",
                              max_sample(value(table_begin_).image().format) + 1, curve_);
      map = "table";
    }
    then(fmt::format("{}<{}, {}>({}, {})", images_ == 0 ? "read" : "mapped",
                     layout_of(value(i).spec).type(), value(i).kernel.fusion.reach,
                     images_ == 0 ? "in" : last(), map));
  }

  void add(std::size_t i) {
    const Prepared& kernel = value(i).kernel;
    const Fusion& fusion = kernel.fusion;
    source_.name += "_" + value(i).name;
    parameters_ += fmt::format(",\n    const Site site{}", i);
    if (has_constants(fusion)) {
      parameters_ += fmt::format(", const {} work{}", fusion.type_name(kernel.constants.data()), i);
    }
    if (fusion.role == Role::map) {
      add_map(i);
    } else if (moves(fusion.role)) {
      const bool flips_x = fusion.role == Role::flip_x;
      then(fmt::format("moved<{}, {}, {}>({}, site{})",
                       (flips_x ? value(i).image().size.width : fusion.part.x) % widest_patch,
                       flips_x, fusion.role == Role::flip_y, last(), i));
    } else if (fusion.role == Role::correct) {
      then(fmt::format("corrected({0}, work{1}, site{1})", last(), i));
    } else if (fusion.role == Role::window) {
      if (source_.tile_radius > 0) {
        then(fmt::format("tiled<Each, {}>({}, site{}, corner)", source_.tile_radius, last(), i));
      }
      then(fmt::format("windowed({0}, work{1}, site{1})", last(), i));
    } else {
      then(fmt::format("sampled<{0}>({1}, work{2}, site{2})", fusion.role == Role::resample, last(),
                       i));
    }
  }

  void then(const std::string& image) {
    body_ += fmt::format("    const auto image{} = {};\n", images_++, image);
  }

  const ResolvedGraph& resolved_;
  const std::vector<std::size_t>& chain_;
  KernelSource source_;
  std::string parameters_;
  std::string opening_;
  std::string body_;
  std::string curve_ = "Ramp{}";
  std::size_t table_begin_ = 0;
  std::size_t table_end_ = 0;
  /// Registers are limited so that this many blocks fit on a multiprocessor. At 0 the compiler
  /// decides.
  int resident_blocks_ = 0;
  int images_ = 0;
};

}  // namespace

bool has_constants(const Fusion& fusion) { return !moves(fusion.role); }

KernelSource generate(const ResolvedGraph& resolved, const Step& step) {
  return SourceGenerator(resolved, step).run();
}

}  // namespace cugrab::detail
