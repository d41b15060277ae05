// The layers of the grid world that cover cells: the ground, and fog.

const REGION_HUES = ["green", "yellow", "purple", "orange"];
const MOST_PATCH_RECTANGLES = 200;
const MOST_PATCH_NAMES = 6;
const FOG_OPACITY = 0.55;
const GROUND_HUES = [208, 105, 41, 300, 5, 165, 255]; // By look: water, woods, rough, and the spare ones.

// An image with a pixel for each cell. `hueAt(cell)` names its colour, or leaves it clear.
function cellImage({ width, height }, hueAt) {
  const image = new OffscreenCanvas(width, height);
  const pen = image.getContext("2d");
  for (let cell = 0, stop = 0; cell < width * height; cell = stop) {
    const hue = hueAt(cell);
    for (stop = cell + 1; stop % width && hueAt(stop) === hue; ) stop++;
    if (!hue) continue;
    pen.fillStyle = colour(hue);
    pen.fillRect(cell % width, Math.floor(cell / width), stop - cell, 1);
  }
  return image;
}

function drawCellImage(pen, view, image, opacity = 1) {
  Object.assign(pen, { imageSmoothingEnabled: false, globalAlpha: opacity });
  pen.drawImage(image, ...view.toScreen(-0.5, -0.5), image.width * view.scale, image.height * view.scale);
  pen.globalAlpha = 1;
}

const swatch = (hue, opacity) => (pen) => {
  polygon(pen, [10, 10], 4, 9, Math.PI / 4);
  fill(pen, hue, opacity);
};

const groundAt = ({ grounds, groundOfCell }, cell) => grounds[groundOfCell.charCodeAt(cell) - 1];

// Each round of the hues is a little turned, and darker or lighter than the last.
function groundColour({ look }) {
  const round = Math.floor(look / GROUND_HUES.length);
  const depth = 13 * (round % 3);
  return `hsl(${GROUND_HUES[look % GROUND_HUES.length] + 7 * round} 52% ${darkTheme.matches ? 25 + depth : 78 - depth}%)`;
}

class GroundLayer {
  constructor({ scene }) {
    this.scene = scene;
    const colours = scene.terrain.grounds.map(groundColour);
    const bare = (cell) => (scene.terrain.walls.charCodeAt(cell) ? "wall" : "floor");
    this.image = cellImage(scene.terrain, (cell) => colours[scene.terrain.groundOfCell.charCodeAt(cell) - 1] ?? bare(cell));
  }

  draw(pen, view) {
    const { width, height } = this.scene.terrain;
    const [left, top] = view.toScreen(-0.5, -0.5);
    const [right, bottom] = view.toScreen(width - 0.5, height - 0.5);
    drawCellImage(pen, view, this.image);
    if (view.scale >= 7) {
      pen.beginPath();
      for (let x = 1; x < width; x++) pen.rect(left + x * view.scale, top, 0, bottom - top);
      for (let y = 1; y < height; y++) pen.rect(left, top + y * view.scale, right - left, 0);
      stroke(pen, "ink", 1, { opacity: 0.04 });
    }
    pen.beginPath();
    pen.rect(left, top, right - left, bottom - top);
    stroke(pen, "edge", 1);
    this.scene.regions.forEach((region, index) => this.drawRegion(pen, view, region, index));
    drawPoints(pen, view, this.scene);
    const step = roundStep(Math.max(45 / view.scale, 2));
    for (let x = 0; x < width; x += step) {
      caption(pen, x, [view.toScreen(x, 0)[0], Math.max(top - 7, 7)], { size: 10 });
    }
    for (let y = 0; y < height; y += step) {
      caption(pen, y, [Math.max(left - 2, 20), view.toScreen(0, y)[1]], { size: 10, align: "right" });
    }
  }

  drawRegion(pen, view, { name, rectangles }, index) {
    const isGround = this.scene.terrain.grounds.some((ground) => ground.name === name);
    const hue = isGround ? "faint" : REGION_HUES[index % REGION_HUES.length];
    pen.beginPath();
    for (const [left, top, right, bottom] of rectangles) {
      const corner = view.toScreen(left - 0.5, top - 0.5);
      pen.rect(...corner, (right - left + 1) * view.scale, (bottom - top + 1) * view.scale);
    }
    if (!isGround) fill(pen, hue, 0.16);
    // A region may be in several patches. Each is named, at its top.
    const isBelow = (one, other) => one[1] === other[3] + 1 && one[0] <= other[2] && other[0] <= one[2];
    const early = rectangles.slice(0, MOST_PATCH_RECTANGLES);
    const patches = early.filter((one) => !early.some((other) => isBelow(one, other)));
    for (const [left, top, right] of patches.slice(0, MOST_PATCH_NAMES)) {
      const [x, y] = view.toScreen((left + right) / 2, top - 0.5);
      const [middle] = fitCaption(view, name, x);
      caption(pen, name, [middle, isGround || top * view.scale < 14 ? y + 8 : y - 7], { hue });
    }
  }

  legend() {
    const { terrain } = this.scene;
    const hasWall = [...terrain.walls].some((wall, cell) => wall === "\x01" && !groundAt(terrain, cell));
    const entry = (ground) => [[ground.name, ground.effects].filter(Boolean).join(": "), swatch(groundColour(ground))];
    return [...(hasWall ? [["wall", swatch("wall")]] : []), ...terrain.grounds.map(entry)];
  }
}

// Whether no terrain that blocks sight lies between two cells. It follows `is_clear` in `sight.py`.
function isClear(terrain, x, y, farX, farY) {
  const hides = (cell) => groundAt(terrain, cell)?.hides;
  const [across, down, end] = [Math.abs(farX - x), Math.abs(farY - y), farY * terrain.width + farX];
  const [sideways, vertical] = [Math.sign(farX - x), Math.sign(farY - y) * terrain.width];
  for (let cell = y * terrain.width + x, lead = across - down; cell !== end; ) {
    if (lead === 0 && hides(cell + sideways) && hides(cell + vertical)) return false;
    cell += (lead >= 0) * sideways + (lead <= 0) * vertical;
    lead += 2 * ((lead <= 0) * across - (lead >= 0) * down);
    if (cell !== end && hides(cell)) return false;
  }
  return true;
}

// The cells that one side sees at one moment.
class Fog {
  constructor({ terrain }, sights, side, units) {
    const { width, height } = terrain;
    const hasCover = terrain.grounds.some((ground) => ground.hides);
    Object.assign(this, { side, width, seen: new Uint8Array(width * height) });
    for (const { x, y, type } of units.filter((unit) => unit.side === side)) {
      const sight = sights[type];
      for (let row = Math.max(y - sight, 0); row <= Math.min(y + sight, height - 1); row++) {
        const reach = Math.floor(Math.sqrt(sight ** 2 - (row - y) ** 2));
        for (let column = Math.max(x - reach, 0); column <= Math.min(x + reach, width - 1); column++) {
          this.seen[row * width + column] ||= !hasCover || isClear(terrain, x, y, column, row);
        }
      }
    }
  }

  shows({ x, y }) {
    return this.seen[y * this.width + x] === 1;
  }
}

class FogLayer {
  constructor({ scene }) {
    this.scene = scene;
  }

  draw(pen, view, { fog }) {
    if (fog) drawCellImage(pen, view, cellImage(this.scene.terrain, (cell) => !fog.seen[cell] && "fog"), FOG_OPACITY);
  }

  legend() {
    return this.scene.hasFog ? [["unseen", swatch("fog", FOG_OPACITY)]] : [];
  }
}
