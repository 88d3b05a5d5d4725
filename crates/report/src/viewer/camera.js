// An eye that orbits a target, and the gestures that move it.

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const plus = (a, factor, b) => a.map((value, i) => value + factor * b[i]);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const unitAxis = axis => [0, 1, 2].map(i => +(i === axis));
// The distance at which half the height of the view spans one unit.
const FOCAL_LENGTH = 3.2;
const MARGIN = 1.06;

// The radius of a ball about `centre` that holds the parts that are shown, and the paths among them.
function reachFrom(centre, { parts, places, holders, paths, low, high }) {
  const covered = new Uint8Array(holders.length);
  let reach = 0;
  for (const { first, count, shown, meshes: [mesh] } of parts) {
    for (let copy = first; copy < first + count; copy++) {
      covered[copy] = shown || covered[holders[copy]];
      if (!shown || covered[holders[copy]]) continue;
      const at = [0, 4, 8].map(row => dot(places.subarray(12 * copy + row), mesh.centre) + places[12 * copy + row + 3]);
      reach = Math.max(reach, Math.hypot(...plus(at, -1, centre)) + mesh.radius);
    }
  }
  for (const { position } of paths.flat()) {
    if (position.every((x, i) => x >= low[i] && x <= high[i])) reach = Math.max(reach, Math.hypot(...plus(position, -1, centre)));
  }
  return reach;
}

class Camera {
  constructor(model) {
    this.model = model;
    this.centre = model.low.map((low, i) => (low + model.high[i]) / 2);
    this.radius = Math.hypot(...plus(model.high, -1, model.low)) / 2 || 1;
    this.size = [1, 1];
    this.reach = reachFrom(this.centre, model);
  }

  reset() {
    const { low, high, from } = this.model;
    this.lookFrom(from);
    this.frame([0, 1, 2, 3, 4, 5, 6, 7].flatMap(corner => low.map((value, i) => corner >> i & 1 ? high[i] : value)));
    // A round detector takes much less room than its box.
    const slope = MARGIN * FOCAL_LENGTH * Math.max(this.size[1] / this.size[0], 1);
    this.distance = Math.min(this.distance, this.reach * Math.hypot(1, slope) || Infinity);
  }

  lookFrom(direction) {
    const [x, y, z] = [1, 2, 3].map(i => direction[(this.model.up + i) % 3]);
    [this.azimuth, this.elevation] = [Math.atan2(y, x), Math.atan2(z, Math.hypot(x, y))];
    this.turn(0, 0);
  }

  // Comes as near as it can with all the points (x, y, z, x, …) in view.
  frame(points) {
    const ball = ballAround(points), aspect = this.size[0] / this.size[1];
    this.target = ball.centre;
    this.distance = ball.radius ? 0 : FOCAL_LENGTH * this.radius;
    for (let i = 0; i < points.length; i += 3) {
      const offset = plus(points.slice(i, i + 3), -1, this.target);
      const reach = Math.max(Math.abs(dot(offset, this.right)) / aspect, Math.abs(dot(offset, this.up)));
      this.distance = Math.max(this.distance, MARGIN * FOCAL_LENGTH * reach + dot(offset, this.back));
    }
    this.zoom(1);
  }

  turn(across, upwards) {
    this.azimuth += across;
    this.elevation = clamp(this.elevation + upwards, -Math.PI / 2, Math.PI / 2);
    const [sa, ca, se, ce] = [Math.sin(this.azimuth), Math.cos(this.azimuth), Math.sin(this.elevation), Math.cos(this.elevation)];
    const inWorld = vector => [0, 1, 2].map(i => vector[(i + 2 - this.model.up) % 3]);
    [this.right, this.up, this.back] = [[-sa, ca, 0], [-se * ca, -se * sa, ce], [ce * ca, ce * sa, se]].map(inWorld);
  }

  // The size of a pixel at the target, in mm.
  get pixel() { return 2 * this.distance / FOCAL_LENGTH / this.size[1]; }
  get eye() { return plus(this.target, this.distance, this.back); }
  get near() { return this.distance / 50; }

  pan(x, y) {
    this.target = plus(plus(this.target, -x * this.pixel, this.right), y * this.pixel, this.up);
  }

