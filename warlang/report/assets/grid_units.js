// The layers of the grid world that show units, and what they do.

const SMALLEST_UNIT = 4; // The radius, on a map so large that a cell is smaller.
const MOST_TRAIL_STEPS = 30_000; // In one frame, shared among the units.
const HIT_TICKS = 4; // How long a hit stays in view.
const CROSS_TICKS = 200; // How long a loss stays in view, where units keep being made.

// The outline of a unit: a square if it is a building, and a diamond if it strikes from afar.
function traceBody(pen, place, radius, { isBuilding, isRanged }) {
  if (isBuilding) polygon(pen, place, 4, 1.3 * radius, Math.PI / 4);
  else if (isRanged) polygon(pen, place, 4, 1.2 * radius);
  else circle(pen, place, radius);
}

function drawBody(pen, scene, place, radius, { side, type }) {
  traceBody(pen, place, radius, scene.types[type]);
  const hue = paintAsSide(pen, scene, side, clamp(radius / 3.5, 0.6, 2.5));
  if (radius >= SMALLEST_UNIT) writeLetters(pen, scene.types[type].letter, place, 1.3 * radius, hue);
}

function drawBar(pen, [x, y], radius, share, hue) {
  const height = clamp(radius / 3, 2, 5);
  pen.beginPath();
  pen.rect(x - radius, y, 2 * radius, height);
  fill(pen, "card");
  stroke(pen, "ink", 0.6);
  pen.fillStyle = colour(hue);
  pen.fillRect(x - radius, y, 2 * radius * share, height);
}

class TrailLayer {
  draw(pen, view, { game, time, units, selected, showsTrails, fog }) {
    if (!showsTrails) return;
    const { places } = game;
    const most = Math.ceil(MOST_TRAIL_STEPS / places.spans.size);
    const heads = new Map(units.filter((unit) => unit.row >= 0).map((unit) => [unit.id, unit.place]));
    for (const [id, [first]] of places.spans) {
      const side = game.sideOf(id);
      // Where units keep being made, the trails of the dead would soon fill the map.
      if ((fog && side !== fog.side) || (game.hasProduction && !heads.has(id))) continue;
      const points = [];
      const stop = places.after(id, time);
      for (let row = Math.max(first, stop - most); row < stop; row++) {
        points.push(view.toScreen(places.x[row], places.y[row]));
      }
      if (heads.has(id)) points.push(heads.get(id));
      const width = clamp(view.scale / 9, 1, 2.5) * (id === selected ? 1.5 : 1);
      line(pen, points, hueOf(game.scene, side), width, { opacity: id === selected ? 0.8 : 0.28, dashes: dashesOf(side) });
    }
  }

  legend() {
    return [];
  }
}

class UnitLayer {
  constructor(game) {
    Object.assign(this, { game, scene: game.scene });
  }

  draw(pen, view, { game, time, units, selected, radius, fog }) {
    for (const loss of game.lossesAt(time)) {
      const isOld = game.hasProduction && time - game.health.valueAt("time", loss.id, time) > CROSS_TICKS;
      if (isOld || (fog && game.sideOf(loss.id) !== fog.side && !fog.shows(loss))) continue;
      cross(pen, view.toScreen(loss.x, loss.y), 0.6 * radius, hueOf(this.scene, game.sideOf(loss.id)));
    }
    for (const unit of units) {
      if (unit.id === selected) halo(pen, unit.place, 1.25 * radius + 2);
      if (unit.side === NEUTRAL) continue;
      drawBody(pen, this.scene, unit.place, radius, unit);
      const [x, y] = unit.place;
      if (unit.hp < unit.full_hp) drawBar(pen, [x, y + 1.05 * radius], radius, unit.hp / unit.full_hp, "ink");
    }
  }

  legend() {
    const units = [...this.game.units.values()].filter((unit) => unit.side !== NEUTRAL);
    const samples = new Map(units.reverse().map((unit) => [unit.type, unit]));
    const entry = ([type, unit]) => [this.scene.types[type].name, (pen) => drawBody(pen, this.scene, [10, 10], 7, unit)];
    return [
      ...[...samples].sort((a, b) => a[0] - b[0]).map(entry),
      ["hp, once hurt", (pen) => drawBar(pen, [10, 8], 9, 0.6, "ink")],
      ["destroyed", (pen) => cross(pen, [10, 10], 4.5, "faint")],
    ];
  }
}

