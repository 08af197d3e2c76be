#include "file_plan.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "camera_setup.hpp"
#include "console.hpp"
#include "cugrab/internal/image_probe.hpp"
#include "cugrab/internal/recording_output.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::app {
namespace {

namespace fs = std::filesystem;
using detail::OutputName;

using FileId = std::pair<dev_t, ino_t>;

/// Returns nothing for what cannot be overwritten: a missing file, a pipe or a device.
std::optional<FileId> id_of(const std::string& path) {
  struct stat status {};
  const char* name = path == "-" ? "/proc/self/fd/1" : path.c_str();
  if (stat(name, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileId(status.st_dev, status.st_ino);
}

/// Follows every link, including a link to a file that does not exist yet.
fs::path resolved(fs::path path) {
  std::error_code error;
  for (int links = 0; links < 40 && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : target;
}

bool is_same_file(const std::string& a, const std::string& b) {
  if (id_of(a) || id_of(b)) return id_of(a) == id_of(b);
  std::error_code ignored;
  return a != "-" && b != "-" && !fs::is_other(a, ignored) && resolved(a) == resolved(b);
}

bool may_write(const OutputName& name, const std::string& path) {
  if (!name.is_numbered()) return is_same_file(name.path(0), path);
  const std::vector<std::uint64_t> numbers =
      detail::numbers_within(resolved(path).string() + '/' + path);
  return std::any_of(numbers.begin(), numbers.end(),
                     [&](std::uint64_t number) { return is_same_file(name.path(number), path); });
}

/// Two numbered names may meet only at larger numbers, as "%d" and "%02d" do.
std::optional<std::string> shared_path(const OutputName& a, const OutputName& b,
                                       std::uint64_t frames) {
  for (std::uint64_t number = 0; number < frames;
       number = std::max<std::uint64_t>(1, 10 * number)) {
    if (may_write(b, a.path(number))) return a.path(number);
    if (!a.is_numbered()) break;
  }
  return std::nullopt;
}

}  // namespace

FilePlan::FilePlan(const GrabOptions& options) : frames_(options.frames) {
  const std::size_t count = camera_count(options.cameras);
  for (const std::string& name : options.cameras.names) {
    if (detail::starts_with(name, "file:")) add_played(name.substr(name.find(':') + 1));
  }
  for (std::size_t camera = 0; camera < count; ++camera) {
    for (const std::string& setting : values_for(options.cameras.settings, camera, count)) {
      if (detail::starts_with(setting, "SimImages="))
        add_played(setting.substr(setting.find('=') + 1));
    }
    for (const std::string& file : values_for(options.cameras.files, camera, count)) {
      settings_files_.push_back(file);
    }
    if (options.record.folder) {
      add_recording(recording_folder(options, camera), options.record.ring_s.has_value());
    }
  }
}

void FilePlan::add_played(const std::string& path) {
  add_input(path == "-" ? "/proc/self/fd/0" : path);
  std::error_code ignored;
  if (fs::exists(fs::path(path) / "index.csv", ignored) &&
      fs::exists(fs::path(path) / "frames.raw", ignored)) {
    for (const char* name : detail::recording_file_names) add_input(fs::path(path) / name);
    return;
  }
  for (const fs::path& file : fs::directory_iterator(path, ignored)) {
    if (detail::has_readable_extension(file) || detail::has_raw_extension(file)) add_input(file);
  }
}

void FilePlan::add_recording(const fs::path& folder, bool is_ring) {
  const std::string start =
      OutputName::literal(folder.native()).text() + (is_ring ? "/%04d/" : "/");
  for (const char* name : detail::recording_file_names) {
    Output output{OutputName(start + name), is_ring ? Kind::ring : Kind::recording, {}};
    // A ring is always saved into a new folder.
    if (!is_ring) output.existing = output.name.existing_files();
    outputs_.push_back(std::move(output));
  }
  outputs_.push_back({OutputName::literal(folder.native()), Kind::recording, {}});
}

void FilePlan::add_input(const std::string& path) { inputs_.push_back(path); }

void FilePlan::add_output(const OutputName& name) {
  Output& output = outputs_.emplace_back(Output{name, Kind::result, {}});
  // A name with an id or a time never replaces a file.
  if (!name.has_id_or_time()) output.existing = name.existing_files();
}

void FilePlan::add_plain_output(const std::string& path) { add_output(OutputName::literal(path)); }

void FilePlan::require_no_input(const Output& output) const {
  std::map<FileId, std::string> written;
  for (const std::string& path : output.existing) {
    if (const std::optional<FileId> id = id_of(path)) written.emplace(*id, path);
  }
  if (written.empty()) return;
  // A recording may replace the one whose settings it has loaded, since it saves them again.
  std::vector<std::string> read = inputs_;
  if (output.kind == Kind::result)
    read.insert(read.end(), settings_files_.begin(), settings_files_.end());
  for (const std::string& input : read) {
    const std::optional<FileId> id = input == "-" ? std::nullopt : id_of(input);
    if (!id || written.count(*id) == 0) continue;
    throw InputError(fmt::format(
        "the output '{}' would replace '{}', which is an input too. Write to another file.",
        written.at(*id), input));
  }
}

void FilePlan::require_separate() const {
  constexpr std::uint64_t endless = 10'000'000'000;
  for (const Output& output : outputs_) {
    require_no_input(output);
    if (output.kind != Kind::result) continue;
    for (const Output& other : outputs_) {
      if (&other == &output) continue;
      std::optional<std::string> path =
          shared_path(output.name, other.name, frames_.value_or(endless));
      if (!path && other.kind != Kind::result) path = shared_path(other.name, output.name, endless);
      if (path)
        throw InputError(fmt::format("two outputs would go to '{}'. Give each its own.", *path));
    }
  }
}

void FilePlan::warn_of_existing_outputs() const {
  for (const auto& [name, kind, existing] : outputs_) {
    if (kind != Kind::result || name.is_standard_output()) continue;
    const auto count = std::count_if(existing.begin(), existing.end(), [](const std::string& path) {
      return id_of(path).has_value();
    });
    if (count == 0) continue;
    complain(name.is_numbered() ? fmt::format("warning: '{}' matches {} existing file{}, which "
                                              "this run will replace or mix with its own.",
                                              name.text(), count, count == 1 ? "" : "s")
                                : fmt::format("warning: '{}' exists already, and will be replaced.",
                                              name.path(0)));
  }
}

}  // namespace cugrab::app
