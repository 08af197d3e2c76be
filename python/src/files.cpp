// These calls read, write and describe files.

#include <mutex>

#include "bindings.hpp"
#include "cugrab/file_info.hpp"
#include "cugrab/image_file.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/jpeg.hpp"
#include "cugrab/model_info.hpp"
#include "cugrab/pipeline.hpp"
#include "cugrab/stack_writer.hpp"

namespace cugrab::python {
namespace {

/// Calls `write` with the CPU's view of an image, in a format that the file at `path` can hold.
template <class Write>
void write_converted(const std::filesystem::path& path, const Contents& contents,
                     const Write& write) {
  const ImageView image = contents.buffer->host(Access::read, contents.layout());
  // Only raw bytes keep the camera's own packing and order of colours.
  if (bit_depth(image.format()) == 0 || detail::plain_format(image.format()) == image.format() ||
      detail::equal_ignoring_case(path.extension().native(), ".raw")) {
    return write(image);
  }
  Graph graph;
  graph.input().converted(Takes::plain).output("image");
  Pipeline pipeline(Device::open("cpu"), image.spec(), graph);
  pipeline.submit(image);
  write(pipeline.next().image().host());
}

void write_array(const std::filesystem::path& path, const Array& array,
                 std::optional<int> quality) {
  const Hold hold = array.hold();
  const WithoutGil others_run;
  if (hold->tensor != nullptr && !quality) return write_tensor(path, *hold->tensor);
  write_converted(path, *hold, [&](const ImageView& image) {
    quality ? write_jpeg(path, image, *quality) : write_image(path, image);
  });
}

Array read_array(const std::filesystem::path& path, const std::string& device) {
  const Device& chosen = device_named(device);
  const auto image = without_gil([&] { return share<Image>(read_image(path, chosen)); });
  return {hold(image, *image)};
}

/// A stack that threads may share.
class SharedStack {
 public:
  explicit SharedStack(const std::filesystem::path& path) : path_(path), writer_(path) {}

  void add(const Array& array) {
    const Hold hold = array.hold();
    const WithoutGil others_run;
    const std::lock_guard lock(mutex_);
    if (hold->tensor != nullptr) return writer_.add(*hold->tensor);
    write_converted(path_, *hold, [&](const ImageView& image) { writer_.add(image); });
  }

 private:
  std::filesystem::path path_;
  std::mutex mutex_;
  StackWriter writer_;
};

nb::tuple file_fields(const std::filesystem::path& path) {
  const FileInfo info = without_gil([&] { return describe_file(path); });
  const std::optional<ImageSpec>& spec = info.spec;
  return nb::make_tuple(
      text(to_string(info.kind)), spec ? nb::cast(spec->size.width) : nb::none(),
      spec ? nb::cast(spec->size.height) : nb::none(),
      spec ? nb::cast(to_string(spec->format)) : nb::none(), info.frames, info.differing_frames,
      info.lost_frames,
      info.duration ? nb::cast(std::chrono::duration<double>(*info.duration).count()) : nb::none(),
      info.files, info.bytes, texts(info.warnings));
}

nb::tuple model_fields(const std::filesystem::path& path) {
  const ModelInfo info = without_gil([&] { return describe_model(path); });
  const auto [batch, second, third, fourth] = info.input.shape();
  const nb::dict shapes;
  for (const ArraySpec& output : info.outputs) {
    shapes[text(output.name)] = nb::tuple(nb::cast(output.shape));
  }
  const nb::dict classes;
  for (const auto& [number, name] : info.classes) classes[nb::int_(number)] = text(name);
  return nb::make_tuple(nb::make_tuple(batch, second, third, fourth), info.input_count, shapes,
                        info.has_dynamic_size, info.batch > 0 ? nb::cast(info.batch) : nb::none(),
                        info.task.empty() ? nb::none() : nb::object(text(info.task)), classes);
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("write_array", write_array, nb::arg("path"), nb::arg("array"),
             nb::arg("quality") = nb::none());
  module.def("read_image", read_array);
  nb::class_<SharedStack>(module, "Stack")
      .def_static("open",
                  [](const std::filesystem::path& path) { return share<SharedStack>(path); })
      .def("add", &SharedStack::add);
  module.def("describe_file", file_fields);
  module.def("describe_model", model_fields);
}

}  // namespace cugrab::python
