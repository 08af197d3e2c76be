#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cugrab/camera.hpp"
#include "cugrab/internal/immovable.hpp"
#include "gentl_api.hpp"

namespace cugrab::detail::gentl {

class Producer;

/// A camera as its producer lists it.
struct ListedDevice {
  std::shared_ptr<Producer> producer;
  Handle interface = nullptr;
  std::string interface_id;
  std::string device_id;
  std::string user_name;
  CameraInfo info;
};

/// An initialized producer. It is safe to use from any thread.
class Producer : public std::enable_shared_from_this<Producer>, Immovable {
 public:
  /// A producer can be initialized only once in a process, so all who load the same file share one
  /// object. The last of them closes it, which frees a frame grabber for other programs. Throws
  /// `InputError` with the reason if the file is not a producer that works.
  [[nodiscard]] static std::shared_ptr<Producer> load(const std::filesystem::path& file);
  ~Producer();

  [[nodiscard]] const Api& api() const noexcept { return api_; }
  [[nodiscard]] const std::filesystem::path& file() const noexcept { return file_; }
  [[nodiscard]] std::string text(SystemInfo what) const { return ask_text(api_.system_info, what); }

  /// Searches every interface for up to `patience`. An interface that cannot be searched adds a
  /// sentence to `warnings`.
  [[nodiscard]] std::vector<ListedDevice> devices(std::chrono::milliseconds patience,
                                                  std::vector<std::string>& warnings);

  /// Explains the failure of this thread's last call.
  [[nodiscard]] std::string explain(Status status) const;

 private:
  explicit Producer(std::filesystem::path file);

  void add_devices(const std::string& interface_id, std::chrono::milliseconds patience,
                   std::vector<ListedDevice>& devices);
  void require(Status status, const char* function) const;

  std::filesystem::path file_;
  Api api_;
  Handle system_ = nullptr;
  std::mutex mutex_;
  std::map<std::string, Handle> interfaces_;
};

}  // namespace cugrab::detail::gentl
