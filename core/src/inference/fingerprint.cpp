#include "inference/fingerprint.hpp"

#include <algorithm>
#include <array>

#include "base/parallel.hpp"
#include "base/tile.hpp"
#include "inference/cell_keys.hpp"

namespace skewfit {
namespace {

// Rows in one task: enough to repay the start of a thread.
constexpr std::size_t chunk_row_count = 1 << 16;

Fingerprint make_empty_fingerprint(const Table& rows) {
  Fingerprint fingerprint;
  for (const std::string& name : rows.names()) fingerprint.columns.push_back({name});
  return fingerprint;
}

// The sequence hash is the sum of the running sums, as in Fletcher's checksum.
void hash_tile(const Table& rows, std::span<const CellKeys> keys, std::size_t first,
               std::size_t count, Fingerprint& fingerprint) {
  std::array<std::uint64_t, tile_rows> row_sums{};
  for (std::size_t j = 0; j < keys.size(); ++j) {
    ColumnFingerprint& column = fingerprint.columns[j];
    const std::uint64_t multiplier = hash_text(rows.names()[j]) | 1U;
    std::uint64_t multiset_hash = column.multiset_hash;
    std::uint64_t sequence_hash = column.sequence_hash;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t hash = mix_bits(keys[j].get_key(first + i));
      multiset_hash += hash;
      sequence_hash += multiset_hash;
      row_sums[i] += multiplier * hash;
    }
    column.multiset_hash = multiset_hash;
    column.sequence_hash = sequence_hash;
  }
  for (std::size_t i = 0; i < count; ++i) fingerprint.row_hash += mix_bits(row_sums[i]);
  fingerprint.row_count += count;
}

}  // namespace

const ColumnFingerprint* Fingerprint::find_column(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &ColumnFingerprint::name);
  return found == columns.end() ? nullptr : &*found;
}

void Fingerprint::append_rows(const Fingerprint& later) {
  for (std::size_t j = 0; j < columns.size(); ++j) {
    columns[j].sequence_hash +=
        later.row_count * columns[j].multiset_hash + later.columns[j].sequence_hash;
    columns[j].multiset_hash += later.columns[j].multiset_hash;
  }
  row_hash += later.row_hash;
  row_count += later.row_count;
}

Fingerprint compute_fingerprint(const Table& rows, const Execution& execution) {
  const std::vector<CellKeys> keys(rows.columns().begin(), rows.columns().end());
  Fingerprint total = make_empty_fingerprint(rows);
  std::vector<Fingerprint> chunks((rows.rows() + chunk_row_count - 1) / chunk_row_count, total);
  parallel_for(chunks.size(), execution, [&](std::size_t chunk) {
    const std::size_t end = std::min(rows.rows(), (chunk + 1) * chunk_row_count);
    for (std::size_t first = chunk * chunk_row_count; first < end; first += tile_rows) {
      hash_tile(rows, keys, first, std::min(tile_rows, end - first), chunks[chunk]);
    }
  });
  for (const Fingerprint& chunk : chunks) total.append_rows(chunk);
  return total;
}

RowMatch match_fingerprints(const Fingerprint& first, const Fingerprint& second) {
  if (first.row_count != second.row_count) return RowMatch::different;
  std::size_t shared_count = 0;
  bool has_same_order = true;
  for (const ColumnFingerprint& column : first.columns) {
    const ColumnFingerprint* other = second.find_column(column.name);
    if (other == nullptr) continue;
    if (other->multiset_hash != column.multiset_hash) return RowMatch::different;
    has_same_order = has_same_order && other->sequence_hash == column.sequence_hash;
    ++shared_count;
  }
  if (has_same_order) return RowMatch::identical;
  const bool has_same_columns =
      shared_count == first.columns.size() && shared_count == second.columns.size();
  return has_same_columns && first.row_hash != second.row_hash ? RowMatch::different
                                                               : RowMatch::reordered;
}

}  // namespace skewfit
