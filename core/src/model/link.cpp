#include "model/link.hpp"

#include "simd/arrays.hpp"

namespace skewfit {

void apply_inverse_link_in_place(Link link, MutableSpan indices) {
  if (link == Link::log) {
    arrays::exp(indices, indices);
  } else if (link != Link::identity) {
    for (double& index : indices) index = apply_inverse_link(link, index);
  }
}

std::string_view get_link_name(Link link) {
  constexpr std::array<std::string_view, 4> names{"", "log", "reciprocal", "atanh"};
  return names[static_cast<std::size_t>(link)];
}

}  // namespace skewfit
