// Draws the air world. Lengths are in metres, and headings in degrees anticlockwise from the east.

const RADAR = { off: 0, searching: 1, locked: 2 };
const KILLED = 0; // The fate of a missile.
const JET = [[11, 0], [2, 2], [-4, 9], [-6, 9], [-4, 2], [-8, 2], [-10, 5], [-10, -5], [-8, -2], [-4, -2], [-6, -9], [-4, -9], [2, -2]];
const DART = [[6, 0], [-4, 2.5], [-2, 0], [-4, -2.5]];
const LEAST_EXTENT = 10_000;
const MOST_LABELS = 12; // With more aircraft, only the selected one has a label and a cone.
const MOST_TRACK_POINTS = 30_000;
const LABEL_HEIGHT = 13;
const LABEL_GAP = 28; // From its aircraft.
const MARK_RADIUS = 15; // Of an aircraft or a wreck, which labels keep clear of.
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

  // Returns the bounds of what there is to draw.
  open(game) {
    this.game = game;
    const { places, survivors } = game;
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

  hueOfUnit(id) {
    return hueOf(this.scene, this.game.sideOf(id));
  }

  draw(pen, view, { game, time, units, selected, showsTrails }) {
    const noted = units.filter((unit) => units.length <= MOST_LABELS || unit.id === selected);
    const placeOf = new Map(units.map((unit) => [unit.id, unit.place]));
    const wrecks = game.lossesAt(time).map(({ id, x, y }) => ({ id, place: view.toScreen(x, y) }));
    this.drawChart(pen, view);
    for (const unit of noted) if (unit.row >= 0) this.drawRadar(pen, view, game, time, unit, placeOf);
    if (showsTrails) this.drawTracks(pen, view, game, time, selected);
    this.drawBursts(pen, view, game, time);
    for (const { id, place } of wrecks) cross(pen, place, 6, this.hueOfUnit(id), 1);
    for (const unit of units) {
      if (unit.id === selected) halo(pen, unit.place, MARK_RADIUS);
      // The final position of a game that was cut has no headings.
      if (unit.row < 0) circle(pen, unit.place, 6);
      else outlineAt(pen, JET, unit.place, game.places.heading[unit.row]);
      paintAsSide(pen, this.scene, unit.side, 1.4);
    }
    this.drawLabels(pen, view, game, time, noted, wrecks);
    // Last, so that nothing hides one as it leaves or arrives.
    if (!game.isSkipped(time)) this.drawMissiles(pen, view, game, time, showsTrails);
  }

  drawChart(pen, view) {
    pen.fillStyle = colour("floor");
    pen.fillRect(0, 0, view.width, view.height);
    const step = roundStep(60 / view.scale);
    const [left, top] = view.toWorld(0, 0);
    const [right, bottom] = view.toWorld(view.width, view.height);
    const kilometres = (count) => `${Number(((count * step) / 1000).toPrecision(12))} km`;
    for (let count = Math.ceil(left / step); count * step < right; count++) {
      const [x] = view.toScreen(count * step, 0);
      line(pen, [[x, 0], [x, view.height]], "rule", 1);
      if (x > 50) caption(pen, kilometres(count), [x, view.height - 8], { size: 10 });
    }
    for (let count = Math.ceil(bottom / step); count * step < top; count++) {
      const [, y] = view.toScreen(0, count * step);
      line(pen, [[0, y], [view.width, y]], "rule", 1);
      if (y < view.height - 20) caption(pen, kilometres(count), [3, y], { size: 10, align: "left" });
    }
    drawPoints(pen, view, this.scene);
  }

  drawCone(pen, place, reach, heading, width, side) {
    const hue = hueOf(this.scene, side);
    trace(pen, width < 360 ? [place] : []);
    pen.arc(...place, reach, -radians(heading + width / 2), -radians(heading - width / 2));
    pen.closePath();
    fill(pen, hue, 0.06);
    stroke(pen, hue, 1, { opacity: 0.35, dashes: dashesOf(side) });
  }

  drawLock(pen, from, to, hue, size = 22) {
    line(pen, [from, to], hue, 1.25);
    polygon(pen, to, 4, size);
    stroke(pen, hue, 1.25);
  }

  drawRadar(pen, view, { places, arrivals: radars, contacts }, time, { id, row, place }, placeOf) {
    const [hue, side] = [this.hueOfUnit(id), this.game.sideOf(id)];
    const lock = placeOf.get(places.lock[row]);
    if (places.radar[row] === RADAR.locked && lock) this.drawLock(pen, place, lock, hue);
    if (places.radar[row] !== RADAR.searching) return;
    const radar = radars.latest(id, time);
    this.drawCone(pen, place, radars.range[radar] * view.scale, places.heading[row], radars.cone[radar], side);
    for (let each = contacts.after(id, time - 1); each < contacts.after(id, time); each++) {
      const seen = placeOf.get(contacts.enemy[each]);
      if (seen) line(pen, [place, seen], hue, 1.25, { dashes: [0.5, 4] });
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
      const style = { opacity: id === selected ? 0.9 : 0.55, dashes: dashesOf(this.game.sideOf(id)) };
      line(pen, this.pathOf(view, places, id, time, stride), this.hueOfUnit(id), 1.8, style);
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
      if (showsTrails) line(pen, path, "faint", 1, { opacity: isFlying ? 0.8 : 0.25 });
      if (isFlying) this.drawDart(pen, path.at(-1), missiles.heading[row], this.game.sideOf(missiles.shooter[row]));
    }
  }

  drawMiss(pen, place) {
    circle(pen, place, 3);
    stroke(pen, "faint", 1);
  }

  drawBursts(pen, view, { bursts }, time) {
    bursts.time.forEach((moment, row) => {
      if (moment > time) return;
      const place = view.toScreen(bursts.x[row], bursts.y[row]);
      if (bursts.fate[row] === KILLED) burst(pen, place, 14);
      else this.drawMiss(pen, place);
    });
  }

  // A label is on the side of its aircraft that faces away from the nearest other aircraft or
  // wreck, so it stays put when that one is shot down, and is never taken for the wreck's.
  drawLabels(pen, view, game, time, units, wrecks) {
    const marks = [...units, ...wrecks];
    const taken = marks.map(({ place: [x, y] }) => ({ x, y, across: MARK_RADIUS, down: MARK_RADIUS }));
    for (const unit of units) {
      const [x, y] = unit.place;
      const gap = ({ id, place }) => (id === unit.id ? Infinity : Math.hypot(place[0] - x, place[1] - y));
      const nearest = marks.reduce((best, each) => (gap(each) < gap(best) ? each : best));
      const direction = nearest.place[1] < y ? 1 : -1;
      for (const text of this.labelsOf(game, time, unit)) {
        const [middle, across] = fitCaption(view, text, x);
        const box = { x: middle, y: y + LABEL_GAP * direction, across, down: LABEL_HEIGHT / 2 };
        const covers = (other) => Math.abs(other.x - box.x) < other.across + across && Math.abs(other.y - box.y) < other.down + box.down;
        while (taken.some(covers)) box.y += direction;
        taken.push(box);
        caption(pen, text, [box.x, box.y], { hue: this.hueOfUnit(unit.id) });
      }
    }
  }

  labelsOf({ places, messages }, time, { id, name, role, row }) {
    const labels = [(role ?? name) + (places.missiles[row] >= 0 ? ` · ${plural(places.missiles[row], "missile")}` : "")];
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
    const hue = hueOf(this.scene, 0);
    return [
      ["radar cone", (pen) => this.drawCone(pen, [2, 10], 16, 0, 64, 0)],
      ["contact", (pen) => line(pen, [[2, 10], [19, 10]], hue, 1.5, { dashes: [0.5, 4] })],
      ["lock", (pen) => this.drawLock(pen, [0, 10], [13, 10], hue, 6)],
      ["missile", (pen) => this.drawDart(pen, [9, 10], 0, 0)],
      ["miss", (pen) => this.drawMiss(pen, [10, 10])],
      ["kill", (pen) => burst(pen, [10, 10], 8)],
    ];
  }
}
