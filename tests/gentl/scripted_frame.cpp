#include "scripted_frame.hpp"

#include <cstring>

namespace cugrab::test {
namespace {

template <class Value>
void store(std::uint8_t* at, Value value) {
  std::memcpy(at, &value, sizeof value);
}

struct DescribedPart {
  std::uint64_t component_type;
  std::uint16_t part_type;
  std::uint32_t format;
  std::uint16_t flow;
  std::uint64_t flow_offset;
  std::uint64_t offset;
  std::uint64_t size;
  std::uint16_t padding;
};

void write_descriptor(const ScriptedLayout& layout, std::uint8_t* descriptor, std::uint64_t number,
                      ScriptedFault fault) {
  const std::size_t pixels = layout.width * layout.height;
  const std::uint64_t image_shift = fault == ScriptedFault::image_outside ? 1U << 30U : 0;
  const std::uint64_t chunk_shift = fault == ScriptedFault::chunk_outside ? 1U << 30U : 0;
  const std::initializer_list<DescribedPart> parts{
      {1, 0x4200, layout.format, 1, image_shift, layout.image_offset() + image_shift,
       layout.image_bytes(), static_cast<std::uint16_t>(layout.row_padding)},
      {6, 0x4200, 0x01080001, 2, 0, layout.confidence_offset(), pixels, 0},
      {0x8001, 0x4000, 0x01080116, 2, pixels + chunk_shift, layout.chunk_offset() + chunk_shift,
       ScriptedLayout::chunk_bytes + ScriptedLayout::tag_bytes, 0}};

  std::memset(descriptor, 0, ScriptedLayout::descriptor_bytes);
  store<std::uint32_t>(descriptor, 0x43444E47);
  const std::uint32_t count = layout.has_chunk ? 3 : 2;
  store(descriptor + 52, fault == ScriptedFault::bad_descriptor ? UINT32_MAX : count);
  std::uint64_t index = 0;
  for (const DescribedPart& described : parts) {
    const std::uint64_t start = 128 * (index + 1);
    store(descriptor + 56 + 8 * index++, start);
    std::uint8_t* component = descriptor + start;
    store(component + 24, number * 1000);
    store(component + 32, described.component_type);
    store<std::uint16_t>(component + 46, 1);
    store(component + 48, start + 56);
    std::uint8_t* part = component + 56;
    store(part, described.part_type);
    store(part + 8, described.format);
    store(part + 14, described.flow);
    store(part + 16, described.flow_offset);
    store(part + 24, described.size);
    store(part + 32, described.offset);
    const std::size_t width = layout.width * (fault == ScriptedFault::oversize_image ? 2 : 1);
    store(part + 40, static_cast<std::uint32_t>(width));
    store(part + 44, static_cast<std::uint32_t>(layout.height));
    store(part + 48, described.padding);
  }
}

void write_tag(std::uint8_t* at, std::uint32_t id, std::size_t length) {
  store(at, id);
  store(at + 4, static_cast<std::uint32_t>(length));
}

}  // namespace

std::vector<std::size_t> ScriptedLayout::segment_sizes() const {
  if (payload != ScriptedPayload::gendc_in_flows) return {total_bytes()};
  return {descriptor_bytes, image_bytes(), total_bytes() - confidence_offset()};
}

void ScriptedLayout::write(const std::vector<std::uint8_t*>& segments, std::uint64_t number,
                           ScriptedFault fault) const {
  const bool has_flows = segments.size() > 1;
  std::uint8_t* image = has_flows ? segments[1] : segments[0] + image_offset();
  std::memset(image, 0xEE, image_bytes());
  const std::size_t pitch = image_bytes() / height;
  for (std::size_t y = 0; y < height; ++y) {
    std::memset(image + y * pitch, static_cast<int>(number % 256), pitch - row_padding);
  }
  if (payload == ScriptedPayload::image_as_chunk)
    write_tag(image + image_bytes(), 1, image_bytes());
  if (has_confidence()) {
    std::memset(has_flows ? segments[2] : segments[0] + confidence_offset(),
                static_cast<int>(255 - number % 256), width * height);
  }
  if (has_chunk) {
    std::uint8_t* chunk = has_flows ? segments[2] + width * height : segments[0] + chunk_offset();
    store(chunk, number);
    write_tag(chunk + chunk_bytes, scripted_chunk_id, chunk_bytes);
  }
  if (is_gendc()) write_descriptor(*this, segments[0], number, fault);
}

}  // namespace cugrab::test
