#include "formula/evaluate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "base/date_text.hpp"
#include "base/date_values.hpp"
#include "base/design.hpp"
#include "base/input_error.hpp"
#include "base/numbers.hpp"
#include "formula/comparison.hpp"
#include "formula/date_functions.hpp"
#include "formula/levels.hpp"
#include "formula/limits.hpp"
#include "formula/operand.hpp"

namespace skewfit::notation {
namespace {

using Kind = Node::Kind;

using Operands = std::span<const Operand>;

bool is_true(double x) { return x != 0 && !std::isnan(x); }

// --- Operators ---

// Unlike fmod, R's remainder has the sign of the divisor.
double modulo(double x, double y) {
  const double remainder = std::fmod(x, y);
  return remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder;
}

Column apply_operator(std::string_view symbol, const Operand& a, const Operand& b,
                      LevelSet level_set) {
  if ((symbol == "+" || symbol == "-") && (a.column.is_date() || b.column.is_date())) {
    return apply_date_arithmetic(symbol, a, b);
  }
  const auto combine = [&](auto operation) {
    return zip(a.get_numbers(), b.get_numbers(), operation);
  };
  if (symbol == "+") return Column::numeric(combine(std::plus{}));
  if (symbol == "-") return Column::numeric(combine(std::minus{}));
  if (symbol == "*") return Column::numeric(combine(std::multiplies{}));
  if (symbol == "/") return Column::numeric(combine(std::divides{}));
  if (symbol == "%%") return Column::numeric(combine(modulo));
  if (symbol == "%/%") {
    return Column::numeric(
        combine([](double x, double y) { return std::round((x - modulo(x, y)) / y); }));
  }
  if (symbol == "^") {
    return Column::numeric(
        combine([](double x, double y) { return y == 2 ? x * x : std::pow(x, y); }));
  }
  // One operand can determine the result of & and |, even if the other is missing.
  if (symbol == "&") {
    return Column::logical(combine(
        [](double x, double y) { return x == 0 || y == 0 ? 0 : propagate_missing(x, y, 1); }));
  }
  if (symbol == "|") {
    return Column::logical(combine([](double x, double y) {
      return is_true(x) || is_true(y) ? 1 : propagate_missing(x, y, 0);
    }));
  }
  if (symbol == "%in%") return test_membership(a, b, level_set);
  return compare_operands(symbol, a, b, level_set);
}

Column apply_prefix(std::string_view symbol, const Operand& a) {
  if (symbol == "+") return Column::numeric(a.get_numbers());
  if (symbol == "-") return Column::numeric(map(a.get_numbers(), std::negate{}));
  return Column::logical(
      map(a.get_numbers(), [](double x) { return std::isnan(x) ? x : to_indicator(x == 0); }));
}

// --- Functions ---

template <double (*operation)(double)>
Column apply_elementwise(Operands x) {
  return Column::numeric(map(x[0].get_numbers(), operation));
}

double sign(double x) { return std::isnan(x) ? x : to_indicator(x > 0) - to_indicator(x < 0); }

Column apply_log(Operands x) {
  if (x.size() == 1) return apply_elementwise<std::log>(x);
  return Column::numeric(zip(x[0].get_numbers(), x[1].get_numbers(), [](double value, double base) {
    if (base == 10) return std::log10(value);
    return base == 2 ? std::log2(value) : std::log(value) / std::log(base);
  }));
}

template <class Compare>
Column compute_extremum(Operands x) {
  const Column* date = find_date_operand(x);
  Array<double> best = convert_to_unit_of(x[0], date);
  for (const Operand& other : x.subspan(1)) {
    best = zip(best, convert_to_unit_of(other, date),
               [](double a, double b) { return propagate_missing(a, b, Compare{}(b, a) ? b : a); });
  }
  return make_column_like(best, date);
}

Column is_missing(Operands x) {
  Vector result(x[0].column.size());
  for (std::size_t i = 0; i < result.size(); ++i)
    result[i] = to_indicator(x[0].column.is_missing(i));
  return Column::logical(std::move(result));
}

template <class T>
std::vector<T> select_elements(const Array<double>& test, const Array<T>& yes, const Array<T>& no,
                               T missing) {
  std::vector<T> chosen(get_broadcast_size(test.size(), get_broadcast_size(yes.size(), no.size())));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const double condition = test[i * get_broadcast_stride(test.size())];
    const Array<T>& source = condition != 0 ? yes : no;
    chosen[i] = std::isnan(condition) ? missing : source[i * get_broadcast_stride(source.size())];
  }
  return chosen;
}

Column apply_ifelse(Operands x) {
  const Array<double>& test = x[0].get_numbers();
  if (!x[1].column.is_factor() && !x[2].column.is_factor()) {
    const Column* date = find_date_operand(x.subspan(1));
    Vector chosen = select_elements(test, convert_to_unit_of(x[1], date),
                                    convert_to_unit_of(x[2], date), not_a_number);
    const bool is_logical =
        x[1].column.kind() == Column::Kind::logical && x[2].column.kind() == Column::Kind::logical;
    return is_logical ? Column::logical(std::move(chosen))
                      : make_column_like(std::move(chosen), date);
  }
  const Column yes = as_factor(x[1].column, deparse(*x[1].node));
  const Column no = as_factor(x[2].column, deparse(*x[2].node));
  std::vector<std::string> levels(yes.levels().begin(), yes.levels().end());
  levels.insert(levels.end(), no.levels().begin(), no.levels().end());
  std::vector<std::int32_t> shifted(no.levels().size());
  std::iota(shifted.begin(), shifted.end(), static_cast<std::int32_t>(yes.levels().size()));
  return Column::text(
      select_elements(test, yes.codes(), remap_codes(no.codes(), shifted), Column::missing_code),
      std::move(levels));
}

Column identity(Operands x) { return x[0].column; }
Column convert_to_numeric(Operands x) { return Column::numeric(x[0].get_numbers()); }
Column convert_to_factor(Operands x) { return as_factor(x[0].column, deparse(*x[0].node)); }

struct Function {
  Signature signature;
  Column (*apply)(Operands);
};

constexpr std::size_t unlimited_arguments = std::numeric_limits<std::size_t>::max();

constexpr auto functions = std::to_array<Function>({
    {{"I"}, identity},
    {{"log", 1, 2, "base"}, apply_log},
    {{"log1p"}, apply_elementwise<std::log1p>},
    {{"log2"}, apply_elementwise<std::log2>},
    {{"log10"}, apply_elementwise<std::log10>},
    {{"exp"}, apply_elementwise<std::exp>},
    {{"expm1"}, apply_elementwise<std::expm1>},
    {{"sqrt"}, apply_elementwise<std::sqrt>},
    {{"abs"}, apply_elementwise<std::fabs>},
    {{"sign"}, apply_elementwise<sign>},
    {{"floor"}, apply_elementwise<std::floor>},
    {{"ceiling"}, apply_elementwise<std::ceil>},
    {{"sin"}, apply_elementwise<std::sin>},
    {{"cos"}, apply_elementwise<std::cos>},
    {{"asinh"}, apply_elementwise<std::asinh>},
    {{"pmin", 1, unlimited_arguments}, compute_extremum<std::less<>>},
    {{"pmax", 1, unlimited_arguments}, compute_extremum<std::greater<>>},
    {{"ifelse", 3, 3}, apply_ifelse},
    {{"is.na"}, is_missing},
    {{"as.numeric"}, convert_to_numeric},
    {{"as.Date"}, convert_to_day},
    {{"as.POSIXct"}, convert_to_seconds},
    {{"factor"}, convert_to_factor},
    {{"as.factor"}, convert_to_factor},
});

const Function* lookup_function(std::string_view name) {
  return std::ranges::find(functions, name, [](const Function& f) { return f.signature.name; });
}

Column evaluate_chain(const Node& chain, const Table& rows, LevelSet level_set) {
  // After the first operator, the left operand is the chain so far.
  Operand result{evaluate(chain.operands.front(), rows, level_set), chain.operands.data()};
  for (const Node& next : std::span(chain.operands).subspan(1)) {
    const Operand right{
        next.label == "%in%" ? evaluate_list(next) : evaluate(next, rows, level_set), &next};
    result = {apply_operator(next.label, result, right, level_set), &chain};
  }
  return result.column;
}

// --- Lists ---

struct List {
  Vector numbers;                                          // NaN for text
  std::vector<std::pair<std::size_t, std::string>> texts;  // each with its index
  std::optional<DateUnit> date_unit;                       // set if a text came from a date
};

// as.Date(c("2021-03-04", "2021-03-05")).
Column convert_list(const Node& call) {
  const Operand items{evaluate_list(call.operands[0]), call.operands.data()};
  return lookup_function(call.get_function_name())->apply({&items, 1});
}

void append_items(const Node& node, List& list) {
  const auto append = [&](double number) {
    if (list.numbers.size() == limit::max_list_items) {
      throw_input_error("a list of constants may have at most {} items", limit::max_list_items);
    }
    list.numbers.push_back(number);
  };
  if (node.get_function_name() == "c" || node.kind == Kind::brackets) {
    for (const Node& item : node.operands) append_items(item, list);
  } else if (node.precedence() == Precedence::colon) {
    const auto end = [](const Node& side) {
      return Operand{evaluate(side, {}), &side}.get_numbers()[0];
    };
    const double from = end(node.operands.front());
    const double to = end(node.operands.back());
    if (!std::isfinite(to - from))
      throw_input_error("the range '{}' needs finite ends", deparse(node));
    for (int step = 0; step <= std::abs(to - from); ++step) append(from + sign(to - from) * step);
  } else {
    const Column items = is_date_conversion(node) ? convert_list(node) : evaluate(node, {});
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (items.is_date()) list.date_unit = items.date_unit();
      const bool is_text = items.is_factor() || items.is_date();
      if (is_text && !items.is_missing(i)) {
        list.texts.emplace_back(list.numbers.size(), items.is_date()
                                                         ? format_date_time(items, i)
                                                         : items.levels()[items.codes()[i]]);
      }
      append(is_text ? not_a_number : items.values()[i]);
    }
  }
}

}  // namespace

