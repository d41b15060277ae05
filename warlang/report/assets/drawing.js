// Strokes that both worlds use. All lengths are in CSS pixels.

const INK = "#1c2430";
const FAINT_INK = "#5b6675";
const LIT = "#ffd84d";
const FONT = 'system-ui, -apple-system, "Segoe UI", "Liberation Sans", sans-serif';

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const between = (from, to, share) => from + (to - from) * share;
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Clears the canvas, and sizes it for this screen.
function penFor(canvas, width, height, density = devicePixelRatio) {
  canvas.width = Math.round(width * density);
  canvas.height = Math.round(height * density);
  const pen = canvas.getContext("2d");
  pen.scale(density, density);
  pen.lineJoin = pen.lineCap = "round";
  return pen;
}

function trace(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

function stroke(pen, colour, width, { dashes = [], opacity = 1 } = {}) {
  pen.save();
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity });
  pen.setLineDash(dashes);
  pen.stroke();
  pen.restore();
}

function fill(pen, colour, opacity = 1) {
  Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
  pen.fill();
  pen.globalAlpha = 1;
}

function line(pen, points, colour, width, style) {
  trace(pen, points);
  stroke(pen, colour, width, style);
}

function circle(pen, [x, y], radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function polygon(pen, [x, y], corners, radius, turn = 0, inner = radius) {
  const corner = (_, index) => {
    const angle = turn + (2 * Math.PI * index) / corners;
    const reach = index % 2 ? inner : radius;
    return [x + reach * Math.sin(angle), y - reach * Math.cos(angle)];
  };
  trace(pen, Array.from({ length: corners }, corner));
  pen.closePath();
}

function cross(pen, [x, y], radius, colour, opacity = 0.7) {
  trace(pen, [[x - radius, y - radius], [x + radius, y + radius]]);
  pen.moveTo(x - radius, y + radius);
  pen.lineTo(x + radius, y - radius);
  stroke(pen, colour, clamp(radius / 2.5, 1, 2.5), { opacity });
}

function burst(pen, place, radius) {
  polygon(pen, place, 16, radius, 0, radius / 2);
  fill(pen, "#ffb020");
  stroke(pen, "#8a4b00", 0.75);
}

function halo(pen, place, radius) {
  circle(pen, place, radius);
  fill(pen, LIT, 0.85);
  stroke(pen, INK, 1.25);
}

// Text with a pale edge, so that it reads on anything.
function caption(pen, text, [x, y], { colour = FAINT_INK, align = "center", size = 11 } = {}) {
  Object.assign(pen, { font: `${size}px ${FONT}`, textAlign: align, textBaseline: "middle" });
  Object.assign(pen, { strokeStyle: "#fffd", lineWidth: 3, fillStyle: colour });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

// The first side is solid and the second hollow, so that they differ without colour.
function paintAsSide(pen, scene, side, edge) {
  const colour = scene.sides[side].colour;
  fill(pen, side ? "#fff" : colour);
  stroke(pen, colour, edge);
  return side ? colour : "#fff";
}

const dashesOf = (side) => (side ? [5, 4] : []);

function drawPoints(pen, view, scene) {
  for (const point of scene.points) {
    const [x, y] = view.toScreen(point.x, point.y);
    polygon(pen, [x, y], 8, 6, 0, 2);
    fill(pen, FAINT_INK);
    caption(pen, point.name, [x, y + 13]);
  }
}

// The smallest of 1, 2, 5, 10, 20 and so on that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((each) => each * power >= least);
}
