// Chooses for each copy of a part whether it is drawn in full, coarsely, as a dot or not at all.

const [FINE, COARSE, DOT] = [0, 1, 2];
// The radii in pixels from which a copy gets its fine and its coarse mesh, if the budget allows.
const [FINE_PIXELS, COARSE_PIXELS] = [14, 2];
// Sizes are counted in this many classes, four to a factor of two.
const SIZE_CLASSES = 64;
const sizeClass = pixels => clamp(Math.floor(4 * Math.log2(4 * pixels)), 1, SIZE_CLASSES - 1);

// The size class of each copy; 0 if it is hidden, cut away, out of view or within a small copy.
function measureCopies({ model, camera, plane }, classes) {
  const { places, holders } = model, { right, up, back, eye } = camera;
  const [wide, high] = [camera.size[0] / camera.size[1] / FOCAL_LENGTH, 1 / FOCAL_LENGTH];
  const covered = new Uint8Array(holders.length), offset = [0, 0, 0];
  const planeAtEye = dot(plane, eye) - plane[3], scale = FOCAL_LENGTH * camera.size[1] / 2;
  for (const part of model.parts) {
    const { centre, radius } = part.meshes[FINE];
    for (let copy = part.first; copy < part.first + part.count; copy++) {
      classes[copy] = 0;
      covered[copy] = copy && covered[holders[copy]];
      if (covered[copy] || !part.shown) continue;
      for (let i = 0, row = 12 * copy; i < 3; i++, row += 4) {
        offset[i] = places[row] * centre[0] + places[row + 1] * centre[1] + places[row + 2] * centre[2] + places[row + 3] - eye[i];
      }
      const depth = -dot(offset, back), pixels = scale * radius / Math.max(depth, radius);
      const unseen = depth < -radius || dot(offset, plane) + planeAtEye > radius
        || Math.abs(dot(offset, right)) > wide * depth + (1 + wide) * radius
        || Math.abs(dot(offset, up)) > high * depth + (1 + high) * radius;
      covered[copy] = unseen || (part.count > 100 && pixels < FINE_PIXELS);
      if (!unseen && radius) classes[copy] = sizeClass(pixels);
    }
  }
}

// The least size classes for fine and for coarse meshes with which `budget` triangles are enough.
function leastClasses(parts, classes, budget) {
  const costs = [FINE, COARSE].map(() => new Float64Array(SIZE_CLASSES));
  for (const part of parts) {
    const [fine, coarse] = part.meshes.map(mesh => mesh.triangles.length / 3);
    for (let copy = part.first; copy < part.first + part.count; copy++) {
      costs[FINE][classes[copy]] += fine - coarse;
      costs[COARSE][classes[copy]] += coarse;
    }
  }
  const descend = (level, least) => {
    let size = SIZE_CLASSES;
    while (size > least && costs[level][size - 1] <= budget) budget -= costs[level][--size];
    return size;
  };
  // Dots are for small things only, whatever the rest costs.
  const coarse = Math.min(descend(COARSE, sizeClass(COARSE_PIXELS)), sizeClass(FINE_PIXELS));
  return [descend(FINE, Math.max(coarse, sizeClass(FINE_PIXELS / 2))), coarse];
}

// The copies to draw, in groups of one part and level, inner parts first.
function chooseDetail(view, budget) {
  const { parts, holders } = view.model;
  const classes = new Uint8Array(holders.length), copies = new Uint32Array(holders.length), groups = [];
  measureCopies(view, classes);
  const limits = [SIZE_CLASSES, ...leastClasses(parts, classes, budget), 1];
  let count = 0;
  for (const part of [...parts].reverse()) {
    for (const level of [FINE, COARSE, DOT]) {
      const first = count;
      for (let copy = part.first; copy < part.first + part.count; copy++) {
        if (classes[copy] < limits[level] && classes[copy] >= limits[level + 1]) copies[count++] = copy;
      }
      if (count > first) groups.push({ part, level, first, count: count - first });
    }
  }
  return { copies: copies.subarray(0, count), groups };
}

// The opacity of a part's faces: 1 makes it opaque.
function partOpacity(part, opacity) {
  if (part.solid) return Math.min(2 * opacity, 1) ** 3;
  return opacity < 0.5 ? 0.2 * opacity : 0.1 + 0.9 * (2 * opacity - 1) ** 2;
}
