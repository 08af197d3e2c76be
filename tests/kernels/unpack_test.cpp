#include <cstring>

#include "on_device.hpp"

namespace cugrab::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Samples = std::vector<std::uint16_t>;

class Unpacking : public OperationTest {
 protected:
  Samples unpacked(const Bytes& bytes, Size size, PixelFormat format, std::size_t pitch = 0) {
    Buffer buffer(device(), bytes.size(), memory());
    std::memcpy(buffer.host(), bytes.data(), bytes.size());
    Stream stream(device());
    const Unpack operation(device(), {size, format});
    Image out(device(), operation.output(), memory());
    const Memory kind = memory() == Memory::staged ? Memory::device : memory();
    operation(ImageView(buffer.on(stream), size, format, pitch, kind), out, stream);
    return samples_of<std::uint16_t>(to_mat(out.host()));
  }
};

TEST_P(Unpacking, EachLayoutsKnownBytes) {
  using F = PixelFormat;
  EXPECT_EQ(unpacked({0xA5, 0xF2, 0xF4, 0x7F, 0x00}, {4, 1}, F::mono10p),
            (Samples{0x2A5, 0x13C, 0x3FF, 1}));
  EXPECT_EQ(unpacked({0xBC, 0x3A, 0x12}, {2, 1}, F::mono12p), (Samples{0xABC, 0x123}));
  EXPECT_EQ(unpacked({0xAB, 0x3C, 0x12}, {2, 1}, F::mono12_packed), (Samples{0xABC, 0x123}));
  EXPECT_EQ(unpacked({0xA9, 0x21, 0x4F}, {2, 1}, F::bayer_gb10_packed), (Samples{0x2A5, 0x13E}));
  EXPECT_EQ(unpacked({0xA9, 0x4F, 0xFF, 0x00, 0x71}, {4, 1}, F::bayer_rg10_mipi),
            (Samples{0x2A5, 0x13C, 0x3FF, 1}));
  EXPECT_EQ(unpacked({0xAB, 0x12, 0x3C}, {2, 1}, F::mono12_mipi), (Samples{0xABC, 0x123}));
  EXPECT_EQ(unpacked({0xBC, 0x0A}, {1, 1}, F::mono12), (Samples{0xABC}));
  EXPECT_EQ(unpacked({0x0A, 0xBC}, {1, 1}, big_endian(F::mono16)), (Samples{0xABC}));
}

TEST_P(Unpacking, RampsAreExactWithRowsThatShareBytesOrArePadded) {
  struct Case {
    Size size;
    PixelFormat format;
    std::size_t pitch;
  };
  for (const auto& [size, format, pitch] : {Case{{1280, 1024}, PixelFormat::mono10p, 0},
                                            {{1081, 9}, PixelFormat::mono10p, 0},
                                            {{1081, 9}, PixelFormat::mono12p, 0},
                                            {{1081, 9}, PixelFormat::mono12p, 1624},
                                            {{1081, 9}, PixelFormat::mono10p, 1536}}) {
    const std::size_t bits = bits_per_pixel(format);
    const std::size_t row_bits = pitch == 0 ? size.width * bits : pitch * 8;
    Bytes bytes((row_bits * size.height + 7) / 8);
    Samples ramp(static_cast<std::size_t>(size.width) * size.height);
    for (std::size_t i = 0; i < ramp.size(); ++i) {
      ramp[i] = static_cast<std::uint16_t>(i * 7 % (1U << bits));
      for (std::size_t bit = 0; bit < bits; ++bit) {
        const std::size_t at = i / size.width * row_bits + i % size.width * bits + bit;
        bytes[at / 8] |= static_cast<std::uint8_t>((ramp[i] >> bit & 1U) << at % 8);
      }
    }
    EXPECT_TRUE(unpacked(bytes, size, format, pitch) == ramp) << to_string(ImageSpec{size, format});
  }
}

TEST_P(Unpacking, MipiRampsAreExactInPaddedRows) {
  for (const PixelFormat format : {PixelFormat::mono10_mipi, PixelFormat::mono12_mipi}) {
    const Size size{1084, 9};
    const std::size_t pitch = 1664;
    const std::size_t low_bits = bit_depth(format) - 8;
    const std::size_t group = 8 / low_bits;
    Bytes bytes(pitch * size.height);
    Samples ramp(static_cast<std::size_t>(size.width) * size.height);
    for (std::size_t i = 0; i < ramp.size(); ++i) {
      ramp[i] = static_cast<std::uint16_t>(i * 7 % (256U << low_bits));
      std::uint8_t* first = &bytes[i / size.width * pitch + i % size.width / group * (group + 1)];
      first[i % group] = static_cast<std::uint8_t>(ramp[i] >> low_bits);
      first[group] |= static_cast<std::uint8_t>(ramp[i] % (1U << low_bits) << i % group * low_bits);
    }
    EXPECT_TRUE(unpacked(bytes, size, format, pitch) == ramp) << to_string(format);
  }
}

TEST_P(Unpacking, MipiRowsThatEndInsideAGroupAreRefused) {
  const PixelFormat format = PixelFormat::mono10_mipi;
  EXPECT_TRUE(refuses(
      [&] {
        return Unpack(device(), {{6, 2}, format});
      },
      {"multiple of 4, not 6"}));
  Image image(Device::open("cpu"), {8, 2}, format);
  EXPECT_TRUE(refuses([&] { return image.host().crop({0, 0, 6, 2}); }, {"Unpack it first"}));
}

CUGRAB_ON_TARGETS(Unpacking, kernel_targets());

}  // namespace
}  // namespace cugrab::test
