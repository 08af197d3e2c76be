#include "features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

#include "cugrab/error.hpp"
#include "text.hpp"

namespace cugrab::detail {
namespace {

/// Every feature under the Root category.
std::vector<std::string> feature_names(ArvDevice* device) {
  std::vector<std::string> names;
  std::set<std::string> seen{"Root"};  // A camera's description may hold a cycle.
  for (std::vector<std::string> open{"Root"}; !open.empty();) {
    const std::string name = std::move(open.back());
    open.pop_back();
    ArvGcNode* node = arv_device_get_feature(device, name.c_str());
    if (ARV_IS_GC_CATEGORY(node) == FALSE) {
      if (node != nullptr) names.push_back(name);
      continue;
    }
    const GSList* child = arv_gc_category_get_features(ARV_GC_CATEGORY(node));
    for (; child != nullptr; child = child->next) {
      const std::string child_name = text_or_empty(static_cast<const char*>(child->data));
      if (seen.insert(child_name).second) open.push_back(child_name);
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string with_unit(const char* unit) { return unit != nullptr ? std::string(" ") + unit : ""; }

/// One feature that exists and is available now.
class Feature {
 public:
  Feature(ArvDevice* device, std::string_view name) : name_(trim(name)) {
    ArvGcNode* node = arv_device_get_feature(device, name_.c_str());
    node_ = ARV_IS_GC_FEATURE_NODE(node) != FALSE ? ARV_GC_FEATURE_NODE(node) : nullptr;
    if (node_ == nullptr || call(arv_gc_feature_node_is_implemented, node_) == FALSE) {
      const std::optional<std::string> hint = nearest(name_, feature_names(device));
      throw InputError(fmt::format(
          "the camera has no feature '{}'. {}", name_,
          hint && *hint != name_ ? "Did you mean " + *hint + "?" : "Check the camera's manual."));
    }
    if (call(arv_gc_feature_node_is_available, node_) == FALSE) {
      throw InputError(fmt::format(
          "{} is not available with the camera's present settings. Set the feature that enables "
          "it first.",
          name_));
    }
  }

  void set(std::string_view value) {
    require_writable();
    const std::string_view text = trim(value);
    if (ARV_IS_GC_COMMAND(node_) != FALSE) return run_command(text);
    // An enumeration also passes for an integer and for a string, so it goes first.
    if (ARV_IS_GC_ENUMERATION(node_) != FALSE) return set_choice(text);
    if (ARV_IS_GC_BOOLEAN(node_) != FALSE) return set_boolean(text);
    if (ARV_IS_GC_INTEGER(node_) != FALSE) return set_integer(text);
    if (ARV_IS_GC_FLOAT(node_) != FALSE) return set_real(text);
    if (ARV_IS_GC_STRING(node_) != FALSE) return set_string(std::string(value));
    refuse(text, "it holds no value");
  }

  [[nodiscard]] std::string get() {
    if (ARV_IS_GC_FLOAT(node_) != FALSE) {
      return fmt::format("{}", call(arv_gc_float_get_value, ARV_GC_FLOAT(node_)));
    }
    return text_or_empty(call(arv_gc_feature_node_get_value_as_string, node_));
  }

 private:
  /// Calls an Aravis function whose last parameter is the error, and throws that.
  template <class Result, class... Parameters, class... Arguments>
  Result call(Result (*function)(Parameters...), Arguments... arguments) {
    if constexpr (std::is_void_v<Result>) {
      function(arguments..., failure_.out());
      throw_on_failure();
    } else {
      const Result result = function(arguments..., failure_.out());
      throw_on_failure();
      return result;
    }
  }

  void throw_on_failure() const {
    if (failure_.is_silence()) {
      throw CameraError(fmt::format("the camera did not answer about {}: {}. Check its cable.",
                                    name_, failure_.message()));
    }
    if (failure_) {
      throw InputError(fmt::format("the camera refused {}: {}.", name_, failure_.message()));
    }
  }

  [[noreturn]] void refuse(std::string_view text, std::string_view reason) const {
    throw InputError(fmt::format("cannot set {} to '{}': {}.", name_, text, reason));
  }

  void require_writable() {
    if (call(arv_gc_feature_node_is_locked, node_) != FALSE) {
      throw InputError(fmt::format(
          "{} is locked. Set it before the acquisition starts, and turn off its automatic mode if "
          "it has one.",
          name_));
    }
    if (ARV_IS_GC_COMMAND(node_) == FALSE &&
        arv_gc_feature_node_get_actual_access_mode(node_) == ARV_GC_ACCESS_MODE_RO) {
      throw InputError(fmt::format("{} is read-only on this camera.", name_));
    }
  }

  void run_command(std::string_view text) {
    if (!text.empty() && parse_boolean(text) != true) refuse(text, "it is a command, run with 1");
    call(arv_gc_command_execute, ARV_GC_COMMAND(node_));
  }

  void set_choice(std::string_view text) {
    ArvGcEnumeration* node = ARV_GC_ENUMERATION(node_);
    guint count = 0;
    const std::unique_ptr<const char*, void (*)(gpointer)> list(
        call(arv_gc_enumeration_dup_available_string_values, node, &count), g_free);
    std::vector<std::string> choices(list.get(), list.get() + count);
    std::sort(choices.begin(), choices.end(), natural_less);

    auto choice = std::find(choices.begin(), choices.end(), text);
    if (choice == choices.end()) {
      choice = std::find_if(choices.begin(), choices.end(),
                            [&](const auto& known) { return equal_ignoring_case(known, text); });
    }
    if (choice == choices.end()) refuse(text, fmt::format("it takes {}", fmt::join(choices, ", ")));
    call(arv_gc_enumeration_set_string_value, node, choice->c_str());
  }

  void set_boolean(std::string_view text) {
    const std::optional<bool> value = parse_boolean(text);
    if (!value) refuse(text, "it takes true or false");
    call(arv_gc_boolean_set_value, ARV_GC_BOOLEAN(node_), *value ? TRUE : FALSE);
  }

  void set_integer(std::string_view text) {
    ArvGcInteger* node = ARV_GC_INTEGER(node_);
    const gint64 low = call(arv_gc_integer_get_min, node);
    const gint64 high = call(arv_gc_integer_get_max, node);
    const auto step = static_cast<guint64>(std::max<gint64>(1, call(arv_gc_integer_get_inc, node)));
    const std::optional<std::int64_t> value = parse_integer(text);
    // Without a stated minimum, steps count from zero.
    const guint64 origin = low == G_MININT64 ? 0 : static_cast<guint64>(low);
    if (!value || *value < low || *value > high ||
        (static_cast<guint64>(*value) - origin) % step != 0) {
      refuse(text, fmt::format("it takes a whole number from {} to {}{}{}", low, high,
                               with_unit(arv_gc_integer_get_unit(node)),
                               step > 1 ? fmt::format(", in steps of {}", step) : ""));
    }
    call(arv_gc_integer_set_value, node, *value);
  }

  void set_real(std::string_view text) {
    ArvGcFloat* node = ARV_GC_FLOAT(node_);
    const double low = call(arv_gc_float_get_min, node);
    const double high = call(arv_gc_float_get_max, node);
    const std::optional<double> value = parse_real(text);
    if (!value || *value < low || *value > high) {
      const bool has_comma = text.find(',') != std::string_view::npos;
      refuse(text, fmt::format("it takes a number from {} to {}{}{}", low, high,
                               with_unit(arv_gc_float_get_unit(node)),
                               has_comma ? ", written with a decimal point and no comma" : ""));
    }
    call(arv_gc_float_set_value, node, *value);
  }

  void set_string(const std::string& text) {
    ArvGcString* node = ARV_GC_STRING(node_);
    const gint64 longest = call(arv_gc_string_get_max_length, node);
    if (static_cast<gint64>(text.size()) > longest) {
      refuse(text, fmt::format("it takes at most {} bytes", longest));
    }
    call(arv_gc_string_set_value, node, text.c_str());
  }

  std::string name_;
  ArvGcFeatureNode* node_;
  Failure failure_;
};

}  // namespace

void set_feature(ArvDevice* device, std::string_view name, std::string_view value) {
  Feature(device, name).set(value);
}

std::string get_feature(ArvDevice* device, std::string_view name) {
  return Feature(device, name).get();
}

}  // namespace cugrab::detail
