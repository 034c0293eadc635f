#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skewfit/dates.hpp"

// Parsing of dates from text.
namespace skewfit {

struct ParsedDate {
  /// Since 1970-01-01 UTC, which is the zone of text without an offset. NaN for blank text.
  double seconds = 0;
  std::optional<std::int32_t> utc_offset;

  bool operator==(const ParsedDate&) const = default;
};

enum class DateFormats {
  /// Formats that are unlikely to be anything but a date.
  distinctive,
  /// Also periods, as their first day ("2021", "2021Q1", "2021-03", "Mar 2021"), and "20210304"
  /// and "04.03.21". For text that is used where a date is expected.
  all,
};

struct ParsedDates {
  enum class Status { valid, ambiguous, invalid };

  Status status = Status::valid;
  /// One for each text, if the status is `valid`.
  std::vector<ParsedDate> dates;
  /// Otherwise, the index of a text that is ambiguous or is no date.
  std::size_t failed_index = 0;
};

/// Parses `texts` with one order of day, month and year for all of them.
ParsedDates parse_dates(std::span<const std::string> texts, DateFormats formats,
                        DateOrder order = DateOrder::automatic);

/// Whether at least one of `texts` is a distinctive date, in any order of its fields.
bool has_distinctive_date(std::span<const std::string> texts);

/// Parses the levels of `text` as dates. Throws InputError, which quotes `name`, if one is
/// ambiguous or is no date.
Column require_dates(const Column& text, std::string_view name);

/// The date column in which each row of `factor` has the date of its level.
Column expand_level_dates(const Column& factor, std::span<const ParsedDate> level_dates);

}  // namespace skewfit
