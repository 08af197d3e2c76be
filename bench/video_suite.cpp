#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>

#include "cugrab/error.hpp"
#include "outside.hpp"
#include "suites.hpp"

namespace cugrab::app::benchmarks {
namespace {

constexpr int video_frames = 120;

/// Writes a pattern that drifts under some noise, so that the encoder has a camera's kind of work.
void write_drifting_frames(const std::filesystem::path& path, Size size, int channels) {
  std::ofstream file(path, std::ios::binary);
  std::minstd_rand random;
  std::string row(static_cast<std::size_t>(size.width) * channels, '\0');
  for (int frame = 0; frame < video_frames; ++frame) {
    for (int y = 0; y < size.height; ++y) {
      for (int i = 0; i < size.width * channels; ++i) {
        const int x = i / channels + 3 * frame;
        const int level = (x / 64 + y / 64 + i % channels) % 3 * 60 + (x + y) % 256 / 4;
        row[i] = static_cast<char>(level + (random() >> 8U) % 4);
      }
      file << row;
    }
  }
  if (!file.flush()) throw FileError("cannot write the benchmark's frames.");
}

/// The elements have the settings that cugrab gives them.
std::vector<std::string> launch_command(const std::string& in, const std::string& out, Size size,
                                        const char* format) {
  std::vector<std::string> words{"gst-launch-1.0", "-q", "filesrc", "location=" + in};
  const int frame_bytes = size.width * size.height * (std::string_view(format) == "rgb" ? 3 : 1);
  std::istringstream middle(fmt::format(
      "blocksize={} ! rawvideoparse width={} height={} format={} framerate=30/1 ! videoconvert ! "
      "video/x-raw,format=I420,colorimetry=bt709 ! x264enc speed-preset=superfast tune=zerolatency "
      "key-int-max=30 pass=qual quantizer=21 vbv-buf-capacity=0 ! h264parse ! "
      "mp4mux fragment-duration=250 ! filesink",
      frame_bytes, size.width, size.height, format));
  for (std::string word; middle >> word;) words.push_back(word);
  words.push_back("location=" + out);
  return words;
}

std::vector<Figure> compare_encoding(const Device& device, const ImageSpec& spec, int rounds) {
  const auto folder = temporary_folder();
  const std::string in = *folder / "frames.raw";
  const std::string out = *folder / "video.mp4";
  const std::string name = to_string(spec.format);
  write_drifting_frames(in, spec.size, channels(spec.format));
  const std::vector<std::string> own{command_path(),
                                     "grab",
                                     "-c",
                                     "file:" + in,
                                     "-p",
                                     "none",
                                     "-o",
                                     out,
                                     "--encoder=x264enc",
                                     "--device=" + device.info().id,
                                     "--set=PixelFormat=" + name,
                                     fmt::format("--set=Width={}", spec.size.width),
                                     fmt::format("--set=Height={}", spec.size.height)};
  const std::vector<std::string> launch =
      launch_command(in, out, spec.size, spec.format == PixelFormat::rgb8 ? "rgb" : "gray8");

  const auto time_a_frame = [&](const std::vector<std::string>& command) {
    std::filesystem::remove(out);
    return Sample{run_us(command) / video_frames};
  };
  std::vector<Sample> own_times;
  std::vector<Sample> launch_times;
  for (int round = 0; round < (rounds + 2) / 3; ++round) {
    own_times.push_back(time_a_frame(own));
    launch_times.push_back(time_a_frame(launch));
  }
  return {summarize(name + ", cugrab", own_times),
          summarize(name + ", gst-launch-1.0", launch_times)};
}

}  // namespace

Table measure_video(const Device& device, Size size, int rounds) {
  Table table{"video", "A frame from a raw file into an MP4 file, by x264", size, {}};
  for (const PixelFormat format : {PixelFormat::mono8, PixelFormat::rgb8}) {
    measure_part(to_string(format), table, [&] {
      std::vector<Figure> figures = compare_encoding(device, {size, format}, rounds);
      table.goals.push_back({"video " + to_string(format) + ": cugrab / gst-launch-1.0",
                             figures[0].median_us / figures[1].median_us, 1 / 0.9});
      return figures;
    });
  }
  return table;
}

}  // namespace cugrab::app::benchmarks
