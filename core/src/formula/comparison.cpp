#include "formula/comparison.hpp"

#include <array>
#include <limits>
#include <unordered_map>

#include "base/date_text.hpp"
#include "base/date_values.hpp"
#include "formula/date_functions.hpp"
#include "formula/levels.hpp"

namespace skewfit::notation {
namespace {

using DateStatus = ParsedDates::Status;

// The key of a level that equals no number.
constexpr double unmatched_key = std::numeric_limits<double>::lowest();

// Numbers that compare as the operands do, with NaN for a missing value.
struct Keys {
  Array<double> left;
  Array<double> right;
};

Keys swap_sides(Keys keys) { return {std::move(keys.right), std::move(keys.left)}; }

bool is_constant(const Node& node) {
  return node.kind != Node::Kind::name && std::ranges::all_of(node.operands, is_constant);
}

bool is_text(const Column& column) {
  return column.is_factor() && column.value_labels() == nullptr;
}

bool contains_all_levels(const Column& factor, const Column& other) {
  return std::ranges::count(match_levels(other.levels(), factor.levels(), false),
                            Column::missing_code) == 0;
}

class KeyBuilder {
 public:
  KeyBuilder(std::string_view symbol, LevelSet level_set)
      : symbol_(symbol),
        needs_order_(symbol.starts_with('<') || symbol.starts_with('>')),
        level_set_(level_set) {}

  Keys build_keys(const Operand& left, const Operand& right) const {
    return rank_kind(left) < rank_kind(right) ? swap_sides(build_ranked_keys(right, left))
                                              : build_ranked_keys(left, right);
  }

 private:
  // The operand of higher rank decides how the other is read.
  static int rank_kind(const Operand& operand) {
    const Column& column = operand.column;
    if (column.is_date()) return 4;
    if (column.value_labels() != nullptr) return 3;
    if (!column.is_factor()) return 0;
    return is_constant(*operand.node) ? 1 : 2;
  }

  Keys build_ranked_keys(const Operand& left, const Operand& right) const {
    if (is_untyped_missing(right.column)) {
      Vector present(left.column.size());
      for (std::size_t row = 0; row < present.size(); ++row) {
        if (left.column.is_missing(row)) present[row] = not_a_number;
      }
      return {std::move(present), right.column.values()};
    }
    if (left.column.is_date()) return build_date_keys(left, right);
    if (left.column.value_labels() != nullptr) return build_labelled_keys(left, right);
    if (!left.column.is_factor()) return {left.get_numbers(), right.get_numbers()};
    if (!right.column.is_factor()) return {read_level_numbers(left, right), right.get_numbers()};
    if (!are_date_texts(left, right)) return build_text_keys(left, right);
    return needs_order_ ? build_date_keys(left, right) : build_date_equality_keys(left, right);
  }

  // --- Dates ---

  bool are_date_texts(const Operand& left, const Operand& right) const {
    if (is_verbatim(left.column) || is_verbatim(right.column)) return false;
    const bool left_has_date = has_distinctive_date(left.column.levels());
    const bool right_has_date = has_distinctive_date(right.column.levels());
    if (!needs_order_ && !left_has_date && !right_has_date) return false;
    const auto are_valid = [](const Column& text) {
      return parse_dates(text.levels(), DateFormats::all).status == DateStatus::valid;
    };
    if (are_valid(right.column) && are_valid(left.column)) return true;
    if (!left_has_date || !right_has_date) return false;
    // Equality needs no interpretation of text that is spelled alike on both sides.
    return needs_order_ ||
           (is_constant(*right.node) && !contains_all_levels(left.column, right.column));
  }

  // An ambiguous literal takes the order of day and month from the text that it is compared with.
  static Column read_compared_dates(const Operand& operand, const Column& other) {
    const Column& column = operand.column;
    const Column* text = other.is_date() ? other.source() : &other;
    if (is_constant(*operand.node) && column.is_factor() && text != nullptr &&
        parse_dates(column.levels(), DateFormats::all).status == DateStatus::ambiguous) {
      std::vector<std::string> texts(column.levels().begin(), column.levels().end());
      texts.insert(texts.end(), text->levels().begin(), text->levels().end());
      const ParsedDates parsed = parse_dates(texts, DateFormats::all);
      if (parsed.status == DateStatus::valid) return expand_level_dates(column, parsed.dates);
    }
    return read_dates(operand);
  }

