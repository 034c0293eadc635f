#include "inference/leverage_adjustment.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "inference/cluster_root.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// A chunk must outweigh starting a thread. Chunks depend on the data alone, so that any number of
// threads gives the same bits.
constexpr std::size_t min_chunk_rows = 32 * tile_rows;

// Relative errors of the cluster root: in the scores and exact degrees of freedom, and in a bound.
constexpr double exact_tolerance = 1e-9;
constexpr double bound_tolerance = 1e-2;

// The sums of one chunk of rows.
struct ChunkSums {
  ChunkSums(const SatterthwaiteSettings& settings, std::size_t block_count)
      : satterthwaite(settings), excess_products(block_count), product_counts(block_count) {}

  SatterthwaiteSums satterthwaite;
  SparseVector level_inverse_df;
  std::vector<InterpolatedDirection> interpolated;
  // For each block: by how much the squared totals of the clusters exceed their expectation under
  // independence, and the derivative of that expectation in the covariance of two rows.
  Vector excess_products;
  Vector product_counts;
};

std::size_t sum_ranks(const WorkingModel& working) {
  std::size_t sum = 0;
  for (const WorkingModel::Block& block : working.get_blocks()) sum += block.get_rank();
  return sum;
}

// Visits the rows once, and gathers a LeverageAdjustment.
class Adjuster {
 public:
  Adjuster(const IndexScores& rows, const WorkingModel& working,
           const ContrastDirections& contrasts, const SatterthwaiteSettings& settings)
      : rows_(rows),
        working_(working),
        directions_(working.split_directions(rows.model, contrasts.directions)),
        settings_(settings),
        scores_(rows.scores) {
    // The loadings of a contrast are those of each block's basis, and then those of the levels.
    for (const WorkingModel::Block& block : working.get_blocks()) {
      loading_offsets_.push_back(level_offset_);
      level_offset_ += block.get_rank();
    }
  }

  LeverageAdjustment adjust_rows() && {
    const std::size_t row_count = rows_.model.get_row_count();
    const auto process = [&](std::size_t chunk, ChunkSums& sums) {
      const std::size_t end = std::min(row_count, (chunk + 1) * min_chunk_rows);
      for (std::size_t first = chunk * min_chunk_rows; first < end; first += tile_rows) {
        adjust_row_tile({first, std::min(tile_rows, end - first)}, sums);
      }
    };
    return run((row_count + min_chunk_rows - 1) / min_chunk_rows, process);
  }

  // Cluster g has the rows from starts[g] to starts[g + 1].
  LeverageAdjustment adjust_clusters(std::span<const std::size_t> starts) && {
    const auto chunks = split_clusters(starts, min_chunk_rows);
    return run(chunks.size(), [&](std::size_t chunk, ChunkSums& sums) {
      for (const auto batch : split_clusters(chunks[chunk], tile_rows)) adjust_batch(batch, sums);
    });
  }

 private:
  // Runs of clusters with at least min_rows rows each, but for the last.
  static std::vector<std::span<const std::size_t>> split_clusters(
      std::span<const std::size_t> starts, std::size_t min_rows) {
    std::vector<std::span<const std::size_t>> runs;
    for (std::size_t first = 0, end = 1; end < starts.size(); ++end) {
      if (starts[end] - starts[first] < min_rows && end + 1 < starts.size()) continue;
      runs.push_back(starts.subspan(first, end - first + 1));
      first = end;
    }
    return runs;
  }

  LeverageAdjustment run(std::size_t chunk_count,
                         const std::function<void(std::size_t, ChunkSums&)>& process) {
    const std::size_t block_count = working_.get_blocks().size();
    // The exact sums are large, and are only chosen for few groups, so chunks share them in turn.
    const std::size_t task_count = settings_.is_exact() ? 1 : chunk_count;
    std::vector<ChunkSums> parts(task_count, ChunkSums(settings_, block_count));
    parallel_for(task_count, rows_.model.get_execution(), [&](std::size_t task) {
      for (std::size_t chunk = task; chunk < chunk_count; chunk += task_count) {
        process(chunk, parts[task]);
      }
    });

    LeverageAdjustment result{std::move(scores_),
                              SatterthwaiteSums(settings_),
                              Vector(working_.get_level_count()),
                              {},
                              Vector(block_count)};
    Vector product_counts(block_count);
    const std::vector<MutableSpan> totals = result.satterthwaite.list_fields();
    for (ChunkSums& part : parts) {
      const std::vector<MutableSpan> fields = part.satterthwaite.list_fields();
      for (std::size_t i = 0; i < fields.size(); ++i) arrays::add_multiple(1, fields[i], totals[i]);
      for (const auto& [level, term] : part.level_inverse_df)
        result.level_inverse_df[level] += term;
      std::ranges::move(part.interpolated, std::back_inserter(result.interpolated));
      arrays::add_multiple(1, part.excess_products, result.cluster_covariances);
      arrays::add_multiple(1, part.product_counts, product_counts);
    }
    for (std::size_t b = 0; b < block_count; ++b) {
      // With an effect for every cluster, the totals are 0 and product_counts is rounding error.
      double& covariance = result.cluster_covariances[b];
      covariance = product_counts[b] >= 1 ? std::max(covariance / product_counts[b], 0.0) : 0;
    }
    return result;
  }

