// The parts of a replay that are words or small charts. Each has `open(game)` and `draw(frame)`.

const SAMPLE_SIZE = 20;

function tinted(part, scene, side) {
  part.style.setProperty("--side", `var(--${hueOf(scene, side)})`);
  return part;
}

// Each side's strength, how far a hold has got, and what is still to come.
class Status {
  open() {
    byId("status").style.minHeight = "";
  }

  draw({ game, time, everyone }) {
    const sides = game.scene.sides.map(({ name }, side) => {
      const own = everyone.filter((unit) => unit.side === side);
      const facts = [plural(own.length, "unit"), `${grouped(own.reduce((sum, unit) => sum + unit.hp, 0))} hp`];
      const stock = game.isSkipped(time) ? undefined : game.stocks?.valueAt("amount", side, time);
      if (stock !== undefined) facts.push(`stock ${grouped(stock)}`);
      return tinted(element("li", { className: "side" }, `${name}: ${facts.join(", ")}`), game.scene, side);
    });
    const others = game.statusAt(time).map(({ text, side, since, length }) => {
      const item = tinted(element("li", {}, text), game.scene, side);
      if (!length) return item;
      const value = since === null ? 0 : Math.floor(time) - since;
      const words = `${grouped(value)} of ${grouped(length)} ${game.scene.timeUnit}`;
      item.append(element("span", {}, element("progress", { value, max: length }), words));
      return item;
    });
    byId("status").replaceChildren(...sides, ...others);
    holdHeight(byId("status"));
  }
}

class Legend {
  constructor(world, more = [["hp over time", (pen) => line(pen, [[1, 5], [8, 5], [8, 14], [19, 14]], "faint", 1.5)]]) {
    Object.assign(this, { world, more });
  }

  open(game) {
    const entry = ([name, draw]) => {
      const canvas = element("canvas");
      draw(penFor(canvas, SAMPLE_SIZE, SAMPLE_SIZE));
      return element("li", {}, canvas, name);
    };
    const sides = game.scene.sides.map(({ name }, side) => [name, (pen) => this.world.drawSample(pen, side)]);
    byId("legend").replaceChildren(...[...sides, ...this.world.legend(), ...this.more].map(entry));
  }

  draw() {}
}

// Each side's hit points over the whole game, above the slider, to show where the fighting is.
class StrengthChart {
  constructor() {
    new ResizeObserver(() => this.game && this.open(this.game)).observe(byId("strength"));
  }

  open(game) {
    this.game = game;
    const canvas = byId("strength");
    const { clientWidth: width, clientHeight: height } = canvas;
    const { health, last, scene } = game;
    const changes = scene.sides.map(() => []);
    health.id.forEach((id, row) => {
      const before = health.id[row - 1] === id ? health.hp[row - 1] : 0;
      changes[game.sideOf(id)]?.push([health.time[row], health.hp[row] - before]);
    });
    const totals = changes.map((list) => {
      let total = 0;
      return [...new Map(list.sort((a, b) => a[0] - b[0]).map(([time, change]) => [time, (total += change)]))];
    });
    const highest = totals.flat().reduce((most, [, total]) => Math.max(most, total), 1);
    const pen = penFor(canvas, width, height);
    const at = (time, total) => [(width * time) / Math.max(last, 1), between(height - 2, 2, total / highest)];
    totals.forEach((steps, side) => {
      const points = steps.flatMap(([time, total], index) => [at(time, total), at(steps[index + 1]?.[0] ?? last, total)]);
      line(pen, points, hueOf(scene, side), 1.5, { dashes: dashesOf(side) });
    });
  }

  draw() {}
}

class EventList {
  constructor({ onPick }) {
    Object.assign(this, { onPick, list: byId("event-list") });
  }

  open(game) {
    const entry = (event) => {
      const when = element("time", {}, game.moment(event.time));
      const button = element("button", { onclick: () => this.onPick(event) }, when, element("span", {}, ...withCode(event.text)));
      return tinted(element("li", {}, button), game.scene, event.side);
    };
    this.list.replaceChildren(...game.events.map(entry));
    this.list.scrollTop = 0;
    this.count = undefined;
  }

  draw({ game, time }) {
    const count = game.events.findLastIndex((event) => event.time <= game.clock(time)) + 1;
    if (count === this.count) return;
    this.count = count;
    [...this.list.children].forEach((item, index) => item.classList.toggle("past", index < count));
    reveal(this.list, this.list.children[Math.max(count - 1, 0)]);
  }
}

class UnitTable {
  open() {}

  draw({ game, time, units }) {
    if (!byId("roster").open) return;
    const row = ({ id, name, x, y, hp }) => {
      const words = [...game.notesAt(id, time), game.orderAt(id, time).words].join(" · ");
      return element("tr", {}, ...[name, Math.round(x), Math.round(y), hp, words].map((cell) => element("td", {}, cell)));
    };
    byId("roster").querySelector("tbody").replaceChildren(...units.map(row));
  }
}
