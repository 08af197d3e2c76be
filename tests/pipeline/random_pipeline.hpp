#pragma once

#include <list>
#include <map>
#include <random>
#include <string>

#include "cugrab/cugrab.hpp"

namespace cugrab::test {

/// A seeded pipeline with branches, over a random format and size. What it should make is worked
/// out on the CPU one stage at a time, so that nothing there is fused, cancelled, viewed or reused.
class RandomPipeline {
 public:
  explicit RandomPipeline(unsigned seed);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const Image& frame() const { return frame_; }
  [[nodiscard]] const std::string& description() const { return description_; }
  /// Its one output is the one of that name.
  [[nodiscard]] const Results& expected(const std::string& name) const {
    return expected_.at(name);
  }

 private:
  struct Stage {
    std::string text;
    std::function<Graph::Node(const Graph::Node&)> add{};
  };

  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  std::string one_of(const std::vector<std::string>& texts) {
    return texts[between(0, static_cast<int>(texts.size()) - 1)];
  }
  Image noise(const ImageSpec& spec, int most);
  Image random_frame();
  Stage random_stage(const ImageSpec& in);
  Stage random_geometry(Size size);
  Stage random_correction(const ImageSpec& in);
  void grow(const Graph::Node& node, const Image& image, int stages);
  void end(const Graph::Node& node, const Image& image);

  std::mt19937 random_;
  Image frame_;
  std::list<Image> references_;
  std::list<std::vector<float>> tables_;
  Graph graph_;
  std::string description_;
  std::map<std::string, Results> expected_;
};

}  // namespace cugrab::test
