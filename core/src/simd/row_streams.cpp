#include "simd/row_streams.hpp"

#include <Random123/philox.h>

#define SKEWFIT_DISPATCHED_FILE "simd/row_streams.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "simd/lanes-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2

using WordTag = hn::ScalableTag<std::uint64_t>;
using Word = hn::Vec<WordTag>;

struct Block {
  Word word0;
  Word word1;
  Word word2;
  Word word3;
};

// The 128-bit product, from the four products of 32-bit halves that vectors offer.
SKEWFIT_INLINE void multiply(Word x, std::uint64_t factor, Word& high, Word& low) {
  const auto product = [](Word a, std::uint64_t b) SKEWFIT_INLINE_LAMBDA {
    const hn::Repartition<std::uint32_t, WordTag> halves;
    return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, hn::Set(WordTag(), b)));
  };
  const Word low_half = hn::Set(WordTag(), 0xFFFFFFFFU);
  const Word top = hn::ShiftRight<32>(x);
  const Word least = product(x, factor);
  const Word first = product(top, factor) + hn::ShiftRight<32>(least);
  const Word second = product(x, factor >> 32U) + (first & low_half);
  high = product(top, factor >> 32U) + hn::ShiftRight<32>(first) + hn::ShiftRight<32>(second);
  low = hn::ShiftLeft<32>(second) | (least & low_half);
}

// Stream's Philox generator, interleaved over four registers of rows to hide multiplication
// latency. After unrolling, the compiler removes row-independent products and those that `use`
// ignores.
template <class Use>
SKEWFIT_INLINE void for_each_block(RandomKey key, std::uint64_t first_row, std::size_t row_count,
                                   const Use& use) {
  constexpr std::size_t interleave_count = 4;
  const WordTag tag;
  for (std::size_t i = 0; i < row_count; i += interleave_count * register_size) {
    Block blocks[interleave_count];  // NOLINT(modernize-avoid-c-arrays)
    SKEWFIT_UNROLL
    for (std::size_t k = 0; k < interleave_count; ++k) {
      blocks[k] = {hn::Iota(tag, 0) + hn::Set(tag, first_row + i + k * register_size),
                   hn::Zero(tag), hn::Set(tag, key.replicate), hn::Set(tag, key.purpose)};
    }
    SKEWFIT_UNROLL
    for (std::uint64_t round = 0; round < r123::Philox4x64::rounds; ++round) {
      SKEWFIT_UNROLL
      for (Block& x : blocks) {
        Word high0, low0, high1, low1;
        multiply(x.word0, PHILOX_M4x64_0, high0, low0);
        multiply(x.word2, PHILOX_M4x64_1, high1, low1);
        x = {high1 ^ x.word1 ^ hn::Set(tag, key.seed + round * PHILOX_W64_0), low1,
             high0 ^ x.word3 ^ hn::Set(tag, round * PHILOX_W64_1), low0};
      }
    }
    SKEWFIT_UNROLL
    for (std::size_t k = 0; k < interleave_count; ++k) use(i + k * register_size, blocks[k]);
  }
}

void first_blocks(const RandomKey& key, std::uint64_t first_row, std::size_t row_count,
                  RowStreams::Words& words) {
  for_each_block(key, first_row, row_count,
                 [&](std::size_t i, const Block& x) SKEWFIT_INLINE_LAMBDA {
                   hn::Store(x.word0, WordTag(), &words[0][i]);
                   hn::Store(x.word1, WordTag(), &words[1][i]);
                   hn::Store(x.word2, WordTag(), &words[2][i]);
                   hn::Store(x.word3, WordTag(), &words[3][i]);
                 });
}

void uniforms(const RandomKey& key, std::uint64_t first_row, std::size_t row_count,
              TileBuffer& out) {
  for_each_block(key, first_row, row_count,
                 [&](std::size_t i, const Block& x) SKEWFIT_INLINE_LAMBDA {
                   const Register fraction = hn::BitCast(Tag(), hn::ShiftRight<12>(x.word0));
                   hn::Store(hn::Or(fraction, hn::Set(Tag(), 1)) - hn::Set(Tag(), 1 - 0x1p-53),
                             Tag(), &out[i]);
                 });
}

#else

// Narrow vectors are slower at this than the scalar multiplier.
void first_blocks(const RandomKey& key, std::uint64_t first_row, std::size_t row_count,
                  RowStreams::Words& words) {
  for (std::size_t i = 0; i < row_count; ++i) {
    RandomStream stream(key, first_row + i);
    for (auto& word : words) word[i] = stream.draw_bits();
  }
}

void uniforms(const RandomKey& key, std::uint64_t first_row, std::size_t row_count,
              TileBuffer& out) {
  for (std::size_t i = 0; i < row_count; ++i)
    out[i] = RandomStream(key, first_row + i).draw_uniform();
}

#endif

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(first_blocks);
SKEWFIT_EXPORT(uniforms);

void draw_first_uniforms(const RandomKey& key, std::uint64_t first_row, std::size_t row_count,
                         TileBuffer& out) {
  SKEWFIT_DISPATCH(uniforms)(key, first_row, row_count, out);
}

RowStreams::RowStreams(const RandomKey& key, std::uint64_t first_row, std::size_t row_count)
    : key_(key), first_row_(first_row) {
  SKEWFIT_DISPATCH(first_blocks)(key, first_row, row_count, words_);
}

}  // namespace skewfit
#endif
