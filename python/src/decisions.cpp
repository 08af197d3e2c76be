#include "decisions.hpp"

#include <mutex>

#include "cugrab/condition.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/existing_output.hpp"
#include "cugrab/internal/table_writer.hpp"
#include "outputs.hpp"

namespace cugrab::python {
namespace {

/// A table that threads may share.
class SharedTable {
 public:
  SharedTable(const detail::OutputName& name, const std::string& output, const Graph& graph,
              bool appends)
      : writer_(name, output, graph) {
    writer_.require_writable();
    if (!appends) return;
    next_number_ = detail::next_free_number(name);
    writer_.keep_existing_rows();
  }

  std::uint64_t add(const Outputs& outputs, std::optional<std::uint64_t> frame) {
    const std::lock_guard lock(mutex_);
    const std::uint64_t number = frame.value_or(next_number_);
    if (!writer_.write(number, *outputs.results)) {
      throw FileError("cannot write to standard output, because its reader has gone.");
    }
    next_number_ = number + 1;
    return number;
  }

 private:
  std::mutex mutex_;
  detail::TableWriter writer_;
  std::uint64_t next_number_ = 0;
};

}  // namespace

void bind_decisions(nb::module_& module) {
  const nb::call_guard<WithoutGil> others_run;
  nb::class_<Condition>(module, "Condition")
      .def_static("parse", [](const std::string& text,
                              const Graph& graph) { return Condition(text, graph); })
      .def(
          "holds",
          [](const Condition& condition, const Outputs& outputs) {
            return condition(*outputs.results);
          },
          others_run);
  nb::class_<SharedTable>(module, "Table")
      .def_static(
          "open",
          [](const std::filesystem::path& path, const std::string& output, const Graph& graph,
             bool appends) {
            return share<SharedTable>(detail::OutputName::literal(path.native()), output, graph,
                                      appends);
          },
          others_run)
      .def("add", &SharedTable::add, nb::arg("outputs"), nb::arg("frame").none(), others_run);
}

}  // namespace cugrab::python
