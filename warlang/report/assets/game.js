// A recorded game. It only looks up what the engine wrote down: `timeline.py` has the tables.

async function unpack(element) {
  const bytes = Uint8Array.from(atob(element.textContent), (each) => each.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

class Table {
  constructor(columns) {
    for (const [name, differences] of Object.entries(columns)) {
      let value = 0;
      this[name] = Float64Array.from(differences, (difference) => (value += difference));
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

  // The row after `row`, if it is about the same thing, or -1.
  next(row) {
    return this.id[row + 1] === this.id[row] ? row + 1 : -1;
  }
}

class Game {
  constructor(scene, data) {
    Object.assign(this, data, { scene });
    for (const [name, columns] of Object.entries(data.tables)) this[name] = new Table(columns);
    // A game that was cut has one more frame, for its final position.
    this.last = this.survivors ? this.end + 1 : this.end;
  }

  isSkipped(time) {
    return time > this.end;
  }

  clock(time) {
    return this.isSkipped(time) ? this.ticks : Math.floor(time);
  }

  // The units in play, each with its `row` of `places`.
  unitsAt(time) {
    if (this.isSkipped(time)) {
      return this.survivors.map(([id, x, y, hp]) => ({ id, x, y, hp, row: -1 }));
    }
    const units = [];
    for (const id of this.health.spans.keys()) {
      const hp = this.health.hp[this.health.latest(id, time)];
      const row = this.places.latest(id, time);
      if (hp > 0) units.push({ id, x: this.places.x[row], y: this.places.y[row], hp, row });
    }
    return units;
  }

  // The units destroyed by `time`, each where it was last.
  lossesAt(time) {
    const losses = [];
    for (const id of this.health.spans.keys()) {
      const row = this.health.latest(id, time);
      if (this.health.hp[row] !== 0) continue;
      const place = this.places.latest(id, time);
      losses.push({ id, x: this.places.x[place], y: this.places.y[place], time: this.health.time[row] });
    }
    return losses;
  }

  // The node behind a unit's current order, and words for it.
  orderAt(id, time) {
    if (this.isSkipped(time)) return { words: "the final position" };
    const health = this.health.latest(id, time);
    if (health < 0) return { words: "yet to arrive" };
    if (this.health.hp[health] === 0) return { words: `destroyed at ${this.moment(this.health.time[health])}` };
    const row = this.orders.latest(id, time);
    if (row < 0) return { words: "takes no orders" };
    const node = this.orders.node[row];
    if (node < 0) return { words: "nothing gave an order" };
    const giver = this.seats[this.scene.units[id].seat].givers[node];
    const action = this.scene.actions[this.orders.action[row]];
    return { node, words: giver ? `${action}, from ${giver}` : action };
  }

  moment(time) {
    const number = time.toLocaleString("en");
    return this.scene.timeUnit === "ticks" ? `tick ${number}` : `${number} ${this.scene.timeUnit}`;
  }
}
