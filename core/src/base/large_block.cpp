#include "base/large_block.hpp"

#include <sys/mman.h>

#include <new>

namespace skewfit {

std::shared_ptr<double> allocate_large_block(std::size_t size) {
  constexpr std::size_t huge_page = std::size_t{1} << 21U;
  const std::size_t bytes = size * sizeof(double);
  const std::align_val_t alignment{bytes < 2 * huge_page ? alignof(double) : huge_page};
  void* block = ::operator new(bytes, alignment);
#ifdef MADV_HUGEPAGE
  if (bytes >= 2 * huge_page) madvise(block, bytes, MADV_HUGEPAGE);
#endif
  return {static_cast<double*>(block), [alignment](double* p) { ::operator delete(p, alignment); }};
}

}  // namespace skewfit
