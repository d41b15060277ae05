// Strokes that both worlds use. Lengths are in CSS pixels, and a `hue` names a colour of the theme.

const FONT = 'system-ui, -apple-system, "Segoe UI", "Liberation Sans", sans-serif';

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

function stroke(pen, hue, width, { dashes = [], opacity = 1 } = {}) {
  pen.save();
  Object.assign(pen, { strokeStyle: colour(hue), lineWidth: width, globalAlpha: opacity });
  pen.setLineDash(dashes);
  pen.stroke();
  pen.restore();
}

function fill(pen, hue, opacity = 1) {
  Object.assign(pen, { fillStyle: colour(hue), globalAlpha: opacity });
  pen.fill();
  pen.globalAlpha = 1;
}

function line(pen, points, hue, width, style) {
  trace(pen, points);
  stroke(pen, hue, width, style);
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

function cross(pen, [x, y], radius, hue, opacity = 0.7) {
  trace(pen, [[x - radius, y - radius], [x + radius, y + radius]]);
  pen.moveTo(x - radius, y + radius);
  pen.lineTo(x + radius, y - radius);
  stroke(pen, hue, clamp(radius / 2.5, 1, 2.5), { opacity });
}

function burst(pen, place, radius) {
  polygon(pen, place, 16, radius, 0, radius / 2);
  fill(pen, "flash");
  stroke(pen, "flash-edge", 0.75);
}

// A ring, so that it hides nothing.
function halo(pen, place, radius) {
  circle(pen, place, radius);
  stroke(pen, "ink", 5);
  stroke(pen, "lit", 3);
}

function writeLetters(pen, text, [x, y], size, hue) {
  Object.assign(pen, { font: `700 ${size}px ${FONT}`, textAlign: "center", textBaseline: "alphabetic" });
  pen.fillStyle = colour(hue);
  pen.fillText(text, x, y + 0.35 * size);
}

// Text with an edge of the background, so that it reads on anything.
function caption(pen, text, [x, y], { hue = "faint", align = "center", size = 11 } = {}) {
  Object.assign(pen, { font: `${size}px ${FONT}`, textAlign: align, textBaseline: "middle" });
  Object.assign(pen, { strokeStyle: colour("card"), lineWidth: 3, fillStyle: colour(hue) });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

// The middle and half the width of a caption at `x`. If that is in view, so is all of the caption.
function fitCaption(view, text, x) {
  const half = Math.min(3 * text.length, view.width / 2);
  return [x > 0 && x < view.width ? clamp(x, half, view.width - half) : x, half];
}

// The first side is solid and the second hollow, so that they differ without colour.
// This returns the hue for what is written on it.
function paintAsSide(pen, scene, side, edge) {
  const hue = hueOf(scene, side);
  fill(pen, side ? "card" : hue);
  stroke(pen, hue, edge);
  return side ? hue : "card";
}

const dashesOf = (side) => (side ? [5, 4] : []);

function drawPoints(pen, view, scene) {
  for (const point of scene.points) {
    const [x, y] = view.toScreen(point.x, point.y);
    polygon(pen, [x, y], 8, 6, 0, 2);
    fill(pen, "faint");
    caption(pen, point.name, [x, y + 13]);
  }
}

// The smallest of 1, 2, 5, 10, 20 and so on that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((each) => each * power >= least);
}
