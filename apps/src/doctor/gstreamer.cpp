#include <string_view>

#include "cugrab/error.hpp"
#include "cugrab/internal/video_reader.hpp"
#include "findings.hpp"

namespace cugrab::app {

Finding examine_gstreamer() {
  try {
    return {"gstreamer", Verdict::ok, detail::require_video_input()};
  } catch (const Error& lack) {
    constexpr std::string_view before_fix = ". Run: ";
    const std::string text = lack.what();
    const std::size_t end = text.find(before_fix);
    return {"gstreamer", Verdict::note, text.substr(0, text.find(". ")),
            end != std::string::npos ? text.substr(end + before_fix.size()) : "scripts/setup"};
  }
}

}  // namespace cugrab::app
