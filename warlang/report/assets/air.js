// Draws the air world. Lengths are in metres, and headings in degrees anticlockwise from the east.

const RADAR = { off: 0, searching: 1, locked: 2 };
const KILLED = 0; // The fate of a missile.
const JET = [[11, 0], [2, 2], [-4, 9], [-6, 9], [-4, 2], [-8, 2], [-10, 5], [-10, -5], [-8, -2], [-4, -2], [-6, -9], [-4, -9], [2, -2]];
const DART = [[6, 0], [-4, 2.5], [-2, 0], [-4, -2.5]];
const LEAST_EXTENT = 10_000;
const MOST_LABELS = 12; // With more aircraft, only the selected one has a label and a cone.
const MOST_TRACK_POINTS = 30_000;
const LABEL_HEIGHT = 13;
const MESSAGE_SECONDS = 4;

const radians = (degrees) => (degrees * Math.PI) / 180;

function outlineAt(pen, shape, [x, y], heading, scale = 1) {
  const [cos, sin] = [scale * Math.cos(radians(heading)), scale * Math.sin(radians(heading))];
  trace(pen, shape.map(([ahead, left]) => [x + ahead * cos - left * sin, y - ahead * sin - left * cos]));
  pen.closePath();
}

// Where a row of a table is by `time`, on the way to the next row.
function glide(table, row, time) {
  const next = table.next(row) < 0 ? row : row + 1;
  const share = clamp(time - table.time[row], 0, 1);
  return [between(table.x[row], table.x[next], share), between(table.y[row], table.y[next], share)];
}

class AirWorld {
  pace = 15; // Seconds of the game in each real one.
  upwards = true;
  margin = 44;

  constructor(scene) {
    this.scene = scene;
  }

  boundsOf({ places, survivors }) {
    const extent = (column, others) => {
      let [low, high] = [Infinity, -Infinity];
      for (const value of [...column, ...others]) [low, high] = [Math.min(low, value), Math.max(high, value)];
      const lack = Math.max(LEAST_EXTENT - (high - low), 0) / 2;
      return [low - lack, high + lack];
    };
    const others = [...this.scene.points, ...(survivors ?? []).map(([, x, y]) => ({ x, y }))];
    const [left, right] = extent(places.x, others.map((each) => each.x));
    const [low, high] = extent(places.y, others.map((each) => each.y));
    return { left, right, low, high };
  }

  position({ places }, unit, time) {
    return unit.row < 0 ? [unit.x, unit.y] : glide(places, unit.row, time);
  }

  colourOf(id) {
    return this.scene.sides[this.scene.units[id].side].colour;
  }

  draw(pen, view, { game, time, units, selected, showsTrails }) {
    const noted = units.filter((unit) => units.length <= MOST_LABELS || unit.id === selected);
    const placeOf = new Map(units.map((unit) => [unit.id, unit.place]));
    this.drawChart(pen, view);
    for (const unit of noted) if (unit.row >= 0) this.drawRadar(pen, view, game, time, unit, placeOf);
    if (showsTrails) this.drawTracks(pen, view, game, time, selected);
    if (!game.isSkipped(time)) this.drawMissiles(pen, view, game, time, showsTrails);
    this.drawBursts(pen, view, game, time);
    for (const loss of game.lossesAt(time)) cross(pen, view.toScreen(loss.x, loss.y), 6, this.colourOf(loss.id), 1);
    for (const unit of units) {
      if (unit.id === selected) halo(pen, unit.place, 15);
      // The final position of a game that was cut has no headings.
      if (unit.row < 0) circle(pen, unit.place, 6);
      else outlineAt(pen, JET, unit.place, game.places.heading[unit.row]);
      paintAsSide(pen, this.scene, this.scene.units[unit.id].side, 1.4);
    }
    this.drawLabels(pen, view, game, time, noted);
  }

  drawChart(pen, view) {
    pen.fillStyle = "#f6f9fc";
    pen.fillRect(0, 0, view.width, view.height);
    const step = roundStep(60 / view.scale);
    const [left, top] = view.toWorld(0, 0);
    const [right, bottom] = view.toWorld(view.width, view.height);
    const kilometres = (count) => `${Number(((count * step) / 1000).toPrecision(12))} km`;
    for (let count = Math.ceil(left / step); count * step < right; count++) {
      const [x] = view.toScreen(count * step, 0);
      line(pen, [[x, 0], [x, view.height]], "#e0e6ee", 1);
      if (x > 50) caption(pen, kilometres(count), [x, view.height - 8], { size: 10 });
    }
    for (let count = Math.ceil(bottom / step); count * step < top; count++) {
      const [, y] = view.toScreen(0, count * step);
      line(pen, [[0, y], [view.width, y]], "#e0e6ee", 1);
      if (y < view.height - 20) caption(pen, kilometres(count), [3, y], { size: 10, align: "left" });
    }
    drawPoints(pen, view, this.scene);
  }

  drawCone(pen, place, reach, heading, width, side) {
    const colour = this.scene.sides[side].colour;
    trace(pen, width < 360 ? [place] : []);
    pen.arc(...place, reach, -radians(heading + width / 2), -radians(heading - width / 2));
    pen.closePath();
    fill(pen, colour, 0.06);
    stroke(pen, colour, 1, { opacity: 0.35, dashes: dashesOf(side) });
  }

