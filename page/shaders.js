// Four programs: surfaces, lines of any width, dots and bots. All but surfaces are instanced.

const HEADER = `#version 300 es
precision highp float;
uniform mat4 matrix, model;
uniform vec3 eye;
uniform vec2 pixel, heights;
uniform vec4 color;
uniform float slice, size, near, width, shape, depthBias, fog;
vec3 toWorld(vec3 pos) {
  return (model * vec4(pos, 1.0)).xyz;
}
vec4 toClipSpace(vec3 pos) {
  // Moving the vertex towards the eye keeps marks on a floor from z-fighting with the floor.
  vec3 offset = pos - eye;
  return matrix * vec4(offset * (1.0 - min(0.3, depthBias * (size / max(length(offset), near) + 0.004))), 1.0);
}
`;

const FRAGMENT = `${HEADER}
in vec3 position;
out vec4 fragColor;
vec3 normal() {
  return normalize(cross(dFdx(position), dFdy(position)));
}
float light(vec3 facing) {
  return 0.5 + 0.35 * max(facing.z, -0.3) + 0.2 * dot(facing, vec3(0.8, -0.45, 0.4));
}
`;

/** @type {Record<string, [string, string]>} */
export const SOURCES = {
  surface: [
    `${HEADER}
    layout(location = 0) in vec3 pos;
    out vec3 position;
    void main() {
      position = toWorld(pos);
      gl_Position = toClipSpace(position);
    }`,
    `${FRAGMENT}
    void main() {
      vec3 facing = normal(), tile = position / (2.0 * size) + 0.37, blur = fwidth(tile) + 1e-6;
      if (position.z > slice) discard;
      fragColor = color;
      if (shape == 0.0) return;
      if (shape == 2.0) {
        // A lid is hatched, as a cut solid is in a drawing.
        fragColor.rgb *= mod(gl_FragCoord.x + gl_FragCoord.y, 9.0) < 2.0 ? 1.3 : 0.8;
        return;
      }
      // Faint tiles give a sense of size and speed, and higher floors are lighter and warmer.
      vec3 seams = (1.0 - smoothstep(vec3(0.0), blur, 0.5 - abs(fract(tile) - 0.5))) * (1.0 - smoothstep(0.03, 0.2, blur));
      seams *= step(abs(facing), vec3(0.9));
      float height = clamp((position.z - heights.x) / max(heights.y - heights.x, size), 0.0, 1.0);
      vec3 tone = mix(vec3(0.6, 0.68, 0.8), vec3(1.12, 1.06, 0.98), height);
      fragColor.rgb *= tone * light(facing) * (1.0 - 0.16 * max(seams.x, max(seams.y, seams.z)));
      fragColor.rgb *= mix(0.45, 1.15, exp(-fog * distance(position, eye)));
    }`,
  ],
  line: [
    `${HEADER}
    layout(location = 0) in vec3 from;
    layout(location = 1) in vec3 to;
    out vec3 position;
    void main() {
      vec4 a = toClipSpace(toWorld(from)), b = toClipSpace(toWorld(to));
      float end = float(gl_VertexID / 2), side = float(gl_VertexID % 2) - 0.5, edge = 1.01 * near;
      vec2 shares = vec2(a.w < edge ? (edge - a.w) / (b.w - a.w) : 0.0, b.w < edge ? (edge - a.w) / (b.w - a.w) : 1.0);
      vec4 first = mix(a, b, shares.x), last = mix(a, b, shares.y);
      vec2 along = normalize((last.xy / last.w - first.xy / first.w) / pixel + 1e-6);
      // For an arrow, only the head is drawn.
      float share = shape == 1.0 ? shares.y : mix(shares.x, shares.y, end);
      vec2 corner = shape == 1.0 ? vec2(1.3 * (end - 1.0), side * (1.0 - end)) : vec2(0.0, side);
      position = mix(from, to, share);
      gl_Position = mix(a, b, share);
      gl_Position.xy += (along * corner.x + vec2(-along.y, along.x) * corner.y) * width * pixel * gl_Position.w;
      if (max(a.w, b.w) < edge || shape == 1.0 && b.w < edge) gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
    }`,
    `${FRAGMENT}
    void main() {
      if (position.z > slice) discard;
      fragColor = color;
    }`,
  ],
  dot: [
    `${HEADER}
    layout(location = 0) in vec3 pos;
    out vec3 position;
    void main() {
      vec2 corner = vec2(gl_VertexID % 2, gl_VertexID / 2) * 2.0 - 1.0;
      position = vec3(corner, pos.z);
      gl_Position = toClipSpace(toWorld(pos));
      float growth = clamp(sqrt(60.0 * size / max(gl_Position.w, near)), 0.6, 2.2);
      gl_Position.xy += corner * 0.5 * width * growth * pixel * gl_Position.w;
    }`,
    `${FRAGMENT}
    void main() {
      vec2 at = abs(position.xy);
      float square = max(at.x, at.y);
      float reach = float[](length(at), square * 1.1, at.x + at.y, max(square, 2.2 * abs(at.x - at.y)),
        max(-position.y * 1.3, 1.7 * at.x + position.y))[int(shape)];
      if (position.z > slice || reach > 1.0) discard;
      fragColor = vec4(mix(color.rgb, vec3(0.08, 0.09, 0.12), smoothstep(0.62, 0.8, reach)), color.a);
    }`,
  ],
  bot: [
    `${HEADER}
    layout(location = 0) in vec3 pos;
    layout(location = 1) in vec2 dimensions;
    layout(location = 2) in vec4 colorAndYaw;
    out vec3 position;
    flat out vec3 tint;
    // One strip makes the sides of a five-sided prism, and then its top. The first corner is the bot's front.
    const float CORNERS[16] = float[](0., 0., 1., 1., 2., 2., 3., 3., 4., 4., 0., 0., 4., 1., 3., 2.);
    void main() {
      int vertex = gl_VertexID;
      float corner = CORNERS[vertex], angle = 6.2832 * (colorAndYaw.a * 255.0 / 256.0 + corner / 5.0);
      // From far off a bot is drawn larger than it is, so that it can be seen.
      float least = 0.005 * distance(pos, eye), height = max(dimensions.y * width, least);
      float radius = max(dimensions.x * width, least) * (corner == 0.0 ? 1.35 : 1.0);
      position = pos + vec3(cos(angle) * radius, sin(angle) * radius, vertex > 10 || vertex % 2 == 1 ? height : 0.0);
      tint = colorAndYaw.rgb;
      gl_Position = pos.z > slice || float(gl_InstanceID) == shape ? vec4(0.0, 0.0, 2.0, 1.0) : toClipSpace(position);
    }`,
    `${FRAGMENT}
    flat in vec3 tint;
    void main() {
      fragColor = vec4(tint * (0.1 + light(normal())), 1.0);
    }`,
  ],
};
