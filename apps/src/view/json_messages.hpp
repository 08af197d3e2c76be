#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "cugrab/image_view.hpp"
#include "http_server.hpp"

namespace cugrab::app {

using Json = nlohmann::ordered_json;

/// No image has a longer side.
constexpr int longest_image_side = 65535;

inline std::string as_ascii(const Json& value) {
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

inline Response json_response(const Json& value) { return {"application/json", as_ascii(value)}; }
inline Response empty_response() { return {"text/plain", "", {}, no_content}; }

inline Json rect_json(const Rect& rect) {
  return {{"x", rect.x}, {"y", rect.y}, {"width", rect.width}, {"height", rect.height}};
}

}  // namespace cugrab::app
