// The time scale, and the strip that shows it.

const TIME_UNITS = [[1e-3, "ps"], [1, "ns"], [1e3, "µs"], [1e6, "ms"], [1e9, "s"]];

// Maps a phase in 0..1 to the time since the first birth: evenly while the first photons fly, and
// then by equal factors, so that a slow tail takes no longer to watch than the prompt light.
class Clock {
  constructor(paths) {
    this.start = paths.reduce((least, path) => Math.min(least, path[0].time), Infinity);
    const ends = paths.map(path => path.at(-1).time - this.start).filter(time => time > 0).sort((a, b) => a - b);
    this.knee = ends[ends.length >> 2] ?? 1;
    this.span = Math.asinh(1.001 * (ends.at(-1) ?? 1) / this.knee);
  }

  elapsed(phase) { return this.knee * Math.sinh(phase * this.span); }
  phase(time) { return Math.asinh((time - this.start) / this.knee) / this.span; }
}

// The number of photons under way in each of `count` equal ranges of phase.
function photonsUnderWay(paths, clock, count) {
  const numbers = new Array(count + 1).fill(0), bin = point => clamp(Math.floor(count * clock.phase(point.time)), 0, count - 1);
  for (const path of paths) {
    numbers[bin(path[0])]++;
    numbers[bin(path.at(-1)) + 1]--;
  }
  for (let i = 1; i < count; i++) numbers[i] += numbers[i - 1];
  return numbers.slice(0, count);
}

function drawTimeline(canvas, clock, underWay, phase) {
  // The slider's thumb, which is not shown, keeps 8 pixels from each end.
  const context = freshContext(canvas), width = canvas.clientWidth - 16, base = 30;
  const most = Math.max(...underWay, 1), step = width / underWay.length;
  context.translate(8, 0);
  underWay.forEach((number, i) => {
    const height = 1 + 25 * Math.sqrt(Math.max(number, 0) / most);
    context.fillStyle = i < phase * underWay.length ? "#4f8fd8" : "#343e52";
    context.fillRect(i * step, base - height, Math.max(step - 1, 1), height);
  });
  context.fillStyle = "#9ba4b2";
  // Each label is the roundest time in the next stretch that has room for one.
  for (let x = 24; x < width - 24; x += 8) {
    const [from, to] = [x, x + 60].map(at => clock.start + clock.elapsed(Math.min(at, width - 16) / width));
    let unit = 10 ** Math.ceil(Math.log10(Math.abs(to) + to - from));
    for (let i = 0; i < 12 && unit * Math.floor(to / unit) < from; i++) unit /= i % 2 ? 5 : 2;
    const time = unit * Math.ceil(from / unit), at = width * clock.phase(time);
    if (!(time <= to)) continue;
    context.fillRect(at, base, 1, 4);
    context.fillText(withUnit(time, TIME_UNITS, 6), at, base + 11);
    x = Math.max(x, at + 50);
  }
  context.fillStyle = "#fff";
  context.fillRect(phase * width - 1, 1, 2, base + 2);
}
