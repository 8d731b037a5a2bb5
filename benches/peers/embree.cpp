// Embree, driven by rays.rs.
//
// Reads a mesh and segments. Then, for each line that it reads, it casts them all, one at a time, and
// prints how many are hidden.

#include <embree3/rtcore.h>

#include <algorithm>
#include <string>

#include "native.h"

namespace {

RTCScene sceneOf(const Mesh& mesh) {
  RTCDevice device = rtcNewDevice("threads=1");
  require(device != nullptr, "no device");
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  void* corners = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, mesh.cornerCount());
  void* indices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, mesh.triangleCount());
  std::copy(mesh.corners.begin(), mesh.corners.end(), static_cast<float*>(corners));
  std::copy(mesh.indices.begin(), mesh.indices.end(), static_cast<int*>(indices));
  rtcCommitGeometry(geometry);
  RTCScene scene = rtcNewScene(device);
  rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
  rtcAttachGeometry(scene, geometry);
  rtcCommitScene(scene);
  return scene;
}

bool hides(RTCScene scene, const float* from, const float* to) {
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  RTCRay ray{from[0], from[1], from[2], 0, to[0] - from[0], to[1] - from[1], to[2] - from[2], 0, 1, ~0u, 0, 0};
  rtcOccluded1(scene, &context, &ray);
  return ray.tfar < 0;
}

}  // namespace

void serve() {
  RTCScene scene = sceneOf(Mesh());
  const std::vector<float> ends = readNumbers();
  for (std::string word; std::cin >> word;) {
    int hidden = 0;
    for (size_t at = 0; at < ends.size(); at += 6) hidden += hides(scene, &ends[at], &ends[at + 3]);
    std::cout << hidden << std::endl;
  }
}
