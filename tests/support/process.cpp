#include "process.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "expect.hpp"

namespace cugrab::test {
namespace {

void put_own_folder_on_path() {
  const std::string own = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const char* path = std::getenv("PATH");
  const std::string rest = path != nullptr ? path : "/usr/bin:/bin";
  if (rest.rfind(own + ":", 0) != 0) setenv("PATH", (own + ":" + rest).c_str(), 1);
}

std::vector<std::string> fake_camera_command(std::vector<std::string> options) {
  options.insert(options.begin(), {"arv-fake-gv-camera-0.8", "-i", "127.0.0.1"});
  return options;
}

}  // namespace

Usage Usage::now() {
  const auto entries = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  return {entries("/proc/self/task"), entries("/proc/self/fd"), pages * getpagesize(),
          static_cast<std::size_t>(heap.uordblks) + heap.hblkhd};
}

Process::Process(std::vector<std::string> command, const std::filesystem::path& folder) {
  put_own_folder_on_path();
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (logs_ / "out").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (logs_ / "err").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  const int error = posix_spawnp(&id_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command.front());
}

Process::~Process() {
  if (id_ == 0) return;
  signal(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (id_ != 0) kill(id_, number);
}

Outcome Process::wait() {
  int status = 0;
  rusage usage{};
  wait4(std::exchange(id_, 0), &status, 0, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_bytes(logs_ / "out"), read_bytes(logs_ / "err"),
          seconds(usage.ru_utime) + seconds(usage.ru_stime)};
}

FakeGigeCamera::FakeGigeCamera(const std::vector<std::string>& options)
    : Process(fake_camera_command(options)) {
  constexpr const char* control_port = "0100007F:0F74";  // 127.0.0.1:3956
  if (!eventually(
          [&] { return read_bytes("/proc/net/udp").find(control_port) != std::string::npos; })) {
    throw std::runtime_error("the GigE simulator did not start: " + err_so_far());
  }
}

}  // namespace cugrab::test
