#include "cugrab/blobs.hpp"

#include <algorithm>
#include <string>

#include "blob_runs.hpp"
#include "cugrab/internal/array_layout.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "launch.hpp"

#ifdef __CUDACC__
#include "blob_kernels.cuh"
#endif

namespace cugrab {
namespace detail {
namespace {

constexpr int max_blob_limit = 1'000'000;

/// The names are in the order of `BlobArray`.
constexpr std::array<const char*, blob_arrays> blob_array_names{
    "count", "overflow", "area", "x", "y", "x1", "y1", "x2", "y2", "angle"};

bool is_blob_array(const ArraySpec& array, std::size_t index, std::int64_t limit) {
  constexpr std::array types{ElementType::i32, ElementType::boolean, ElementType::i32};
  const bool has_shape =
      index < 2 ? array.shape.empty() : array.shape.size() == 1 && array.shape[0] == limit;
  return array.name == blob_array_names[index] && has_shape &&
         array.type == (index < types.size() ? types[index] : ElementType::f32);
}

std::vector<ArraySpec> blob_specs(int limit) {
  std::vector<ArraySpec> specs{{blob_array_names[0], {}, ElementType::i32},
                               {blob_array_names[1], {}, ElementType::boolean},
                               {blob_array_names[2], {limit}, ElementType::i32}};
  while (specs.size() < blob_arrays) specs.push_back({blob_array_names[specs.size()], {limit}});
  return specs;
}

/// Returns how many runs it has found in the row.
template <class Sample>
int find_runs_on_cpu(const std::uint8_t* row, int width, Run* runs) {
  constexpr int stretch = 64;
  int changes = 0;
  const auto note = [&](int x) {
    store_sample(reinterpret_cast<std::uint8_t*>(runs), changes, static_cast<std::uint16_t>(x));
  };
  for (int left = 0; left < width; left += stretch) {
    if (left + stretch <= width) {
      Sample set = 0;
      for (int i = 0; i < stretch; ++i) {
        set = static_cast<Sample>(set + (load_sample<Sample>(row, left + i) != 0 ? 1 : 0));
      }
      if (set == changes % 2 * stretch) continue;
    }
    for (int x = left; x < smaller(left + stretch, width); ++x) {
      note(x);
      changes += (load_sample<Sample>(row, x) != 0 ? 1 : 0) ^ (changes & 1);
    }
  }
  if (changes % 2 != 0) note(width);
  return divide_up(changes, 2);
}

void join_to_row_above(const RunForest& forest, int y, int reach) {
  unsigned above = forest.first_of(y - 1);
  unsigned own = forest.first_of(y);
  while (above < forest.end_of(y - 1) && own < forest.end_of(y)) {
    const Run a = forest.runs[above];
    const Run b = forest.runs[own];
    if (a.start < b.end + reach && b.start < a.end + reach) forest.join(above, own);
    ++(a.end < b.end ? above : own);
  }
}

void measure_on_cpu(const RunForest& forest, int height, const BlobSearch& search,
                    std::uint8_t* out) {
  const auto each_run = [&](const auto& work) {
    for (int y = 0; y < height; ++y) {
      for (unsigned i = forest.first_of(y); i < forest.end_of(y); ++i) work(i, forest.runs[i], y);
    }
  };
  RunNode* nodes = forest.nodes;
  each_run([&](unsigned i, Run run, int /*y*/) {
    nodes[i].parent = nodes[nodes[i].parent].parent;  // The earlier runs already have their roots.
    nodes[nodes[i].parent].tally += run.end - run.start;
  });
  const int limit = search.report.limit;
  int count = 0;
  each_run([&](unsigned i, Run run, int y) {
    if (nodes[i].parent == i) {
      const bool is_blob = search.accepts(nodes[i].tally);
      nodes[i].tally = is_blob && count < limit ? count : not_listed;
      if (nodes[i].tally != not_listed) forest.sums[count] = {};
      count += is_blob ? 1 : 0;
    }
    const unsigned place = nodes[nodes[i].parent].tally;
    if (place != not_listed) forest.sums[place].add_run(run.start, run.end, y);
  });
  for (int place = 0; place < limit; ++place) search.report.write(out, place, count, forest.sums);
}

struct BlobKernel {
  static constexpr bool reads_once = true;

  BlobSearch search;
  bool is_deep;

