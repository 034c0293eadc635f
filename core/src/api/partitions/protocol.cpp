#include "api/partitions/protocol.hpp"

namespace skewfit::partitions {

// A message holds doubles, so each hash travels as two exact 32-bit halves.
void append_fingerprint(const Fingerprint& fingerprint, Message& answer) {
  const auto append_hash = [&](std::uint64_t hash) {
    answer.numbers.push_back(static_cast<std::uint32_t>(hash >> 32));
    answer.numbers.push_back(static_cast<std::uint32_t>(hash));
  };
  append_hash(fingerprint.row_hash);
  for (const ColumnFingerprint& column : fingerprint.columns) {
    append_hash(column.multiset_hash);
    append_hash(column.sequence_hash);
  }
}

Fingerprint merge_fingerprints(std::span<const Message> answers,
                               std::span<const std::string> columns) {
  Fingerprint total;
  for (const std::string& name : columns) total.columns.push_back({name});
  for (const Message& answer : answers) {
    if (answer.numbers.empty() || answer.numbers.at(RowCounts::used) == 0) continue;
    std::size_t index = RowCounts::unusable + 1;
    const auto read_hash = [&] {
      const auto high = static_cast<std::uint64_t>(answer.numbers.at(index++));
      return high << 32 | static_cast<std::uint64_t>(answer.numbers.at(index++));
    };
    Fingerprint part{static_cast<std::size_t>(answer.numbers[RowCounts::used]), read_hash()};
    for (const std::string& name : columns)
      part.columns.push_back({name, read_hash(), read_hash()});
    total.append_rows(part);
  }
  return total;
}

}  // namespace skewfit::partitions
