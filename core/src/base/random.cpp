#include "base/random.hpp"

#include <Random123/philox.h>

namespace skewfit {

void RandomStream::generate_block() {
  const auto block =
      r123::Philox4x64()({{row_, block_count_++, key_.replicate, key_.purpose}}, {{key_.seed, 0}});
  block_ = {block[0], block[1], block[2], block[3]};  // memcpy stalls store forwarding
  next_index_ = 0;
}

}  // namespace skewfit
