// Detour's tile cache, with the tile size of Recast's demo. Its layers are stored as they are, which is the quickest.
#pragma once

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourTileCache.h>
#include <DetourTileCacheBuilder.h>

#include <algorithm>
#include <cstring>

#include "recast_stages.h"

class TileCache : dtTileCacheCompressor, dtTileCacheMeshProcess {
 public:
  dtNavMesh navMesh;

  TileCache(const Mesh& mesh, const Body& body) {
    float high[3];
    dtTileCacheParams params{};
    rcCalcBounds(mesh.corners.data(), mesh.cornerCount(), params.orig, high);
    const float side = TILE_CELLS * body.cell;
    const int across = static_cast<int>((high[0] - params.orig[0]) / side) + 1;
    const int along = static_cast<int>((high[2] - params.orig[2]) / side) + 1;
    params.cs = body.cell;
    params.ch = body.cellHeight();
    params.width = params.height = TILE_CELLS;
    params.walkableHeight = body.height;
    params.walkableRadius = body.width / 2;
    params.walkableClimb = body.step;
    params.maxSimplificationError = 1.3f;
    params.maxTiles = MOST_LAYERS;
    params.maxObstacles = 16;
    require(dtStatusSucceed(cache.init(&params, &allocator, this, this)), "no tile cache");
    const dtNavMeshParams meshParams{{params.orig[0], params.orig[1], params.orig[2]}, side, side, MOST_LAYERS, 256};
    require(dtStatusSucceed(navMesh.init(&meshParams)), "no tiled mesh");

    const int border = body.radiusInCells() + 3;
    for (int z = 0; z < along; ++z) {
      for (int x = 0; x < across; ++x) {
        const float margin = border * body.cell;
        const float low[3] = {params.orig[0] + x * side - margin, params.orig[1], params.orig[2] + z * side - margin};
        const float top[3] = {low[0] + side + 2 * margin, high[1], low[2] + side + 2 * margin};
        addLayers(*eroded(trianglesIn(mesh, low, top), body, low, top), border, body, x, z);
        cache.buildNavMeshTilesAt(x, z, &navMesh);
      }
    }
  }

  dtObstacleRef add(const float* low, const float* high) {
    dtObstacleRef obstacle = 0;
    require(dtStatusSucceed(cache.addBoxObstacle(low, high, &obstacle)), "no obstacle");
    update();
    return obstacle;
  }

  void remove(dtObstacleRef obstacle) {
    cache.removeObstacle(obstacle);
    update();
  }

 private:
  static constexpr int TILE_CELLS = 48;
  static constexpr int MOST_LAYERS = 1 << 14;
  dtTileCacheAlloc allocator;
  dtTileCache cache;

  static std::vector<float> trianglesIn(const Mesh& mesh, const float* low, const float* high) {
    std::vector<float> near;
    for (const float* at = mesh.corners.data(); at < mesh.corners.data() + mesh.corners.size(); at += 9) {
      const auto overlaps = [&](int axis) {
        const auto [least, most] = std::minmax({at[axis], at[3 + axis], at[6 + axis]});
        return least <= high[axis] && most >= low[axis];
      };
      if (overlaps(0) && overlaps(2)) near.insert(near.end(), at, at + 9);
    }
    return near;
  }

  void addLayers(rcCompactHeightfield& open, int border, const Body& body, int x, int z) {
    Owned<rcHeightfieldLayerSet> set(rcAllocHeightfieldLayerSet(), rcFreeHeightfieldLayerSet);
    require(rcBuildHeightfieldLayers(&context, open, border, body.heightInCells(), *set), "no layers");
    for (int index = 0; index < set->nlayers; ++index) {
      const rcHeightfieldLayer& layer = set->layers[index];
      dtTileCacheLayerHeader header{};
      header.magic = DT_TILECACHE_MAGIC;
      header.version = DT_TILECACHE_VERSION;
      header.tx = x;
      header.ty = z;
      header.tlayer = index;
      std::copy_n(layer.bmin, 3, header.bmin);
      std::copy_n(layer.bmax, 3, header.bmax);
      header.hmin = layer.hmin;
      header.hmax = layer.hmax;
      header.width = layer.width;
      header.height = layer.height;
      header.minx = layer.minx;
      header.maxx = layer.maxx;
      header.miny = layer.miny;
      header.maxy = layer.maxy;
      unsigned char* data = nullptr;
      int size = 0;
      dtBuildTileCacheLayer(this, &header, layer.heights, layer.areas, layer.cons, &data, &size);
      require(dtStatusSucceed(cache.addTile(data, size, DT_COMPRESSEDTILE_FREE_DATA, nullptr)), "no tile");
    }
  }

  void update() {
    for (bool isDone = false; !isDone;) cache.update(0, &navMesh, &isDone);
  }

  int maxCompressedSize(const int size) override { return size; }

  dtStatus compress(const unsigned char* from, const int size, unsigned char* to, const int, int* written) override {
    std::memcpy(to, from, *written = size);
    return DT_SUCCESS;
  }

  dtStatus decompress(const unsigned char* from, const int size, unsigned char* to, const int room, int* written) override {
    return compress(from, size, to, room, written);
  }

  void process(dtNavMeshCreateParams* params, unsigned char*, unsigned short* flags) override {
    std::fill_n(flags, params->polyCount, 1);
  }
};
