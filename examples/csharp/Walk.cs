// A bot crosses the demo's level, in a loop like Unity's FixedUpdate. From the project's folder:
//   cargo build --release && mcs -out:target/walk.exe examples/csharp/*.cs
//   LD_LIBRARY_PATH=target/release mono target/walk.exe

using System;
using Waypost;

static class Walk {
  const double Step = 0.02;

  static void Main() {
    using (var world = new World("maps/depot.gltf", @"{""waypoints"": ""waypoints/depot.toml"", ""frozen"": true}")) {
      world.Notified += Console.WriteLine;
      Vec start = new Vec(9, 0, 23), goal = new Vec(30, 0, 23);
      var bodies = new[] { new Body { Id = world.AddBot(start), Pos = start } };
      var intents = new Intent[1];
      world.HeadFor(bodies[0].Id, goal);
      do {
        world.Tick(Step, bodies, bodies.Length, ref intents);
        bodies[0].Pos.X += intents[0].Velocity.X * Step;
        bodies[0].Pos.Z += intents[0].Velocity.Z * Step;
      } while (intents[0].Status == Status.Moving);
      Console.WriteLine($"{intents[0].Status} at {bodies[0].Pos}");
      Console.WriteLine(world.Call("call", $@"{{""name"": ""level.can_walk"", ""args"": [{start}, {goal}]}}"));
    }
  }
}
