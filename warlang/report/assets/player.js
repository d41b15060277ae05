// Owns the time and the selected unit, and keeps every part of the replay in step with them.

const LONGEST_PLAY = 90; // Seconds at normal speed. A longer game goes faster.
const LONG_STEP = 10;
const FRAME_DENSITY = 3; // Of a saved frame.

const baseName = (path) => path.split("/").at(-1);

class Player {
  time = 0;
  isPlaying = false;

  constructor(scene) {
    this.scene = scene;
    this.world = new WORLDS[scene.world](scene);
    this.stage = new Stage(byId("canvas"), this.world, { onChange: () => this.draw(), onPick: (id) => this.select(id) });
    this.panel = new Panel({ onPick: (index) => this.selectController(index) });
    const events = new EventList({ onPick: (event) => (this.jumpTo(event), this.revealMap()) });
    this.readouts = [new Status(), new Legend(this.world), new StrengthChart(), events, new UnitTable()];
    byId("viewer").hidden = !scene.hasFog;
    byId("games").onchange = (event) => this.open(Number(event.target.value));
    byId("unit").onchange = (event) => this.select(Number(event.target.value));
    byId("play").onclick = () => this.setPlaying(!this.isPlaying);
    byId("back").onclick = () => this.step(-1);
    byId("forward").onclick = () => this.step(1);
    byId("time").oninput = (event) => this.seek(Number(event.target.value));
    byId("trails").onchange = byId("viewer").onchange = byId("roster").ontoggle = () => this.draw();
    byId("zoom-in").onclick = () => this.stage.zoomBy(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.stage.zoomBy(1 / ZOOM_STEP);
    byId("save-frame").onclick = () => this.saveFrame();
    byId("save-file").onclick = () => this.saveFile();
    document.addEventListener("keydown", (event) => this.pressKey(event));
    // Or else the next space would press it again. A click that comes from a key has no `detail`.
    document.addEventListener("click", (event) => event.detail && event.target.closest("button, summary, [type=checkbox]")?.blur());
    darkTheme.addEventListener("change", () => this.repaint());
  }

  async open(number) {
    this.wanted = number;
    const data = await unpack(document.querySelectorAll("script.game")[number]);
    if (this.wanted !== number) return;
    const game = (this.game = new Game(this.scene, data));
    byId("games").value = number;
    byId("outcome").replaceChildren(...withCode(game.outcome));
    Object.assign(byId("cut"), { textContent: game.notice, hidden: !game.notice });
    Object.assign(byId("save-file"), { textContent: `Save ${baseName(game.file ?? "")}`, hidden: !game.file });
    Object.assign(byId("command"), { textContent: game.command, hidden: !game.command });
    byId("selection").style.minHeight = "";
    byId("time").max = game.last;
    byId("unit").replaceChildren(...data.units.map(({ id, name }) => element("option", { value: id }, name)));
    for (const button of document.querySelectorAll("button[data-game]")) {
      button.setAttribute("aria-pressed", Number(button.dataset.game) === number);
    }
    for (const part of [this.stage, this.panel, ...this.readouts]) part.open(game);
    this.time = 0;
    this.selectController(game.firstController);
    byId("replay").dataset.game = number;
  }

  repaint() {
    if (!this.game) return;
    for (const part of [this.stage, ...this.readouts]) part.open(this.game);
    this.draw();
  }

  // The map goes to the top, under its heading if there is room for both.
  revealMap() {
    const [heading, map] = ["heading", "stage"].map((id) => byId(id).getBoundingClientRect());
    if (map.top >= 0 && map.bottom <= innerHeight) return;
    scrollBy(0, map.bottom - heading.top < innerHeight - 20 ? heading.top - 10 : map.top);
  }

  frame() {
    const viewer = byId("viewer").value === "" ? null : Number(byId("viewer").value);
    return this.game.frameAt(this.time, { viewer, selected: this.selected, showsTrails: byId("trails").checked });
  }

  draw() {
    if (!this.game) return;
    const { game, time, selected } = this;
    const frame = this.frame();
    const order = game.orderAt(selected, time);
    const unit = frame.everyone.find((each) => each.id === selected);
    const facts = unit ? [`${grouped(unit.hp)} hp`, ...game.notesAt(selected, time)] : [];
    for (const part of [this.stage, ...this.readouts]) part.draw(frame);
    // The panel follows the unit into a reflex and out again, but a reader may pick one in between.
    if (order.controller !== this.decider) this.panel.show(order.controller ?? game.units.get(selected)?.controller);
    this.decider = order.controller;
    this.panel.light(this.panel.shown === game.controllers[order.controller] ? order.node : undefined);
    byId("order").textContent = [...facts, order.words].join(" · ");
    holdHeight(byId("selection"));
    byId("zoom-out").disabled = this.stage.zoom === 1;
    byId("time").value = Math.floor(time);
    byId("clock").textContent = `${game.moment(game.clock(time))} of ${grouped(game.ticks)}`;
  }

  select(id) {
    [this.selected, this.decider] = [id, null];
    this.stage.follows = true;
    byId("unit").value = id;
    this.draw();
  }

  // Of a controller's units, it picks the one that is in play for longest.
  selectController(index) {
    const { health, units, last } = this.game;
    const lifetime = (id) => {
      const [first, stop] = health.span(id);
      return first === stop ? -1 : (health.hp[stop - 1] > 0 ? last + 1 : health.time[stop - 1]) - health.time[first];
    };
    const ofSides = [...units.values()].filter((unit) => unit.side !== NEUTRAL);
    const own = ofSides.filter((unit) => unit.controller === index);
    const ids = (own.length ? own : ofSides).map((unit) => unit.id);
    this.select(ids.reduce((best, id) => (lifetime(id) > lifetime(best) ? id : best), ids[0]));
    if (index >= this.game.firstReflex || !own.length) this.panel.show(index);
  }

  jumpTo({ time, unit }) {
    this.setPlaying(false);
    this.seek(time);
    if (unit !== null) this.select(unit);
  }

  jumpToNext(direction) {
    const now = this.game.clock(this.time);
    const { events } = this.game;
    const event = direction > 0 ? events.find((each) => each.time > now) : events.findLast((each) => each.time < now);
    if (event) this.jumpTo(event);
  }

  selectNext(direction) {
    const ids = this.frame().units.map((unit) => unit.id);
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
    const isForControl = event.key === " " && event.target.matches("button, summary, select, [type=checkbox]");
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
      ",": () => this.jumpToNext(-1),
      ".": () => this.jumpToNext(1),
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

  async saveFile() {
    const { file } = this.game;
    download(new Blob([(await unpack(byId("files")))[file]], { type: "text/plain" }), baseName(file));
  }

  saveFrame() {
    const canvas = element("canvas");
    this.stage.draw(this.frame(), canvas, FRAME_DENSITY);
    saveCanvas(canvas, `frame-${this.game.clock(this.time)}`);
  }
}
