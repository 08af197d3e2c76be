#include "picture_routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/result_json.hpp"
#include "cugrab/internal/text.hpp"
#include "json_messages.hpp"

namespace cugrab::app {
namespace {

std::int64_t number(const Request& request, const std::string& name, std::int64_t usual,
                    std::int64_t low, std::int64_t high) {
  const auto given = request.query.find(name);
  const std::optional<std::int64_t> value =
      given == request.query.end() ? usual : detail::parse_integer(given->second);
  if (value && *value >= low && *value <= high) return *value;
  throw InputError(fmt::format("{} is a whole number from {} to {}.", name, low, high));
}

std::vector<Blob> largest_blobs(std::vector<Blob> blobs, std::size_t most) {
  if (blobs.size() <= most) return blobs;
  std::sort(blobs.begin(), blobs.end(),
            [](const Blob& a, const Blob& b) { return a.area > b.area; });
  blobs.resize(most);
  return blobs;
}

/// Reads x, y, width and height, each with the prefix before its name.
std::optional<Rect> region_in(const Request& request, const std::string& prefix, int longest) {
  if (request.query.count(prefix + "width") + request.query.count(prefix + "height") == 0)
    return {};
  const auto side = [&](const char* name, int low, int high) {
    return static_cast<int>(number(request, prefix + name, 0, low, high));
  };
  return Rect{side("x", 0, longest_image_side), side("y", 0, longest_image_side),
              side("width", 1, longest), side("height", 1, longest)};
}

}  // namespace

Response picture_response(detail::Preview& preview, const Request& request) {
  constexpr int largest_room = 4096;
  constexpr int longest_sampled_side = 128;
  const auto room = [&](const char* name) {
    return static_cast<int>(number(request, name, 1280, 1, largest_room));
  };
  const detail::Viewport viewport{{room("max_width"), room("max_height")},
                                  region_in(request, "", longest_image_side),
                                  region_in(request, "samples_", longest_sampled_side),
                                  number(request, "clipped", 0, 0, 1) == 1};
  const bool appends_boxes = number(request, "details", 0, 0, 1) == 1;
  std::optional<detail::Rendering> shown =
      preview.render(viewport, number(request, "after", 0, 0, INT64_MAX));
  if (!shown) return empty_response();
  Json about{{"number", shown->number},
             {"width", shown->whole.size.width},
             {"height", shown->whole.size.height},
             {"format", to_string(shown->whole.format)},
             {"raw", shown->is_raw},
             {"part", rect_json(shown->part)},
             {"stats", detail::stats_json(shown->stats)},
             {"boxes", Json::array()}};
  for (const DetectedObject& object : shown->objects) {
    about["boxes"].push_back(detail::box_json(object.box));
  }
  // These can be far too long for an HTTP header, so they follow the picture in the body.
  if (appends_boxes || viewport.sampled || viewport.wants_clipping) {
    about["picture_bytes"] = shown->bytes.size();
  }
  const auto append = [&](const char* key, const std::string& bytes) {
    about[key] = bytes.size();
    shown->bytes += bytes;
  };
  if (viewport.wants_clipping) append("clipped_bytes", shown->clipping_png);
  if (viewport.sampled) {
    about["sampled"] = rect_json(shown->sampled);
    append("samples_bytes", as_ascii(shown->samples));
  }
  if (appends_boxes) shown->bytes += as_ascii(detail::boxes_json(shown->objects));
  if (shown->blobs) {
    about["blobs"] =
        detail::blobs_json(largest_blobs(std::move(shown->blobs->blobs), detail::most_shown));
    about["blob_count"] = shown->blobs->count;
    about["overflow"] = shown->blobs->overflow;
  }
  return {shown->is_lossless ? "image/png" : "image/jpeg",
          std::move(shown->bytes),
          {{"X-Picture", as_ascii(about)}}};
}

Response levels_response(detail::Preview& preview, const Request& request) {
  const std::optional<detail::RegionLevels> levels =
      preview.levels(region_in(request, "", longest_image_side));
  if (!levels) return empty_response();
  Json colours = Json::array();
  for (const detail::ColourLevels& colour : levels->colours) {
    colours.push_back({{"count", colour.count},
                       {"clipped", colour.histogram.back()},
                       {"minimum", colour.minimum},
                       {"maximum", colour.maximum},
                       {"mean", colour.mean},
                       {"histogram", colour.histogram}});
  }
  return json_response({{"region", rect_json(levels->region)},
                        {"full_scale", levels->full_scale},
                        {"focus", levels->focus},
                        {"colours", colours}});
}

}  // namespace cugrab::app
