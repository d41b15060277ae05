// Owns the time and the selected unit, and keeps every part of the replay in step with them.

const WORLDS = { grid: GridWorld, air: AirWorld };
const LONGEST_PLAY = 90; // Seconds at normal speed. A longer game goes faster.
const LONG_STEP = 10;
const FRAME_DENSITY = 3; // Of a saved frame.

class Player {
  time = 0;
  isPlaying = false;

  constructor(scene) {
    this.scene = scene;
    this.world = new WORLDS[scene.world](scene);
    this.stage = new Stage(this.world, { onChange: () => this.draw(), onPick: (id) => this.select(id) });
    this.panel = new Panel({ onSeat: (seat) => this.selectSeat(seat) });
    this.buildLegend();
    byId("unit").append(...scene.units.map((unit, id) => element("option", { value: id }, unit.name)));
    byId("unit").onchange = (event) => this.select(Number(event.target.value));
    byId("play").onclick = () => this.setPlaying(!this.isPlaying);
    byId("back").onclick = () => this.step(-1);
    byId("forward").onclick = () => this.step(1);
    byId("time").oninput = (event) => this.seek(Number(event.target.value));
    byId("trails").onchange = byId("roster").ontoggle = () => this.draw();
    byId("save-frame").onclick = () => this.saveFrame();
    new ResizeObserver(() => this.drawStrength()).observe(byId("strength"));
    document.addEventListener("keydown", (event) => this.pressKey(event));
  }

  async open(number) {
    this.wanted = number;
    const data = await unpack(document.querySelectorAll("script.game")[number]);
    if (this.wanted !== number) return;
    this.game = new Game(this.scene, data);
    byId("game-title").textContent = data.title;
    byId("outcome").textContent = data.outcome;
    Object.assign(byId("cut"), { textContent: data.notice, hidden: !data.notice });
    byId("time").max = this.game.last;
    for (const button of document.querySelectorAll("button[data-game]")) {
      const isOpen = Number(button.dataset.game) === number;
      button.setAttribute("aria-pressed", isOpen);
      if (button.matches(".choice")) button.hidden = isOpen;
    }
    this.stage.open(this.game);
    this.panel.open(this.game);
    this.drawStrength();
    this.time = 0;
    this.selectSeat(data.firstSeat);
    byId("replay").dataset.game = number;
  }

  buildLegend() {
    const entry = ([name, draw], className = "") => {
      const canvas = element("canvas");
      draw(penFor(canvas, 20, 20));
      return element("li", { className }, canvas, element("span", {}, name));
    };
    const sides = this.scene.sides.map((_, side) => entry(["", (pen) => this.world.drawSample(pen, side)], "side"));
    this.scores = sides.map((each) => each.lastChild);
    const strength = ["hp over time", (pen) => line(pen, [[1, 5], [8, 5], [8, 14], [19, 14]], FAINT_INK, 1.5)];
    byId("legend").append(...sides, ...[...this.world.legend(), strength].map((each) => entry(each)));
  }

  frame() {
    const { game, time, selected } = this;
    return { game, time, selected, units: game.unitsAt(time), showsTrails: byId("trails").checked };
  }

  draw() {
    if (!this.game) return;
    const { game, time } = this;
    const frame = this.frame();
    const order = game.orderAt(this.selected, time);
    const hp = frame.units.find((unit) => unit.id === this.selected)?.hp;
    this.stage.draw(frame);
    this.panel.light(order.node);
    byId("order").textContent = hp ? `${hp.toLocaleString("en")} hp · ${order.words}` : order.words;
    byId("time").value = Math.floor(time);
    byId("clock").textContent = `${game.moment(game.clock(time))} of ${game.ticks.toLocaleString("en")}`;
    this.scene.sides.forEach(({ name }, side) => {
      const own = frame.units.filter((unit) => this.scene.units[unit.id].side === side);
      const total = own.reduce((sum, unit) => sum + unit.hp, 0).toLocaleString("en");
      this.scores[side].textContent = `${name}: ${plural(own.length, "unit")}, ${total} hp`;
    });
    if (byId("roster").open) this.fillRoster(frame.units);
  }

