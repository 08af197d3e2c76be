#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "backends.hpp"
#include "cugrab/error.hpp"

namespace cugrab::detail {

std::shared_ptr<void> allocate_pages(std::size_t size) {
  void* data = nullptr;
  if (posix_memalign(&data, static_cast<std::size_t>(sysconf(_SC_PAGESIZE)), size) != 0) {
    throw InputError(
        fmt::format("the system cannot allocate {} bytes. Use fewer or smaller buffers.", size));
  }
  std::memset(data, 0, size);
  return {data, std::free};
}

}  // namespace cugrab::detail
