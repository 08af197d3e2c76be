#include "rtsp_server.hpp"

#include <fmt/format.h>

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {

class RtspServer : Immovable {
 public:
  explicit RtspServer(const RtspAddress& address) : server_(GST(gst_rtsp_server_new)()) {
    GST(gst_rtsp_server_set_address)(server_.get(), address.host.c_str());
    GST(gst_rtsp_server_set_service)(server_.get(), std::to_string(address.port).c_str());
    GError* failure = nullptr;
    listener_.reset(GST(gst_rtsp_server_create_source)(server_.get(), nullptr, &failure));
    const std::unique_ptr<GError, void (*)(GError*)> owned(failure, g_error_free);
    if (!listener_) {
      const std::string_view reason = failure != nullptr ? failure->message : "it is refused";
      throw InputError(fmt::format(
          "cannot serve RTSP on port {} of {}: {}. Choose a free port, and an address of this "
          "machine.",
          address.port, address.host, trim(reason.substr(reason.rfind(':') + 1))));
    }
    g_source_attach(listener_.get(), context_.get());

    // Without this, the UDP sockets would listen on every interface.
    const char* host = address.host.c_str();
    if (address.host != "0.0.0.0" && address.host != "::") {
      udp_ports_.reset(GST(gst_rtsp_address_pool_new)());
      GST(gst_rtsp_address_pool_add_range)(udp_ports_.get(), host, host, 49152, 65535, 0);
    }
    // With a thread for each client, one client that waits holds up no other.
    const GstOwner<GstRTSPThreadPool> threads(GST(gst_rtsp_server_get_thread_pool)(server_.get()));
    GST(gst_rtsp_thread_pool_set_max_threads)(threads.get(), most_clients);
    sessions_.reset(GST(gst_rtsp_server_get_session_pool)(server_.get()));
    GST(gst_rtsp_session_pool_set_max_sessions)(sessions_.get(), most_clients);
    g_source_set_callback(sweeper_.get(), end_silent_sessions, sessions_.get(), nullptr);
    g_source_attach(sweeper_.get(), context_.get());
    thread_ = std::thread([this] {
      while (!is_stopping_) g_main_context_iteration(context_.get(), TRUE);
    });
  }

  ~RtspServer() {
    is_stopping_ = true;
    g_main_context_wakeup(context_.get());
    thread_.join();
    listener_.reset();
    const auto remove = [](auto*... /*arguments*/) { return GST_RTSP_FILTER_REMOVE; };
    GST(gst_rtsp_server_client_filter)(server_.get(), remove, nullptr);
    GST(gst_rtsp_session_pool_filter)(sessions_.get(), remove, nullptr);
  }

  void add(const std::string& path, GstRTSPMediaFactory* factory) {
    if (!paths_.insert(path).second) {
      throw InputError(
          fmt::format("two streams would be named '{}'. Give each its own name.", path));
    }
    if (udp_ports_) GST(gst_rtsp_media_factory_set_address_pool)(factory, udp_ports_.get());
    g_object_ref(factory);
    GST(gst_rtsp_mount_points_add_factory)(mounts().get(), path.c_str(), factory);
  }

  void remove(const std::string& path) {
    paths_.erase(path);
    GST(gst_rtsp_mount_points_remove_factory)(mounts().get(), path.c_str());
  }

  [[nodiscard]] bool is_unused() const { return paths_.empty(); }

 private:
  static constexpr int most_clients = 64;

  struct DestroySource {
    void operator()(GSource* source) const noexcept {
      g_source_destroy(source);
      g_source_unref(source);
    }
  };

  static gboolean end_silent_sessions(gpointer sessions) {
    GST(gst_rtsp_session_pool_cleanup)(static_cast<GstRTSPSessionPool*>(sessions));
    return G_SOURCE_CONTINUE;
  }

  [[nodiscard]] GstOwner<GstRTSPMountPoints> mounts() const {
    return GstOwner<GstRTSPMountPoints>(GST(gst_rtsp_server_get_mount_points)(server_.get()));
  }

  GstOwner<GstRTSPServer> server_;
  GstOwner<GstRTSPSessionPool> sessions_;
  GstOwner<GstRTSPAddressPool> udp_ports_;
  std::unique_ptr<GMainContext, void (*)(GMainContext*)> context_{g_main_context_new(),
                                                                  g_main_context_unref};
  std::unique_ptr<GSource, DestroySource> listener_;
  std::unique_ptr<GSource, DestroySource> sweeper_{g_timeout_source_new_seconds(2)};
  std::set<std::string> paths_;
  std::atomic<bool> is_stopping_{false};
  std::thread thread_;
};

namespace {

struct RtspServers {
  std::mutex mutex;
  std::map<std::pair<std::string, int>, RtspServer> by_address;
};

/// The list is never destroyed, because a mount may outlive the program's static objects.
RtspServers& rtsp_servers() {
  static auto& servers = *new RtspServers;
  return servers;
}

}  // namespace

RtspMount::RtspMount(RtspAddress address, GstRTSPMediaFactory* factory)
    : address_(std::move(address)) {
  auto& [mutex, servers] = rtsp_servers();
  const std::lock_guard lock(mutex);
  server_ = &servers.try_emplace({address_.host, address_.port}, address_).first->second;
  server_->add(address_.path, factory);
}

RtspMount::~RtspMount() {
  auto& [mutex, servers] = rtsp_servers();
  const std::lock_guard lock(mutex);
  server_->remove(address_.path);
  if (server_->is_unused()) servers.erase({address_.host, address_.port});
}

}  // namespace cugrab::detail
