#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "calibration_entries.hpp"

namespace cugrab::detail {

/// Finds and interprets the entries of one camera in a calibration file. Its functions throw an
/// `InputError` that gives only the cause.
class CameraEntries {
 public:
  using Numbers = std::vector<double>;
  using Names = std::initializer_list<const char*>;
  /// Each pattern spells a name for this camera, as "cam0.{}" and "{}2" do.
  using Patterns = std::vector<const char*>;

  /// The `shared` patterns also find what two cameras may have in common: their size and model.
  /// The entries must outlive this object.
  CameraEntries(const CalibrationEntries& entries, Patterns own, const Patterns& shared = {});

  [[nodiscard]] bool has_camera() const;
  /// Returns the numbers of the first matrix or vector that has one of these names.
  [[nodiscard]] Numbers matrix(Names names) const;
  /// Returns the camera without a rectification.
  [[nodiscard]] Calibration camera(const CalibrationFileOptions& options) const;

 private:
  using Entry = std::pair<const char*, std::string>;

  [[nodiscard]] std::optional<Entry> find(Names names, bool is_matrix = false) const;
  [[nodiscard]] Numbers numbers(Names names) const;
  [[nodiscard]] std::optional<LensModel> stated_model() const;
  [[nodiscard]] std::optional<Size> stated_size() const;
  [[nodiscard]] Numbers camera_matrix() const;
  void require_whole_sensor() const;
  void read_distortion(std::optional<LensModel> model, Calibration& camera) const;

  const CalibrationEntries* entries_;
  Patterns own_;
  Patterns all_;
};

}  // namespace cugrab::detail
