// `Waypost.cs` as Unity and as Godot compile it, each with a stand-in for its vector.

using System;
using System.Globalization;
using System.Linq;
using Waypost;
#if GODOT
using Godot;

namespace Godot {
  public struct Vector3 {
    public float X, Y, Z;
    public Vector3(float x, float y, float z) { X = x; Y = y; Z = z; }
    internal float x => X;
    internal float z => Z;
  }
}
#else
using UnityEngine;

namespace UnityEngine {
  public struct Vector3 {
    public float x, y, z;
    public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
  }
}
#endif

static class Engines {
#if GODOT
  // Where the engine's importer puts the file's X. Godot's faces go clockwise in right-handed axes.
  const float East = 1;
  static readonly int[] Faces = { 4, 6, 5, 4, 7, 6, 0, 1, 2, 0, 2, 3, 0, 5, 1, 0, 4, 5,
                                  1, 6, 2, 1, 5, 6, 2, 7, 3, 2, 6, 7, 3, 4, 0, 3, 7, 4 };
#else
  const float East = -1;
  static readonly int[] Faces = { 4, 5, 6, 4, 6, 7, 0, 2, 1, 0, 3, 2, 0, 1, 5, 0, 5, 4,
                                  1, 2, 6, 1, 6, 5, 2, 3, 7, 2, 7, 6, 3, 0, 4, 3, 4, 7 };
#endif

  static void Check(bool holds, string what) {
    if (!holds) throw new Exception(what);
  }

  static Vec[] Box(float low, float high, float bottom, float top) =>
      new[] { bottom, top }
          .SelectMany(y => new Vec[] { new Vector3(low, y, low), new Vector3(low, y, high), new Vector3(high, y, high),
                                       new Vector3(high, y, low) })
          .ToArray();

  static void OnTriangles() {
    var vertices = Box(0, 30, -1, 0).Concat(Box(20, 28, -0.5f, 4)).ToArray();
    using (var world = new World("cour é", vertices, Faces.Concat(Faces.Select(index => index + 8)).ToArray())) {
      var points = new RoutePoint[0];
      Check(world.Route(new Vector3(23, 0, 23), new Vector3(25, 0, 25), ref points) == 0, "a solid has no floor inside");
      // In both engines, a turn of 45 degrees about Y takes X towards negative Z.
      var fence = world.AddObstruction(new Vector3(2, 0, 2), @"{""width"": 12, ""depth"": 0.2, ""blocks_sight"": true}");
      world.MoveObstruction(fence, new Vector3(10, 0, 10), 45);
      Check(!world.Sees(new Vector3(12, 0, 6), new Vector3(14, 0, 8)), "the fence is turned the engine's way");
      Check(world.Sees(new Vector3(14, 0, 12), new Vector3(12, 0, 14)), "and not the other");
      int count = world.Route(new Vector3(8, 0, 8), new Vector3(12, 0, 12), ref points);
      Check(count > 2 && ((Vector3)points[count - 1].Pos).x == 12 && world.NameOf(points[0].Link) == "walk", "route");
    }
  }

  static void OnAFile() {
    using (var world = new World("maps/dépôt.gltf")) {
      string heard = "";
      world.Notified += line => heard += line;
      Vector3 pos = new Vector3(9 * East, 0, 23), goal = new Vector3(30.5f * East, 0, 23);
      var bodies = new[] { new Body { Id = world.AddBot(pos), Pos = pos } };
      var intents = new Intent[0];
      var points = new RoutePoint[64];
      var fixtures = new[] { new Fixture { Name = world.FixtureName("porte é") } };
      world.Call("call", $@"{{""name"": ""print"", ""args"": [""été"", {(Vec)goal}]}}");
      long before = 0;
      for (int frame = 0; frame < 1000; frame++) {
        if (frame == 10) before = GC.GetAllocatedBytesForCurrentThread();
        bodies[0].Pos = pos;
        world.HeadFor(bodies[0].Id, goal, @"{""via"": ""navmesh""}");
        world.Tick(0.02, bodies, 1, ref intents, fixtures);
        world.Route(pos, goal, ref points);
        world.Sees(pos, goal);
        world.NameOf(points[0].Link);
        Vector3 velocity = intents[0].Velocity;
        pos = new Vector3(pos.x + velocity.x * 0.02f, 0, pos.z + velocity.z * 0.02f);
      }
      long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
      Check(garbage == 0 && before > 0, $"{garbage} bytes of garbage");
      Check(intents[0].Status == Status.Arrived && Math.Abs(pos.x - goal.x) < 0.2, $"{intents[0].Status} at {pos.x}");
      Check(heard.Contains("été"), heard);
      try {
        world.HeadFor(99, goal);
      } catch (WaypostException error) {
        Console.WriteLine(error.Message);
      }
    }
  }

  static void Main() {
    CultureInfo.CurrentCulture = new CultureInfo("de-DE");
    OnTriangles();
    OnAFile();
  }
}
