#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cugrab/internal/source.hpp"

namespace cugrab::detail {

/// Tells what a simulated camera in this process knows beyond its registers and its packets.
class SimulatorState : Immovable {
 public:
  virtual ~SimulatorState() = default;

  /// Does beforehand what would delay the first frame. Throws `InputError` if the settings cannot
  /// give frames.
  virtual void prepare() = 0;

  // These do what the functions of `Source` with the same names do.
  [[nodiscard]] virtual std::exception_ptr take_refusal() = 0;
  virtual void throw_if_failed() const = 0;
  [[nodiscard]] virtual std::vector<std::string> take_warnings() = 0;
};

/// A source that is controlled through the standard features of a GenICam description. A subclass
/// supplies the receiver.
class GenicamSource : public Source {
 public:
  [[nodiscard]] const CameraInfo& info() const noexcept final { return info_; }
  [[nodiscard]] const FeatureMap& features() const noexcept final { return *features_; }
  [[nodiscard]] const std::string& xml() const noexcept final { return xml_; }

  [[nodiscard]] Size size() const override;
  [[nodiscard]] PixelFormat format() const override;
  [[nodiscard]] FlowSetInfo flow_set_info() const override;
  [[nodiscard]] std::optional<std::uint64_t> first_frame_id() const final;
  [[nodiscard]] std::shared_ptr<ChunkDecoder> make_chunk_decoder(
      RegisterReader read_register) const override;
  /// Returns the rate of the clock that the timestamps count, or 0 if the camera does not say.
  [[nodiscard]] virtual std::uint64_t ticks_a_second() const { return std::nano::den; }

  [[nodiscard]] std::unique_ptr<Receiver> open_receiver(const ReceiverRequest& request) final;
  void lock_parameters(bool locked) noexcept final;
  void start() override;
  void stop() override;

  /// Call this before the source is used, if a simulator stands behind its port.
  void set_simulator(std::shared_ptr<SimulatorState> state) { simulator_ = std::move(state); }
  [[nodiscard]] std::exception_ptr take_refusal() final;
  void throw_if_failed() const override;
  [[nodiscard]] std::vector<std::string> take_warnings() override;

 protected:
  /// Evaluates the description `xml` over `port`. `transport` is as in `CameraInfo`.
  GenicamSource(std::string transport, std::string xml, const std::shared_ptr<Port>& port);
  /// Takes `features` that already stand over `port`.
  GenicamSource(std::string transport, std::string xml, std::shared_ptr<Port> port,
                std::unique_ptr<FeatureMap> features);

  [[nodiscard]] virtual std::unique_ptr<Receiver> make_receiver(const ReceiverRequest& request) = 0;

  /// Reads the format of a real camera, whose maker's codes mean what their names say.
  [[nodiscard]] PixelFormat format_by_name() const;

  [[nodiscard]] Port& port() const noexcept { return *port_; }
  /// Reads a feature that every camera must have. Throws `CameraError` if it cannot.
  [[nodiscard]] std::int64_t integer(const char* feature) const;

  CameraInfo info_;

 private:
  void read_names();
  void run_command(const char* command, const char* action) const;

  std::string xml_;
  std::shared_ptr<Port> port_;
  std::unique_ptr<FeatureMap> features_;
  std::shared_ptr<SimulatorState> simulator_;
};

}  // namespace cugrab::detail
