// A recorded game. It only looks up what the engine wrote down: `timeline.py` has the tables.

const NEUTRAL = 2; // The side of a resource.

async function unpack(script) {
  const bytes = Uint8Array.from(atob(script.textContent), (each) => each.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

class Table {
  constructor(columns) {
    for (const [name, column] of Object.entries(columns)) {
      let value = 0;
      this[name] = name === "words" ? column : Float64Array.from(column, (difference) => (value += difference));
    }
    this.spans = new Map();
    this.id.forEach((id, row) => this.spans.set(id, [this.spans.get(id)?.[0] ?? row, row + 1]));
  }

  // The first row of `id`, and the row after its last.
  span(id) {
    return this.spans.get(id) ?? [0, 0];
  }

  // The first row of `id` that is later than `time`, or else the end of its span.
  after(id, time) {
    let [low, high] = this.span(id);
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.time[middle] <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  // The last row of `id` up to `time`, or -1.
  latest(id, time) {
    const row = this.after(id, time) - 1;
    return row < this.span(id)[0] ? -1 : row;
  }

  // The value in that row, if there is one.
  valueAt(column, id, time) {
    return this[column][this.latest(id, time)];
  }

  // The rows of the acts in view at `time`. Each `took` a while, and lingers after its own time.
  *underWay(time, linger) {
    for (const [id, [, stop]] of this.spans) {
      for (let row = this.after(id, time - linger); row < stop && this.time[row] - this.took[row] <= time; row++) yield row;
    }
  }

  // The row after `row`, if it is about the same thing, or -1.
  next(row) {
    return this.id[row + 1] === this.id[row] ? row + 1 : -1;
  }
}

class Game {
  constructor(scene, data) {
    Object.assign(this, data, { scene });
    for (const [name, columns] of Object.entries(data.tables)) this[name] = new Table(columns);
    this.notes = data.notes.map((columns) => new Table(columns));
    this.units = new Map(data.units.map((unit) => [unit.id, unit]));
    // A game that was cut has one more frame, for its final position.
    this.last = this.survivors ? this.end + 1 : this.end;
  }

  isSkipped(time) {
    return time > this.end;
  }

  clock(time) {
    return this.isSkipped(time) ? this.ticks : Math.floor(time);
  }

  sideOf(id) {
    return this.units.get(id).side;
  }

  // Where a unit is, or was last.
  placeAt(id, time) {
    const row = this.places.latest(id, time);
    return { x: this.places.x[row], y: this.places.y[row] };
  }

  // The units in play, each with its place, its hit points and its `row` of `places`.
  unitsAt(time) {
    const placed = (id, x, y, hp, row) => ({ ...this.units.get(id), x, y, hp, row });
    if (this.isSkipped(time)) return this.survivors.map((each) => placed(...each, -1));
    const units = [];
    for (const id of this.health.spans.keys()) {
      const hp = this.health.valueAt("hp", id, time);
      const row = this.places.latest(id, time);
      if (hp > 0) units.push(placed(id, this.places.x[row], this.places.y[row], hp, row));
    }
    return units;
  }

  // The sides' units that were destroyed by `time`, each where it was last.
  lossesAt(time) {
    const losses = [];
    for (const id of this.health.spans.keys()) {
      if (this.health.valueAt("hp", id, time) !== 0 || this.sideOf(id) === NEUTRAL) continue;
      losses.push({ id, ...this.placeAt(id, time) });
    }
    return losses;
  }

  // All that a `Stage` needs to draw one moment. `units` are those of `everyone` that `viewer` sees.
  frameAt(time, { viewer = null, selected = null, showsTrails = true } = {}) {
    const everyone = this.unitsAt(time);
    const fog = viewer === null ? null : new Fog(this.scene, this.sights, viewer, everyone);
    const units = fog ? everyone.filter((unit) => fog.shows(unit)) : everyone;
    return { game: this, time, selected, everyone, units, fog, showsTrails };
  }

  // Such as a unit's load, its variables or its contacts, in words.
  notesAt(id, time) {
    if (this.isSkipped(time)) return [];
    return this.notes.map((table) => table.valueAt("words", id, time)).filter(Boolean);
  }

  // The rows of `strikes` or `abilities` in view. An act ends with its unit, unless it lands.
  actsAt(acts, time, linger) {
    const isInView = (row) => (time < acts.time[row] ? this.health.valueAt("hp", acts.id[row], time) > 0 : acts.victim[row] >= 0);
    return this.isSkipped(time) ? [] : [...acts.underWay(time, linger)].filter(isInView);
  }

  // What a unit is doing in words, and the controller and its node that chose it.
  orderAt(id, time) {
    if (this.isSkipped(time)) return { words: "the final position" };
    const row = this.health.latest(id, time);
    if (row < 0) return { words: "yet to arrive" };
    if (this.health.hp[row] === 0) return { words: `gone since ${this.moment(this.health.time[row])}` };
    const node = this.decisions.valueAt("node", id, time);
    const reflex = this.decisions.valueAt("reflex", id, time);
    const controller = reflex ? this.firstReflex + reflex - 1 : this.units.get(id).controller;
    const source = node < 0 ? "nothing gave an order" : this.controllers[controller]?.sources[node];
    const cause = reflex && `always ${this.controllers[controller].name}`;
    const task = this.tasks?.valueAt("words", id, time);
    return { controller, node, words: [task, cause, source].filter(Boolean).join(" · ") || "no order" };
  }

  // The line of each kind of status that holds at `time`.
  statusAt(time) {
    if (this.isSkipped(time)) return [];
    return this.status.map((lines) => lines.findLast((each) => each.time <= time)).filter(Boolean);
  }

  moment(time) {
    return this.scene.timeUnit === "ticks" ? `tick ${grouped(time)}` : `${grouped(time)} ${this.scene.timeUnit}`;
  }
}
