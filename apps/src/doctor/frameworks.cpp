#include <fmt/format.h>
#include <glib.h>

#include <array>
#include <future>
#include <sstream>

#include "findings.hpp"

namespace cugrab::app {
namespace {

struct Framework {
  const char* id;
  const char* module;
  const char* sees_gpu;  ///< A Python expression in the module `m`.
  const char* package;
  const char* gpu_package;
};

constexpr std::array<Framework, 3> frameworks{{
    {"pytorch", "torch", "m.cuda.is_available()", "torch", "torch"},
    {"tensorflow", "tensorflow", "m.config.list_physical_devices('GPU')", "tensorflow",
     "'tensorflow[and-cuda]'"},
    {"onnxruntime", "onnxruntime", "'CUDAExecutionProvider' in m.get_available_providers()",
     "onnxruntime", "onnxruntime-gpu"},
}};

/// What the script has printed after its mark, or nothing if there is no Python. An import that
/// hangs is ended by the alarm, and nothing is imported from the present folder or written to it.
std::optional<std::string> ask_python(const Framework& framework) {
  std::string script = fmt::format(
      "import sys\n"
      "sys.path = [p for p in sys.path if p]\n"
      "import importlib.util, signal\n"
      "signal.alarm(60)\n"
      "if not importlib.util.find_spec('{0}'): sys.exit(print('@cugrab absent'))\n"
      "try:\n"
      "  import {0} as m\n"
      "  print('@cugrab', 'gpu' if {1} else 'cpu', m.__version__)\n"
      "except Exception as error:\n"
      "  print('@cugrab broken', *str(error).split()[:30])\n",
      framework.module, framework.sees_gpu);
  std::array<std::string, 3> words{"python3", "-B", "-c"};
  std::array<char*, 5> command{words[0].data(), words[1].data(), words[2].data(), script.data()};
  char* printed = nullptr;
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): they are flags.
  const auto flags = static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL);
  if (g_spawn_sync(nullptr, command.data(), nullptr, flags, nullptr, nullptr, &printed, nullptr,
                   nullptr, nullptr) == FALSE) {
    return std::nullopt;
  }
  const std::string text = std::unique_ptr<char, void (*)(gpointer)>(printed, g_free).get();
  constexpr std::string_view mark = "@cugrab ";
  const std::size_t at = text.rfind(mark);
  return at == std::string::npos ? "broken it crashed or hung" : text.substr(at + mark.size());
}

Finding examine(const Framework& framework, bool is_jetson, bool has_gpu) {
  const std::optional<std::string> answer = ask_python(framework);
  if (!answer) {
    return {framework.id, Verdict::note, "there is no python3", "sudo apt-get install python3-pip"};
  }
  std::istringstream words(*answer);
  std::string state;
  std::string rest;
  std::getline(words >> state >> std::ws, rest);

  // PyPI's builds for Arm cannot use a Jetson's GPU.
  const std::string install =
      fmt::format("python3 -m pip install {}{}{}", state == "absent" ? "" : "--force-reinstall ",
                  is_jetson ? "--index-url \"$JETPACK_WHEEL_INDEX\" " : "",
                  has_gpu ? framework.gpu_package : framework.package);
  const std::string hint = is_jetson ? "; it needs NVIDIA's build for this JetPack" : "";
  if (state == "gpu") return {framework.id, Verdict::ok, rest + ", with the GPU"};
  if (state == "absent") return {framework.id, Verdict::note, "not installed" + hint, install};
  if (state != "cpu") {
    return {framework.id, Verdict::warning, "cannot be imported: " + rest + hint, install};
  }
  if (!has_gpu) return {framework.id, Verdict::ok, rest + ", on the CPU"};
  return {framework.id, Verdict::warning, rest + " does not see the GPU" + hint, install};
}

}  // namespace

void examine_frameworks(const Machine& machine, bool has_gpu, Findings& findings) {
  std::vector<std::future<Finding>> answers;
  answers.reserve(frameworks.size());
  for (const Framework& framework : frameworks) {
    answers.push_back(
        std::async(std::launch::async, examine, framework, machine.is_jetson(), has_gpu));
  }
  for (std::future<Finding>& answer : answers) findings.push_back(answer.get());
}

}  // namespace cugrab::app
