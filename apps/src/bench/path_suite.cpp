#include <cstring>
#include <list>
#include <string>

#include "baseline_kernels.hpp"
#include "cugrab/cugrab.hpp"
#include "idle_camera.hpp"
#include "modules.hpp"
#include "raw_cuda.hpp"
#include "suites.hpp"

namespace cugrab::app::benchmarks {
namespace {

constexpr std::size_t buffers = 4;

class Paths {
 public:
  Paths(const Device& device, const TestFrame& frame)
      : frame_(frame),
        bytes_(frame.pixels.size()),
        stream_(device),
        pageable_(Memory::host, bytes_, buffers),
        pinned_(Memory::mapped, bytes_, buffers),
        managed_(Memory::managed, bytes_, buffers),
        uploaded_(Memory::device, bytes_, buffers),
        result_(Memory::device, 2 * bytes_, 1),
        camera_(open_idle_camera(frame.size)) {
    add_baselines();
    for (const Memory memory : {Memory::mapped, Memory::write_combined, Memory::registered,
                                Memory::managed, Memory::staged, Memory::automatic}) {
      add_library(memory);
    }
  }

  [[nodiscard]] const std::vector<Contender>& contenders() const { return contenders_; }

 private:
  enum class Result { none, narrow, wide };

  void add_baselines() {
    const auto kernel = [this](Baseline baseline) {
      return [this, baseline](const std::uint8_t* in) {
        baseline(in, result_.last(), frame_.size, stream_.native());
      };
    };
    const auto uploading = [this](auto then) {
      return [this, then](const std::uint8_t* in) {
        check_cuda(
            cudaMemcpyAsync(uploaded_.next(), in, bytes_, cudaMemcpyHostToDevice, stream_.native()),
            "cudaMemcpyAsync");
        then(uploaded_.last());
      };
    };
    const auto attaching = [this](auto then) {
      return [this, then](std::uint8_t* in) {
        check_cuda(cudaStreamAttachMemAsync(stream_.native(), in, 0, cudaMemAttachSingle),
                   "attach");
        then(in);
        check_cuda(cudaStreamAttachMemAsync(stream_.native(), in, 0, cudaMemAttachHost), "attach");
      };
    };

    add("bus", pinned_, uploading([](const std::uint8_t*) {}), Result::none);
    add("mapped read", pinned_, kernel(read_only), Result::none);
    add("pageable upload, textbook", pageable_, uploading(kernel(textbook_sobel)));
    add("mapped, textbook", pinned_, kernel(textbook_sobel));
    add("managed, textbook", managed_, attaching(kernel(textbook_sobel)));
    add("upload, textbook", pinned_, uploading(kernel(textbook_sobel)));
    add("mapped, untuned", pinned_, kernel(untuned_sobel));
    add("upload, untuned", pinned_, uploading(kernel(untuned_sobel)));
    if (const auto npp_sobel = load_npp_sobel()) {
      const auto npp = [this, npp_sobel](const std::uint8_t* in) {
        check_npp(npp_sobel(in, reinterpret_cast<std::int16_t*>(result_.last()), frame_.size.width,
                            frame_.size.height, stream_.native()));
      };
      add("mapped, NPP", pinned_, npp, Result::wide);
      add("upload, NPP", pinned_, uploading(npp), Result::wide);
    }
  }

  template <class Enqueue>
  void add(const char* name, Rotation& source, Enqueue enqueue, Result result = Result::narrow) {
    const auto once = [this, &source, enqueue] {
      std::uint8_t* in = source.next();
      const double fill_us = fill(in);
      return Sample{time_us([&] {
                      enqueue(in);
                      check_cuda(cudaStreamSynchronize(stream_.native()), "cudaStreamSynchronize");
                    }),
                    fill_us};
    };
    contenders_.push_back({name, repeat(once), verifier(result)});
  }

  /// The timed part is what a user's loop does with a frame, requeueing included.
  void add_library(Memory memory) {
    FlowSetPool& pool =
        pools_.emplace_back(stream_.device(), camera_.flow_set_info(), buffers, memory);
    const auto run = [this, &pool](int count) {
      const ImageView edges(result_.last(), frame_.size, PixelFormat::mono8, 0, Memory::device);
      Acquisition acquisition(camera_, pool);
      return repeat([&] {
        Frame frame = acquisition.next();
        const double fill_us = fill(frame.host().data());
        return Sample{time_us([&] {
                        sobel(frame.on(stream_), edges, stream_);
                        frame.release();
                      }),
                      fill_us};
      })(count);
    };
    contenders_.push_back(
        {"cugrab " + std::string(to_string(memory)), run, verifier(Result::narrow)});
  }

  double fill(std::uint8_t* buffer) const {
    return time_us([&] { std::memcpy(buffer, frame_.pixels.data(), bytes_); });
  }

  std::function<bool()> verifier(Result result) {
    if (result == Result::none) return {};
    return
        [this, result] { return verify_and_clear(frame_, result_.last(), result == Result::wide); };
  }

  const TestFrame& frame_;
  std::size_t bytes_;
  Stream stream_;
  Rotation pageable_;
  Rotation pinned_;
  Rotation managed_;
  Rotation uploaded_;
  Rotation result_;
  Camera camera_;
  std::list<FlowSetPool> pools_;
  std::vector<Contender> contenders_;
};

}  // namespace

Table measure_paths(const Device& device, const TestFrame& frame, int rounds) {
  const Paths paths(device, frame);
  return {"paths", "From a frame in host memory to Sobel in device memory", frame.size,
          compete(paths.contenders(), rounds, 6)};
}

}  // namespace cugrab::app::benchmarks
