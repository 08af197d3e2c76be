#include "stage_files.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "cugrab/error.hpp"
#include "cugrab/image_file.hpp"
#include "scenes.hpp"
#include "workloads.hpp"

namespace cugrab::app::benchmarks {
namespace {

using Path = std::filesystem::path;

void write_bytes(const Path& path, std::string_view head, std::string_view body = {}) {
  std::ofstream file(path, std::ios::binary);
  file << head << body << std::flush;
  if (!file) throw Error(fmt::format("cannot write '{}'.", path.string()));
}

/// Writes noise that spans a 32nd of the format's range, from `eighths` eighths of that range.
void write_speckles(const Path& path, const ImageSpec& spec, unsigned eighths) {
  Bytes bytes = noise_image(spec);
  const ImageView view(bytes.data(), spec.size, spec.format);
  const unsigned low = eighths << (bit_depth(spec.format) - 3);
  const auto narrow = [&](auto* samples) {
    using Sample = std::remove_pointer_t<decltype(samples)>;
    const std::size_t count = bytes.size() / (bit_depth(spec.format) == 8 ? 1 : 2);
    std::transform(samples, samples + count, samples,
                   [low](Sample sample) { return static_cast<Sample>(low + sample / 32U); });
  };
  bit_depth(spec.format) == 8 ? narrow(view.row(0)) : narrow(view.row<std::uint16_t>(0));
  write_image(path, view);
}

void write_defects(const Path& path, Size size) {
  Bytes bytes(dense_bytes({size, PixelFormat::mono8}));
  for (std::size_t at = 0; at < bytes.size(); at += 9973) bytes[at] = 255;
  write_image(path, ImageView(bytes.data(), size, PixelFormat::mono8));
}

void write_map(const Path& path, Size size) {
  const std::vector<float> planes = distortion_map(size);
  std::vector<float> pairs(planes.size());
  for (std::size_t i = 0; i < pairs.size(); ++i)
    pairs[i] = planes[i % 2 * planes.size() / 2 + i / 2];
  // The head of a .npy file gives the length of its description, which pads the head to 128 bytes.
  const std::string description =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}, 2), }}", size.height,
                  size.width);
  write_bytes(path, std::string("\x93NUMPY\1\0\x76\0", 10) + fmt::format("{:<117}\n", description),
              {reinterpret_cast<const char*>(pairs.data()), pairs.size() * sizeof(float)});
}

void write_lens(const Path& path, Size size) {
  const Calibration lens = barrel_lens(size);
  write_bytes(path, fmt::format(R"({{"camera_matrix": [[{}, 0, {}], [0, {}, {}], [0, 0, 1]],)"
                                R"( "distortion_coefficients": [{}, 0, 0, 0, 0]}})",
                                lens.fx, lens.cx, lens.fy, lens.cy, lens.distortion[0]));
}

}  // namespace

StageFiles::StageFiles() {
  std::string name = std::filesystem::temp_directory_path() / "cugrab-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error(fmt::format("cannot make '{}'.", name));
  folder_ = name;
}

StageFiles::~StageFiles() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string StageFiles::fill_in(std::string text, const ImageSpec& in) const {
  const auto replace = [&](std::string_view placeholder, const std::string& name,
                           const auto& write) {
    const std::size_t at = text.find(placeholder);
    if (at == std::string::npos) return;
    const Path path = folder_ / (to_string(in.size) + "-" + name);
    if (!std::filesystem::exists(path)) write(path);
    text.replace(at + 1, placeholder.size() - 1, "'" + path.string() + "'");
  };
  const std::string image = to_string(in.format) + (channels(in.format) == 1 ? ".pgm" : ".ppm");
  replace("=$dark", "dark-" + image, [&](const Path& path) { write_speckles(path, in, 0); });
  replace("=$flat", "flat-" + image, [&](const Path& path) { write_speckles(path, in, 6); });
  replace("=$defects", "defects.pgm", [&](const Path& path) { write_defects(path, in.size); });
  replace("=$map", "map.npy", [&](const Path& path) { write_map(path, in.size); });
  replace("=$lens", "lens.json", [&](const Path& path) { write_lens(path, in.size); });
  return text;
}

}  // namespace cugrab::app::benchmarks
