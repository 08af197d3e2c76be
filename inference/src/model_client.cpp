#include "cugrab/internal/model_client.hpp"

#include <fmt/format.h>

#include <utility>

#include "cugrab/error.hpp"

namespace cugrab::detail {

ModelClient::ModelClient(std::shared_ptr<SharedModel> model, const ModelOptions& options)
    : model_(std::move(model)),
      member_{static_cast<std::size_t>(options.batch), options.deadline},
      batches_(options.batch > 1 && !takes_pair()) {
  if (batches_) model_->batcher().join(member_);
  ++model_->clients();
}

ModelClient::~ModelClient() {
  --model_->clients();
  if (batches_) model_->batcher().leave(member_);
}

void ModelClient::require_same_model(const ModelClient& other) const {
  if (model_ == other.model_) return;
  throw InputError(fmt::format(
      "both frames of a pair must go to one copy of the model {}. Use one device and the same "
      "options, leave sharing on, and give a width and a height if the frames differ in size.",
      model_->name()));
}

void ModelClient::pair_with(ModelClient& second) {
  require_same_model(second);
  if (!pair_ || pair_ != second.pair_) pair_ = second.pair_ = std::make_shared<Pair>();
  side_ = 0;
  second.side_ = 1;
}

void ModelClient::succeed(const ModelClient& earlier) {
  if (!earlier.pair_) return;
  require_same_model(earlier);
  pair_ = earlier.pair_;
  side_ = earlier.side_;
}

void ModelClient::require_partner() const {
  if (!takes_pair() || pair_) return;
  throw InputError(
      fmt::format("the model {} has 2 inputs, so it takes a pair of frames. Match two cameras.",
                  model_->name()));
}

std::string ModelClient::describe_sharing() const {
  if (takes_pair()) return fmt::format("{} takes a pair of frames.", model_->name());
  if (model_->clients() == 1) return {};
  return fmt::format("{} is shared. {}", model_->name(),
                     batches_ ? model_->batcher().describe() : "These frames run one by one.");
}

void* ModelClient::claim_slot(ModelTicket& ticket, Stream& stream, bool blocks) {
  void* slot = batches_ ? model_->batcher().claim(member_, ticket, stream, blocks) : nullptr;
  if (slot == nullptr) return nullptr;
  ticket.is_pending = true;
  claimed_ = &ticket;
  return slot;
}

void ModelClient::submit(ModelTicket& ticket, void* in, void* out, std::exception_ptr& failure,
                         Stream& stream) {
  if (claimed_ == nullptr && !takes_pair()) return model_->enqueue({in}, out, failure, stream);
  ticket.in = in;
  ticket.out = out;
  ticket.failure = &failure;
  ticket.event.record(stream);
  if (takes_pair()) return submit_to_pair(ticket, stream);
  model_->batcher().commit(*std::exchange(claimed_, nullptr));
}

void ModelClient::submit_to_pair(ModelTicket& ticket, Stream& stream) {
  require_partner();
  const std::lock_guard lock(pair_->mutex);
  if (pair_->waiting == nullptr) {
    pair_->waiting = &ticket;
    pair_->waiting_side = side_;
    ticket.done = nullptr;
    ticket.is_pending = true;
    return;
  }
  if (pair_->waiting_side == side_) {
    throw InputError("the previous frame still has no partner. Submit to each pipeline in turn.");
  }
  ModelTicket& partner = *std::exchange(pair_->waiting, nullptr);
  ModelInputs in{ticket.in, partner.in};
  if (side_ == 1) std::swap(in[0], in[1]);
  stream.wait(partner.event);
  model_->enqueue(in, ticket.out, *ticket.failure, stream);
  copy_bytes(stream, ticket.out, partner.out, model_->prediction_bytes());
  model_->copy_failure(*ticket.failure, *partner.failure, stream);
  partner.event.record(stream);
  partner.done = &partner.event;
}

void ModelClient::abandon(ModelTicket& ticket) noexcept {
  if (claimed_ != &ticket) return;
  ticket.out = nullptr;
  model_->batcher().commit(*std::exchange(claimed_, nullptr));
}

void ModelClient::await(ModelTicket& ticket, Stream& stream) {
  ticket.is_pending = false;
  if (batches_) {
    model_->batcher().await(ticket);
    if (ticket.launch_failure) std::rethrow_exception(ticket.launch_failure);
  } else {
    const std::lock_guard lock(pair_->mutex);
    if (pair_->waiting == &ticket) pair_->waiting = nullptr;
    if (ticket.done == nullptr) {
      throw InputError(fmt::format(
          "the model {} takes a pair, and this frame has no partner. Submit both frames first.",
          model_->name()));
    }
  }
  stream.wait(*ticket.done);
}

}  // namespace cugrab::detail
