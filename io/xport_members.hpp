#pragma once

#include "io/options.hpp"
#include "io/patched_file.hpp"

namespace skewfit::io {

/// A SAS transport file is a library of data sets, called members. ReadStat would read the later
/// members as rows of the first.
///
/// Restricts `file` to the member that `options.sheet` names or numbers. If that is empty, selects
/// the first member and reports any others to `options.on_note`.
void select_xport_member(PatchedFile& file, const ReadOptions& options);

}  // namespace skewfit::io
