#pragma once

#include <span>
#include <string_view>

#include "formula/operand.hpp"

// Dates in expressions.
namespace skewfit::notation {

/// Dates as they are, and text as dates. Throws InputError if it is ambiguous or is no date.
Column read_dates(const Operand& operand);

/// as.Date(x): the calendar day of a date or of text. A number counts days since 1970-01-01.
Column convert_to_day(std::span<const Operand> operands);

/// as.POSIXct(x): a date or text, counted in seconds. A number counts seconds since 1970-01-01.
Column convert_to_seconds(std::span<const Operand> operands);

/// `symbol` is + or -, and one operand is a date. The difference of two dates is a number, and a
/// date shifted by a number is a date. Numbers are in the unit of the first date.
Column apply_date_arithmetic(std::string_view symbol, const Operand& left, const Operand& right);

/// The first operand that is a date, or null.
const Column* find_date_operand(std::span<const Operand> operands);

/// The numbers of `operand`. If `reference` is not null, dates and text are counted in its unit.
Array<double> convert_to_unit_of(const Operand& operand, const Column* reference);

/// `counts` as dates with the unit and time zone of `reference`, or as numbers if that is null.
Column make_column_like(Array<double> counts, const Column* reference);

}  // namespace skewfit::notation
