#include "io/stat_column.hpp"

#include "base/input_error.hpp"
#include "io/text.hpp"
#include "skewfit/dates.hpp"

namespace skewfit::io {

void StatColumn::add(std::string_view text) {
  text = trim(text);
  const auto label = labels_.string_labels.find(text);
  level_coder_.add(label == labels_.string_labels.end() ? text : label->second,
                   level_coder_.codes().size() + 1);
}

Column StatColumn::finish() && {
  if (!level_coder_.codes().empty()) {
    const Column text = level_coder_.to_column();
    return column_.is_text ? text : infer_dates(text, options_.date_order);
  }
  const Array<double> numbers = std::move(numbers_).release();
  if (column_.is_text) {
    Column factor =
        Column::labelled(numbers, std::move(labels_.numeric_labels), LabelledAs::factor);
    check_level_count(column_.name, factor.levels().size(), options_.limits.levels);
    return factor;
  }
  if (date_encoding_) {
    try {
      return decode_dates(numbers, *date_encoding_);
    } catch (const InputError& error) {
      throw_input_error("column '{}': {}", column_.name, error.what());
    }
  }
  if (labels_.numeric_labels.empty()) return Column::numeric(numbers);
  return Column::labelled(numbers, std::move(labels_.numeric_labels));
}

}  // namespace skewfit::io