  fillRoster(units) {
    const row = ({ id, x, y, hp }) => {
      const cells = [this.scene.units[id].name, Math.round(x), Math.round(y), hp, this.game.orderAt(id, this.time).words];
      return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
    };
    byId("roster").querySelector("tbody").replaceChildren(...units.map(row));
  }

  // Each side's hit points over the whole game, above the slider, to show where the fighting is.
  drawStrength() {
    if (!this.game) return;
    const canvas = byId("strength");
    const { clientWidth: width, clientHeight: height } = canvas;
    const { health, last } = this.game;
    const changes = this.scene.sides.map(() => []);
    health.id.forEach((id, row) => {
      const before = health.id[row - 1] === id ? health.hp[row - 1] : 0;
      changes[this.scene.units[id].side].push([health.time[row], health.hp[row] - before]);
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
      line(pen, points, this.scene.sides[side].colour, 1.5, { dashes: dashesOf(side) });
    });
  }

  select(id) {
    this.selected = id;
    this.stage.follows = true;
    byId("unit").value = id;
    this.panel.showSeat(this.scene.units[id].seat);
    if (this.scene.units[id].seat < 0) this.panel.light(undefined);
    this.draw();
  }

  // Of a seat's units, it picks the one that lasts longest.
  selectSeat(seat) {
    const { health } = this.game;
    const lifetime = (id) => {
      const row = health.latest(id, Infinity);
      return row < 0 ? -1 : health.hp[row] > 0 ? Infinity : health.time[row];
    };
    const own = [...this.scene.units.keys()].filter((id) => this.scene.units[id].seat === seat);
    this.select(own.reduce((best, id) => (lifetime(id) > lifetime(best) ? id : best), own[0] ?? 0));
  }

  selectNext(direction) {
    const ids = this.game.unitsAt(this.time).map((unit) => unit.id);
    if (direction < 0) ids.reverse();
    this.select(ids.find((id) => (id - this.selected) * direction > 0) ?? ids[0] ?? this.selected);
  }

  seek(time) {
    this.time = clamp(time, 0, this.game.last);
    this.draw();
  }

  step(count) {
    this.setPlaying(false);
    this.seek(Math.floor(this.time) + count);
  }

  setPlaying(isPlaying) {
    cancelAnimationFrame(this.request);
    this.isPlaying = isPlaying;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
    if (!isPlaying) return this.seek(Math.floor(this.time));
    if (this.time >= this.game.last) this.time = 0;
    this.request = requestAnimationFrame((now) => this.advance(now, now));
  }

  advance(before, now) {
    const pace = Math.max(this.world.pace, this.game.last / LONGEST_PLAY) * byId("speed").value;
    // No frames come while the page is hidden, and that time should not count.
    const time = this.time + (pace * Math.min(now - before, 250)) / 1000;
    this.seek(time > this.game.end ? this.game.last : time);
    if (this.time >= this.game.last) this.setPlaying(false);
    else this.request = requestAnimationFrame((next) => this.advance(now, next));
  }

  changeSpeed(count) {
    const speed = byId("speed");
    speed.selectedIndex = clamp(speed.selectedIndex + count, 0, speed.length - 1);
  }

  pressKey(event) {
    const isForControl = event.target.matches(event.key === " " ? "button, summary, select, [type=checkbox]" : "select, .pane");
    const isShortcut = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
    if (!this.game || isForControl || isShortcut) return;
    const stride = event.shiftKey ? LONG_STEP : 1;
    const action = {
      " ": () => this.setPlaying(!this.isPlaying),
      ArrowLeft: () => this.step(-stride),
      ArrowRight: () => this.step(stride),
      Home: () => this.step(-Infinity),
      End: () => this.step(Infinity),
      "<": () => this.changeSpeed(-1),
      ">": () => this.changeSpeed(1),
      "[": () => this.selectNext(-1),
      "]": () => this.selectNext(1),
      "+": () => this.stage.zoomBy(ZOOM_STEP),
      "=": () => this.stage.zoomBy(ZOOM_STEP),
      "-": () => this.stage.zoomBy(1 / ZOOM_STEP),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  saveFrame() {
    const canvas = element("canvas");
    this.stage.draw(this.frame(), canvas, FRAME_DENSITY);
    saveCanvas(canvas, `frame-${this.game.clock(this.time)}`);
  }
}