bool is_date_conversion(const Node& node) {
  return (node.get_function_name() == "as.Date" || node.get_function_name() == "as.POSIXct") &&
         node.operands.size() == 1;
}

const Signature* find_function(std::string_view name) {
  const Function* found = lookup_function(name);
  return found == functions.end() ? nullptr : &found->signature;
}

std::vector<std::string> list_expression_functions() {
  std::vector<std::string> names;
  names.reserve(functions.size());
  for (const Function& function : functions) names.emplace_back(function.signature.name);
  return names;
}

Column evaluate(const Node& node, const Table& rows, LevelSet level_set) {
  switch (node.kind) {
    case Kind::name:
      return rows[node.text];
    case Kind::number:
      return Column::numeric({node.number});
    case Kind::logical:
      return Column::logical({node.number});
    case Kind::string:
      return Column::factor({0}, {node.text});
    case Kind::chain:
      return evaluate_chain(node, rows, level_set);
    default:
      break;
  }
  std::vector<Operand> operands;
  operands.reserve(node.operands.size());
  for (const Node& operand : node.operands) {
    operands.push_back({evaluate(operand, rows, level_set), &operand});
  }
  if (node.kind == Kind::call) return lookup_function(node.get_function_name())->apply(operands);
  return node.kind == Kind::prefix ? apply_prefix(node.text, operands[0]) : operands[0].column;
}

Column evaluate_list(const Node& node) {
  List list;
  append_items(node, list);
  if (list.texts.empty()) return Column::numeric(std::move(list.numbers));

  std::vector<std::string> levels;
  std::vector<std::int32_t> codes;
  auto text = list.texts.begin();
  for (std::size_t i = 0; i < list.numbers.size(); ++i) {
    const bool is_text = text != list.texts.end() && text->first == i;
    const bool has_level = is_text || !std::isnan(list.numbers[i]);
    codes.push_back(has_level ? static_cast<std::int32_t>(levels.size()) : Column::missing_code);
    if (has_level)
      levels.push_back(is_text ? std::move(text++->second) : format_level(list.numbers[i]));
  }
  const Column items = Column::factor(std::move(codes), std::move(levels));
  return list.date_unit ? convert_date_unit(require_dates(items, deparse(node)), *list.date_unit)
                        : items;
}

}  // namespace skewfit::notation
