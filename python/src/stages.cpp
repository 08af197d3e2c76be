#include <array>

#include "bindings.hpp"
#include "cugrab/internal/stage_list.hpp"

namespace cugrab::python {
namespace {

nb::dict describe_option(const detail::OptionDef& option) {
  constexpr std::array types{"integer", "real", "reals", "choice",   "yes_no",
                             "text",    "file", "image", "positions"};
  nb::dict fields;
  fields["name"] = option.name;
  fields["type"] = types.at(static_cast<std::size_t>(option.type));
  fields["help"] = option.help;
  fields["choices"] = option.choices;
  fields["counts"] = option.counts;
  fields["word"] = option.word;
  fields["names_file"] = option.names_file();
  fields["is_required"] = option.is_required;
  fields["default"] = option.default_text;
  return fields;
}

nb::dict describe_stage(const detail::StageDef& stage, bool is_operation) {
  constexpr std::array results{"image", "tensor", "stats", "arrays"};
  nb::list options;
  for (const detail::OptionDef& option : stage.options) options.append(describe_option(option));
  nb::dict fields;
  fields["name"] = stage.name;
  fields["synopsis"] = detail::synopsis(stage);
  fields["summary"] = stage.summary;
  fields["formats"] = stage.formats;
  fields["options"] = options;
  fields["is_operation"] = is_operation;
  fields["gives"] = results.at(static_cast<std::size_t>(stage.gives));
  fields["needs_keywords"] = stage.needs_keywords;
  return fields;
}

}  // namespace

void bind_stages(nb::module_& module) {
  module.def("stages", [] {
    nb::list stages;
    for (const detail::StageDef& stage : detail::all_stages()) {
      stages.append(describe_stage(stage, stages.size() < detail::operation_stages().size()));
    }
    return stages;
  });
}

}  // namespace cugrab::python
