#pragma once

#include <cstddef>
#include <memory>

namespace skewfit {

/// Allocates `size` uninitialised doubles. A large block requests huge pages where available,
/// because the page faults on small pages cost more than one pass over the data.
std::shared_ptr<double> allocate_large_block(std::size_t size);

}  // namespace skewfit
