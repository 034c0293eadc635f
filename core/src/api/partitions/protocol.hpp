#pragma once

#include <cstddef>
#include <cstdint>

#include "inference/fingerprint.hpp"
#include "skewfit/partitions.hpp"

// The protocol between the driver and its partitions. The driver sums the numbers of the replies; a
// partition with no usable row may return none.

namespace skewfit::partitions {

enum class RequestType : std::uint8_t {
  summary,      ///< A pilot sample, the `RowCounts`, and a fingerprint.
  check,        ///< Nothing; throws InputError for an invalid row.
  witnesses,    ///< The rows that most violate the pilot sample's linear dependences.
  sums,         ///< At x: the value and, if it is finite, the gradient and the negative Hessian.
  diagnostics,  ///< The log-likelihood in the user's units, and 1 if the fit is on a boundary.
  expected,     ///< The expected information.
  products,     ///< The sum of the outer products of the scores.
  leverages,    ///< The reply to the request of inference/score_sums.hpp that follows x.
};

/// Indices in the reply to a summary request.
enum RowCounts : std::uint8_t { observations, used, outside_subset, missing, unusable };

/// Appends the hashes to the `RowCounts` numbers of the reply to a summary request.
void append_fingerprint(const Fingerprint& fingerprint, Message& answer);
/// The fingerprint of the concatenated partitions, from their replies to a summary request.
Fingerprint merge_fingerprints(std::span<const Message> answers,
                               std::span<const std::string> columns);

struct Request {
  RequestType type = RequestType::summary;
  /// For a summary request, the requested pilot row count. Otherwise, the total number of
  /// observations.
  double size = 0;
  Table pilot;
  std::vector<double> x;

  static Request from_message(const Message& message) {
    const std::vector<double>& numbers = message.numbers;
    return {static_cast<RequestType>(numbers.at(0)), numbers.at(1), message.rows,
            std::vector(numbers.begin() + 2, numbers.end())};
  }

  Message message() const {
    Message packed{pilot, {static_cast<double>(type), size}};
    for (const double variable : x) packed.numbers.push_back(variable);
    return packed;
  }
};

}  // namespace skewfit::partitions
