#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "camera_json.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "cugrab/camera.hpp"

namespace cugrab::app {
namespace {

std::string table(const std::vector<CameraInfo>& cameras) {
  constexpr std::size_t columns = 5;
  std::vector<std::array<std::string, columns>> rows{
      {"ID", "SERIAL", "MODEL", "TRANSPORT", "LINK"}};
  for (const CameraInfo& camera : cameras) {
    rows.push_back({camera.id, camera.serial, camera.model, camera.transport,
                    camera.link_speed_mbps > 0 ? fmt::format("{} Mbit/s", camera.link_speed_mbps)
                                               : camera.address});
  }
  std::array<std::size_t, columns> widths{};
  for (const auto& row : rows) {
    for (std::size_t i = 0; i + 1 < columns; ++i)
      widths[i] = std::max(widths[i], row[i].size() + 2);
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < columns; ++i) {
      text += fmt::format("{:<{}}", printable(row[i]), widths[i]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

Exit list(const ListOptions& options) {
  const std::vector<CameraInfo> cameras = list_cameras();
  if (options.json) {
    auto entries = nlohmann::ordered_json::array();
    for (const CameraInfo& camera : cameras) entries.push_back(listed_json(camera));
    print_json(entries);
  } else if (cameras.empty()) {
    note("No camera found. Without one, try: cugrab grab -c sim\n");
  } else {
    print_result(table(cameras));
  }
  if (!options.json)
    note(
        "-c also takes sim, sim-gige, file:PATH, file:- for a pipe, rtsp://... and "
        "gst:PIPELINE.\n");
  for (const CameraInfo& camera : cameras) {
    if (!camera.problem.empty()) complain("warning: " + camera.problem);
  }
  return Exit::done;
}

}  // namespace cugrab::app