  MutableSpan get_loadings(GroupTerms& terms, std::size_t group, std::size_t contrast) const {
    return terms.loadings.row(group).subspan(contrast * settings_.loading_count,
                                             settings_.loading_count);
  }

  void adjust_row_tile(RowRange range, ChunkSums& sums) {
    GroupTerms terms(settings_, range.count);
    for (std::size_t b = 0; b < directions_.size(); ++b) {
      const WorkingModel::Block& block = working_.get_blocks()[b];
      WorkingModel::Tile tile = working_.load_tile(rows_, block, directions_[b], range, false);
      const Vector gains = compute_row_gains(b, tile, range, sums);
      const MutableSpan scores =
          MutableSpan(scores_[block.predictor]).subspan(range.first, range.count);
      arrays::multiply(scores, gains, scores);
      for (std::size_t s = 0; s < settings_.contrast_count; ++s) {
        const MutableSpan influences = tile.influences.row(s);
        const MutableSpan variances = terms.variances.row(s);
        const MutableSpan estimable = terms.estimable_variances.row(s);
        const MutableSpan norms = terms.squared_norms.row(s);
        for (std::size_t i = 0; i < range.count; ++i) {
          const double variance = square(influences[i]);
          variances[i] += variance;
          estimable[i] += gains[i] > 0 ? variance : 0;
          influences[i] *= gains[i];
          norms[i] += square(influences[i]);
        }
      }
      if (settings_.is_exact()) add_row_loadings(b, tile, terms);
    }
    const Array<double>& counts = rows_.model.get_counts();
    sums.satterthwaite.add(terms, counts.empty() ? ConstSpan() : range.slice(counts));
  }

  // 1 / sqrt(1 - leverage) for each row, or 0 if the fit interpolates it.
  Vector compute_row_gains(std::size_t block, const WorkingModel::Tile& tile, RowRange range,
                           ChunkSums& sums) const {
    Vector leverages(range.count);
    for (std::size_t j = 0; j <= tile.basis.rows(); ++j) {
      const ConstSpan column =
          j < tile.basis.rows() ? tile.basis.row(j) : ConstSpan(tile.level_loadings);
      for (std::size_t i = 0; i < column.size(); ++i) leverages[i] += square(column[i]);
    }
    Vector gains(range.count);
    for (std::size_t i = 0; i < range.count; ++i) {
      const bool has_level = !tile.levels.empty() && tile.level_loadings[i] != 0;
      if (leverages[i] > 1 - full_leverage_tolerance) {
        InterpolatedDirection& direction = sums.interpolated.emplace_back(InterpolatedDirection{
            .block = block, .variance_factor = rows_.get_variance_factor(range.first + i)});
        for (std::size_t j = 0; j < tile.basis.rows(); ++j) {
          direction.basis_loadings.push_back(tile.basis(j, i));
        }
        if (has_level)
          direction.level_loadings.emplace_back(tile.levels[i], tile.level_loadings[i]);
        continue;
      }
      gains[i] = 1 / std::sqrt(1 - leverages[i]);
      if (!has_level) continue;
      sums.level_inverse_df.emplace_back(
          tile.levels[i],
          rows_.get_count(range.first + i) * square(square(tile.level_loadings[i]) * gains[i]));
    }
    return gains;
  }

