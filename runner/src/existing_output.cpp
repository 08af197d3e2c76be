#include "cugrab/internal/existing_output.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <mutex>
#include <optional>
#include <set>

#include "cugrab/internal/write_log.hpp"
#include "existing_table.hpp"

namespace cugrab::detail {
namespace {

/// A file appears only when it is complete, so the disk does not show the paths being written.
struct Claims {
  std::mutex mutex;
  std::set<std::string> paths;
  std::set<std::string> warned_patterns;
};

Claims& claims() {
  static Claims all;
  return all;
}

std::string first_unused(const std::string& path, const std::set<std::string>& claimed) {
  const std::size_t stem = path.size() - std::filesystem::path(path).extension().native().size();
  const auto variant = [&](std::uint64_t n) {
    return n == 0 ? path : fmt::format("{}_{}{}", path.substr(0, stem), n, path.substr(stem));
  };
  const auto is_used = [&](std::uint64_t n) {
    std::error_code ignored;
    return claimed.count(variant(n)) > 0 || std::filesystem::is_regular_file(variant(n), ignored);
  };
  // A camera may give every frame the same id, so this bisects and does not count up.
  std::uint64_t used = 0;
  std::uint64_t unused = 0;
  while (is_used(unused)) {
    used = unused;
    unused = 2 * unused + 1;
  }
  while (unused - used > 1) {
    const std::uint64_t middle = used + (unused - used) / 2;
    (is_used(middle) ? used : unused) = middle;
  }
  return variant(unused);
}

}  // namespace

std::string unused_path(const std::string& path) { return first_unused(path, {}); }

ClaimedPath::ClaimedPath(const OutputName& name, const FrameLabel& frame)
    : path_(name.path(frame)), is_claimed_(name.has_id_or_time()) {
  if (!is_claimed_) return;
  const std::string wanted = path_;
  std::unique_lock lock(claims().mutex);
  path_ = first_unused(wanted, claims().paths);
  claims().paths.insert(path_);
  if (path_ == wanted || !claims().warned_patterns.insert(name.text()).second) return;
  lock.unlock();
  write_log(LogLevel::warning,
            fmt::format("'{}' is taken, so this frame goes to '{}'. Later frames whose names are "
                        "taken get such a suffix too.",
                        wanted, path_));
}

ClaimedPath::~ClaimedPath() {
  if (!is_claimed_) return;
  const std::lock_guard lock(claims().mutex);
  claims().paths.erase(path_);
}

bool is_growing_table(const OutputName& name) {
  return !name.is_numbered() && (name.has_extension(".csv") || name.has_extension(".jsonl"));
}

std::uint64_t next_free_number(const OutputName& name) {
  if (is_growing_table(name)) return ExistingTable(name).next_frame();
  const std::optional<std::uint64_t> highest = name.highest_existing_number();
  return highest ? *highest + 1 : 0;
}

}  // namespace cugrab::detail
