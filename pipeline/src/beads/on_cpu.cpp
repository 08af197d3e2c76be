// Eight rings at a time, in the compiler's vectors, which become AVX2, SSE2 or NEON.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "beads/method.hpp"

namespace cugrab::detail {
namespace {

constexpr int lanes = 8;
using Floats = float __attribute__((vector_size(lanes * sizeof(float))));
using Integers = int __attribute__((vector_size(lanes * sizeof(int))));

constexpr int max_rings = 512;
constexpr int max_planes = 2048;

class CpuTracker {
 public:
  explicit CpuTracker(const BeadMethod& method)
      : m_(method), pairs_(static_cast<std::size_t>(method.side * method.side)) {}

  BeadFit track(const BatchRegion& region) {
    load(region);
    if (!find_centre_of_mass() || !interpolate_quadrants()) {
      fit_.status = BeadStatus::lost;
    } else if (m_.planes > 0) {
      find_height(m_.table_of(region));
    }
    return fit_;
  }

  void load(const BatchRegion& region) {
    fit_ = {};
    const int side = m_.side;
    std::int64_t sum = 0;
    const auto take = [&](auto kind) {
      using Sample = decltype(kind);
      for (int y = 0; y < side; ++y) {
        const std::uint8_t* row = region.data + y * region.pitch;
        std::uint32_t* pairs = &pairs_[y * side];
        unsigned of_row = pairs[side - 1] = load_sample<Sample>(row, side - 1);
        for (int x = 0; x < side - 1; ++x) {
          const unsigned own = load_sample<Sample>(row, x);
          pairs[x] = own | unsigned{load_sample<Sample>(row, x + 1)} << 16U;
          of_row += own;
        }
        sum += of_row;
      }
    };
    m_.is_deep ? take(std::uint16_t{}) : take(std::uint8_t{});
    fit_.mean = static_cast<float>(static_cast<double>(sum) / (side * side));
  }

  void profile(float x, float y, float* bins) {
    const int count = m_.profile.count;
    sample(m_.profile, x, y, 0, m_.profile.angles, 5, bins);
    const float mean = std::accumulate(bins, bins + count, 0.0F) / static_cast<float>(count);
    std::transform(bins, bins + count, bins, [&](float bin) { return bin - mean; });
    const float square =
        std::inner_product(bins, bins + count, bins, 0.0F) / static_cast<float>(count);
    const float scale = 1 / std::sqrt(std::max(square, 1e-30F));
    std::transform(bins, bins + count, bins, [&](float bin) { return bin * scale; });
  }

 private:
  static int top_of(const float* values, int count) {
    return static_cast<int>(std::max_element(values, values + count) - values);
  }

  bool find_centre_of_mass() {
    // By column, so that no sum runs along a row, which the compiler could not vectorize.
    std::array<float, 128> masses{};
    std::array<float, 128> moments{};
    std::array<float, 128> squares{};
    const float mean = fit_.mean;
    for (int y = 0; y < m_.side; ++y) {
      const std::uint32_t* pairs = &pairs_[y * m_.side];
      for (int x = 0; x < m_.side; ++x) {
        const float mass =
            std::abs(static_cast<float>(static_cast<int>(pairs[x] & 0xFFFFU)) - mean);
        masses[x] += mass;
        moments[x] += mass * static_cast<float>(y);
        squares[x] += mass * mass;
      }
    }
    const auto total = [&](const auto& of) {
      return std::accumulate(&of[0], &of[0] + m_.side, 0.0F);
    };
    const float mass = total(masses);
    for (int x = 0; x < m_.side; ++x) masses[x] *= static_cast<float>(x);
    if (mass == 0) return false;
    fit_.x = total(masses) / mass;
    fit_.y = total(moments) / mass;
    variance_ = total(squares) / static_cast<float>(m_.side * m_.side);
    return true;
  }

  /// Each ring's mean over some of the angles.
  void sample(const Rings& rings, float centre_x, float centre_y, int first, int end, float fewest,
              float* means) const {
    const auto last = static_cast<float>(m_.side - 1);
    const auto side = static_cast<float>(m_.side);
    const std::uint32_t* upper_row = pairs_.data();
    const std::uint32_t* lower_row = upper_row + m_.side;
    for (int ring = 0; ring < rings.count; ring += lanes) {
      const Floats radius = rings.radius(ring) + Floats{0, 1, 2, 3, 4, 5, 6, 7} * rings.spacing;
      Floats sums{};
      Integers counts{};
      for (int angle = first; angle < end; ++angle) {
        const Floats x = centre_x + radius * rings.directions[angle].x;
        const Floats y = centre_y + radius * rings.directions[angle].y;
        const Integers is_inside = (x > -1) & (y > -1) & (x < last) & (y < last);
        const Floats left = __builtin_convertvector(__builtin_convertvector(x, Integers), Floats);
        const Floats top = __builtin_convertvector(__builtin_convertvector(y, Integers), Floats);
        const Integers at = __builtin_convertvector(top * side + left, Integers) & is_inside;
        const auto across = [&](const std::uint32_t* row, Floats& value) {
          const auto pair = [&](int lane) {
            return static_cast<int>(row[static_cast<unsigned>(at[lane])]);
          };
          const Integers pairs{pair(0), pair(1), pair(2), pair(3),
                               pair(4), pair(5), pair(6), pair(7)};
          const Floats own = __builtin_convertvector(pairs & 0xFFFF, Floats);
          value = own + (__builtin_convertvector(pairs >> 16 & 0xFFFF, Floats) - own) * (x - left);
        };
        Floats upper;
        Floats lower;
        across(upper_row, upper);
        across(lower_row, lower);
        const Floats value = upper + (lower - upper) * (y - top);
        sums += reinterpret_cast<Floats>(reinterpret_cast<Integers>(value) & is_inside);
        counts -= is_inside;
      }
      for (int lane = 0; lane < std::min(lanes, rings.count - ring); ++lane) {
        means[ring + lane] =
            mean_or(sums[lane], static_cast<float>(counts[lane]), fewest, fit_.mean);
      }
    }
  }

