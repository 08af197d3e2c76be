#pragma once

#include "cugrab/internal/shared_model.hpp"

namespace cugrab::detail {

/// Runs the frames of one pipeline's stage on a shared model: alone, in batches, or as one side of
/// a pair. Use it on one thread at a time.
class ModelClient : Immovable {
 public:
  ModelClient(std::shared_ptr<SharedModel> model, const ModelOptions& options);
  ~ModelClient();

  [[nodiscard]] bool takes_pair() const noexcept { return model_->input_count() == 2; }
  /// Makes this client feed the model's first input, and `second` the other input.
  void pair_with(ModelClient& second);
  /// Takes over the side of a pair that `earlier` has had, when a pipeline is planned again.
  void succeed(const ModelClient& earlier);
  /// Throws `InputError` if the model takes a pair and the client has no partner.
  void require_partner() const;
  void warm_up() { model_->batcher().warm_up(); }
  /// Says for people with whom the model is shared. It is empty if there is nothing to say.
  [[nodiscard]] std::string describe_sharing() const;

  /// Returns where `stream` is to write the frame's tensor, or null if the tensor may lie anywhere.
  /// `blocks` says that the caller will await the frame before it starts another.
  [[nodiscard]] void* claim_slot(ModelTicket& ticket, Stream& stream, bool blocks);
  /// Hands over a frame whose tensor `stream` writes. If the ticket is pending afterwards, the run
  /// is not yet in the stream's order, and the arguments must stay valid until `await`.
  void submit(ModelTicket& ticket, void* in, void* out, std::exception_ptr& failure,
              Stream& stream);
  /// Gives up a slot if the frame has failed between `claim_slot` and `submit`. Still call `await`.
  void abandon(ModelTicket& ticket) noexcept;
  /// Blocks until a pending frame's run has been enqueued, and orders `stream` after its outputs.
  void await(ModelTicket& ticket, Stream& stream);

 private:
  /// Holds the frame of a pair that came first, until its partner comes.
  struct Pair {
    std::mutex mutex;
    ModelTicket* waiting = nullptr;
    std::size_t waiting_side = 0;
  };

  void require_same_model(const ModelClient& other) const;
  void submit_to_pair(ModelTicket& ticket, Stream& stream);

  std::shared_ptr<SharedModel> model_;
  BatchMember member_;
  bool batches_;
  ModelTicket* claimed_ = nullptr;  ///< This ticket has a slot that is not committed yet.
  std::shared_ptr<Pair> pair_;
  std::size_t side_ = 0;
};

}  // namespace cugrab::detail
