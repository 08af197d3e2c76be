#include "../command_line.hpp"
#include "option_kinds.hpp"
#include "topics.hpp"

// These are the commands that inspect files, or set up cameras and the machine.
namespace cugrab::app {

CLI::App* add_features(CLI::App& app, FeaturesOptions& options) {
  CLI::App& command =
      *app.add_subcommand("features", "Show, set, load or save a camera's features");
  command.add_option("features", options.requests, "What to show or set; default: the whole tree")
      ->type_name("NAME[=VALUE]");
  add_cameras(command, options.cameras);
  start_topic(command, "Output");
  CLI::Option* save = add_parsed(command, "--save", "FILE", "Write the settings to a .pfs file",
                                 [&](const std::string& text) { options.save = text; });
  command.add_flag("--braces", options.braces, "Save selectors in braces (file version 3.5)")
      ->needs(save);
  command.add_flag("--xml", options.xml, "Print the camera's GenICam description")
      ->excludes(add_json(command, options.json));
  command.footer("Example: cugrab features -c sim ExposureTime=2000 Gain --save line3.pfs");
  return &command;
}

CLI::App* add_info(CLI::App& app, InfoOptions& options) {
  CLI::App& command =
      *app.add_subcommand("info", "Describe a recording, an image, a video or a model");
  command
      .add_option("path", options.path,
                  "A recording, an image, a stack, a folder of images, a video or an .onnx model")
      ->type_name("PATH")
      ->required();
  add_json(command, options.json);
  command.footer("Example: cugrab info run1");
  return &command;
}

CLI::App* add_list(CLI::App& app, ListOptions& options) {
  CLI::App& command = *app.add_subcommand("list", "Show the cameras on the network and on USB");
  add_json(command, options.json);
  return &command;
}

CLI::App* add_reset(CLI::App& app, std::string& camera) {
  CLI::App& command = *app.add_subcommand("reset", "Restart a camera");
  command.add_option("-c,--camera", camera, camera_help)->type_name("CAMERA");
  return &command;
}

CLI::App* add_ip(CLI::App& app, IpOptions& options) {
  CLI::App& command = *app.add_subcommand("ip", "Give a GigE camera an address");
  command.add_option("address", options.address, "The new address, with its prefix length")
      ->type_name("ADDRESS/PREFIX")
      ->required();
  command
      .add_option("-c,--camera", options.camera,
                  "A serial number, name, MAC address or IP address, also on the wrong subnet.\n"
                  "Default: the only GigE camera connected")
      ->type_name("CAMERA");
  command.add_flag("--persistent", options.persistent, "Keep the address when the camera restarts");
  add_json(command, options.json);
  command.footer("Example: cugrab ip -c 40012345 192.168.1.20/24 --persistent");
  return &command;
}

CLI::App* add_simulate(CLI::App& app, SimulateOptions& options) {
  CLI::App& command =
      *app.add_subcommand("simulate", "Serve a simulated GigE camera to other programs");
  command
      .add_option("--address", options.address,
                  "One of this machine's addresses; only its interface is served.\n"
                  "Default: 127.0.0.1. For more cameras, use 127.0.0.2 and so on")
      ->type_name("ADDRESS");
  add_repeatable(command, "--set", "NAME=VALUE",
                 "A feature that the camera starts with; repeatable, applied in order",
                 options.settings);
  add_json(command, options.json);
  command.footer("Example: cugrab simulate --set SimImages=parts/ --set SimPacketLoss=0.01");
  return &command;
}

CLI::App* add_doctor(CLI::App& app, DoctorOptions& options) {
  CLI::App& command = *app.add_subcommand("doctor", "Check this machine and say how to fix it");
  command.add_flag("--udev-rule", options.udev_rule, "Print the rule for USB3 Vision cameras")
      ->excludes(add_json(command, options.json));
  return &command;
}

CLI::App* add_bench(CLI::App& app, BenchOptions& options) {
  CLI::App& command = *app.add_subcommand("bench", "Measure this machine against baselines");
  command.add_option("--device", options.device, device_help)->type_name("NAME");
  add_repeatable(command, "--table", "NAME",
                 "Only paths, kernels, operations, pipelines, replay, start-up, beads, loop,\n"
                 "cameras, wire, managed, cpu or beads-cpu; wire-load, which takes two minutes;\n"
                 "or record, which writes gigabytes into this folder. Repeatable",
                 options.tables);
  command.add_option("--model", options.model, "The ONNX model for the table batches")
      ->type_name("FILE");
  command.add_flag("--quick", options.quick, "Take few samples, for a rough look");
  add_json(command, options.json);
  return &command;
}

}  // namespace cugrab::app
