#include "cugrab/stack_writer.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "codecs.hpp"
#include "cugrab/error.hpp"
#include "cugrab/image_file.hpp"
#include "cugrab/internal/array_file.hpp"
#include "cugrab/internal/stack_file.hpp"
#include "tiff_directory.hpp"

namespace cugrab {
namespace detail {
namespace {

/// A TIFF's directories start at even offsets.
std::uint64_t next_even(std::uint64_t offset) { return offset + offset % 2; }

}  // namespace

bool has_stack_extension(const std::filesystem::path& path) {
  const std::string extension = usual_extension(path);
  return extension == ".tif" || extension == ".npy" || extension == ".raw";
}

StackFile::StackFile(std::filesystem::path path, std::uint64_t classic_tiff_bytes)
    : path_(std::move(path)),
      is_tiff_(usual_extension(path_) == ".tif"),
      is_npy_(is_npy(path_)),
      classic_tiff_bytes_(classic_tiff_bytes) {
  if (!has_stack_extension(path_)) {
    throw InputError(fmt::format(
        "cannot write a stack to '{}'. End the name with .tif, .npy or .raw.", path_.string()));
  }
  if (std::error_code ignored; std::filesystem::is_other(path_, ignored)) {
    throw InputError(fmt::format(
        "cannot write a stack to '{}', which is a pipe or a device. Name a file.", path_.string()));
  }
  OutputFile::require_creatable(path_);
}

StackFile::~StackFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void StackFile::add(const ImageView& image) {
  require_host_view(path_, image);
  if (count_ == 0) {
    require_writable(path_, image.format());
    page_ = image.spec();
    npy_type_ = npy_type(image.format());
    npy_shape_ = npy_shape(page_);
  }
  append(to_string(image.spec()), ByteRows(image));
}

void StackFile::add(const Tensor& tensor) {
  const TensorSpec& spec = tensor.spec();
  if (count_ == 0) {
    require_writable(path_, spec);
    const std::array<int, 4> shape = spec.shape();
    npy_type_ = npy_type(spec.type);
    npy_shape_.assign(shape.begin() + 1, shape.end());
  }
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): The rows are only read.
  append(to_string(spec), ByteRows(const_cast<void*>(tensor.host()), spec.size_bytes()));
}

void StackFile::append(const std::string& frame, const ByteRows& rows) {
  if (count_ == 0) {
    open_with_first_frame(rows);
    first_frame_ = frame;
    count_ = 1;
    return;
  }
  if (frame != first_frame_) {
    throw InputError(fmt::format(
        "the stack '{}' holds frames of {}, so it ends before frame {}, which is {}. Resize the "
        "frames, or write numbered files.",
        path_.string(), first_frame_, count_, frame));
  }
  try {
    const std::size_t together = rows.pitch == rows.bytes ? rows.count : 1;
    for (std::size_t y = 0; y < rows.count; y += together) {
      write_at(end_ + y * rows.bytes, rows.row(y), together * rows.bytes);
    }
    const std::uint64_t pixels_end = end_ + rows.count * rows.bytes;
    if (is_npy_) write_at(0, header(count_ + 1));
    end_ = is_tiff_ ? link_tiff_page(pixels_end) : pixels_end;
    ++count_;
  } catch (const FileError&) {
    // A raw dump with a part of a frame at its end could not be played.
    [[maybe_unused]] const int status = ftruncate(descriptor_, static_cast<off_t>(end_));
    throw;
  }
}

/// An existing file is replaced only when the new file has a whole frame.
void StackFile::open_with_first_frame(const ByteRows& rows) {
  OutputFile file(path_);
  const std::string start = header(1);
  file.write(start);
  for (std::size_t y = 0; y < rows.count; ++y) file.write(rows.row(y), rows.bytes);
  end_ = start.size() + rows.count * rows.bytes;
  if (is_tiff_) {
    const TiffDirectory directory(false, page_, next_even(end_), start.size());
    file.write(std::string(end_ % 2, '\0') + directory.bytes);
    last_link_ = directory.link;
    end_ = next_even(end_) + directory.bytes.size();
  }
  file.commit();
  descriptor_ = open_for_writing(path_, 0);
  if (descriptor_ < 0) throw_write_failure(path_);
}

std::string StackFile::header(std::uint64_t count) const {
  if (is_tiff_) return tiff_header(false, next_even(tiff_header_bytes + dense_bytes(page_)));
  if (!is_npy_) return {};
  constexpr std::size_t room_for_any_count = 128;
  std::vector<std::int64_t> shape = npy_shape_;
  shape.insert(shape.begin(), static_cast<std::int64_t>(count));
  return npy_header(npy_type_, shape, room_for_any_count);
}

std::uint64_t StackFile::link_tiff_page(std::uint64_t pixels_end) {
  const std::uint64_t start = next_even(pixels_end);
  const TiffDirectory own(is_big_tiff_, page_, start, end_);
  if (is_big_tiff_ || start + own.bytes.size() <= classic_tiff_bytes_) {
    write_at(start, own.bytes);
    write_at(last_link_, tiff_offset(is_big_tiff_, start));
    last_link_ = own.link;
    return start + own.bytes.size();
  }

  // Every page gets a new directory at the end of the file. The old directories stay valid until
  // the header changes. The pages so far are evenly spaced.
  const std::uint64_t spacing = (end_ - tiff_header_bytes) / count_;
  std::uint64_t place = start;
  std::uint64_t link = 0;
  for (std::uint64_t page = 0; page <= count_; ++page) {
    const TiffDirectory directory(true, page_, place, tiff_header_bytes + page * spacing);
    write_at(place, directory.bytes);
    if (page > 0) write_at(link, tiff_offset(true, place));
    link = directory.link;
    place += directory.bytes.size();
  }
  write_at(0, tiff_header(true, start));
  is_big_tiff_ = true;
  last_link_ = link;
  return place;
}

void StackFile::write_at(std::uint64_t offset, const void* data, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t written = pwrite(descriptor_, static_cast<const char*>(data) + done, bytes - done,
                                   static_cast<off_t>(offset + done));
    if (written < 0 && errno != EINTR) throw_write_failure(path_);
    if (written > 0) done += static_cast<std::size_t>(written);
  }
}

void StackFile::write_at(std::uint64_t offset, const std::string& bytes) const {
  write_at(offset, bytes.data(), bytes.size());
}

}  // namespace detail

StackWriter::StackWriter(const std::filesystem::path& path)
    : file_(std::make_unique<detail::StackFile>(path)) {}
StackWriter::StackWriter(StackWriter&& other) noexcept = default;
StackWriter& StackWriter::operator=(StackWriter&& other) noexcept = default;
StackWriter::~StackWriter() = default;

void StackWriter::add(const ImageView& image) { file_->add(image); }
void StackWriter::add(const Tensor& tensor) { file_->add(tensor); }
std::uint64_t StackWriter::size() const noexcept { return file_ ? file_->size() : 0; }

}  // namespace cugrab
