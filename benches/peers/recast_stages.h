// The first stages of Recast's build, which a whole mesh and a tile share.
#pragma once

#include <Recast.h>

#include <cmath>
#include <memory>

#include "native.h"

struct Body {
  float cell, width, height, step, slope;
  // Recast's manual advises cells that are half as high as they are wide.
  float cellHeight() const { return cell / 2; }
  int heightInCells() const { return static_cast<int>(std::ceil(height / cellHeight())); }
  int stepInCells() const { return static_cast<int>(step / cellHeight()); }
  int radiusInCells() const { return static_cast<int>(std::ceil(width / 2 / cell)); }
  // A length of Recast's demo, whose body is 0.6 wide in its metres.
  float scaled(float metres) const { return metres * width / 0.6f; }
};

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

inline rcContext context(false);

// `corners` are three to a triangle.
inline Owned<rcCompactHeightfield> eroded(const std::vector<float>& corners, const Body& body, const float* low,
                                          const float* high) {
  int across = 0, along = 0;
  rcCalcGridSize(low, high, body.cell, &across, &along);
  const int height = body.heightInCells(), step = body.stepInCells();
  const int count = static_cast<int>(corners.size() / 9);
  std::vector<int> indices(3 * count);
  std::iota(indices.begin(), indices.end(), 0);

  rcHeightfield solid;
  require(rcCreateHeightfield(&context, solid, across, along, low, high, body.cell, body.cellHeight()), "no field");
  std::vector<unsigned char> areas(count, 0);
  rcMarkWalkableTriangles(&context, body.slope, corners.data(), 3 * count, indices.data(), count, areas.data());
  rcRasterizeTriangles(&context, corners.data(), areas.data(), count, solid, step);
  rcFilterLowHangingWalkableObstacles(&context, step, solid);
  rcFilterLedgeSpans(&context, height, step, solid);
  rcFilterWalkableLowHeightSpans(&context, height, solid);

  Owned<rcCompactHeightfield> open(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
  require(rcBuildCompactHeightfield(&context, height, step, solid, *open), "no compact field");
  require(rcErodeWalkableArea(&context, body.radiusInCells(), *open), "no erosion");
  return open;
}
