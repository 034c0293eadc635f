#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "skewfit/execution.hpp"
#include "skewfit/table.hpp"

namespace skewfit {

/// Hashes of one column's values. They depend on neither its name nor its storage: 1, 1.0, TRUE and
/// the level "1" hash alike, and so do text and a factor with any order of levels.
struct ColumnFingerprint {
  std::string name;
  std::uint64_t multiset_hash = 0;  ///< Independent of the row order.
  std::uint64_t sequence_hash = 0;  ///< Dependent on the row order.
};

/// Identifies the rows of a fit without holding them. It detects accidents, not forgeries.
///
/// All hashes are sums modulo 2^64 of mixed cells (the additive multiset hash of Clarke, Devadas,
/// van Dijk, Gassend and Suh, 2003), so chunks and partitions can be hashed separately.
struct Fingerprint {
  std::size_t row_count = 0;
  /// Of the multiset of whole rows. It changes if one column is permuted against the others.
  std::uint64_t row_hash = 0;
  std::vector<ColumnFingerprint> columns;

  /// Null if there is no such column.
  const ColumnFingerprint* find_column(std::string_view name) const;
  /// Extends this to the concatenation with `later`, which has the same columns in the same order.
  void append_rows(const Fingerprint& later);
};

Fingerprint compute_fingerprint(const Table& rows, const Execution& execution = {.threads = 1});

enum class RowMatch { identical, reordered, different };

/// Compares the row counts and the columns that both fingerprints have.
RowMatch match_fingerprints(const Fingerprint& first, const Fingerprint& second);

}  // namespace skewfit
