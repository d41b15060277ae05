// Draws the grid world. A cell's middle is at whole coordinates.

const WALL = "#48525f";
const FLOOR = "#f8f9fb";
const REGION_COLOURS = ["#1d7f68", "#8a6700", "#7557b8", "#b8478f"];
const SMALLEST_UNIT = 4; // The radius, on a map so large that a cell is smaller.
const CROWD = 500; // More units than this would hide each other at that size, so they are dots.
const MOST_TRAIL_STEPS = 30_000; // In one frame, shared among the units.
const MOST_PATCH_RECTANGLES = 200;
const MOST_PATCH_NAMES = 6;
const HIT_TICKS = 4; // How long a hit stays in view.

class GridWorld {
  pace = 40; // Ticks a second.
  upwards = false;

  constructor(scene) {
    this.scene = scene;
    const { width, height, walls } = scene.terrain;
    this.bounds = { left: -0.5, right: width - 0.5, low: -0.5, high: height - 0.5 };
    this.margin = 22;
    this.ground = new OffscreenCanvas(width, height);
    const pen = this.ground.getContext("2d");
    pen.fillStyle = FLOOR;
    pen.fillRect(0, 0, width, height);
    pen.fillStyle = WALL;
    for (let cell = 0; cell < walls.length; cell++) {
      if (walls.charCodeAt(cell)) pen.fillRect(cell % width, Math.floor(cell / width), 1, 1);
    }
  }

  boundsOf() {
    return this.bounds;
  }

  // A unit glides while it steps, though it holds its old cell until the step ends.
  position({ places }, unit, time) {
    const next = unit.row < 0 ? -1 : places.next(unit.row);
    if (next < 0) return [unit.x, unit.y];
    const share = clamp(1 - (places.time[next] - time) / places.took[next], 0, 1);
    return [between(unit.x, places.x[next], share), between(unit.y, places.y[next], share)];
  }

  draw(pen, view, { game, time, units, selected, showsTrails }) {
    const radius = Math.max(0.4 * view.scale, this.scene.units.length > CROWD ? 1.5 : SMALLEST_UNIT);
    this.drawGround(pen, view);
    if (showsTrails) this.drawTrails(pen, view, game, time, units, selected);
    for (const loss of game.lossesAt(time)) {
      cross(pen, view.toScreen(loss.x, loss.y), 0.6 * radius, this.colourOf(loss.id));
    }
    for (const unit of units) if (unit.id === selected) halo(pen, unit.place, 1.25 * radius + 4);
    for (const unit of units) this.drawUnit(pen, unit.place, radius, this.scene.units[unit.id], unit.hp);
    if (!game.isSkipped(time)) this.drawStrikes(pen, view, game, time, radius);
  }

  colourOf(id) {
    return this.scene.sides[this.scene.units[id].side].colour;
  }

