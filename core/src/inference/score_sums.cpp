#include "inference/score_sums.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "base/parallel.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The request for the working moments is empty. The others start with these fields. A request for
// the adjusted rows has cumulant_block = no_block.
enum RequestHeader : std::uint8_t {
  observation_count,
  contrast_count,
  cumulant_block,
  header_size
};
constexpr double no_block = -1;

// Chunks do not depend on the thread count, so that any thread count gives the same bits.
constexpr std::size_t max_chunk_count = 64;
constexpr std::size_t min_chunk_rows = 32 * tile_rows;

using Fields = std::vector<MutableSpan>;

Fields list_fields(WorkingMoments& moments) {
  return {moments.information.dense_columns.entries(), moments.information.diagonal,
          moments.squared_scores, moments.weights};
}

Fields list_fields(AdjustedRowSums& sums) {
  Fields fields = sums.satterthwaite.list_fields();
  fields.insert(fields.end(),
                {sums.score_products.dense_columns.entries(), sums.score_products.diagonal,
                 sums.level_inverse_df, sums.imputed.head.entries(), sums.imputed.cross.entries(),
                 sums.imputed.diagonal});
  return fields;
}

Fields list_fields(CumulantSums& sums) {
  return {sums.variances, sums.fourth_cumulants, sums.level_kurtoses,
          MutableSpan(&sums.joint_kurtosis, 1)};
}

Fields list_request_fields(Vector& header, WorkingMoments& moments, Matrix& directions,
                           Vector& imputed_variances) {
  Fields fields = list_fields(moments);
  fields.insert(fields.begin(), header);
  fields.insert(fields.end(), {directions.entries(), imputed_variances});
  return fields;
}

Vector pack_fields(const Fields& fields) {
  Vector numbers;
  for (const ConstSpan field : fields) numbers.insert(numbers.end(), field.begin(), field.end());
  return numbers;
}

void unpack_fields(ConstSpan numbers, const Fields& fields) {
  std::size_t expected_size = 0;
  for (const MutableSpan field : fields) expected_size += field.size();
  if (numbers.size() != expected_size) {
    throw_input_error(
        "the partitions disagree on the model's columns; drop terms that are nearly aliased");
  }
  for (const MutableSpan field : fields) {
    std::ranges::copy(numbers.first(field.size()), field.begin());
    numbers = numbers.subspan(field.size());
  }
}

BlockArrowheadMatrix make_zero_arrow(const LinearPredictorModel& model) {
  return {model.get_dense_size(), model.size() - model.get_dense_size()};
}

WorkingMoments make_zero_moments(const IndexScores& layout) {
  return {make_zero_arrow(layout.model), Vector(layout.scores.size()),
          Vector(layout.scores.size())};
}

CumulantSums make_zero_cumulants(const WorkingModel& working, const Matrix& directions) {
  return {Vector(directions.rows()), Vector(directions.rows()), Vector(working.get_level_count())};
}

void add_tile_cumulants(const IndexScores& rows, RowRange range, WorkingModel::Tile tile,
                        CumulantSums& sums) {
  Vector counts(range.count);
  Vector kurtoses(range.count);  // multiplied by the counts
  for (std::size_t i = 0; i < range.count; ++i) {
    counts[i] = rows.get_count(range.first + i);
    const double weight = square(tile.root_weights[i]);
    kurtoses[i] = std::isnormal(weight) ? counts[i] / weight : 0;
  }
  Vector total_variances(range.count);
  for (std::size_t s = 0; s < tile.influences.rows(); ++s) {
    const MutableSpan variances = tile.influences.row(s);
    arrays::multiply(variances, variances, variances);
    sums.variances[s] += arrays::dot(variances, counts);
    sums.fourth_cumulants[s] += arrays::sum_of_squares(variances, 0, kurtoses);
    arrays::add_multiple(1, variances, total_variances);
  }
  sums.joint_kurtosis += arrays::sum_of_squares(total_variances, 0, kurtoses);
  for (std::size_t i = 0; i < tile.levels.size(); ++i) {
    if (tile.levels[i] < 0) continue;
    sums.level_kurtoses[tile.levels[i]] += kurtoses[i] * square(square(tile.level_loadings[i]));
  }
}

}  // namespace

Meat sum_imputed_variances(const WorkingModel& working,
                           std::span<const InterpolatedDirection> directions,
                           const ImputedVariances& variances) {
  const std::size_t head = working.get_moments().information.get_dense_size();
  const std::size_t level_count = working.get_level_count();
  Meat sums{Matrix(head, head), Matrix(level_count, head), Vector(level_count)};
  for (const InterpolatedDirection& direction : directions) {
    working.add_variance(direction,
                         variances.independent[direction.block] * direction.variance_factor +
                             variances.per_row[direction.block] * (direction.cluster_size - 1),
                         sums);
  }
  return sums;
}

