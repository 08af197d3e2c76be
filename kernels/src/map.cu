#include "cugrab/map.hpp"

#include <string>

#include "batch_machine.hpp"
#include "cugrab/internal/expression_parser.hpp"
#include "sample_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

template <class Sample>
struct Interpreter {
  Program program;
  int channels;

  [[nodiscard]] CUGRAB_HOST_DEVICE int columns(const Planes& planes) const {
    return channels * planes.out.width;
  }

  CUGRAB_HOST_DEVICE void sample(const Planes& planes, int column, int y) const {
    Machine machine(program, static_cast<float>(load_sample<Sample>(planes.in.row(y), column)),
                    column / channels, y, column % channels);
    CUGRAB_KEEP_LOOP
    for (int i = 0; i < program.length; ++i) machine.step(program.steps[i]);
    store_sample(planes.out.row(y), column, machine.result<Sample>());
  }
};

template <class Sample>
struct FormulaKernel {
  static constexpr bool reads_once = false;

  Interpreter<Sample> interpreter;

  void run_on_cpu(const Planes& planes) const {
    BatchMachine machine(interpreter.program, interpreter.channels);
    for (int y = planes.band_top; y < planes.band_end(); ++y) {
      machine.map_row<Sample>(planes.in.row(y), planes.out.row(y), interpreter.columns(planes), y);
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    SampleKernel<Interpreter<Sample>>{interpreter}.run_on_gpu(job);
  }
#endif
};

/// Names the formula by the codes of its steps, so that none of the user's text reaches the
/// compiler.
template <class Sample>
std::string formula_name(const void* constants) {
  const auto& [program, channels] = *static_cast<const Interpreter<Sample>*>(constants);
  std::string name = "Formula<" + type_name(channels == 1 ? typeid(PixelType<Sample, 1>)
                                                          : typeid(PixelType<Sample, 3>));
  for (int i = 0; i < program.length; ++i) {
    name += ", " + std::to_string(static_cast<int>(program.steps[i]));
  }
  return name + ">";
}

Plan plan_map(const ImageSpec& in, std::string_view expression) {
  Program program = parse_expression(expression);
  require_format("map", in, {Family::mono, Family::bayer, Family::rgb, Family::real});
  const bool is_real = traits(in.format).family == Family::real;
  program.maximum = is_real ? 1 : max_sample(in.format);
  program.width = in.size.width;
  program.height = in.size.height;
  const auto make = [&](auto sample) {
    using Sample = decltype(sample);
    return prepare(FormulaKernel<Sample>{{program, channels(in.format)}},
                   {Role::formula, formula_name<Sample>});
  };
  return {in, is_real ? make(float{}) : by_sample(in.format, make)};
}

}  // namespace
}  // namespace detail

Map::Map(const Device& device, const ImageSpec& in, std::string_view expression)
    : Operation("map", device, in, detail::plan_map(in, expression)) {}

detail::StageDef detail::map_stage() {
  const auto bind = [](const OptionValues& values) {
    static_cast<void>(parse_expression(values.text("expr")));
    return bind_operation<Map>(values.text("expr"));
  };
  return {"map",
          "Computes each sample from an expression.",
          "Mono, Bayer, RGB, float",
          Map::takes,
          {text_option("expr",
                       "Gives the expression, which may use the sample v and its position x and y.")
               .such_as("max-v")},
          bind};
}

}  // namespace cugrab