  // What lies (x, y) pixels from the middle stays there.
  zoom(factor, x = 0, y = 0) {
    this.pan(-x, -y);
    this.distance = clamp(this.distance / factor, 1e-5 * this.radius, 1e4 * this.radius);
    this.pan(x, y);
  }

  // Pixels from the top left corner, and the depth.
  project(point) {
    const offset = plus(point, -1, this.target), depth = this.distance - dot(offset, this.back);
    const scale = FOCAL_LENGTH * this.size[1] / 2 / depth;
    return [this.size[0] / 2 + scale * dot(offset, this.right), this.size[1] / 2 - scale * dot(offset, this.up), depth];
  }

  // Drag turns; with Shift, another button or two fingers it moves. The wheel and a pinch zoom.
  follow(canvas, moved) {
    const pointers = new Map();
    const fromMiddle = event => [event.offsetX - this.size[0] / 2, event.offsetY - this.size[1] / 2];
    canvas.onpointerdown = event => {
      pointers.set(event.pointerId, fromMiddle(event));
      if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointerup = canvas.onpointercancel = event => pointers.delete(event.pointerId);
    canvas.oncontextmenu = event => event.preventDefault();
    canvas.onpointermove = event => {
      const before = pointers.get(event.pointerId), now = fromMiddle(event);
      if (!before) return;
      const [x, y] = plus(now, -1, before), other = [...pointers.values()].find(at => at !== before);
      pointers.set(event.pointerId, now);
      if (other) {
        const span = at => Math.hypot(...plus(at, -1, other)) || 1;
        this.pan(x / 2, y / 2);
        this.zoom(span(now) / span(before), (now[0] + other[0]) / 2, (now[1] + other[1]) / 2);
      } else if (event.shiftKey || event.buttons > 1) this.pan(x, y);
      else this.turn(-0.006 * x, 0.006 * y);
      moved();
    };
    canvas.addEventListener("wheel", event => {
      // Until the view is clicked the wheel scrolls the page. A pinch on a touchpad comes with Ctrl.
      if (document.activeElement !== canvas && !event.ctrlKey) return;
      event.preventDefault();
      const amount = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 0.01 : 0.002);
      this.zoom(Math.exp(-clamp(amount, -0.4, 0.4)), ...fromMiddle(event));
      moved();
    }, { passive: false });
  }

  // Whether the key is one of the camera's.
  press({ key, shiftKey }) {
    const arrow = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
    const factor = { "+": 1.25, "=": 1.25, "-": 0.8 }[key];
    if (arrow && shiftKey) this.pan(30 * arrow[0], 30 * arrow[1]);
    else if (arrow) this.turn(-0.1 * arrow[0], 0.1 * arrow[1]);
    else if (factor) this.zoom(factor);
    return Boolean(arrow || factor);
  }
}

// A round number that is at most `value`.
function roundBelow(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([5, 2].find(digit => digit * power <= value) ?? 1);
}

// `value` in the largest of `units`, pairs of a size and a name, that it reaches.
function withUnit(value, units, digits = 3) {
  const [size, name] = units.findLast(([size]) => Math.abs(value) >= size) ?? units.find(([size]) => size === 1);
  return `${+(value / size).toPrecision(digits)} ${name}`;
}

// Clears a canvas and gives its context, in CSS pixels.
function freshContext(canvas) {
  [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { font: "11px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  return context;
}

// The axes and a ruler, which holds at the depth of the target.
function drawBearings(context, camera) {
  const [x, y] = [40, camera.size[1] - 40];
  ["#f08a8a", "#7fd6a4", "#86b6f5"].forEach((colour, axis) => {
    context.strokeStyle = context.fillStyle = colour;
    context.stroke(new Path2D(`M${x} ${y}l${22 * camera.right[axis]} ${-22 * camera.up[axis]}`));
    context.fillText("xyz"[axis], x + 30 * camera.right[axis], y - 30 * camera.up[axis]);
  });
  const length = roundBelow(110 * camera.pixel), pixels = length / camera.pixel;
  context.strokeStyle = context.fillStyle = "#c6cedb";
  context.stroke(new Path2D(`M90 ${y + 18.5}v4h${pixels}v-4`));
  context.fillText(withUnit(length, [[1e-3, "µm"], [1, "mm"], [1e3, "m"]]), 90 + pixels / 2, y + 12);
}
