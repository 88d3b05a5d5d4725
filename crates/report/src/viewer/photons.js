// The selected photons as lists of segments and marks, with their colours.

// Near the eye's colours where it has any, but all bright enough for a dark ground.
const SPECTRUM = [
  [120, 255, 205, 235], [260, 255, 130, 220], [350, 215, 115, 255], [400, 150, 115, 255], [440, 80, 135, 255],
  [480, 50, 205, 250], [520, 70, 235, 130], [560, 190, 235, 70], [585, 255, 215, 60], [615, 255, 140, 55],
  [660, 255, 80, 70], [900, 190, 90, 90],
];

function wavelengthColour(wavelength) {
  const upper = Math.max(SPECTRUM.findLastIndex(stop => stop[0] < Math.min(wavelength, 900)), 0) + 1;
  const [from, to] = [SPECTRUM[upper - 1], SPECTRUM[upper]];
  const share = clamp((wavelength - from[0]) / (to[0] - from[0]), 0, 1);
  return [1, 2, 3].map(i => from[i] + share * (to[i] - from[i]));
}

const COLOURINGS = {
  wavelength: point => wavelengthColour(point.wavelength),
  flag: point => point.flag.colour,
  end: (_, path) => path.at(-1).flag.colour,
};

// Numbers in a segment: x, y, z and time at each end, then red, green, blue and a kind.
const SEGMENT = 12;
// A flight, the end of a path, and an end that is a hit. An end lasts for ever.
const [FLIGHT, END, HIT] = [0, 1, 2];

function photonSegments(paths, colouring, clock) {
  const segments = new Float32Array(SEGMENT * paths.reduce((sum, path) => sum + path.length, 0));
  let at = 0, reach = 0;
  for (const path of paths) {
    path.forEach((point, index) => {
      const next = path[index + 1], kind = next ? FLIGHT : point.flag.isHit ? HIT : END;
      const [red, green, blue] = COLOURINGS[colouring](point, path), end = next ?? point;
      segments.set([...point.position, point.time - clock.start, ...end.position, end.time - clock.start, red, green, blue, kind], at);
      reach += Math.hypot(...plus(end.position, -1, point.position));
      at += SEGMENT;
    });
  }
  return { segments, reach, count: paths.length };
}

// How opaque a path is, so that few are clear and many do not hide each other.
function pathOpacity({ photons, camera, brightness }) {
  const cover = photons.reach / Math.max(camera.pixel, camera.radius / 2000) / (camera.size[0] * camera.size[1]);
  return clamp(0.2 / (0.1 + cover) ** 0.7, 0.04, 0.8) * (2 * brightness) ** 2;
}

function drawSpectrum(context, [width, height], paths) {
  let [low, high] = [Infinity, 0];
  for (const path of paths) for (const { wavelength } of path) [low, high] = [Math.min(low, wavelength), Math.max(high, wavelength)];
  [low, high] = [50 * Math.floor((low - 1) / 50), 50 * Math.ceil((high + 1) / 50)];
  const left = width - 146;
  for (let x = 0; x < 120; x++) {
    context.fillStyle = `rgb(${wavelengthColour(low + (high - low) * x / 119)})`;
    context.fillRect(left + x, height - 21, 1.5, 5);
  }
  context.fillStyle = "#c6cedb";
  context.fillText(low, left, height - 30);
  context.fillText(`${high} nm`, left + 116, height - 30);
}
