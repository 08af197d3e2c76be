#include "chain.hpp"

#include "cugrab/internal/format_table.hpp"

namespace cugrab::app {
namespace {

using detail::Family;

Family family_of(const ImageSpec& spec) { return detail::traits(spec.format).family; }

}  // namespace

std::optional<TensorSpec> Chain::tensor() const {
  return tensor_ ? std::optional(tensor_->output()) : std::nullopt;
}

void Chain::append(const Operation& operation) {
  steps_.push_back({operation});
  now_ = operation.output();
}

void Chain::add_stats() {
  if (probe_) throw InputError("the pipeline has stats twice, and can report only one.");
  Chain aside(device_, now_);
  aside.make_unpacked();
  if (family_of(aside.now_) != Family::bayer) aside.make_gray();
  for (Step& step : aside.steps_)
    step.out.emplace(device_, step.operation.output(), Memory::device);
  probe_.emplace(Probe{steps_.size(), std::move(aside.steps_), Stats(device_, aside.now_),
                       StatsResult(device_)});
}

void Chain::add_tensor(const TensorOptions& options) { tensor_.emplace(device_, now_, options); }

void Chain::make_unpacked() {
  if (detail::traits(now_.format).packing != detail::Packing::none) add<Unpack>();
}

void Chain::make_plain() {
  make_unpacked();
  if (family_of(now_) == Family::colour || family_of(now_) == Family::yuv) add<Rgb>();
}

void Chain::make_picture() {
  make_plain();
  if (family_of(now_) == Family::bayer) add<Demosaic>();
}

void Chain::make_gray() {
  make_unpacked();
  if (family_of(now_) == Family::bayer) add<Demosaic>();
  if (family_of(now_) != Family::mono) add<Gray>();
}

void Chain::make_colour() {
  make_picture();
  if (family_of(now_) != Family::rgb) add<Rgb>();
}

void Chain::allocate() {
  for (Step& step : steps_) {
    if (&step == &steps_.back() && !tensor_) break;
    step.out.emplace(device_, step.operation.output(), Memory::device);
  }
}

Result Chain::make_result() const {
  return tensor_ ? Result(Tensor(device_, tensor_->output())) : Result(Image(device_, now_));
}

bool Chain::fits(const Result& result) const {
  const auto* image = std::get_if<Image>(&result);
  return image != nullptr ? !tensor_ && image->spec() == now_
                          : tensor() == std::get<Tensor>(result).spec();
}

void Chain::run(const ImageView& frame, Result& result, bool keep, Stream& stream) {
  InputImage image(frame);
  probe(0, image, stream);
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    Image& out = steps_[i].out ? *steps_[i].out : std::get<Image>(result);
    steps_[i].operation(image, out, stream);
    image = InputImage(out);
    probe(i + 1, image, stream);
  }
  if (tensor_) return (*tensor_)(image, std::get<Tensor>(result), stream);
  if (steps_.empty() && keep) copy(frame, std::get<Image>(result), stream);
}

void Chain::probe(std::size_t after, const InputImage& image, Stream& stream) {
  if (!probe_ || probe_->after != after) return;
  InputImage measured = image;
  for (Step& step : probe_->conversions) {
    step.operation(measured, *step.out, stream);
    measured = InputImage(*step.out);
  }
  probe_->stats(measured, probe_->result, stream);
}

std::optional<ImageStats> Chain::stats() const {
  return probe_ ? std::optional(probe_->result.get()) : std::nullopt;
}

}  // namespace cugrab::app
