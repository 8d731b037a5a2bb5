// Waypost for C#. Copy this one file into a Unity or Godot project, with the library. `waypost.h` describes each call.
// Ticks, orders, routes and sight make no garbage: the arrays are yours, and names are made into strings once.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Waypost {
  /// <summary>
  /// A vector in the level's own axes, which converts to and from the engine's. Unity is left-handed, so its X is
  /// mirrored, as its importers and exporters do for OBJ and glTF.
  /// </summary>
  public struct Vec {
    public double X, Y, Z;

    public Vec(double x, double y, double z) {
      X = x;
      Y = y;
      Z = z;
    }

#if UNITY_5_3_OR_NEWER
    internal static readonly bool IsMirrored = true, HasClockwiseFaces = true;
    public static implicit operator Vec(UnityEngine.Vector3 v) => new Vec(-v.x, v.y, v.z);
    public static implicit operator UnityEngine.Vector3(Vec v) =>
        new UnityEngine.Vector3((float)-v.X, (float)v.Y, (float)v.Z);
#elif GODOT
    internal static readonly bool IsMirrored = false, HasClockwiseFaces = true;
    public static implicit operator Vec(Godot.Vector3 v) => new Vec(v.X, v.Y, v.Z);
    public static implicit operator Godot.Vector3(Vec v) => new Godot.Vector3((float)v.X, (float)v.Y, (float)v.Z);
#else
    internal static readonly bool IsMirrored = false, HasClockwiseFaces = false;
#endif

    /// <summary>As JSON, for <see cref="World.Call"/>, whatever the player's language.</summary>
    public override string ToString() => FormattableString.Invariant($"[{X:R}, {Y:R}, {Z:R}]");
  }

  [Flags]
  public enum BodyFlags : uint { HasVelocity = 1, HasFacing = 2, Grounded = 4, Airborne = 8, Crouched = 16, Upright = 32 }

  [Flags]
  public enum IntentFlags : uint { Jump = 1, Crouch = 2, Rise = 4, Warp = 8 }

  public enum Status { Idle, Moving, Arrived, NoRoute, Stuck, Died, Cancelled }

  public struct Body {
    public ulong Id;
    public Vec Pos, Velocity, Facing;
    public BodyFlags Flags;
  }

  /// <summary>Link and Uses are names, which <see cref="World.NameOf"/> reads.</summary>
  public struct Intent {
    public ulong Id;
    public Vec Velocity, Facing, Pos;
    public double Rise;
    public IntPtr Link, Uses;
    public Status Status;
    public IntentFlags Flags;
  }

  /// <summary>Name comes from <see cref="World.FixtureName"/>. Angles are the level's, so make them with new Vec.</summary>
  public struct Fixture {
    public IntPtr Name;
    public Vec Origin, Angles;
    public uint Broken;
  }

  public struct RoutePoint {
    public Vec Pos;
    public IntPtr Link;
  }

  public sealed class WaypostException : Exception {
    public WaypostException(string message) : base(message) {}
  }

  public sealed class World : IDisposable {
    /// <summary>Takes each notification as JSON, after a tick. A script's errors come this way.</summary>
    public event Action<string> Notified;

    readonly IntPtr handle;
    readonly Dictionary<long, string> names = new Dictionary<long, string>();
    readonly List<IntPtr> fixtureNames = new List<IntPtr>();

    public World(string level, string optionsJson = null) =>
        handle = Checked(waypost_open(level, optionsJson, out var error), error);

    /// <summary>A level from a mesh in world space, with its triangles wound as the engine has them.</summary>
    public World(string name, Vec[] vertices, int[] indices, string optionsJson = null) {
      var numbers = new float[3 * vertices.Length];
      for (int i = 0; i < vertices.Length; i++) {
        numbers[3 * i] = (float)vertices[i].X;
        numbers[3 * i + 1] = (float)vertices[i].Y;
        numbers[3 * i + 2] = (float)vertices[i].Z;
      }
      var corners = (int[])indices.Clone();
      for (int i = 0; Vec.HasClockwiseFaces && i + 2 < corners.Length; i += 3) Array.Reverse(corners, i, 3);
      handle = Checked(
          waypost_open_triangles(name, numbers, vertices.Length, corners, corners.Length / 3, optionsJson, out var error),
          error);
    }

    public void Dispose() {
      waypost_close(handle);
      fixtureNames.ForEach(Marshal.FreeCoTaskMem);
      fixtureNames.Clear();
    }

    /// <summary>Any method of the protocol. Gives {"result": …} or {"error": …}, with positions in the level's axes.</summary>
    public string Call(string method, string paramsJson = null) => Take(waypost_call(handle, method, paramsJson));

    public ulong AddBot(Vec pos, string optionsJson = null) =>
        Checked(waypost_add_bot(handle, pos, optionsJson, out var error), error);

    public void HeadFor(ulong bot, Vec goal, string optionsJson = null) =>
        Checked(waypost_head_for(handle, bot, goal, optionsJson, out var error), error);

    public ulong AddObstruction(Vec pos, string optionsJson) =>
        Checked(waypost_add_obstruction(handle, pos, optionsJson, out var error), error);

    /// <summary>The angle is the engine's own rotation about Y, in degrees.</summary>
    public void MoveObstruction(ulong id, Vec pos, double angle = 0) =>
        Checked(waypost_move_obstruction(handle, id, pos, Vec.IsMirrored ? -angle : angle, out var error), error);

    /// <summary>Gives how many intents there are, in order of id. The array is replaced if it is too short.</summary>
    public int Tick(double seconds, Body[] bodies, int bodyCount, ref Intent[] intents, Fixture[] fixtures = null) {
      if (bodyCount > bodies.Length) throw new ArgumentOutOfRangeException(nameof(bodyCount));
      int count = waypost_tick(handle, seconds, bodies, bodyCount, fixtures, fixtures?.Length ?? 0, intents,
                               intents.Length, out var error);
      if (Checked(count, error) > intents.Length) {
        intents = new Intent[2 * count];
        Checked(waypost_last_intents(handle, intents, intents.Length, out error), error);
      }
      for (string line; (line = Take(waypost_next_notification(handle, IntPtr.Zero))) != null;) Notified?.Invoke(line);
      return count;
    }

    /// <summary>Gives how many points there are, or 0 if there is no route. The array is replaced if it is too short.</summary>
    public int Route(Vec from, Vec to, ref RoutePoint[] points, string optionsJson = null) {
      int count = waypost_route(handle, from, to, optionsJson, points, points.Length, out var error);
      if (count < 0) throw new WaypostException(Take(error));
      waypost_free(error);
      if (count <= points.Length) return count;
      points = new RoutePoint[2 * count];
      return Route(from, to, ref points, optionsJson);
    }

    public bool Sees(Vec from, Vec to) =>
        Checked(waypost_sees(handle, ref from, ref to, out var visible, 1, out var error), error) != 0 && visible != 0;

    public string NameOf(IntPtr name) {
      if (!names.TryGetValue((long)name, out var text)) names[(long)name] = text = Marshal.PtrToStringUTF8(name);
      return text;
    }

    /// <summary>Call this once for each mover that the game reports.</summary>
    public IntPtr FixtureName(string name) {
      fixtureNames.Add(Marshal.StringToCoTaskMemUTF8(name));
      return fixtureNames[fixtureNames.Count - 1];
    }

    static T Checked<T>(T result, IntPtr error) => error == IntPtr.Zero ? result : throw new WaypostException(Take(error));

    static string Take(IntPtr text) {
      if (text == IntPtr.Zero) return null;
      string copy = Marshal.PtrToStringUTF8(text);
      waypost_free(text);
      return copy;
    }

    // C's `bool` is a byte. By default, strings would be passed in Windows' own code page.
    const string Library = "waypost";
    const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

    [DllImport(Library)]
    static extern IntPtr waypost_open([MarshalAs(Utf8)] string level, [MarshalAs(Utf8)] string options, out IntPtr error);
    [DllImport(Library)]
    static extern IntPtr waypost_open_triangles([MarshalAs(Utf8)] string name, float[] vertices, int vertexCount,
                                                int[] indices, int triangleCount, [MarshalAs(Utf8)] string options,
                                                out IntPtr error);
    [DllImport(Library)]
    static extern void waypost_close(IntPtr world);
    [DllImport(Library)]
    static extern IntPtr waypost_call(IntPtr world, [MarshalAs(Utf8)] string method, [MarshalAs(Utf8)] string json);
    [DllImport(Library)]
    static extern void waypost_free(IntPtr text);
    [DllImport(Library)]
    static extern IntPtr waypost_next_notification(IntPtr world, IntPtr error);
    [DllImport(Library)]
    static extern ulong waypost_add_bot(IntPtr world, Vec pos, [MarshalAs(Utf8)] string options, out IntPtr error);
    [DllImport(Library)]
    static extern byte waypost_head_for(IntPtr world, ulong bot, Vec goal, [MarshalAs(Utf8)] string options,
                                        out IntPtr error);
    [DllImport(Library)]
    static extern ulong waypost_add_obstruction(IntPtr world, Vec pos, [MarshalAs(Utf8)] string options, out IntPtr error);
    [DllImport(Library)]
    static extern byte waypost_move_obstruction(IntPtr world, ulong id, Vec pos, double angle, out IntPtr error);
    [DllImport(Library)]
    static extern int waypost_tick(IntPtr world, double seconds, Body[] bodies, int bodyCount, Fixture[] fixtures,
                                   int fixtureCount, [Out] Intent[] intents, int capacity, out IntPtr error);
    [DllImport(Library)]
    static extern int waypost_last_intents(IntPtr world, [Out] Intent[] intents, int capacity, out IntPtr error);
    [DllImport(Library)]
    static extern int waypost_route(IntPtr world, Vec from, Vec to, [MarshalAs(Utf8)] string options,
                                    [Out] RoutePoint[] points, int capacity, out IntPtr error);
    [DllImport(Library)]
    static extern byte waypost_sees(IntPtr world, ref Vec from, ref Vec to, out byte visible, int count, out IntPtr error);
  }
}
