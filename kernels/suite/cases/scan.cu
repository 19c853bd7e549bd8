#include <algorithm>
#include <numeric>

#include "device/scan.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

void run_scan_tree(int tiles, int blocks) {
  std::vector<int> values = Random().integers(tiles * kScanTile, 1000);
  const DeviceArray in(values);
  const DeviceArray<int> out(values.size());
  measure([&] { scan_tree<<<blocks, kScanTile / 2>>>(in.data(), out.data(), tiles); });

  for (auto tile = values.begin(); tile != values.end(); tile += kScanTile) {
    std::exclusive_scan(tile, tile + kScanTile, tile, 0);
  }
  expect_equal(out.to_host(), values);
}

void run_scan_shuffle(int rows, int columns) {
  std::vector<int> values = Random().integers(rows * columns, 1000);
  const DeviceArray in(values);
  const DeviceArray<int> out(values.size());
  measure([&] {
    scan_shuffle<<<blocks_for(rows * kWarpSize, 128), 128>>>(in.data(), out.data(), rows, columns);
  });

  for (auto row = values.begin(); row != values.end(); row += columns) {
    std::inclusive_scan(row, row + columns, row);
  }
  expect_equal(out.to_host(), values);
}

void run_sort_bitonic() {
  constexpr int kTiles = 8;
  std::vector<int> values = Random().integers(kTiles * kSortTile, kMebi);
  const DeviceArray keys(values);
  measure([&] { sort_bitonic<<<kTiles, 1024>>>(keys.data()); });

  for (auto tile = values.begin(); tile != values.end(); tile += kSortTile) {
    std::sort(tile, tile + kSortTile);
  }
  expect_equal(keys.to_host(), values);
}

}  // namespace

std::vector<Case> scan_cases() {
  return {
      {"scan_tree", [] { run_scan_tree(288, 24); }},
      {"scan_shuffle", [] { run_scan_shuffle(1024, 1280); }},
      {"sort_bitonic", run_sort_bitonic},
      full_size("scan_tree_full", [] { run_scan_tree(2048, 2048); }),
      full_size("scan_shuffle_full", [] { run_scan_shuffle(32768, 384); }),
  };
}

}  // namespace suite
