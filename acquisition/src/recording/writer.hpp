#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "cugrab/camera.hpp"
#include "cugrab/internal/immovable.hpp"
#include "format.hpp"

namespace cugrab::detail {

/// The files that say what camera a recording is of.
struct Provenance {
  explicit Provenance(const Camera& camera);

  std::string header;
  std::string settings;
  std::string description;
};

/// Makes a recording's files, and appends to them. Failures throw `FileError`, except that the
/// constructor throws `InputError` for what `require_recordable` refuses.
class RecordingWriter : Immovable {
 public:
  RecordingWriter(const std::filesystem::path& folder, const Provenance& provenance,
                  bool overwrite);

  /// Fills in the offsets and the checksums.
  void append(FrameRecord record, const PartData& data);
  /// Waits for the disk.
  void flush();

 private:
  class File : Immovable {
   public:
    /// It must not exist.
    explicit File(std::filesystem::path path);
    ~File();

    [[nodiscard]] int descriptor() const noexcept { return descriptor_; }
    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
    void append(const void* data, std::size_t bytes);
    void flush() const;

   private:
    void keep_disk_busy();
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    int descriptor_;
    std::uint64_t size_ = 0;
    std::uint64_t started_ = 0;  ///< So much is on its way to the disk.
  };

  std::filesystem::path folder_;
  File frames_;
  File index_;
  std::string rows_;
};

}  // namespace cugrab::detail
