#include <arpa/inet.h>
#include <fmt/format.h>
#include <glib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <thread>

#include "cugrab/error.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/immovable.hpp"
#include "outside.hpp"
#include "suites.hpp"

namespace cugrab::app::benchmarks {
namespace {

/// A program that runs beside the benchmark, and is killed with this object.
class Background : detail::Immovable {
 public:
  explicit Background(std::vector<std::string> words) {
    std::vector<char*> command(words.size() + 1);
    std::transform(words.begin(), words.end(), command.begin(),
                   [](std::string& word) { return word.data(); });
    const auto flags = static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                                G_SPAWN_STDOUT_TO_DEV_NULL);
    const auto die_with_parent = [](gpointer /*data*/) { prctl(PR_SET_PDEATHSIG, SIGKILL); };
    if (g_spawn_async(nullptr, command.data(), nullptr, flags, die_with_parent, nullptr, &id_,
                      nullptr) == FALSE) {
      throw Error(fmt::format("cannot start {}.", words.front()));
    }
  }

  ~Background() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  [[nodiscard]] pid_t id() const { return id_; }

 private:
  pid_t id_ = 0;
};

int free_loopback_port() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  if (probe < 0) throw Error("cannot open a socket.");
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto* general = reinterpret_cast<sockaddr*>(&address);
  const bool is_bound = bind(probe, general, size) == 0 && getsockname(probe, general, &size) == 0;
  close(probe);
  if (!is_bound) throw Error("there is no free port on 127.0.0.1.");
  return ntohs(address.sin_port);
}

double status_number(pid_t process, const std::string& key) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  double number = 0;
  for (std::string word; status >> word;) {
    if (word == key && status >> number) return number;
  }
  throw Error("the RTSP server has died.");
}

/// One client takes 30 frames and says goodbye. Another is killed, or first stalls for ten seconds.
void visit_stream(const std::string& address, int round) {
  const auto client = [&](bool uses_tcp, std::initializer_list<std::string> sink) {
    const char* protocol = uses_tcp ? "protocols=tcp" : "protocols=udp";
    std::vector<std::string> words{"gst-launch-1.0", "-q", "rtspsrc", "location=" + address,
                                   protocol};
    words.insert(words.end(), {"latency=50", "!", "rtph264depay", "!"});
    words.insert(words.end(), sink);
    return words;
  };
  const Background rude(client(round % 4 < 2, {"fakesink"}));
  const auto frames = temporary_folder();
  std::vector<std::string> polite = client(
      round % 2 == 0,
      {"identity", "eos-after=31", "!", "multifilesink", "location=" + (*frames / "%d").string()});
  polite.insert(polite.begin(), {"timeout", "-s", "KILL", "30"});
  // rtspsrc sometimes cancels its own PAUSE request as it ends, and then reports a failure. The
  // client is therefore judged by the frames that it got.
  static_cast<void>(detail::failure_of([&] { static_cast<void>(run_us(polite)); }));
  if (!std::filesystem::exists(*frames / "29")) throw Error("an RTSP client got too few frames.");
  const bool stalls = round % 8 == 0;
  if (stalls) kill(rude.id(), SIGSTOP);
  std::this_thread::sleep_for(std::chrono::seconds(stalls ? 10 : 2));
}

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values.at(values.size() / 2);
}

}  // namespace

Table measure_rtsp(const Device& device, Size size, int rounds) {
  const std::chrono::seconds tenth(rounds > 1 ? 60 : 2);
  Table table{"rtsp", "The server's resident memory while RTSP clients come and go", size, {}};
  const std::string address = fmt::format("rtsp://127.0.0.1:{}/camera", free_loopback_port());
  const Background server({command_path(), "grab", "-c", "sim", "-p", "none", "-o", address,
                           "--device=" + device.info().id, "--set=AcquisitionFrameRate=30",
                           fmt::format("--set=Width={}", size.width),
                           fmt::format("--set=Height={}", size.height)});
  std::this_thread::sleep_for(std::chrono::seconds(3));

  table.listing = fmt::format("  {:>8}{:>9}{:>9}{:>9}\n", "seconds", "clients", "KiB", "threads");
  const detail::Clock::time_point start = detail::Clock::now();
  std::vector<double> medians;
  for (int part = 1, round = 0; part <= 10; ++part) {
    std::vector<double> kibibytes;
    while (kibibytes.empty() || detail::Clock::now() < start + part * tenth) {
      visit_stream(address, round++);
      kibibytes.push_back(status_number(server.id(), "VmRSS:"));
    }
    const std::chrono::duration<double> elapsed = detail::Clock::now() - start;
    table.listing += fmt::format("  {:>8.0f}{:>9}{:>9}{:>9}\n", elapsed.count(), 2 * round,
                                 medians.emplace_back(median_of(kibibytes)),
                                 status_number(server.id(), "Threads:"));
  }
  // A killed UDP client keeps its session for over a minute, so the load is steady only after two.
  table.goals.push_back(
      {"rtsp: memory in the last tenth / in the third", medians[9] / medians[2], 1.05});
  return table;
}

}  // namespace cugrab::app::benchmarks
