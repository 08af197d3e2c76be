#include "routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "../console.hpp"
#include "../feature_json.hpp"
#include "access_policy.hpp"
#include "cugrab/internal/result_json.hpp"
#include "cugrab/internal/text.hpp"
#include "metrics.hpp"
#include "page.hpp"

namespace cugrab::app {
namespace {

using Json = nlohmann::ordered_json;

std::string as_ascii(const Json& value) {
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Response json(const Json& value) { return {"application/json", as_ascii(value)}; }

Response download(const char* type, std::string body, const std::string& name) {
  return {type, std::move(body), {{"Content-Disposition", "attachment; filename=" + name}}};
}

/// The page runs only the scripts and styles that carry this response's own nonce.
Response whole_page() {
  const std::string nonce = make_secret();
  return {"text/html; charset=utf-8",
          fmt::format("{1}<style nonce={0}>{2}</style><script nonce={0} type=module>{3}</script>\n",
                      nonce, page_html, page_css, page_js),
          {{"Content-Security-Policy",
            fmt::format("default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; "
                        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
                        "frame-ancestors 'none'",
                        nonce)}}};
}

std::vector<CameraReport> reports(std::deque<CameraRun>& runs) {
  std::vector<CameraReport> all(runs.size());
  std::transform(runs.begin(), runs.end(), all.begin(), std::mem_fn(&CameraRun::report));
  return all;
}

Response state(std::deque<CameraRun>& runs) {
  Json cameras = Json::array();
  for (CameraRun& run : runs) {
    const CameraReport report = run.report();
    const CameraInfo& info = run.camera().info();
    Json& camera = cameras.emplace_back(as_json(report));
    camera.update({{"vendor", info.vendor},
                   {"model", info.model},
                   {"serial", info.serial},
                   {"started", report.start.has_value()},
                   {"connected", report.is_connected},
                   {"news", report.last_event}});
  }
  const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
  return json({{"clock", now.count()}, {"cameras", cameras}});
}

std::int64_t number(const Request& request, const char* name, std::int64_t usual, std::int64_t low,
                    std::int64_t high) {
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

Response picture(CameraRun& run, const Request& request) {
  constexpr int largest_room = 4096;
  constexpr int largest_side = 65535;
  const auto side = [&](const char* name, int usual, int low, int high) {
    return static_cast<int>(number(request, name, usual, low, high));
  };
  detail::Viewport viewport{
      {side("max_width", 1280, 1, largest_room), side("max_height", 1280, 1, largest_room)}, {}};
  if (request.query.count("width") + request.query.count("height") > 0) {
    viewport.part = {side("x", 0, 0, largest_side), side("y", 0, 0, largest_side),
                     side("width", 0, 1, largest_side), side("height", 0, 1, largest_side)};
  }
  const bool appends_boxes = number(request, "details", 0, 0, 1) == 1;
  std::optional<detail::Rendering> shown =
      run.preview().render(viewport, number(request, "after", 0, 0, INT64_MAX));
  if (!shown) return {"text/plain", "", {}, no_content};
  const auto& [x, y, width, height] = shown->part;
  Json about{{"number", shown->number},
             {"width", shown->whole.size.width},
             {"height", shown->whole.size.height},
             {"format", to_string(shown->whole.format)},
             {"part", {{"x", x}, {"y", y}, {"width", width}, {"height", height}}},
             {"stats", detail::stats_json(shown->stats)},
             {"boxes", Json::array()}};
  for (const DetectedObject& object : shown->objects) {
    about["boxes"].push_back(detail::box_json(object.box));
  }
  if (appends_boxes) {
    // Labels, key points and masks can be far too long for an HTTP header.
    about["picture_bytes"] = shown->bytes.size();
    shown->bytes += as_ascii(detail::boxes_json(shown->objects));
  }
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

Response set_feature(Camera& camera, const Request& request) {
  // An HTML form cannot send this type, and another site's script needs a CORS preflight for it.
  if (!detail::starts_with(request.header("content-type"), "application/json")) {
    throw HttpError(wrong_type, "send application/json.");
  }
  const Json body = Json::parse(request.body, nullptr, false);
  if (!body.is_object() || !body.value("name", Json()).is_string() ||
      !body.value("value", Json("")).is_primitive()) {
    throw InputError(R"(send {"name": "Gain", "value": 6}.)");
  }
  const FeatureInfo feature = camera.feature(body["name"].get<std::string>());
  if (feature.type == FeatureType::text && camera.info().vendor == "cugrab") {
    throw HttpError(forbidden, feature.name + " names a file. Set it on the command line.");
  }
  const Json value = body.value("value", Json(""));
  camera.set(feature.name, value.is_string() ? value.get<std::string>() : value.dump());
  return {"text/plain", "", {}, no_content};
}

Response respond_for(CameraRun& run, std::size_t index, std::string_view what,
                     const Request& request) {
  if (what == "picture") return picture(run, request);
  if (what == "features") return json(as_json(run.camera().features()));
  if (what == "settings.pfs") {
    return download("text/plain", run.camera().settings(), fmt::format("camera{}.pfs", index));
  }
  if (what != "snapshot.png") throw HttpError(not_found, "there is no such page.");
  std::optional<std::string> png = run.preview().snapshot();
  if (!png) throw HttpError(unavailable, "no frame has come yet.");
  return download("image/png", std::move(*png), fmt::format("camera{}.png", index));
}

Response respond(std::deque<CameraRun>& runs, const Request& request) {
  const auto folder_of = [](std::size_t index) { return fmt::format("/cameras/{}/", index); };
  std::size_t index = 0;
  while (index < runs.size() && !detail::starts_with(request.path, folder_of(index))) ++index;
  const std::string what = index < runs.size() ? request.path.substr(folder_of(index).size()) : "";

  if (request.method == "POST" && what == "features") {
    return set_feature(runs[index].camera(), request);
  }
  if (request.method != "GET" && request.method != "HEAD") {
    throw HttpError(wrong_method, "only features take a POST, and all else a GET.");
  }
  if (request.path == "/") return whole_page();
  if (request.path == "/state") return state(runs);
  if (request.path == "/metrics") {
    return {"text/plain; version=0.0.4; charset=utf-8", as_metrics(reports(runs))};
  }
  if (index == runs.size()) throw HttpError(not_found, "there is no such page.");
  return respond_for(runs[index], index, what, request);
}

}  // namespace

std::unique_ptr<HttpServer> serve_page(Listener& listener, const std::vector<std::string>& hosts,
                                       std::deque<CameraRun>& cameras) {
  const AccessPolicy policy(listener, hosts);
  auto server = std::make_unique<HttpServer>(listener, [&cameras, policy](const Request& request) {
    policy.check(request);
    return respond(cameras, request);
  });
  note(fmt::format("Open {}\n", policy.url()));
  return server;
}

}  // namespace cugrab::app
