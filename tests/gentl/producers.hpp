#pragma once

#include <filesystem>
#include <string>

#include "cugrab/internal/immovable.hpp"
#include "producer_script.hpp"

namespace cugrab::test {

/// Sets the folders of the GenTL producers for as long as it lives.
class ProducerPath : detail::Immovable {
 public:
  explicit ProducerPath(const std::string& folders);
  ~ProducerPath();
};

/// Makes the tests' own producer the only one, with a plain script and its camera plugged in. The
/// destructor checks that the library has closed all that it opened.
class ScriptedProducer : detail::Immovable {
 public:
  ScriptedProducer();
  ~ScriptedProducer();

  [[nodiscard]] static std::filesystem::path folder();

  ProducerState& state;
  ProducerScript& script;

 private:
  ProducerPath path_;
};

}  // namespace cugrab::test