  drawLock(pen, from, to, colour, size = 22) {
    line(pen, [from, to], colour, 1.25);
    polygon(pen, to, 4, size);
    stroke(pen, colour, 1.25);
  }

  drawRadar(pen, view, { places, radars, contacts }, time, { id, row, place }, placeOf) {
    const [colour, side] = [this.colourOf(id), this.scene.units[id].side];
    const lock = placeOf.get(places.lock[row]);
    if (places.radar[row] === RADAR.locked && lock) this.drawLock(pen, place, lock, colour);
    if (places.radar[row] !== RADAR.searching) return;
    const radar = radars.latest(id, time);
    this.drawCone(pen, place, radars.range[radar] * view.scale, places.heading[row], radars.cone[radar], side);
    for (let each = contacts.after(id, time - 1); each < contacts.after(id, time); each++) {
      const seen = placeOf.get(contacts.enemy[each]);
      if (seen) line(pen, [place, seen], colour, 1.25, { dashes: [0.5, 4] });
    }
  }

  pathOf(view, table, id, time, stride = 1) {
    const points = [];
    const stop = table.after(id, time);
    for (let row = table.span(id)[0]; row < stop; row += stride) {
      points.push(view.toScreen(table.x[row], table.y[row]));
    }
    if (points.length) points.push(view.toScreen(...glide(table, stop - 1, time)));
    return points;
  }

  drawTracks(pen, view, { places }, time, selected) {
    const stride = Math.ceil(places.id.length / MOST_TRACK_POINTS);
    for (const id of places.spans.keys()) {
      const style = { opacity: id === selected ? 0.9 : 0.55, dashes: dashesOf(this.scene.units[id].side) };
      line(pen, this.pathOf(view, places, id, time, stride), this.colourOf(id), 1.8, style);
    }
  }

  drawDart(pen, place, heading, side) {
    outlineAt(pen, DART, place, heading, 1.2);
    paintAsSide(pen, this.scene, side, 1.2);
  }

  drawMissiles(pen, view, { missiles }, time, showsTrails) {
    const stride = Math.ceil(missiles.id.length / MOST_TRACK_POINTS);
    for (const id of missiles.spans.keys()) {
      const row = missiles.latest(id, time);
      if (row < 0) continue;
      const isFlying = missiles.time[row] === Math.floor(time);
      const path = this.pathOf(view, missiles, id, time, stride);
      if (showsTrails) line(pen, path, FAINT_INK, 1, { opacity: isFlying ? 0.8 : 0.25 });
      if (isFlying) this.drawDart(pen, path.at(-1), missiles.heading[row], this.scene.units[missiles.shooter[row]].side);
    }
  }

  drawMiss(pen, place) {
    circle(pen, place, 3);
    stroke(pen, FAINT_INK, 1);
  }

  drawBursts(pen, view, { bursts }, time) {
    bursts.time.forEach((moment, row) => {
      if (moment > time) return;
      const place = view.toScreen(bursts.x[row], bursts.y[row]);
      if (bursts.fate[row] === KILLED) burst(pen, place, 14);
      else this.drawMiss(pen, place);
    });
  }

  // The upper half of a side has its labels above, and the others below. None covers another.
  drawLabels(pen, view, game, time, units) {
    const written = [];
    for (const unit of units) {
      const [x, y] = unit.place;
      const mates = units.filter((each) => this.scene.units[each.id].side === this.scene.units[unit.id].side);
      const direction = mates.filter((each) => each.place[1] < y).length < mates.length / 2 ? -1 : 1;
      for (const text of this.labelsOf(game, time, unit)) {
        const half = Math.min(3 * text.length, view.width / 2);
        const box = { x: x > 0 && x < view.width ? clamp(x, half, view.width - half) : x, y: y + 28 * direction, half };
        const covers = (other) => Math.abs(other.x - box.x) < other.half + half && Math.abs(other.y - box.y) < LABEL_HEIGHT;
        while (written.some(covers)) box.y += direction;
        written.push(box);
        caption(pen, text, [box.x, box.y], { colour: this.colourOf(unit.id) });
      }
    }
  }

  labelsOf({ places, messages }, time, { id, row }) {
    const { name, role } = this.scene.units[id];
    const labels = [(role ?? name) + (row < 0 ? "" : ` · ${plural(places.missiles[row], "missile")}`)];
    const said = messages.latest(id, time);
    const isSpeaking = said >= 0 && time - messages.time[said] < MESSAGE_SECONDS;
    return isSpeaking ? [...labels, `“${this.scene.messages[messages.message[said]]}”`] : labels;
  }

  drawSample(pen, side) {
    outlineAt(pen, JET, [10, 10], 0, 0.8);
    paintAsSide(pen, this.scene, side, 1.2);
  }

  // Pairs of a name and how to draw it in a box of 20 pixels.
  legend() {
    const colour = this.scene.sides[0].colour;
    return [
      ["radar cone", (pen) => this.drawCone(pen, [2, 10], 16, 0, 64, 0)],
      ["contact", (pen) => line(pen, [[2, 10], [19, 10]], colour, 1.5, { dashes: [0.5, 4] })],
      ["lock", (pen) => this.drawLock(pen, [0, 10], [13, 10], colour, 6)],
      ["missile", (pen) => this.drawDart(pen, [9, 10], 0, 0)],
      ["miss", (pen) => this.drawMiss(pen, [10, 10])],
      ["kill", (pen) => burst(pen, [10, 10], 8)],
    ];
  }
}
