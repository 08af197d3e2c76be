#pragma once

#include <cstdint>
#include <string>

#include "cugrab/internal/immovable.hpp"
#include "cugrab/internal/output_name.hpp"

// These keep a run from replacing files that exist.
namespace cugrab::detail {

/// Returns the path itself unless a file is there. It then adds "_1", "_2" or a later number before
/// the extension. A pipe or a device keeps its name.
[[nodiscard]] std::string unused_path(const std::string& path);

/// Chooses the path of a frame's file. If the name has an id or a time, the path is unused, and no
/// other thread gets it while this object lives.
class ClaimedPath : Immovable {
 public:
  ClaimedPath(const OutputName& name, const FrameLabel& frame);
  ~ClaimedPath();

  [[nodiscard]] const std::string& get() const noexcept { return path_; }

 private:
  std::string path_;
  bool is_claimed_;
};

/// Returns whether the name is that of a single .csv or .jsonl file, to which a run can append.
[[nodiscard]] bool is_growing_table(const OutputName& name);

/// Returns the number that follows the highest in the existing files' names, or in the last rows of
/// a table. Throws `InputError` if a table's file holds something else.
[[nodiscard]] std::uint64_t next_free_number(const OutputName& name);

}  // namespace cugrab::detail
