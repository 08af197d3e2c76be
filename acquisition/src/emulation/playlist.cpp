#include "playlist.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

namespace fs = std::filesystem;

/// `path` itself, or the images directly inside it. Hidden files are passed over, such as the
/// "._name.png" that macOS leaves beside each picture.
std::vector<fs::path> find_images(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};

  std::vector<fs::path> files;
  std::vector<fs::path> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    std::error_code ignored;
    if (entry.path().filename().string().front() == '.') continue;
    if (entry.is_directory(ignored)) {
      folders.push_back(entry.path());
    } else if (has_readable_extension(entry.path())) {
      files.push_back(entry.path());
    }
  }
  if (files.empty()) {
    const auto first = std::min_element(folders.begin(), folders.end());
    throw InputError(fmt::format(
        "cannot play the folder '{}': {}. {}.", path.string(),
        error ? error.message() : "it has no PNG, PGM, PPM, TIFF or JPEG file",
        folders.empty() ? "Check the path"
                        : fmt::format("Name a folder in it, such as '{}'", first->string())));
  }
  std::sort(files.begin(), files.end(), [](const fs::path& a, const fs::path& b) {
    return natural_less(a.native(), b.native());
  });
  return files;
}

}  // namespace

Playlist::Playlist(const fs::path& path) {
  for (const fs::path& file : find_images(path)) {
    for (const Page& page : probe_pages(file)) slides_.push_back({file, page});
  }
  static_cast<void>(load(0));
}

ImageView Playlist::load(std::uint64_t index) {
  index %= size();
  if (loaded_ && loaded_index_ == index) return loaded_->host();
  loaded_.reset();
  const Slide& slide = slides_[index];
  Image image = read_page(slide.path, slide.page.place);
  if (image.spec() != slide.page.spec) {
    throw InputError(fmt::format("'{}' has changed size or format since it was opened. Run again.",
                                 slide.path.string()));
  }
  loaded_index_ = index;
  return loaded_.emplace(std::move(image)).host();
}

}  // namespace cugrab::detail
