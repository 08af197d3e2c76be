#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../aravis.hpp"
#include "registers.hpp"

namespace cugrab::detail {

/// Builds an emulated camera's GenICam XML. It starts with the features that every camera has:
/// names, AcquisitionMode, AcquisitionStart and AcquisitionStop.
class Description {
 public:
  using Choices = std::vector<std::pair<std::string, std::uint32_t>>;

  /// When a feature may be set.
  enum class Settable { always, before_start };

  Description();

  void add_integer(std::string_view name, Register at, std::int64_t low, std::int64_t high,
                   Settable settable);
  void add_real(std::string_view name, Register at, double low, double high, std::string_view unit);
  void add_choice(std::string_view name, Register at, const Choices& choices, Settable settable);

  /// A read-only integer: a GenICam formula over Width (W), Height (H) and PixelFormat (F), which
  /// must have been added if it uses them.
  void add_formula(std::string_view name, std::string_view formula);
  void add_constant(std::string_view name, std::uint64_t value);

  [[nodiscard]] std::string xml() const;

 private:
  void add_feature(std::string_view type, std::string_view name, std::string_view body);
  /// Returns the element that points a feature at the new register.
  std::string add_register(std::string_view feature, Register at, bool real = false);

  std::string listing_;
  std::string nodes_;
};

/// A description under a file name, the only way that Aravis takes one. It never touches a disk.
class DescriptionFile : Immovable {
 public:
  explicit DescriptionFile(const Description& description);
  ~DescriptionFile();

  [[nodiscard]] const char* path() const noexcept { return path_.c_str(); }

 private:
  int descriptor_;
  std::string path_;
};

}  // namespace cugrab::detail