class StrikeLayer {
  draw(pen, view, { game, time, radius, fog }) {
    const { strikes } = game;
    for (const row of game.actsAt(strikes, time, HIT_TICKS)) {
      const [lands, took] = [strikes.time[row], strikes.took[row]];
      const [striker, target] = [game.placeAt(strikes.id[row], lands - took), { x: strikes.x[row], y: strikes.y[row] }];
      if (fog && !fog.shows(time < lands ? striker : target)) continue;
      const [from, to] = [striker, target].map(({ x, y }) => view.toScreen(x, y));
      if (time < lands) this.drawBlow(pen, from, to, radius, 1 - (lands - time) / took);
      else burst(pen, to, radius * (0.75 - (0.3 * (time - lands)) / HIT_TICKS));
    }
  }

  // A line from the edge of the striker, with a dot that reaches its end as the blow lands.
  drawBlow(pen, from, to, radius, share) {
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    const at = (part) => from.map((start, axis) => between(start, to[axis], part));
    const edge = Math.min((0.7 * radius) / length, 0.4);
    line(pen, [at(edge), at(1 - edge)], "ink", clamp(radius / 5, 1, 2));
    circle(pen, at(between(edge, 1 - edge, share)), clamp(radius / 3, 1.5, 4));
    fill(pen, "flash");
    stroke(pen, "ink", 1);
  }

  legend() {
    return [
      ["strike", (pen) => this.drawBlow(pen, [-3, 10], [23, 10], 7, 0.7)],
      ["hit", (pen) => burst(pen, [10, 10], 7)],
    ];
  }
}

// Resources with their amounts, loads, and the units that are being made.
class EconomyLayer {
  constructor(game) {
    Object.assign(this, { game, scene: game.scene });
  }

  draw(pen, view, { game, time, units, radius, fog }) {
    for (const { id, side, place } of units) {
      const load = game.isSkipped(time) ? undefined : game.loads.valueAt("amount", id, time);
      if (side === NEUTRAL) this.drawResource(pen, place, radius, load ?? "");
      else if (load) this.drawLoad(pen, place, radius);
      const row = game.isSkipped(time) || (fog && side !== fog.side) ? -1 : game.tasks.latest(id, time);
      if (row < 0 || game.tasks.makes[row] < 0) continue;
      const { x, y, makes, due, time: began } = game.tasks;
      const share = (time - began[row]) / (due[row] - began[row]);
      if (share < 1) this.drawMaking(pen, view.toScreen(x[row], y[row]), radius, { side, type: makes[row] }, share);
    }
  }

  drawResource(pen, place, radius, amount) {
    polygon(pen, place, 6, 1.2 * radius, Math.PI / 6);
    fill(pen, "resource");
    stroke(pen, "green", clamp(radius / 6, 0.6, 1.5));
    const size = radius * Math.min(1.2, 2.8 / String(amount).length);
    if (radius >= SMALLEST_UNIT) writeLetters(pen, amount, place, size, "ink");
  }

  drawLoad(pen, [x, y], radius) {
    this.drawResource(pen, [x + 0.8 * radius, y - 0.8 * radius], 0.42 * radius, "");
  }

  drawMaking(pen, [x, y], radius, unit, share) {
    const hue = hueOf(this.scene, unit.side);
    traceBody(pen, [x, y], 0.85 * radius, this.scene.types[unit.type]);
    stroke(pen, hue, 1.25, { dashes: [2, 3] });
    if (radius >= SMALLEST_UNIT) writeLetters(pen, this.scene.types[unit.type].letter, [x, y], radius, hue);
    drawBar(pen, [x, y + radius], radius, share, hue);
  }

  legend() {
    const { units, tasks } = this.game;
    const entries = [];
    if ([...units.values()].some((unit) => unit.side === NEUTRAL)) {
      entries.push(["resource", (pen) => this.drawResource(pen, [10, 10], 7.5, 9)]);
      entries.push(["load", (pen) => this.drawLoad(pen, [2, 18], 10)]);
    }
    const made = { side: 0, type: tasks.makes.find((type) => type >= 0) };
    return made.type !== undefined ? [...entries, ["being made", (pen) => this.drawMaking(pen, [10, 8], 7, made, 0.6)]] : entries;
  }
}
