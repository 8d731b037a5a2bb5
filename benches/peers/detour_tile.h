// A Detour mesh of one tile.
#pragma once

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>

#include "native.h"

inline void loadTile(dtNavMesh& mesh, dtNavMeshCreateParams& params) {
  unsigned char* data = nullptr;
  int size = 0;
  require(dtCreateNavMeshData(&params, &data, &size), "no mesh data");
  require(dtStatusSucceed(mesh.init(data, size, DT_TILE_FREE_DATA)), "no mesh");
}