  /// Where an axis's line correlates best with its own reverse.
  float peak_of(int axis) {
    const int rings = m_.quadrants.count;
    const int length = 2 * rings;
    for (int ring = 0; ring < rings; ++ring) {
      line_[rings - 1 - ring] =
          m_.weights[ring] * half_ring(quadrants_.data(), rings, ring, axis, false);
      line_[rings + ring] =
          m_.weights[ring] * half_ring(quadrants_.data(), rings, ring, axis, true);
    }
    std::copy_n(line_.begin(), length, line_.begin() + length);
    std::copy_n(line_.begin(), rings, line_.begin() + 2 * length);
    constexpr int at_a_time = 4 * lanes;
    for (int shift = 0; shift < length; shift += at_a_time) {
      std::array<Floats, at_a_time / lanes> sums{};
      for (int i = 0; i < length; ++i) {
        for (std::size_t part = 0; part < sums.size(); ++part) {
          Floats mirrored;
          std::memcpy(&mirrored, &line_[shift + part * lanes + length + rings - 1 - i],
                      sizeof mirrored);
          sums[part] += line_[i] * mirrored;
        }
      }
      std::memcpy(&scores_[shift], sums.data(), sizeof sums);
    }
    return fit_peak(scores_.data(), length, top_of(scores_.data(), length), line_end_weight);
  }

  bool interpolate_quadrants() {
    const Rings& rings = m_.quadrants;
    bool has_settled = false;
    for (; fit_.iterations < m_.iterations && !has_settled; ++fit_.iterations) {
      for (int quadrant = 0; quadrant < 4; ++quadrant) {
        sample(rings, fit_.x, fit_.y, rings.first_angle(quadrant), rings.first_angle(quadrant + 1),
               4, &quadrants_[quadrant * rings.count]);
      }
      const float across = m_.step(peak_of(0));
      const float down = m_.step(peak_of(1));
      fit_.x += across;
      fit_.y += down;
      has_settled = std::hypot(across, down) < m_.tolerance;
      if (!m_.is_inside(fit_.x, fit_.y)) return false;
    }
    if (m_.iterations == 0) return true;
    if (m_.tolerance > 0 && !has_settled) fit_.status = BeadStatus::not_converged;

    float squares = 0;
    float radii = 0;
    for (int ring = 0; ring < rings.count; ++ring) {
      const auto half = [&](bool side) {
        return half_ring(quadrants_.data(), rings.count, ring, 0, side);
      };
      const float deviation = (half(false) + half(true)) / 4 - fit_.mean;
      squares += rings.radius(ring) * deviation * deviation;
      radii += rings.radius(ring);
    }
    fit_.symmetry = squares / radii / variance_;
    return fit_.symmetry >= m_.least_symmetry();
  }

  void find_height(const float* table) {
    profile(fit_.x, fit_.y, line_.data());
    const int planes = m_.planes;
    std::fill_n(scores_.begin(), planes, 0);
    for (int bin = 0; bin < m_.profile.count; ++bin, table += planes) {
      const float own = line_[bin];
      for (int plane = 0; plane < planes; ++plane) {
        scores_[plane] -= (own - table[plane]) * (own - table[plane]);
      }
    }
    set_height(fit_, scores_.data(), planes, top_of(scores_.data(), planes));
  }

  const BeadMethod& m_;
  /// Each pixel with its right neighbour in the upper half, so that one load gets both.
  std::vector<std::uint32_t> pairs_;
  std::array<float, 4 * max_rings> quadrants_{};
  std::array<float, 5 * max_rings> line_{};  ///< Repeated, so that no index wraps.
  std::array<float, max_planes> scores_{};
  float variance_ = 0;
  BeadFit fit_{};
};

void track_all(const BeadMethod& method, const Batch<BeadFit>& batch) {
  CpuTracker tracker(method);
  for (std::size_t i = 0; i < batch.count; ++i) batch.results[i] = tracker.track(batch.regions[i]);
}

#ifdef __x86_64__
__attribute__((target("avx2,fma"), flatten)) void track_all_with_avx2(const BeadMethod& method,
                                                                      const Batch<BeadFit>& batch) {
  track_all(method, batch);
}
#endif

}  // namespace

void compute_beads(const BeadMethod& method, const Batch<BeadFit>& batch) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return track_all_with_avx2(method, batch);
  }
#endif
  track_all(method, batch);
}

void radial_profile(const BeadMethod& method, const BatchRegion& region, float x, float y,
                    float* bins) {
  CpuTracker tracker(method);
  tracker.load(region);
  tracker.profile(x, y, bins);
}

}  // namespace cugrab::detail
