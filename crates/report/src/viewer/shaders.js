// The programs of the WebGL painter. Colours leave them multiplied by their opacity.

const PLACES_PER_ROW = 512;

const COMMON_GLSL = `#version 300 es
precision highp float;
precision highp int;
uniform mat3 toEye;
uniform vec3 eye;
uniform vec4 plane;
// The focal length over the half width and the half height; the near limit; the target's distance.
uniform vec4 lens;
// The width and height in the screen's pixels, and the size of a CSS pixel.
uniform vec3 screen;
uniform vec3 colour;
uniform float opacity;
vec4 project(vec3 seen) { return vec4(lens.xy * seen.xy, -seen.z - 2.0 * lens.z, -seen.z); }
`;

const COPY_GLSL = `
uniform highp sampler2D places;
layout(location = 2) in uint copy;
mat3x4 place() {
  ivec2 at = ivec2(3u * (copy % ${PLACES_PER_ROW}u), copy / ${PLACES_PER_ROW}u);
  return mat3x4(texelFetch(places, at, 0), texelFetch(places, at + ivec2(1, 0), 0), texelFetch(places, at + ivec2(2, 0), 0));
}`;

const SHADE_GLSL = `
out vec4 pixel;
uniform float glow;
vec4 shade(vec3 normal, vec3 seen) {
  vec3 toViewer = -normalize(seen), light = normalize(vec3(-0.35, 0.6, 0.72));
  if (dot(normal, toViewer) < 0.0) normal = -normal;
  float rim = pow(1.0 - min(dot(normal, toViewer), 1.0), 3.0), lit = max(dot(normal, light), 0.0);
  float gleam = pow(max(dot(normal, normalize(light + toViewer)), 0.0), 40.0);
  // What lies behind the target is dimmer, which tells near from far.
  float haze = clamp(pow(lens.w / -seen.z, 1.5), 0.45, 1.1);
  vec3 solid = (colour * (0.2 + 0.46 * lit) + 0.12 * gleam) * haze;
  vec3 glass = colour * (0.5 + 0.45 * lit + 0.3 * rim);
  float cover = min(opacity * (1.0 + 3.0 * rim) + 0.2 * glow, 1.0);
  return vec4(mix(mix(glass, solid, opacity), vec3(1.0), 0.3 * glow) * cover, cover);
}`;

const MESH_GLSL = `${COPY_GLSL}
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 cornerNormal;
// Draws a part a little nearer, so that faces which coincide do not flicker.
uniform float lift;
out vec3 seen, normal;
out float beyond;
void main() {
  mat3x4 rows = place();
  vec3 world = vec4(corner, 1.0) * rows;
  seen = toEye * (world - eye);
  normal = toEye * (vec4(cornerNormal, 0.0) * rows);
  beyond = dot(world, plane.xyz) - plane.w;
  gl_Position = project(seen * (1.0 - lift));
}`;

const SEGMENT_GLSL = `
layout(location = 0) in vec4 from;
layout(location = 1) in vec4 to;
layout(location = 2) in vec4 paint;
// The time, how long a trail glows, and whether time has run out.
uniform vec3 clock;
const vec4 NOWHERE = vec4(2.0, 2.0, 2.0, 1.0);
float flown() { return to.w > from.w ? clamp((clock.x - from.w) / (to.w - from.w), 0.0, 1.0) : 1.0; }`;

// A vertex and a fragment shader for each.
const PROGRAMS = {
  faces: [MESH_GLSL, `${SHADE_GLSL}
    in vec3 seen, normal;
    in float beyond;
    void main() {
      if (beyond > 0.0) discard;
      pixel = shade(normalize(normal + 1e-6), seen);
    }`],
  edges: [MESH_GLSL, `
    in float beyond;
    out vec4 pixel;
    void main() {
      if (beyond > 0.0) discard;
      pixel = vec4(colour, 1.0) * opacity;
    }`],
  dots: [`${COPY_GLSL}
    uniform vec4 ball;
    out vec3 seen;
    void main() {
      seen = toEye * (vec4(ball.xyz, 1.0) * place() - eye);
      gl_Position = project(seen);
      gl_PointSize = max(0.75 * ball.w * lens.y * screen.y / -seen.z, 1.0);
    }`, `${SHADE_GLSL}
    in vec3 seen;
    void main() {
      vec2 at = (2.0 * gl_PointCoord - 1.0) * vec2(1.0, -1.0);
      if (dot(at, at) > 1.0) discard;
      pixel = shade(vec3(at, sqrt(1.0 - dot(at, at))), seen);
    }`],
  trails: [`${SEGMENT_GLSL}
    uniform float width;
    out vec3 tint;
    out float age, across;
    void main() {
      vec4 a = vec4(toEye * (from.xyz - eye), from.w), b = mix(a, vec4(toEye * (to.xyz - eye), to.w), flown());
      float limit = -1.01 * lens.z;
      gl_Position = NOWHERE;
      if (clock.x <= from.w || from.xyz == to.xyz || min(a.z, b.z) > limit) return;
      if (a.z > limit) a = mix(a, b, (limit - a.z) / (b.z - a.z));
      if (b.z > limit) b = mix(b, a, (limit - b.z) / (a.z - b.z));
      vec2 along = normalize(b.xy / -b.z - a.xy / -a.z + 1e-12);
      vec4 end = gl_VertexID < 2 ? a : b;
      across = gl_VertexID % 2 == 0 ? -1.0 : 1.0;
      gl_Position = project(end.xyz * 0.998);
      gl_Position.xy += vec2(-along.y, along.x) * across * width * screen.z / screen.xy * gl_Position.w;
      tint = paint.rgb / 255.0;
      age = (clock.x - end.w) / clock.y;
    }`, `
    uniform vec3 clock;
    uniform float strength;
    in vec3 tint;
    in float age, across;
    out vec4 pixel;
    void main() {
      float fresh = exp(-max(age, 0.0));
      float cover = mix(mix(0.3 * opacity, 0.25 + opacity, fresh), opacity, clock.z);
      cover = min(cover, 1.0) * strength * clamp(1.6 * (1.0 - abs(across)), 0.0, 1.0);
      // A little of the light adds up, so that crowded paths glow.
      pixel = vec4(tint * cover, 0.88 * cover);
    }`],
  marks: [`${SEGMENT_GLSL}
    uniform float width;
    out vec4 tint;
    void main() {
      bool flying = paint.a == ${FLIGHT}.0, hit = paint.a == ${HIT}.0;
      bool present = clock.x >= from.w && (!flying || clock.x < to.w);
      float flash = hit ? (1.0 - clock.z) * exp(-max(clock.x - from.w, 0.0) / clock.y) : 0.0;
      gl_Position = present ? project(toEye * (mix(from.xyz, to.xyz, flown()) - eye) * 0.995) : NOWHERE;
      gl_PointSize = screen.z * width * (flying ? 3.0 : hit ? 3.6 + 5.0 * flash : 1.8);
      tint = vec4(mix(paint.rgb / 255.0, vec3(1.0), hit ? 0.7 : flying ? 0.3 : 0.0), flying || hit ? 1.0 : 0.7);
    }`, `
    uniform float strength;
    in vec4 tint;
    out vec4 pixel;
    void main() {
      float cover = tint.a * strength * (1.0 - smoothstep(0.3, 1.0, length(2.0 * gl_PointCoord - 1.0)));
      pixel = vec4(tint.rgb, 1.0) * cover;
    }`],
};
