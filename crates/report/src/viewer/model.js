// Reads what pack.rs wrote, and unfolds the tree of parts.

// Copies beyond this are not unfolded: each takes 48 bytes, and is looked at for every new view.
const MOST_COPIES = 1 << 20;

function byteReader(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length), view = new DataView(bytes.buffer);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  let at = 0;
  const pass = size => (at += size) - size;
  const reader = {
    byte: () => bytes[at++],
    short: () => view.getUint16(pass(2), true),
    count: () => view.getUint32(pass(4), true),
    float: () => view.getFloat32(pass(4), true),
    fraction: () => view.getInt16(pass(2), true) / 32767,
    vector: () => [reader.float(), reader.float(), reader.float()],
    colour: () => [reader.byte(), reader.byte(), reader.byte()],
    array: (Kind, length) => new Kind(bytes.buffer.slice(at, at += length * Kind.BYTES_PER_ELEMENT)),
    list: read => Array.from({ length: reader.count() }, read),
  };
  return reader;
}

function readMesh(reader) {
  const corners = reader.count(), points = reader.array(Float32Array, 3 * corners);
  const normals = reader.array(Int8Array, 3 * corners);
  const indices = () => Uint32Array.from(reader.array(corners <= 65536 ? Uint16Array : Uint32Array, reader.count()));
  return { points, normals, triangles: indices(), edges: indices(), ...ballAround(points) };
}

// The ball around the box of some points.
function ballAround(points) {
  if (!points.length) return { centre: [0, 0, 0], radius: 0 };
  const low = [...points.slice(0, 3)], high = [...low];
  points.forEach((value, i) => {
    low[i % 3] = Math.min(low[i % 3], value);
    high[i % 3] = Math.max(high[i % 3], value);
  });
  const centre = low.map((value, i) => (value + high[i]) / 2);
  let radius = 0;
  for (let i = 0; i < points.length; i += 3) {
    radius = Math.max(radius, Math.hypot(points[i] - centre[0], points[i + 1] - centre[1], points[i + 2] - centre[2]));
  }
  return { centre, radius };
}

// A placement, as the three rows of a 3 × 4 matrix.
function readPlaced(reader) {
  const code = reader.count(), mirror = code & 1 ? -1 : 1;
  const [x, y, z, w] = [reader.fraction(), reader.fraction(), reader.fraction(), reader.fraction()];
  const shift = reader.vector(), s = 2 / (x * x + y * y + z * z + w * w || 1);
  return {
    part: code >>> 1,
    rows: [
      1 - s * (y * y + z * z), s * (x * y - z * w), mirror * s * (x * z + y * w), shift[0],
      s * (x * y + z * w), 1 - s * (x * x + z * z), mirror * s * (y * z - x * w), shift[1],
      s * (x * z - y * w), s * (y * z + x * w), mirror * (1 - s * (x * x + y * y)), shift[2],
    ],
  };
}

// Gives each part the range of its copies in `places`, and each copy the copy that holds it.
function unfold(parts) {
  let total = 0, complete = true;
  parts.forEach((part, index) => part.count = index ? 0 : 1);
  for (const part of parts) {
    if (total + part.count > MOST_COPIES) [part.count, complete] = [0, false];
    part.first = part.filled = total;
    total += part.count;
    for (const placed of part.contents) parts[placed.part].count += part.count;
  }
  const places = new Float32Array(12 * total), holders = new Int32Array(total).fill(-1);
  if (total) places[0] = places[5] = places[10] = 1;
  for (const part of parts) {
    for (const { part: index, rows } of part.contents) {
      for (let holder = part.first; parts[index].count && holder < part.first + part.count; holder++) {
        const copy = parts[index].filled++;
        holders[copy] = holder;
        for (let i = 0; i < 12; i++) {
          const row = 12 * holder + (i & 12), column = i & 3;
          places[12 * copy + i] = places[row] * rows[column] + places[row + 1] * rows[4 + column]
            + places[row + 2] * rows[8 + column] + (column === 3 ? places[row + 3] : 0);
        }
      }
    }
  }
  return { places, holders, complete };
}

function readModel(base64) {
  const reader = byteReader(base64);
  const [low, high, from, up] = [reader.vector(), reader.vector(), reader.vector(), reader.count()];
  const meshes = reader.list(() => readMesh(reader));
  const parts = reader.list(() => ({
    colour: reader.colour(), shown: reader.byte() > 0, solid: reader.byte() > 0,
    meshes: [meshes[reader.count()], meshes[reader.count()]], contents: reader.list(() => readPlaced(reader)),
  }));
  const flags = reader.list(() => ({ colour: reader.colour(), isHit: reader.byte() > 0 }));
  const paths = reader.list(() => reader.list(() => (
    { position: reader.vector(), time: reader.float(), wavelength: reader.short(), flag: flags[reader.byte()] }
  )));
  return { low, high, from, up, parts, paths, ...unfold(parts) };
}