  // The influences of `tile` are already adjusted.
  void add_row_loadings(std::size_t block, const WorkingModel::Tile& tile,
                        GroupTerms& terms) const {
    const Matrix basis = transpose(tile.basis);
    const Matrix influences = transpose(tile.influences);
    const std::size_t contrast_count = settings_.contrast_count;
    for (std::size_t i = 0; i < basis.rows(); ++i) {
      for (std::size_t s = 0; s < contrast_count; ++s) {
        const MutableSpan loadings = get_loadings(terms, i, s);
        arrays::standardise(basis.row(i), 0, influences(i, s),
                            loadings.subspan(loading_offsets_[block], basis.columns()));
        if (!tile.levels.empty() && tile.levels[i] >= 0) {
          loadings[level_offset_ + tile.levels[i]] = influences(i, s) * tile.level_loadings[i];
        }
        if (!settings_.is_joint) continue;
        arrays::add_multiple(
            influences(i, s), influences.row(i),
            terms.inner_products.row(i).subspan(s * contrast_count, contrast_count));
      }
    }
  }

  void adjust_batch(std::span<const std::size_t> starts, ChunkSums& sums) {
    const RowRange range{starts.front(), starts.back() - starts.front()};
    GroupTerms terms(settings_, starts.size() - 1);
    for (std::size_t b = 0; b < directions_.size(); ++b) {
      const WorkingModel::Tile tile =
          working_.load_tile(rows_, working_.get_blocks()[b], directions_[b], range, true);
      for (std::size_t g = 0; g + 1 < starts.size(); ++g) {
        poll_interrupt();
        const RowRange cluster{starts[g] - range.first, starts[g + 1] - starts[g]};
        const ClusterRoot root(tile, cluster);
        adjust_cluster_scores(b, root, cluster.slice(tile.root_weights), starts[g], sums);
        add_cluster_terms(b, root, take_columns(tile.influences, cluster), g, terms);
      }
    }
    sums.satterthwaite.add(terms, {});
  }

  void adjust_cluster_scores(std::size_t b, const ClusterRoot& root, ConstSpan root_weights,
                             std::size_t first_row, ChunkSums& sums) {
    const WorkingModel::Block& block = working_.get_blocks()[b];
    const MutableSpan scores =
        MutableSpan(scores_[block.predictor]).subspan(first_row, root_weights.size());
    Matrix standardised(1, scores.size());
    Matrix ones(1, scores.size());  // a constant standardised score, after merging the counts
    double size = 0;
    double variance_factor = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (root_weights[i] == 0) continue;
      const double count = rows_.get_count(first_row + i);
      standardised(0, i) = count * scores[i] / root_weights[i];
      ones(0, i) = std::sqrt(count);
      size += count;
      variance_factor += count * rows_.get_variance_factor(first_row + i);
    }
    if (size == 0) return;
    variance_factor /= size;

    // Moments for an exchangeable covariance within clusters (Imbens and Kolesar 2016).
    double residual_size =
        size - arrays::sum_of_squares(root.compute_basis_loadings(ones).entries(), 0);
    for (const auto& [level, loading] : root.compute_level_loadings(ones.entries())) {
      residual_size -= square(loading);
    }
    sums.excess_products[b] += square(arrays::dot(ones.entries(), standardised.entries())) -
                               block.dispersion * variance_factor * residual_size;
    sums.product_counts[b] += residual_size * (size - 1);

    root.apply(standardised, exact_tolerance);
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (root_weights[i] == 0) continue;
      scores[i] = standardised(0, i) * root_weights[i] / rows_.get_count(first_row + i);
    }
    for (InterpolatedDirection& direction : root.list_interpolated_directions()) {
      direction.block = b;
      direction.cluster_size = size;
      direction.variance_factor = variance_factor;
      sums.interpolated.push_back(std::move(direction));
    }
    for (const auto& [level, leverage] : root.list_level_leverages()) {
      if (leverage > 1 - full_leverage_tolerance) continue;
      sums.level_inverse_df.emplace_back(level, square(leverage) / (1 - leverage));
    }
  }

  void add_cluster_terms(std::size_t block, const ClusterRoot& root, Matrix influences,
                         std::size_t group, GroupTerms& terms) const {
    const Vector removed = root.compute_removed_norms(influences);
    for (std::size_t s = 0; s < influences.rows(); ++s) {
      const double variance = arrays::dot(influences.row(s), influences.row(s));
      terms.variances(s, group) += variance;
      terms.estimable_variances(s, group) += std::max(variance - removed[s], 0.0);
    }
    root.apply_transpose(influences, settings_.is_exact() ? exact_tolerance : bound_tolerance);
    for (std::size_t s = 0; s < influences.rows(); ++s) {
      terms.squared_norms(s, group) += arrays::dot(influences.row(s), influences.row(s));
    }
    if (!settings_.is_exact()) return;

    const Matrix basis_loadings = root.compute_basis_loadings(influences);
    const bool has_level_loadings = settings_.loading_count > level_offset_;
    for (std::size_t s = 0; s < influences.rows(); ++s) {
      const MutableSpan loadings = get_loadings(terms, group, s);
      std::ranges::copy(basis_loadings.row(s), loadings.subspan(loading_offsets_[block]).begin());
      if (!has_level_loadings) continue;
      for (const auto& [level, loading] : root.compute_level_loadings(influences.row(s))) {
        loadings[level_offset_ + level] = loading;
      }
    }
    if (!settings_.is_joint) return;
    arrays::add_multiple(1, product(influences, transpose(influences)).entries(),
                         terms.inner_products.row(group));
  }

  const IndexScores& rows_;
  const WorkingModel& working_;
  std::vector<Matrix> directions_;
  SatterthwaiteSettings settings_;
  std::vector<std::size_t> loading_offsets_;
  std::size_t level_offset_ = 0;
  std::vector<Vector> scores_;  // each thread adjusts its own rows
};