  void run_on_cpu(const Planes& planes) const {
    const Plane& in = planes.in;
    const RunForest forest(planes.workspace, in.width, in.height, search.report.limit);
    for (int y = 0; y < in.height; ++y) {
      Run* runs = forest.runs + forest.first_of(y);
      forest.run_counts[y] = is_deep ? find_runs_on_cpu<std::uint16_t>(in.row(y), in.width, runs)
                                     : find_runs_on_cpu<std::uint8_t>(in.row(y), in.width, runs);
      for (unsigned i = forest.first_of(y); i < forest.end_of(y); ++i) forest.nodes[i] = {i, 0};
      if (y > 0) join_to_row_above(forest, y, search.reach);
    }
    measure_on_cpu(forest, in.height, search, planes.out.data);
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    is_deep ? launch_blob_search<std::uint16_t>(job, search)
            : launch_blob_search<std::uint8_t>(job, search);
  }
#endif
};

void require_valid(const BlobOptions& options) {
  constexpr int most = std::numeric_limits<int>::max();
  require_range("blobs", "a min_area", options.min_area, 0, most);
  require_range("blobs", "a max_area", options.max_area, larger(options.min_area, 1), most);
  require_range("blobs", "a limit", options.limit, 1, max_blob_limit);
  if (options.connectivity != 4 && options.connectivity != 8) {
    throw InputError("blobs takes a connectivity of 4 or 8, not " +
                     std::to_string(options.connectivity) + ".");
  }
}

Prepared prepare_blobs(const ImageSpec& in, const BlobOptions& options) {
  require_format("blobs", in, {Family::mono});
  require_valid(options);
  BlobSearch search{options.connectivity == 8 ? 1 : 0,
                    static_cast<unsigned>(options.min_area),
                    static_cast<unsigned>(options.max_area),
                    {options.limit, {{}, in.size}, {}}};
  const std::vector<std::size_t> offsets = array_offsets(blob_specs(options.limit));
  for (std::size_t i = 0; i < blob_arrays; ++i) {
    search.report.offsets[i] = static_cast<unsigned>(offsets[i]);
  }
  Prepared kernel = prepare(BlobKernel{search, bit_depth(in.format) > 8});
  kernel.workspace_bytes = RunForest::bytes(in.size.width, in.size.height, options.limit);
  kernel.set_trace = [](void* constants, const FrameTrace& trace) {
    static_cast<BlobKernel*>(constants)->search.report.trace = trace;
  };
  return kernel;
}

}  // namespace
}  // namespace detail

Blobs::Blobs(const Device& device, const ImageSpec& in, const BlobOptions& options)
    : launcher_("blobs", device, in, detail::prepare_blobs(in, options)),
      outputs_(detail::blob_specs(options.limit)) {}

void Blobs::operator()(const InputImage& in, NamedArrays& result, OptionalStream stream) const {
  launcher_.with_stream(in, stream, [&](Stream& on) {
    launcher_.require_device(result.device());
    if (result.specs() != outputs_) {
      throw InputError("those arrays are not a result of this blobs. Make them from outputs().");
    }
    void* arrays = detail::Internals::buffer(result).on(on, Access::write);
    launcher_.enqueue(in, {static_cast<std::uint8_t*>(arrays), 0, 0, 0}, on);
  });
}

bool holds_blobs(const std::vector<ArraySpec>& arrays) {
  if (arrays.size() != detail::blob_arrays) return false;
  const auto limit = static_cast<std::int64_t>(arrays.back().count());
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (!detail::is_blob_array(arrays[i], i, limit)) return false;
  }
  return true;
}

void read_blobs(const NamedArrays& result, BlobList& list) {
  if (!holds_blobs(result.specs())) throw InputError("those arrays are not a result of blobs.");
  list.count = static_cast<int>(result.host("count")[0]);
  list.overflow = result.host("overflow")[0] != 0;
  const ArrayView areas = result.host("area");
  list.blobs.resize(std::min<std::size_t>(list.count, areas.spec.count()));
  for (std::size_t i = 0; i < list.blobs.size(); ++i) {
    list.blobs[i].area = static_cast<int>(areas[i]);
  }
  std::size_t index = 3;
  for (const auto member :
       {&Blob::x, &Blob::y, &Blob::x1, &Blob::y1, &Blob::x2, &Blob::y2, &Blob::angle}) {
    const auto* values = static_cast<const float*>(result.host(result.specs()[index++].name).data);
    for (Blob& blob : list.blobs) blob.*member = *values++;
  }
}

BlobList read_blobs(const NamedArrays& result) {
  BlobList list;
  read_blobs(result, list);
  return list;
}

BlobList blobs(const InputImage& in, const BlobOptions& options) {
  const Device device = detail::device_for({}, in, in);
  const Blobs search(device, in.peek().spec(), options);
  NamedArrays result(device, search.outputs());
  search(in, result);
  return read_blobs(result);
}

detail::StageDef detail::blobs_stage() {
  const auto bind = [](const OptionValues& values) {
    BlobOptions options;
    options.min_area = values.integer("min_area");
    if (values.has("max_area")) options.max_area = values.integer("max_area");
    options.connectivity = values.integer("connectivity");
    options.limit = values.integer("limit");
    require_valid(options);
    return BoundStage{Planner([options](const Device& /*device*/, const ImageSpec& in) {
      return StagePlan{"blobs", blob_specs(options.limit), prepare_blobs(in, options)};
    })};
  };
  return {
      "blobs",
      "Finds connected components of non-zero pixels, and measures each one's area, centroid, "
      "bounding box and angle.",
      "Mono",
      Takes::gray,
      {integer_option("min_area", "Leaves out blobs with fewer pixels.").by_default("1"),
       integer_option("max_area", "Leaves out blobs with more pixels.").optional(),
       choice_option("connectivity", {"8", "4"},
                     "At 8, pixels that touch at a corner are connected.")
           .by_default("8"),
       integer_option("limit", "Sets the length of the list, up to 1,000,000. More blobs overflow.")
           .by_default("1000")},
      bind,
      Gives::arrays};
}

}  // namespace cugrab
