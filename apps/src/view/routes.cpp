#include "routes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../console.hpp"
#include "access_policy.hpp"
#include "camera_controls.hpp"
#include "cugrab/internal/text.hpp"
#include "metrics.hpp"
#include "page.hpp"
#include "picture_routes.hpp"

namespace cugrab::app {
namespace {

using AllControls = std::deque<CameraControls>;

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

Response state(std::deque<CameraRun>& runs, AllControls& controls) {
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
    camera.update(controls[cameras.size() - 1].state());
  }
  const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
  return json_response({{"clock", now.count()}, {"cameras", cameras}});
}

Response respond_for(CameraRun& run, std::size_t index, std::string_view what,
                     const Request& request) {
  if (what == "picture") return picture_response(run.preview(), request);
  if (what == "levels") return levels_response(run.preview(), request);
  if (what == "settings.pfs") {
    return download("text/plain", run.camera().settings(), fmt::format("camera{}.pfs", index));
  }
  if (what != "snapshot.png") throw HttpError(not_found, "there is no such page.");
  std::optional<std::string> png = run.preview().snapshot();
  if (!png) throw HttpError(unavailable, "no frame has come yet.");
  return download("image/png", std::move(*png), fmt::format("camera{}.png", index));
}

Response respond(std::deque<CameraRun>& runs, AllControls& controls, const Request& request) {
  const auto folder_of = [](std::size_t index) { return fmt::format("/cameras/{}/", index); };
  std::size_t index = 0;
  while (index < runs.size() && !detail::starts_with(request.path, folder_of(index))) ++index;
  const std::string what = index < runs.size() ? request.path.substr(folder_of(index).size()) : "";

  if (request.method == "POST" && CameraControls::takes_post(what)) {
    return controls[index].post(what, request);
  }
  if (request.method != "GET" && request.method != "HEAD") {
    throw HttpError(wrong_method,
                    "only a camera's features, region, display and recording take a POST.");
  }
  if (request.path == "/") return whole_page();
  if (request.path == "/state") return state(runs, controls);
  if (request.path == "/metrics") {
    return {"text/plain; version=0.0.4; charset=utf-8", as_metrics(reports(runs))};
  }
  if (index == runs.size()) throw HttpError(not_found, "there is no such page.");
  if (what == "features") return json_response(controls[index].features());
  return respond_for(runs[index], index, what, request);
}

}  // namespace

std::unique_ptr<HttpServer> serve_page(Listener& listener, const ViewOptions& options,
                                       std::deque<CameraRun>& cameras) {
  const AccessPolicy policy(listener, options.hosts);
  const auto controls = std::make_shared<AllControls>();
  for (CameraRun& run : cameras) controls->emplace_back(run, controls->size(), options.recordings);
  auto server =
      std::make_unique<HttpServer>(listener, [&cameras, controls, policy](const Request& request) {
        policy.check(request);
        return respond(cameras, *controls, request);
      });
  note(fmt::format("Open {}\n", policy.url()));
  return server;
}

}  // namespace cugrab::app