// Each row's level of the diagonal block. Empty if there is no diagonal block, or if its predictor
// is held.
std::span<const std::int32_t> get_levels(const IndexScores& rows, const WorkingModel& working) {
  for (const WorkingModel::Block& block : working.get_blocks()) {
    if (block.diagonal_block)
      return rows.model.get_predictors()[block.predictor].coded[*block.diagonal_block].codes;
  }
  return {};
}

bool are_nested(std::span<const std::int32_t> levels, std::size_t level_count,
                std::span<const std::int32_t> clusters) {
  std::vector<std::int32_t> cluster_of(level_count, -1);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    if (levels[i] < 0) continue;
    const std::int32_t previous = std::exchange(cluster_of[levels[i]], clusters[i]);
    if (previous >= 0 && previous != clusters[i]) return false;
  }
  return true;
}

}  // namespace

SatterthwaiteSettings choose_row_settings(const WorkingModel& working,
                                          const ContrastDirections& contrasts) {
  return choose_satterthwaite_settings(contrasts.directions.rows(), contrasts.is_joint,
                                       working.get_observation_count(),
                                       sum_ranks(working) + working.get_level_count());
}

LeverageAdjustment adjust_rows(const IndexScores& rows, const WorkingModel& working,
                               const ContrastDirections& contrasts) {
  return Adjuster(rows, working, contrasts, choose_row_settings(working, contrasts)).adjust_rows();
}

LeverageAdjustment adjust_clusters(const IndexScores& rows, const WorkingModel& working,
                                   const ContrastDirections& contrasts,
                                   std::span<const std::int32_t> clusters,
                                   std::size_t cluster_count) {
  const std::span<const std::int32_t> levels = get_levels(rows, working);
  // Adjusted influences are orthogonal to a level that is nested in a cluster.
  const std::size_t level_count = working.get_level_count();
  const SatterthwaiteSettings settings = choose_satterthwaite_settings(
      contrasts.directions.rows(), contrasts.is_joint, static_cast<double>(cluster_count),
      sum_ranks(working) + (are_nested(levels, level_count, clusters) ? 0 : level_count));

  // A counting sort by cluster, and then a sort by level within each.
  std::vector<std::size_t> starts(cluster_count + 1);
  for (const std::int32_t cluster : clusters) ++starts[cluster + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::size_t> order(clusters.size());
  std::vector<std::size_t> ends = starts;
  for (std::size_t i = 0; i < clusters.size(); ++i) order[ends[clusters[i]]++] = i;
  for (std::size_t g = 0; g < cluster_count && !levels.empty(); ++g) {
    std::ranges::sort(std::span(order).subspan(starts[g], ends[g] - starts[g]), {},
                      [&](std::size_t row) { return std::pair(levels[row], row); });
  }
  if (std::ranges::is_sorted(order)) {
    return Adjuster(rows, working, contrasts, settings).adjust_clusters(starts);
  }

  const IndexScores sorted = rows.take(order);
  LeverageAdjustment result =
      Adjuster(sorted, working, contrasts, settings).adjust_clusters(starts);
  for (Vector& scores : result.scores) {
    Vector restored(scores.size());
    for (std::size_t i = 0; i < scores.size(); ++i) restored[order[i]] = scores[i];
    scores = std::move(restored);
  }
  return result;
}

}  // namespace skewfit
