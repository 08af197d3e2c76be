#include "harness.hpp"

#include <thread>

#include "cugrab/acquisition.hpp"
#include "cugrab/pipeline.hpp"

namespace cugrab::test {
namespace {

template <class Condition>
bool comes_true(const Condition& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

std::string take_text(char* text) {
  const std::unique_ptr<char, decltype(&g_free)> owned(text, g_free);
  return text == nullptr ? "" : text;
}

std::string pending_error(GstBus* bus) {
  GstMessage* message = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
  if (message == nullptr) return {};
  GError* error = nullptr;
  gst_message_parse_error(message, &error, nullptr);
  const std::string text = error->message;
  g_error_free(error);
  gst_message_unref(message);
  return text;
}

}  // namespace

std::filesystem::path plugin_file() {
  const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return programs.parent_path() / "lib/gstreamer-1.0/libgstcugrab.so";
}

void load_plugin() {
  static const GstPlugin* const plugin = [] {
    gst_init(nullptr, nullptr);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    return gst_plugin_load_file(plugin_file().c_str(), nullptr);
  }();
  if (plugin == nullptr) throw std::runtime_error("cannot load " + plugin_file().string());
}

Harness::Harness(const std::string& elements, const std::string& accepted, bool takes_video_meta) {
  load_plugin();
  bus_ = gst_bus_new();
  harness_ = gst_harness_new_empty();
  GstElement* bin = gst_parse_bin_from_description(elements.c_str(), TRUE, nullptr);
  if (bin == nullptr) throw std::runtime_error("cannot make " + elements);
  gst_element_set_bus(GST_ELEMENT(gst_object_ref_sink(bin)), bus_);
  static GstStaticPadTemplate pushes =
      GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  static GstStaticPadTemplate pulls =
      GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  const bool is_filter = bin->numsinkpads > 0;
  gst_harness_add_element_full(harness_, bin, &pushes, is_filter ? "sink" : nullptr, &pulls, "src");
  gst_object_unref(bin);
  if (!accepted.empty()) gst_harness_set_sink_caps_str(harness_, accepted.c_str());
  if (takes_video_meta) {
    gst_harness_add_propose_allocation_meta(harness_, GST_VIDEO_META_API_TYPE, nullptr);
  }
  gst_harness_use_systemclock(harness_);
  GstClock* clock = gst_system_clock_obtain();
  gst_element_set_base_time(bin, gst_clock_get_time(clock));
  gst_object_unref(clock);
  gst_element_set_state(bin, GST_STATE_PLAYING);
}

Harness::~Harness() {
  gst_harness_teardown(harness_);
  gst_bus_set_flushing(bus_, TRUE);
  gst_object_unref(bus_);
}

SharedBuffer Harness::pull() {
  GstBuffer* buffer = nullptr;
  std::string failure;
  comes_true([&] {
    buffer = gst_harness_try_pull(harness_);
    if (buffer == nullptr) failure = pending_error(bus_);
    return buffer != nullptr || !failure.empty();
  });
  if (buffer == nullptr) throw std::runtime_error("no buffer came. " + failure);
  return {buffer, [](GstBuffer* owned) { gst_buffer_unref(owned); }};
}

GstFlowReturn Harness::push(const cv::Mat& pixels, std::size_t pitch, GstVideoFormat meta_format) {
  GstBuffer* buffer = gst_buffer_new_allocate(nullptr, pitch * pixels.rows, nullptr);
  for (int y = 0; y < pixels.rows; ++y) {
    gst_buffer_fill(buffer, y * pitch, pixels.ptr(y), pixels.cols * pixels.elemSize());
  }
  if (meta_format != GST_VIDEO_FORMAT_UNKNOWN) {
    gst_buffer_add_video_meta(buffer, GST_VIDEO_FRAME_FLAG_NONE, meta_format, pixels.cols,
                              pixels.rows)
        ->stride[0] = static_cast<int>(pitch);
  }
  return gst_harness_push(harness_, buffer);
}

bool Harness::reaches_end() {
  return comes_true([&] {
    GstEvent* event = gst_harness_try_pull_event(harness_);
    if (event == nullptr) return false;
    const bool is_end = GST_EVENT_TYPE(event) == GST_EVENT_EOS;
    gst_event_unref(event);
    return is_end;
  });
}

std::string Harness::error() {
  std::string text;
  comes_true([&] { return !(text = pending_error(bus_)).empty(); });
  return text;
}

std::string Harness::caps() const {
  GstCaps* caps = gst_pad_get_current_caps(harness_->sinkpad);
  const std::string text = take_text(gst_caps_to_string(caps));
  gst_clear_caps(&caps);
  return text;
}

cv::Mat pixels_of(const SharedBuffer& buffer, Size size, int type) {
  cv::Mat pixels(size.height, size.width, type);
  const std::size_t row = size.width * pixels.elemSize();
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer.get());
  const std::size_t pitch = meta != nullptr ? meta->stride[0] : (row + 3) / 4 * 4;
  EXPECT_EQ(gst_buffer_get_size(buffer.get()), pitch * size.height);
  for (int y = 0; y < size.height; ++y) {
    EXPECT_EQ(gst_buffer_extract(buffer.get(), y * pitch, pixels.ptr(y), row), row);
  }
  return pixels;
}

const void* address_of(const SharedBuffer& buffer) {
  GstMapInfo map{};
  EXPECT_TRUE(gst_buffer_map(buffer.get(), &map, GST_MAP_READ));
  const void* address = map.data;
  gst_buffer_unmap(buffer.get(), &map);
  return address;
}

testing::AssertionResult equal(const cv::Mat& actual, const cv::Mat& expected) {
  const double difference = cv::norm(actual, expected, cv::NORM_INF);
  if (difference == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the pixels differ by up to " << difference;
}

testing::AssertionResult mentions(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

cv::Mat simulated(Size size, const std::string& format, const std::string& pipeline) {
  Camera camera = Camera::open("sim");
  camera.set("PixelFormat", format);
  camera.set("Width", size.width);
  camera.set("Height", size.height);
  const Device cpu = Device::open("cpu");
  Pipeline stages(cpu, camera.spec(), pipeline);
  FlowSetPool pool(cpu, camera.flow_set_info(), 4);
  Acquisition acquisition(camera, pool);
  stages.submit(acquisition.next());
  return to_mat(stages.next().image().host());
}

std::string simulator(Size size, const std::string& format) {
  return "cugrabsrc camera=sim num-buffers=1 features=\"PixelFormat=" + format +
         " Width=" + std::to_string(size.width) + " Height=" + std::to_string(size.height) + "\"";
}

}  // namespace cugrab::test
