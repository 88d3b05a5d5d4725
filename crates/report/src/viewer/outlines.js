// Paints a view without WebGL: the volumes as wire frames, and the photons as lines.

class OutlinePainter {
  budget = 4e4;

  constructor(canvas) { this.canvas = canvas; }

  // Adds the part of a line that is in front of the eye and on the kept side of the plane.
  static line(context, camera, plane, a, b) {
    for (const excess of [at => dot(at, plane) - plane[3], at => camera.near - camera.project(at)[2]]) {
      const [first, second] = [excess(a), excess(b)];
      if (first > 0 && second > 0) return;
      if (first <= 0 && second <= 0) continue;
      const crossing = plus(a, first / (first - second), plus(b, -1, a));
      [a, b] = first > 0 ? [crossing, b] : [a, crossing];
    }
    context.moveTo(...camera.project(a).slice(0, 2));
    context.lineTo(...camera.project(b).slice(0, 2));
  }

  drawGroup(context, { model, camera, plane, detail, marked, opacity }, { part, level, first, count }) {
    const mesh = part.meshes[level] ?? part.meshes[FINE], rows = model.places;
    const inWorld = (copy, point) => [0, 4, 8].map(row => dot(rows.subarray(12 * copy + row), point) + rows[12 * copy + row + 3]);
    const copies = detail.copies.subarray(first, first + count);
    context.strokeStyle = context.fillStyle = `rgb(${part === marked ? [255, 255, 255] : part.colour})`;
    if (level === DOT) {
      context.globalAlpha = opacity;
      const stride = Math.ceil(count / 8000);
      for (let i = 0; i < count; i += stride) context.fillRect(...camera.project(inWorld(copies[i], mesh.centre)).slice(0, 2), 1.5, 1.5);
      return;
    }
    // The sides of the coarse triangles show curved faces, which have no edges.
    const coarse = part.meshes[COARSE];
    for (const [{ points }, indices, step, alpha] of [[coarse, coarse.triangles, 3, 0.35], [mesh, mesh.edges, 2, 1.4]]) {
      context.globalAlpha = Math.min(alpha * opacity, 1);
      context.beginPath();
      for (const copy of copies) {
        const corner = i => inWorld(copy, points.subarray(3 * indices[i]));
        for (let i = 0; i < indices.length; i += step) OutlinePainter.line(context, camera, plane, corner(i), corner(i + 1));
      }
      context.stroke();
    }
  }

  drawPhotons(context, view) {
    const { camera, now, photons: { segments } } = view, opacity = Math.min(pathOpacity(view), 1);
    for (let i = 0; i < segments.length; i += SEGMENT) {
      const [x, y, z, start, toX, toY, toZ, end, red, green, blue, kind] = segments.subarray(i, i + SEGMENT);
      if (now < start) continue;
      const tip = plus([x, y, z], now < end ? (now - start) / (end - start) : 1, [toX - x, toY - y, toZ - z]);
      context.strokeStyle = context.fillStyle = kind === HIT ? "#fff" : `rgb(${red} ${green} ${blue})`;
      context.globalAlpha = view.finished ? opacity : opacity / 2;
      context.beginPath();
      OutlinePainter.line(context, camera, NO_PLANE, [x, y, z], tip);
      context.stroke();
      const [across, down, depth] = camera.project(tip);
      context.globalAlpha = 1;
      if ((kind === HIT || now < end) && depth > camera.near) context.fillRect(across - 1.5, down - 1.5, 3, 3);
    }
  }

  draw(view) {
    const context = freshContext(this.canvas);
    for (const group of view.detail.groups) this.drawGroup(context, view, group);
    this.drawPhotons(context, view);
  }
}
