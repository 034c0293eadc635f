#include "simd/gram.hpp"

#define SKEWFIT_DISPATCHED_FILE "simd/gram.cpp"
#include "simd/dispatch.hpp"
#include "simd/lanes-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

// 4 x 3 sums and their operands just fill the 16 registers of AVX2.
constexpr std::size_t block_height = 4;
constexpr std::size_t block_width = 3;

template <std::size_t height, std::size_t width>
using Block = std::array<std::array<double, width>, height>;

template <std::size_t height, std::size_t width>
SKEWFIT_INLINE Block<height, width> multiply_block(const TileBuffer* left,
                                                   const std::array<const double*, width>& right,
                                                   std::size_t row_count) {
  const Tag tag;
  Register sums[height * width];  // NOLINT(modernize-avoid-c-arrays)
  SKEWFIT_UNROLL
  for (Register& sum : sums) sum = hn::Zero(tag);
  for (std::size_t row = 0; row < row_count; row += register_size) {
    SKEWFIT_UNROLL
    for (std::size_t k = 0; k < height * width; ++k) {
      sums[k] = hn::MulAdd(hn::Load(tag, left[k / width].data() + row),
                           hn::Load(tag, right[k % width] + row), sums[k]);
    }
  }
  Block<height, width> block;
  SKEWFIT_UNROLL
  for (std::size_t k = 0; k < height * width; ++k) {
    block[k / width][k % width] = hn::GetLane(hn::SumOfLanes(tag, sums[k]));
  }
  return block;
}

// Adds the rows from `top` on. A partial block is padded with the last column, whose sums are
// discarded.
template <std::size_t height, std::size_t width>
void add_rows(std::span<const TileBuffer> left, std::size_t top, std::span<const TileBuffer> right,
              const TileBuffer& weight, std::size_t row_count, MatrixBlockView out) {
  const bool symmetric = left.data() == right.data() && left.size() == right.size();
  const std::size_t bottom = std::min(top + height, left.size());
  std::array<TileBuffer, height> weighted;
  for (std::size_t row = 0; row < row_count; row += Lanes::size) {
    const Lanes w = select(first_lanes_mask(row_count - row), load(weight.data() + row), 0);
    SKEWFIT_UNROLL
    for (std::size_t i = 0; i < height; ++i) {
      store(w * load(left[std::min(top + i, bottom - 1)].data() + row), weighted[i].data() + row);
    }
  }

  const std::size_t columns = symmetric ? bottom : right.size();
  for (std::size_t start = 0; start < columns; start += width) {
    std::array<const double*, width> operands{};
    for (std::size_t j = 0; j < width; ++j) {
      operands[j] = right[std::min(start + j, columns - 1)].data();
    }
    const auto block = multiply_block<height, width>(weighted.data(), operands, row_count);
    for (std::size_t i = top; i < bottom; ++i) {
      const std::size_t end = std::min(start + width, symmetric ? i + 1 : columns);
      for (std::size_t j = start; j < end; ++j) {
        out.origin[i * out.stride + j] += block[i - top][j - start];
      }
    }
  }
}

void cross_products(std::span<const TileBuffer> left, std::span<const TileBuffer> right,
                    const TileBuffer& weight, std::size_t row_count, MatrixBlockView out) {
  if (left.size() == 1) return add_rows<1, block_height>(left, 0, right, weight, row_count, out);
  for (std::size_t top = 0; top < left.size(); top += block_height) {
    add_rows<block_height, block_width>(left, top, right, weight, row_count, out);
  }
}

constexpr std::size_t group_width = 4;

// The columns are turned into rows, so that adding a row to its group is one operation. The first
// `repeated` of them have been added already.
void add_four_columns(const TileBuffer* columns, std::size_t repeated, const TileBuffer& weight,
                      std::span<const std::int32_t> group, MatrixBlockView out) {
  const Tag tag;
  alignas(64) std::array<double, group_width * tile_rows> by_rows;
  for (std::size_t i = 0; i < group.size(); i += register_size) {
    const auto weighted = [&](std::size_t j) SKEWFIT_INLINE_LAMBDA {
      if (j < repeated) return hn::Zero(tag);
      return hn::Mul(hn::Load(tag, weight.data() + i), hn::Load(tag, columns[j].data() + i));
    };
    hn::StoreInterleaved4(weighted(0), weighted(1), weighted(2), weighted(3), tag,
                          by_rows.data() + group_width * i);
  }

  const hn::CappedTag<double, group_width> row_tag;
  for (std::size_t i = 0; i < group.size(); ++i) {
    if (group[i] < 0) continue;
    double* sums = out.origin + group[i] * out.stride;
    const double* row = by_rows.data() + group_width * i;
    for (std::size_t j = 0; j < group_width; j += hn::MaxLanes(row_tag)) {
      hn::StoreU(hn::Add(hn::LoadU(row_tag, sums + j), hn::Load(row_tag, row + j)), row_tag,
                 sums + j);
    }
  }
}

void grouped_sums(std::span<const TileBuffer> columns, const TileBuffer& weight,
                  std::span<const std::int32_t> group, MatrixBlockView out) {
  if (columns.size() < group_width) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      for (std::size_t i = 0; i < group.size(); ++i) {
        if (group[i] >= 0) out.origin[group[i] * out.stride + j] += weight[i] * columns[j][i];
      }
    }
    return;
  }
  for (std::size_t done = 0; done < columns.size(); done += group_width) {
    const std::size_t start = std::min(done, columns.size() - group_width);
    add_four_columns(&columns[start], done - start, weight, group,
                     {out.origin + start, out.stride});
  }
}

void dummy(std::span<const std::int32_t> group, std::int32_t selected_group, ConstSpan values,
           MutableSpan out) {
  const hn::Rebind<std::int32_t, Tag> code_tag;
  std::array<std::int32_t, Lanes::size> rest{};
  for (std::size_t i = 0; i < group.size(); i += Lanes::size) {
    const std::int32_t* codes = group.data() + i;
    if (i + Lanes::size > group.size()) {
      std::ranges::copy(group.subspan(i), rest.begin());
      codes = rest.data();
    }
    const Lanes code{hn::PromoteTo(Tag(), hn::LoadU(code_tag, codes)),
                     hn::PromoteTo(Tag(), hn::LoadU(code_tag, codes + register_size))};
    store(select(code == selected_group, values.empty() ? 1 : load(values, i), 0), out, i);
  }
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(cross_products);
SKEWFIT_EXPORT(grouped_sums);
SKEWFIT_EXPORT(dummy);

void write_dummy(std::span<const std::int32_t> group, std::int32_t selected_group, ConstSpan values,
                 MutableSpan out) {
  SKEWFIT_DISPATCH(dummy)(group, selected_group, values, out);
}

void add_grouped_sums(std::span<const TileBuffer> columns, const TileBuffer& weight,
                      std::span<const std::int32_t> group, MatrixBlockView out) {
  SKEWFIT_DISPATCH(grouped_sums)(columns, weight, group, out);
}

void add_cross_products(std::span<const TileBuffer> left, std::span<const TileBuffer> right,
                        const TileBuffer& weight, std::size_t row_count, MatrixBlockView out) {
  SKEWFIT_DISPATCH(cross_products)(left, right, weight, row_count, out);
}

}  // namespace skewfit
#endif