  // Two times in known zones compare as instants, and so does a literal that states its zone. A
  // time without a zone is on the clock of the column that it is compared with.
  static Array<double> list_time_keys(const Column& dates, const Node& node, const Column& other) {
    const Clock clock =
        other.utc_offsets().empty() && !is_constant(node) ? Clock::local : Clock::utc;
    return list_microseconds(dates, clock);
  }

  static Keys build_date_keys(const Operand& left, const Operand& right) {
    if (!right.column.is_date() && !is_text(right.column)) {
      throw_input_error(
          "cannot compare the date '{0}' with the number '{1}'; write a date in quotes, such as "
          "\"2021-03-04\", or use as.numeric({0}), which counts from 1970-01-01",
          deparse(*left.node), deparse(*right.node));
    }
    const Column left_dates = read_dates(left);
    const Column right_dates = read_compared_dates(right, left.column);
    return {list_time_keys(left_dates, *left.node, right_dates),
            list_time_keys(right_dates, *right.node, left_dates)};
  }

  // Two ambiguous texts are equal in one order of their fields only if they are in every order.
  static Keys build_date_equality_keys(const Operand& left, const Operand& right) {
    const auto parse = [](const Operand& text, DateOrder order) {
      return parse_dates(text.column.levels(), DateFormats::all, order);
    };
    if (parse(left, DateOrder::automatic).status == DateStatus::ambiguous &&
        parse(right, DateOrder::automatic).status == DateStatus::ambiguous) {
      const ParsedDates left_dates = parse(left, DateOrder::day_month_year);
      const ParsedDates right_dates = parse(right, DateOrder::day_month_year);
      if (left_dates.status == DateStatus::valid && right_dates.status == DateStatus::valid) {
        return {expand_level_dates(left.column, left_dates.dates).values(),
                expand_level_dates(right.column, right_dates.dates).values()};
      }
    }
    return build_date_keys(left, right);
  }

  // --- Labelled columns ---

  Keys build_labelled_keys(const Operand& labelled, const Operand& other) const {
    if (is_text(other.column)) return build_label_keys(labelled, other);
    const ValueLabels& labels = *labelled.column.value_labels();
    if (labelled.column.is_factor() && other.column.is_factor() &&
        labels != *other.column.value_labels()) {
      return build_text_keys(labelled, other);
    }
    if (is_constant(*other.node)) {
      for (const auto& [code, label] : labels) {
        const std::optional<double> number = parse_level_number(label);
        if (!number || *number == code || std::ranges::count(other.get_numbers(), *number) == 0) {
          continue;
        }
        throw_input_error(
            "'{0}' has the label \"{1}\" for the code {2}, so a comparison with {3} is ambiguous; "
            "compare with \"{1}\" for the label, or compare as.numeric({0}) for the code",
            deparse(*labelled.node), label, code, *number);
      }
    }
    return {labelled.get_numbers(), other.get_numbers()};
  }

  // Text maps to the code that has it as a label, or else is parsed as a number.
  Keys build_label_keys(const Operand& labelled, const Operand& text) const {
    const ValueLabels& labels = *labelled.column.value_labels();
    std::unordered_map<std::string_view, double> first_code_of_label;
    for (const auto& [code, label] : labels) first_code_of_label.try_emplace(label, code);
    const auto merge_shared_label = [&](double code) {
      const auto entry = std::isnan(code) ? labels.end() : labels.find(code);
      return entry == labels.end() ? code : first_code_of_label[entry->second];
    };

    Vector level_codes;
    for (const std::string& level : text.column.levels()) {
      if (const auto entry = first_code_of_label.find(level); entry != first_code_of_label.end()) {
        level_codes.push_back(entry->second);
      } else if (const std::optional<double> number = parse_level_number(level)) {
        level_codes.push_back(merge_shared_label(*number));
      } else if (!needs_order_ && !is_constant(*text.node)) {
        level_codes.push_back(unmatched_key);
      } else {
        std::vector<std::string> names;
        for (const auto& [code, label] : labels) names.push_back(label);
        throw_input_error("in '{}': {}", deparse(*labelled.node),
                          format_unknown_name("label", level, names));
      }
    }
    return {map(labelled.get_numbers(), merge_shared_label),
            expand_level_values(text.column, level_codes)};
  }

