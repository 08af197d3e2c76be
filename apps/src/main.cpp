#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>

#include "commands.hpp"
#include "console.hpp"
#include "cugrab/error.hpp"

namespace cugrab::app {
namespace {

// CLI11's own conversions would read 010 as eight and let "nan" through.
std::uint64_t parse_count(const char* option, const std::string& text) {
  std::uint64_t count = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  if (error == std::errc{} && stop == end && count > 0) return count;
  throw InputError(fmt::format("{} takes a whole number from 1 up, not '{}'.", option, text));
}

double parse_seconds(const std::string& text) {
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  if (*end == '\0' && seconds > 0 && seconds <= 1e9) return seconds;
  throw InputError(
      fmt::format("--seconds takes a number above 0 and up to 1e9, such as 2.5, not '{}'.", text));
}

template <class Handler>
void add_parsed(CLI::App& command, const char* names, const char* value, const char* help,
                Handler handler) {
  command.add_option_function<std::string>(names, handler, help)->type_name(value);
}

void add_device(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "auto (default), cpu, cuda or cuda:N")->type_name("NAME");
}

void add_json(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print the result as one JSON value");
}

CLI::App* add_grab(CLI::App& app, GrabOptions& options) {
  CLI::App& command = *app.add_subcommand("grab", "Acquire, process and save frames");
  command
      .add_option("-c,--camera", options.camera,
                  "A serial number, name or IP address; sim; sim-gige; file:PATH.\n"
                  "Default: the only camera connected")
      ->type_name("CAMERA");
  command
      .add_option("--set", options.settings, "Set a GenICam feature; repeatable, applied in order")
      ->type_name("NAME=VALUE");
  add_parsed(command, "-n,--frames", "N", "Stop after N frames; a file loops to reach them",
             [&](const std::string& text) { options.frames = parse_count("--frames", text); });
  add_parsed(command, "--seconds", "S", "Stop after S seconds",
             [&](const std::string& text) { options.seconds = parse_seconds(text); });
  command
      .add_option("-p,--pipeline", options.pipeline,
                  "Stages joined by |: sobel [norm=l1|l2] (default), gray, none")
      ->type_name("STAGES");
  add_parsed(command, "-o,--output", "FILE",
             "A .png, .pgm, .ppm, .npy or .raw file, or - for raw bytes on standard output.\n"
             "%04d numbers the frames; without it the file gets the last one",
             [&](const std::string& text) { options.output = text; });
  add_device(command, options.device);
  command
      .add_option("--memory", options.memory,
                  "auto (default), mapped, write-combined, registered, managed, staged or host")
      ->type_name("KIND");
  add_parsed(command, "--buffers", "N", "Buffers in the pool (default 8)",
             [&](const std::string& text) { options.buffers = parse_count("--buffers", text); });
  add_parsed(command, "--queue", "POLICY", "ordered (default), or latest to skip waiting frames",
             [&](const std::string& text) {
               options.latest = text == "latest";
               if (options.latest || text == "ordered") return;
               throw InputError(fmt::format("--queue takes ordered or latest, not '{}'.", text));
             });
  command.add_flag("--strict", options.strict,
                   "Exit with 3 if a frame was lost, incomplete or unsaved");
  add_json(command, options.json);
  command.footer("Example: cugrab grab -c sim --set Width=1920 -n 100 -o edges/%04d.png");
  return &command;
}

Exit run(int argc, char** argv) {
  CLI::App app("Camera frames to the GPU, with no copy.", "cugrab");
  app.set_version_flag("--version", "cugrab " CUGRAB_VERSION);
  app.require_subcommand(0, 1);

  GrabOptions grab_options;
  const CLI::App* grab_command = add_grab(app, grab_options);

  ListOptions list_options;
  CLI::App* list_command = app.add_subcommand("list", "Show the cameras on the network and on USB");
  add_json(*list_command, list_options.json);

  BenchOptions bench_options;
  CLI::App* bench_command = app.add_subcommand("bench", "Measure this machine against baselines");
  add_device(*bench_command, bench_options.device);
  bench_command->add_flag("--quick", bench_options.quick, "Take few samples, for a rough look");
  add_json(*bench_command, bench_options.json);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw InputError(fmt::format("{}. See 'cugrab {}--help'.", error.what(),
                                 chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }
  if (*grab_command) return grab(grab_options);
  if (*list_command) return list(list_options);
  if (*bench_command) return bench(bench_options);
  throw InputError("name a command: grab, list or bench. See 'cugrab --help'.");
}

Exit run_and_report(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const InputError& error) {
    complain(error.what());
    return Exit::bad_input;
  } catch (const std::bad_alloc&) {
    complain("out of memory. Use fewer or smaller buffers.");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return Exit::failure;
}

}  // namespace
}  // namespace cugrab::app

int main(int argc, char** argv) {
  // A closed pipe and a file size limit are handled where the write fails.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  return static_cast<int>(cugrab::app::run_and_report(argc, argv));
}
