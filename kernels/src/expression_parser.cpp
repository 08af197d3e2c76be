#include "cugrab/internal/expression_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

constexpr std::size_t max_text_bytes = 1024;
constexpr int max_nesting = 32;

struct Operator {
  std::string_view symbol;
  Code code;
  int precedence;
};

/// The operators have C's precedence. A symbol comes before any shorter symbol that it starts with.
constexpr std::array<Operator, 17> operators{{
    {"||", Code::logical_or, 1},
    {"&&", Code::logical_and, 2},
    {"|", Code::bit_or, 3},
    {"&", Code::bit_and, 4},
    {"==", Code::equal, 5},
    {"!=", Code::not_equal, 5},
    {"<<", Code::shift_left, 7},
    {">>", Code::shift_right, 7},
    {"<=", Code::less_equal, 6},
    {">=", Code::greater_equal, 6},
    {"<", Code::less, 6},
    {">", Code::greater, 6},
    {"+", Code::add, 8},
    {"-", Code::subtract, 8},
    {"*", Code::multiply, 9},
    {"/", Code::divide, 9},
    {"%", Code::remainder, 9},
}};

struct Word {
  std::string_view name;
  Code code;
};

constexpr std::array<Word, 18> words{{
    {"v", Code::v},
    {"x", Code::x},
    {"y", Code::y},
    {"c", Code::c},
    {"max", Code::maximum},
    {"width", Code::width},
    {"height", Code::height},
    {"abs", Code::abs},
    {"sqrt", Code::sqrt},
    {"floor", Code::floor},
    {"ceil", Code::ceil},
    {"round", Code::round},
    {"exp", Code::exp},
    {"log", Code::log},
    {"min", Code::min},
    {"max", Code::max},
    {"pow", Code::pow},
    {"clamp", Code::clamp},
}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

class Parser {
 public:
  /// Without `names`, the variables are the sample and its position.
  Parser(std::string_view text, const std::vector<std::string>* names)
      : text_(text), names_(names) {}

  Expression parse() {
    if (text_.size() > max_text_bytes) {
      throw InputError(fmt::format("the expression is longer than {} characters.", max_text_bytes));
    }
    choice();
    if (take("=")) fail("has =", "Write == to compare.", 1);
    if (take("^")) fail("has ^", "Write a power as pow(a, b).", 1);
    if (!rest().empty()) fail(surprise(), "An operator or the end belongs there.");
    return expression_;
  }

 private:
  void choice() {
    descend();
    binary(1);
    if (take("?")) {
      choice();
      expect(":");
      choice();
      emit(Code::choose);
    }
    --nesting_;
  }

  void binary(int lowest) {
    unary();
    for (int previous = 0;;) {
      const auto* found = std::find_if(operators.begin(), operators.end(), [&](const Operator& op) {
        return starts_with(rest(), op.symbol);
      });
      if (found == operators.end() || found->precedence < lowest) return;
      const bool compares = found->code >= Code::less && found->code <= Code::not_equal;
      if (names_ != nullptr && compares && found->precedence == previous) {
        fail("chains two comparisons", "Join them with &&, as in 1 < a && a < 3.");
      }
      previous = found->precedence;
      at_ += found->symbol.size();
      binary(found->precedence + 1);
      emit(found->code);
    }
  }

  void unary() {
    const bool negates = take("-");
    if (!negates && !take("!")) return operand();
    descend();
    unary();
    --nesting_;
    emit(negates ? Code::negate : Code::logical_not);
  }

  void operand() {
    if (take("(")) {
      choice();
      return expect(")");
    }
    if (names_ != nullptr && take_variable()) return;
    const char first = rest().empty() ? '\0' : rest().front();
    if (is_digit(first) || first == '.') return number();
    if (is_letter(first)) return word();
    fail(surprise(), "A number, a name or ( belongs there.");
  }

  /// Takes the longest of the given names that stands here as a whole word.
  bool take_variable() {
    const std::string_view ahead = rest();
    std::size_t length = 0;
    std::size_t index = 0;
    for (std::size_t i = 0; i < names_->size(); ++i) {
      const std::string& name = (*names_)[i];
      if (name.size() <= length || !starts_with(ahead, name)) continue;
      const char next = ahead.size() > name.size() ? ahead[name.size()] : ' ';
      if (is_letter(next) || is_digit(next) || next == '.') continue;
      length = name.size();
      index = i;
    }
    if (length == 0) return false;
    at_ += length;
    expression_.variables.push_back(index);
    emit(Code::v);
    return true;
  }

  void number() {
    const std::string_view typed = token(true);
    const std::optional<double> value = parse_real(typed);
    if (!value || *value > std::numeric_limits<float>::max()) {
      fail(fmt::format("has '{}'", abridged(typed)), "That is no number.", typed.size());
    }
    if (expression_.numbers.size() == Program::max_numbers) {
      too_much("numbers", Program::max_numbers);
    }
    expression_.numbers.push_back(*value);
    emit(Code::number);
  }

  void word() {
    const std::string_view name = token(false);
    const std::size_t end = at_;
    const bool is_call = take("(");
    std::vector<std::string> names;
    const bool is_given_name = names_ != nullptr && !is_call;
    if (is_given_name) names = *names_;
    for (const Word& known : words) {
      if (is_given_name || (operands(known.code) > 0) != is_call) continue;
      if (known.name == name) return is_call ? call(known) : emit(known.code);
      names.emplace_back(known.name);
    }
    at_ = end;
    fail(fmt::format("has an unknown {} '{}'", is_call ? "function" : "name", abridged(name)),
         names.empty() ? "The pipeline measures nothing. Add stats, blobs or detect to it."
                       : advice(name, names),
         name.size());
  }

  void call(const Word& function) {
    const int wanted = operands(function.code);
    for (int given = 1; given <= wanted; ++given) {
      choice();
      if (take(given < wanted ? "," : ")")) continue;
      fail(surprise(), fmt::format("{} takes {} value{} in brackets.", function.name, wanted,
                                   wanted == 1 ? "" : "s"));
    }
    emit(function.code);
  }

  /// Reads letters and digits. It also reads the point in a number or a given name, and the sign
  /// of a number's exponent.
  std::string_view token(bool is_number) {
    const std::size_t begin = at_;
    const bool is_decimal = is_number && !equal_ignoring_case(rest().substr(0, 2), "0x");
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      const bool signs_exponent = is_decimal && (c == '-' || c == '+') &&
                                  equal_ignoring_case(text_.substr(at_ - 1, 1), "e");
      const bool is_point = c == '.' && (is_number || names_ != nullptr);
      if (!is_letter(c) && !is_digit(c) && !signs_exponent && !is_point) break;
    }
    return text_.substr(begin, at_ - begin);
  }

  std::string_view rest() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return text_.substr(at_);
  }

  bool take(std::string_view symbol) {
    const bool found = starts_with(rest(), symbol);
    at_ += found ? symbol.size() : 0;
    return found;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) fail(surprise(), fmt::format("A {} belongs there.", symbol));
  }

  void descend() {
    if (++nesting_ > max_nesting) too_much("levels of nesting", max_nesting);
  }

  void emit(Code code) {
    if (expression_.steps.size() == Program::max_steps) {
      too_much("values and operators", Program::max_steps);
    }
    depth_ += 1 - operands(code);
    if (depth_ > Program::max_depth) too_much("values waiting at once", Program::max_depth);
    expression_.steps.push_back(code);
  }

  std::string surprise() {
    return rest().empty() ? "ends" : fmt::format("has '{}'", abridged(rest()));
  }

  [[noreturn]] void fail(std::string_view what, std::string_view fix, std::size_t back = 0) const {
    throw InputError(
        fmt::format("the expression {} at character {}. {}", what, at_ - back + 1, fix));
  }

  [[noreturn]] void too_much(std::string_view what, int limit) const {
    throw InputError(fmt::format("the expression has more than {} {}. {}", limit, what,
                                 names_ != nullptr ? "Shorten it." : "Split it over two stages."));
  }

  std::string_view text_;
  const std::vector<std::string>* names_;
  std::size_t at_ = 0;
  Expression expression_;
  int depth_ = 0;
  int nesting_ = 0;
};

}  // namespace

Program parse_expression(std::string_view text) {
  const Expression expression = Parser(text, nullptr).parse();
  Program program{};
  std::transform(expression.numbers.begin(), expression.numbers.end(), program.numbers,
                 [](double number) { return static_cast<float>(number); });
  std::copy(expression.steps.begin(), expression.steps.end(), program.steps);
  program.length = static_cast<int>(expression.steps.size());
  return program;
}

Expression parse_condition(std::string_view text, const std::vector<std::string>& names) {
  return Parser(text, &names).parse();
}

}  // namespace cugrab::detail