  // --- Text ---

  // Text may mix numbers with words, such as "1", "2" and "3+", and a word equals no number.
  Array<double> read_level_numbers(const Operand& text, const Operand& numbers) const {
    if (needs_order_) return text.get_numbers();
    const Array<std::string>& levels = text.column.levels();
    Vector level_values;
    for (const std::string& level : levels) {
      level_values.push_back(parse_level_number(level).value_or(unmatched_key));
    }
    const auto word_count = std::ranges::count(level_values, unmatched_key);
    const bool has_only_words = word_count > 0 && word_count == std::ssize(levels);
    if (has_only_words && (level_set_ == LevelSet::complete || is_constant(*text.node))) {
      throw_input_error("cannot compare '{}', which is {}, with text such as \"{}\" in '{}'",
                        deparse(*numbers.node),
                        numbers.column.kind() == Column::Kind::logical ? "logical" : "numeric",
                        levels[0], deparse(*text.node));
    }
    return expand_level_values(text.column, level_values);
  }

  Keys build_text_keys(const Operand& left, const Operand& right) const {
    const bool has_verbatim_side = is_verbatim(left.column) || is_verbatim(right.column);
    const auto get_text = [&](const Operand& side) -> const Column& {
      return has_verbatim_side ? get_original_text(side.column) : side.column;
    };
    std::vector<std::string_view> sorted;
    for (const Operand* side : {&left, &right}) {
      const Array<std::string>& levels = get_text(*side).levels();
      // "low" < "high" could mean the order of the levels or that of the alphabet.
      if (needs_order_ && !std::ranges::is_sorted(levels)) {
        throw_input_error("'{}' has its own order of levels, so '{}' is ambiguous; use %in%",
                          deparse(*side->node), symbol_);
      }
      sorted.insert(sorted.end(), levels.begin(), levels.end());
    }
    std::ranges::sort(sorted);
    const auto rank_rows = [&](const Column& factor) {
      Vector ranks;
      for (const std::string_view level : factor.levels()) {
        ranks.push_back(std::ranges::lower_bound(sorted, level) - sorted.begin());
      }
      return expand_level_values(factor, ranks);
    };
    return {rank_rows(get_text(left)), rank_rows(get_text(right))};
  }

  std::string_view symbol_;
  bool needs_order_;
  LevelSet level_set_;
};

}  // namespace

Column compare_operands(std::string_view symbol, const Operand& left, const Operand& right,
                        LevelSet level_set) {
  const double if_less = to_indicator(symbol.starts_with('<') || symbol == "!=");
  const double if_equal = to_indicator(symbol.ends_with('=') && symbol != "!=");
  const double if_greater = to_indicator(symbol.starts_with('>') || symbol == "!=");
  const std::array<double, 3> outcomes = {if_less, if_equal, if_greater};
  const Keys keys = KeyBuilder(symbol, level_set).build_keys(left, right);
  return Column::logical(zip(keys.left, keys.right, [&](double x, double y) {
    return propagate_missing(x, y, outcomes[int{x >= y} + int{x > y}]);
  }));
}

Column test_membership(const Operand& x, const Operand& list, LevelSet level_set) {
  if (list.column.size() == 0) return Column::logical(Vector(x.column.size()));
  const Keys keys = KeyBuilder("%in%", level_set).build_keys(x, list);
  Vector sorted(keys.right.begin(), keys.right.end());
  const bool lists_missing = std::erase_if(sorted, [](double key) { return std::isnan(key); }) > 0;
  std::ranges::sort(sorted);
  return Column::logical(map(keys.left, [&](double key) {
    return to_indicator(std::isnan(key) ? lists_missing : std::ranges::binary_search(sorted, key));
  }));
}

}  // namespace skewfit::notation