  drawGround(pen, view) {
    const { width, height } = this.scene.terrain;
    const [left, top] = view.toScreen(-0.5, -0.5);
    const [right, bottom] = view.toScreen(width - 0.5, height - 0.5);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.ground, left, top, right - left, bottom - top);
    if (view.scale >= 7) {
      pen.beginPath();
      for (let x = 1; x < width; x++) pen.rect(left + x * view.scale, top, 0, bottom - top);
      for (let y = 1; y < height; y++) pen.rect(left, top + y * view.scale, right - left, 0);
      stroke(pen, WALL, 1, { opacity: 0.05 });
    }
    pen.beginPath();
    pen.rect(left, top, right - left, bottom - top);
    stroke(pen, "#c5ccd6", 1);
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
    const colour = REGION_COLOURS[index % REGION_COLOURS.length];
    pen.beginPath();
    for (const [left, top, right, bottom] of rectangles) {
      const corner = view.toScreen(left - 0.5, top - 0.5);
      pen.rect(...corner, (right - left + 1) * view.scale, (bottom - top + 1) * view.scale);
    }
    fill(pen, colour, 0.16);
    // A region may be in several patches. Each is named, at its top.
    const isBelow = (one, other) => one[1] === other[3] + 1 && one[0] <= other[2] && other[0] <= one[2];
    const early = rectangles.slice(0, MOST_PATCH_RECTANGLES);
    const patches = early.filter((one) => !early.some((other) => isBelow(one, other)));
    for (const [left, top, right] of patches.slice(0, MOST_PATCH_NAMES)) {
      const [x, y] = view.toScreen((left + right) / 2, top - 0.5);
      const half = Math.min(3 * name.length, view.width / 2);
      const across = x > 0 && x < view.width ? clamp(x, half, view.width - half) : x;
      caption(pen, name, [across, top * view.scale < 14 ? y + 8 : y - 7], { colour });
    }
  }

  drawTrails(pen, view, { places }, time, units, selected) {
    const most = Math.ceil(MOST_TRAIL_STEPS / places.spans.size);
    const heads = new Map(units.filter((unit) => unit.row >= 0).map((unit) => [unit.id, unit.place]));
    for (const [id, [first]] of places.spans) {
      const points = [];
      const stop = places.after(id, time);
      for (let row = Math.max(first, stop - most); row < stop; row++) {
        points.push(view.toScreen(places.x[row], places.y[row]));
      }
      if (heads.has(id)) points.push(heads.get(id));
      const width = clamp(view.scale / 9, 1, 2.5) * (id === selected ? 1.5 : 1);
      const style = { opacity: id === selected ? 0.8 : 0.28, dashes: dashesOf(this.scene.units[id].side) };
      line(pen, points, this.colourOf(id), width, style);
    }
  }

  drawStrikes(pen, view, { places, strikes, health }, time, radius) {
    for (const [id, [, stop]] of strikes.spans) {
      for (let row = strikes.after(id, time - HIT_TICKS); row < stop; row++) {
        const [lands, took] = [strikes.time[row], strikes.took[row]];
        if (lands - took > time) break;
        const place = places.latest(id, lands - took);
        const from = view.toScreen(places.x[place], places.y[place]);
        const to = view.toScreen(strikes.x[row], strikes.y[row]);
        if (time < lands) this.drawBlow(pen, from, to, radius, 1 - (lands - time) / took);
        else if (strikes.victim[row] >= 0) burst(pen, to, radius * (0.75 - (0.3 * (time - lands)) / HIT_TICKS));
      }
    }
  }

  // A line from the edge of the striker, with a dot that reaches its end as the blow lands.
  drawBlow(pen, from, to, radius, share) {
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    const at = (part) => from.map((start, axis) => between(start, to[axis], part));
    const edge = Math.min((0.7 * radius) / length, 0.4);
    line(pen, [at(edge), at(1 - edge)], INK, clamp(radius / 5, 1, 2));
    circle(pen, at(between(edge, 1 - edge, share)), clamp(radius / 3, 1.5, 4));
    fill(pen, "#ffb020");
    stroke(pen, INK, 1);
  }

  drawUnit(pen, [x, y], radius, { side, type, hp: startHp }, hp) {
    const { letter, stats } = this.scene.types[type];
    if (!stats.move && !stats.damage) polygon(pen, [x, y], 4, 1.3 * radius, Math.PI / 4);
    else if (stats.range > 1) polygon(pen, [x, y], 4, 1.2 * radius);
    else circle(pen, [x, y], radius);
    const ink = paintAsSide(pen, this.scene, side, clamp(radius / 3.5, 0.6, 2.5));
    if (radius >= SMALLEST_UNIT) {
      Object.assign(pen, { font: `700 ${1.3 * radius}px ${FONT}`, textAlign: "center" });
      Object.assign(pen, { textBaseline: "alphabetic", fillStyle: ink });
      pen.fillText(letter, x, y + 0.46 * radius);
    }
    const full = Math.max(stats.hp ?? 0, startHp);
    if (hp < full) this.drawHealth(pen, [x, y + 1.05 * radius], radius, hp / full);
  }

  drawHealth(pen, [x, y], radius, share) {
    const height = clamp(radius / 3, 2, 5);
    pen.beginPath();
    pen.rect(x - radius, y, 2 * radius, height);
    fill(pen, "#fff");
    stroke(pen, INK, 0.6);
    pen.fillStyle = INK;
    pen.fillRect(x - radius, y, 2 * radius * share, height);
  }

  drawSample(pen, side) {
    circle(pen, [10, 10], 6.5);
    paintAsSide(pen, this.scene, side, 1.5);
  }

  // Pairs of a name and how to draw it in a box of 20 pixels.
  legend() {
    const types = Object.entries(this.scene.types).map(([type, { name }]) => {
      const unit = this.scene.units.find((each) => each.type === Number(type));
      return [name, (pen) => this.drawUnit(pen, [10, 10], 7, unit, Infinity)];
    });
    const wall = (pen) => (polygon(pen, [10, 10], 4, 9, Math.PI / 4), fill(pen, WALL));
    return [
      ...types,
      ...(this.scene.terrain.walls.includes("\x01") ? [["wall", wall]] : []),
      ["hp, once hurt", (pen) => this.drawHealth(pen, [10, 8], 9, 0.6)],
      ["strike", (pen) => this.drawBlow(pen, [-3, 10], [23, 10], 7, 0.7)],
      ["hit", (pen) => burst(pen, [10, 10], 7)],
      ["destroyed", (pen) => cross(pen, [10, 10], 4.5, FAINT_INK)],
    ];
  }
}
