#include "acquiring.hpp"
#include "bindings.hpp"
#include "cugrab/action_trigger.hpp"
#include "cugrab/notification_listener.hpp"
#include "cugrab/ptp.hpp"

namespace cugrab::python {
namespace {

nb::tuple ptp_fields(const PtpState& state) {
  return nb::make_tuple(text(state.status), state.is_locked,
                        state.offset ? std::optional(state.offset->count()) : std::nullopt);
}

void wait_for_ptp(const std::vector<Camera*>& cameras, double timeout_s,
                  const nb::callable& on_progress) {
  const auto keep_going = [&](const std::vector<PtpState>& states) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    nb::list fields;
    for (const PtpState& state : states) fields.append(ptp_fields(state));
    on_progress(fields);
    return true;
  };
  without_gil([&] { return synchronize_clocks(cameras, {as_duration(timeout_s), keep_going}); });
}

ActionKeys keys_from(const std::vector<std::uint32_t>& keys) {
  return {keys.at(0), keys.at(1), keys.at(2)};
}

void bind_actions(nb::module_& module) {
  using nb::literals::operator""_a;
  using Keys = std::vector<std::uint32_t>;
  nb::class_<ActionTrigger>(module, "ActionTrigger")
      .def_static(
          "open",
          [](const std::vector<Camera*>& cameras, const std::optional<Keys>& keys, double timeout) {
            const ActionOptions options{keys ? std::optional(keys_from(*keys)) : std::nullopt,
                                        as_duration(timeout)};
            return without_gil([&] { return share<ActionTrigger>(cameras, options); });
          },
          "cameras"_a, "keys"_a.none(), "timeout"_a)
      .def(
          "fire",
          [](ActionTrigger& trigger, std::optional<std::int64_t> time_ns) {
            const WithoutGil others_run;
            std::vector<std::string> names;
            for (const ActionStatus status :
                 time_ns ? trigger.fire_at(std::chrono::nanoseconds(*time_ns)) : trigger.fire()) {
              names.emplace_back(to_string(status));
            }
            return names;
          },
          "time_ns"_a.none())
      .def("camera_time_ns",
           [](ActionTrigger& t) { return without_gil([&] { return t.camera_time().count(); }); })
      .def("keys", [](const ActionTrigger& t) {
        return Keys{t.keys().device_key, t.keys().group_key, t.keys().group_mask};
      });
  module.def(
      "send_action",
      [](const std::string& address, const Keys& keys, std::optional<std::uint64_t> ticks,
         double timeout) {
        const WithoutGil others_run;
        std::vector<std::pair<std::string, std::string>> answers;
        for (const auto& answer :
             send_action(address, keys_from(keys), ticks, as_duration(timeout))) {
          answers.emplace_back(answer.address, to_string(answer.status));
        }
        return answers;
      },
      "address"_a, "keys"_a, "ticks"_a.none(), "timeout"_a);
}

std::optional<nb::tuple> next_notification(NotificationListener& listener, double timeout_s) {
  CameraNotification next;
  if (!without_gil([&] { return listener.wait_for(as_duration(timeout_s), next); })) return {};
  return nb::make_tuple(text(next.name), next.id, next.camera_time.count(), next.frame_id,
                        nb::bytes(next.data.data(), next.data.size()));
}

}  // namespace

void bind_sync(nb::module_& module) {
  module.def("synchronize_clocks", wait_for_ptp);
  module.def("ptp_state", [](const Camera& camera) {
    return ptp_fields(without_gil([&] { return ptp_state(camera); }));
  });
  bind_actions(module);
  nb::class_<NotificationListener>(module, "NotificationListener")
      .def_static("open",
                  [](Camera& camera, const std::vector<std::string>& events) {
                    return without_gil([&] { return share<NotificationListener>(camera, events); });
                  })
      .def("wait_for", next_notification)
      .def("dropped", &NotificationListener::dropped);
}

}  // namespace cugrab::python
