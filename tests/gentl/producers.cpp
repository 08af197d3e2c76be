#include "producers.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

#include "cugrab/error.hpp"
#include "cugrab/internal/shared_library.hpp"
#include "sources/source_cases.hpp"

namespace cugrab::test {
namespace {

ProducerState& load_state() {
  const auto library = detail::SharedLibrary::open({ScriptedProducer::folder() / "scripted.cti"});
  auto* const state = library.find<ProducerState*()>("cugrab_producer_state");
  if (state == nullptr) throw Error("scripted.cti has not been built.");
  return *state();
}

}  // namespace

ProducerPath::ProducerPath(const std::string& folders) {
  setenv("GENICAM_GENTL64_PATH", folders.c_str(), 1);
}

ProducerPath::~ProducerPath() { unsetenv("GENICAM_GENTL64_PATH"); }

ScriptedProducer::ScriptedProducer() : state(load_state()), script(state.script), path_(folder()) {
  script = {};
  state.is_plugged_in = true;
  state.plugs = 0;
}

ScriptedProducer::~ScriptedProducer() {
  EXPECT_EQ(state.announced_buffers, 0);
  EXPECT_EQ(state.open_handles, 0);
  EXPECT_FALSE(state.is_initialized);
}

std::filesystem::path ScriptedProducer::folder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "lib/producers";
}

std::vector<SourceCase> source_cases() {
  return {{"GenTL", false, [](const TempDir&, const auto& test) {
             const ScriptedProducer producer;
             producer.script.fewest_buffers = 5;
             test(Camera::open("gentl:"));
           }}};
}

}  // namespace cugrab::test