AdjustedRowSums sum_adjusted_rows(const IndexScores& rows, const WorkingModel& working,
                                  const ContrastDirections& contrasts,
                                  const Vector& imputed_variances) {
  LeverageAdjustment adjustment = adjust_rows(rows, working, contrasts);
  return {sum_score_products(rows.model, adjustment.scores), std::move(adjustment.satterthwaite),
          std::move(adjustment.level_inverse_df),
          sum_imputed_variances(working, adjustment.interpolated,
                                {imputed_variances, Vector(imputed_variances.size())})};
}

CumulantSums sum_cumulants(const IndexScores& rows, const WorkingModel& working,
                           const Matrix& directions, std::size_t block_index) {
  // Leverages are not needed, and an empty basis skips their computation.
  WorkingModel::Block block = working.get_blocks().at(block_index);
  block.basis = Matrix(0, block.basis.columns());
  const Matrix block_directions = working.split_directions(rows.model, directions)[block_index];
  const std::size_t row_count = rows.model.get_row_count();
  const std::size_t chunk_count = std::min(row_count / min_chunk_rows + 1, max_chunk_count);
  CumulantSums total = make_zero_cumulants(working, directions);
  std::vector<CumulantSums> chunks(chunk_count, total);
  parallel_for(chunk_count, rows.model.get_execution(), [&](std::size_t chunk) {
    const std::size_t end = row_count * (chunk + 1) / chunk_count;
    for (std::size_t first = row_count * chunk / chunk_count; first < end; first += tile_rows) {
      const RowRange range{first, std::min(tile_rows, end - first)};
      add_tile_cumulants(rows, range,
                         working.load_tile(rows, block, block_directions, range, false),
                         chunks[chunk]);
    }
  });
  const Fields totals = list_fields(total);
  for (CumulantSums& chunk : chunks) {
    const Fields fields = list_fields(chunk);
    for (std::size_t i = 0; i < fields.size(); ++i) arrays::add_multiple(1, fields[i], totals[i]);
  }
  return total;
}

WorkingMoments request_working_moments(const PartitionSum& sum, const IndexScores& layout) {
  WorkingMoments moments = make_zero_moments(layout);
  unpack_fields(sum({}), list_fields(moments));
  return moments;
}

AdjustedRowSums request_adjusted_rows(const PartitionSum& sum, const IndexScores& layout,
                                      const WorkingModel& working, ContrastDirections contrasts,
                                      Vector imputed_variances) {
  Vector header{working.get_observation_count(), static_cast<double>(contrasts.directions.rows()),
                no_block};
  WorkingMoments moments = working.get_moments();
  AdjustedRowSums sums{make_zero_arrow(layout.model),
                       SatterthwaiteSums(choose_row_settings(working, contrasts)),
                       Vector(working.get_level_count()), sum_imputed_variances(working, {}, {})};
  unpack_fields(sum(pack_fields(
                    list_request_fields(header, moments, contrasts.directions, imputed_variances))),
                list_fields(sums));
  return sums;
}

CumulantSums request_cumulants(const PartitionSum& sum, const WorkingModel& working,
                               Matrix directions, std::size_t block_index) {
  Vector header{working.get_observation_count(), static_cast<double>(directions.rows()),
                static_cast<double>(block_index)};
  WorkingMoments moments = working.get_moments();
  Vector imputed_variances(working.get_blocks().size());
  CumulantSums sums = make_zero_cumulants(working, directions);
  unpack_fields(
      sum(pack_fields(list_request_fields(header, moments, directions, imputed_variances))),
      list_fields(sums));
  return sums;
}

Vector reply_to_score_request(const IndexScores& rows, ConstSpan request) {
  if (request.size() < header_size) {
    WorkingMoments moments = sum_working_moments(rows);
    return pack_fields(list_fields(moments));
  }
  Vector header(header_size);
  WorkingMoments moments = make_zero_moments(rows);
  ContrastDirections contrasts{
      Matrix(static_cast<std::size_t>(request[contrast_count]), rows.model.size())};
  Vector imputed_variances(
      std::ranges::count_if(rows.scores, [](const Vector& scores) { return !scores.empty(); }));
  unpack_fields(request,
                list_request_fields(header, moments, contrasts.directions, imputed_variances));
  const WorkingModel working(rows, std::move(moments), header[observation_count]);
  if (header[cumulant_block] != no_block) {
    CumulantSums sums = sum_cumulants(rows, working, contrasts.directions,
                                      static_cast<std::size_t>(header[cumulant_block]));
    return pack_fields(list_fields(sums));
  }
  AdjustedRowSums sums = sum_adjusted_rows(rows, working, contrasts, imputed_variances);
  return pack_fields(list_fields(sums));
}

}  // namespace skewfit
