#pragma once

#include <cstdint>
#include <vector>

#include "io/patched_file.hpp"

namespace skewfit::io {

/// SAS deletes a row in place by marking it. ReadStat 1.1.8 ignores the marks in an uncompressed
/// .sas7bdat file and rejects them in a compressed one, whereas later versions skip the rows.
///
/// Patches `file` so that every version reports the same rows, and returns the sorted indices of
/// the reported rows that are deleted. Throws InputError if the number of marks differs from the
/// deleted row count in the file's header.
std::vector<std::uint64_t> extract_deleted_rows(PatchedFile& file);

}  // namespace skewfit::io
