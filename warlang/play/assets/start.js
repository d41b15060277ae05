// Keeps the clock, talks to the server, and keeps every part of the page in step with its answers.

const PACES = { grid: 10, air: 4 }; // Steps of the engine in a second, at normal speed.
const LEAD_SECONDS = 0.08; // How far the game is played ahead of what is drawn.
const MOST_LAG_SECONDS = 0.3; // That it makes up for. On a slower machine, the game slows down.
const VERDICTS = { win: ["You win", "green"], loss: ["You lose", "red"], draw: ["A draw", "faint"] };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const cell = (content, className = "") => element("td", { className }, ...[content].flat());
const setText = (id, text) => byId(id).textContent === text || (byId(id).textContent = text);

class Sitting {
  number = 0;
  time = 0; // That is drawn.
  due = 0; // By the clock, which the server may be behind.
  isPlaying = false;
  asked = 0; // Messages that have no answer yet.
  queue = Promise.resolve();
  status = new Status();

  constructor() {
    byId("play").onclick = () => this.setPlaying(!this.isPlaying);
    byId("step").onclick = () => (this.setPlaying(false), this.send(() => ({ type: "advance", until: this.game.end + 1 })));
    byId("undo").onclick = () => (this.setPlaying(false), this.send(() => ({ type: "undo" })));
    byId("again").onclick = () => this.send(() => ({ type: "restart", seed: this.briefing.seed }));
    byId("new").onclick = byId("next").onclick = () => this.send(() => ({ type: "restart" }));
    byId("zoom-in").onclick = () => this.zoomBy(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.zoomBy(1 / ZOOM_STEP);
    document.addEventListener("keydown", (event) => this.pressKey(event));
    // Or else the next space would press it again. A click that comes from a key has no `detail`.
    document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
    darkTheme.addEventListener("change", () => ((this.typesShown = null), this.send(() => ({ type: "look" }))));
    this.send(() => ({ type: "look" }));
  }

  // One at a time. Each is written only when its turn comes, as the game then stands.
  send(write) {
    this.asked++;
    this.queue = this.queue.then(async () => {
      const body = JSON.stringify({ ...write(), number: this.number });
      const answer = await fetch("play", { method: "POST", body }).then((each) => each.json()).catch(() => null);
      const trouble = answer ? answer.warning : "The game's server does not answer. If it has ended, start `warc play` again.";
      byId("trouble").replaceChildren(...withCode(trouble ?? ""));
      byId("trouble").hidden = !trouble;
      if (answer?.game) this.take(answer);
      else this.setPlaying(false);
      if (!answer?.error) return;
      this.refuse(`That cannot be done: ${answer.error}.`);
      this.send(() => ({ type: "look" }));
    }).catch(reportError).finally(() => (document.body.dataset.asked = --this.asked));
    document.body.dataset.asked = this.asked;
  }

  open(briefing) {
    const { scene, side, title, wins, losses, limit } = (this.briefing = briefing);
    const onChange = () => this.redraw();
    // A new canvas has none of the last board's listeners.
    byId("canvas").replaceWith(byId("canvas").cloneNode());
    this.board = new Board(byId("canvas"), scene, {
      onChange,
      onTap: (...tap) => this.ending || this.command.tap(...tap),
      onBox: (units, adds) => this.command.select(units.filter((unit) => this.command.obeysMe(unit)), adds),
    });
    this.command = new Command(briefing, {
      onChange: () => this.showHint(),
      onRefusal: (words) => this.refuse(words),
      onOrder: (units, texts) => this.send(() => ({ type: "order", units: units.map((unit) => unit.id), texts })),
    });
    [this.typesShown, this.isPlaying, byId("table").hidden] = [null, false, false];
    document.title = `${title} · warlang`;
    setText("title", title);
    setText("about", briefing.about);
    const [own, other] = [side, 1 - side].map((each) => tinted(element("b", {}, scene.sides[each].name), scene, each));
    byId("you").replaceChildren("You command ", own, ", and ", other, ` follows ${briefing.opponent}${briefing.learns ? " and learns from each game" : ""}.`);
    byId("wins").replaceChildren(element("b", {}, "You win"), ...withCode(` when ${wins.join("; or when ")}.`));
    byId("losses").replaceChildren(element("b", {}, "You lose"), ...withCode(` when ${losses.join("; or when ")}.`));
    setText("draws", briefing.mayDraw ? `Otherwise it is a draw after ${grouped(limit)} ${scene.timeUnit}.` : "");
    setText("seed", `Seed ${briefing.seed}`);
    byId("save").download = `${briefing.stem}-game.json`;
    Object.assign(byId("weights"), { download: `${briefing.stem}-learned.war`, hidden: !briefing.learns });
  }

  take({ briefing, number, game, orders, given, toCome, ending }) {
    if (briefing) this.open(briefing);
    const isNewEnd = ending && !this.ending;
    Object.assign(this, { number, given, toCome, ending, game: new Game(this.briefing.scene, game) });
    this.isPlaying &&= !ending;
    this.due = Math.max(this.due, game.start); // Another tab may have played on.
    this.time = this.isPlaying ? Math.min(this.due, game.end) : game.end;
    const types = String([...new Set(game.units.map((unit) => unit.type))].sort());
    if (types !== this.typesShown || !this.briefing.scene.terrain) this.board.open(this.game);
    if (types !== this.typesShown) new Legend(this.board.world, []).open(this.game);
    this.typesShown = types;
    // An order that is yet to be sent is on the page already.
    this.command.update(this.game, this.asked > 1 && !briefing ? this.command.orders : orders);
    this.status.draw(this.game.frameAt(game.end));
    if (this.briefing.hasSecrets) byId("status").children[1 - this.briefing.side].append(" in sight");
    [byId("ending").hidden, byId("orders").hidden] = [!ending, Boolean(ending)];
    if (isNewEnd) this.showEnding(ending);
    this.showHint();
  }

  showEnding({ verdict, why, values, rows, changes, tally, folder }) {
    const [words, hue] = VERDICTS[verdict];
    setText("verdict", words);
    byId("verdict").style.setProperty("--side", `var(--${hue})`);
    byId("why").replaceChildren(...withCode(`${why}.`));
    const row = (cells) => element("tr", {}, ...cells.map((each, index) => cell(each, index ? "" : "words")));
    byId("others").tBodies[0].replaceChildren(...rows.map(row));
    const wins = `You have won ${tally.filter((each) => each === "win").length} of ${plural(tally.length, "game")}.`;
    setText("tally", [values && `This game had ${values}.`, wins, folder && `The games are kept in ${folder}.`].filter(Boolean).join(" "));
    const gain = ({ before, after }) => after - before;
    const change = (each) => {
      const name = [element("b", {}, each.rule), ` (${each.group})`, element("code", {}, each.text.replace(/^.*?\{ | \}$/g, ""))];
      const amount = `${gain(each) > 0 ? "+" : ""}${gain(each).toFixed(1)}`;
      return element("tr", {}, cell(name, "words"), cell(each.fired ? "yes" : "no"), cell(each.after.toFixed(1)), cell(amount, gain(each) > 0 ? "gain" : ""));
    };
    byId("lesson").hidden = !changes.length;
    byId("changes").tBodies[0].replaceChildren(...changes.filter((each) => each.drawn).sort((a, b) => b.fired - a.fired || gain(b) - gain(a)).map(change));
    const gainers = changes.some((each) => each.fired && gain(each) > 0) ? "The rules that acted gained weight, and the others lost some." : "The rules that acted lost weight, and the others gained some.";
    setText("lesson-note", `${changes.some(gain) ? gainers : "No weight has changed."} A rule with more weight is more likely to be in its next script.`);
    byId("ending").focus();
  }

  hint() {
    const { command, game } = this;
    const byTouch = matchMedia("(pointer: coarse)").matches;
    if (this.ending) return `${VERDICTS[this.ending.verdict][0]}. The game is over.`;
    if (command.aiming) return `${command.aiming.entry.label}: ${byTouch ? "tap" : "click"} ${command.wantedWords} on the map${byTouch ? "" : ", or press Esc to cancel"}.`;
    if (this.toCome) return "This is a saved game. Its orders come by themselves, until you give one of your own.";
    const start = this.isPlaying ? "" : ` ${game.end ? "The game is paused." : "Press Start when you are ready."}`;
    if (command.selected.length && byId("basics").children.namedItem("Move")?.disabled !== false) return `These cannot move. Choose from “More orders”.${start}`;
    if (command.selected.length) return `${byTouch ? "Tap" : "Right-click"} a place to move there, or an enemy to attack it.${start}`;
    return `${byTouch ? "Tap" : "Click"} a ${game.scene.sides[this.briefing.side].name} unit, or drag round several. Units with no order act by themselves.${start}`;
  }

  showHint() {
    if (!this.game) return;
    if (performance.now() < this.refusedUntil) return this.redraw();
    byId("hint").classList.remove("refusal");
    setText("hint", this.hint());
    holdHeight(byId("hint"));
    this.redraw();
  }

  // It stays for long enough to be read.
  refuse(words) {
    byId("hint").classList.add("refusal");
    byId("hint").replaceChildren(...withCode(words));
    this.refusedUntil = performance.now() + 2500;
    setTimeout(() => this.showHint(), 2550);
  }

  redraw() {
    this.request ??= requestAnimationFrame((now) => {
      this.request = null;
      if (this.isPlaying) this.runClock(now);
      this.draw();
    });
  }

  runClock(now) {
    const pace = PACES[this.game.scene.world] * byId("speed").value;
    // No frames come while the page is hidden, and that time should not count.
    this.due = Math.min(this.due + (pace * (now - (this.before ?? now))) / 1000, this.game.end + pace * MOST_LAG_SECONDS);
    [this.time, this.before] = [Math.min(this.due, this.game.end), now];
    if (!this.asked && this.due + (pace * LEAD_SECONDS) / 2 >= this.game.end) {
      this.send(() => ({ type: "advance", until: this.isPlaying ? Math.ceil(this.due + pace * LEAD_SECONDS) : 0 }));
    }
    this.redraw();
  }

  draw() {
    const { game, board, command, briefing, ending } = this;
    const viewer = game.scene.hasFog ? briefing.side : null;
    const marks = { selection: ending ? new Set() : command.selection, aims: ending ? [] : command.aims, ranges: briefing.ranges };
    board.draw({ ...game.frameAt(this.time, { viewer, showsTrails: !game.scene.terrain }), ...marks, hue: hueOf(game.scene, briefing.side) });
    board.canvas.classList.toggle("aiming", Boolean(command.aiming));
    setText("clock", `${game.moment(game.end)} of ${grouped(briefing.limit)}`);
    setText("play", this.isPlaying ? "Pause" : game.end ? "Play" : "Start");
    byId("play").disabled = byId("step").disabled = Boolean(ending);
    byId("undo").disabled = !this.given;
    byId("zoom-out").disabled = board.zoom === 1;
  }

  setPlaying(isPlaying) {
    if (!this.game) return;
    Object.assign(this, { isPlaying: isPlaying && !this.ending, before: null, time: this.game.end, due: this.game.end });
    this.showHint();
  }

  // Where the cursor or else the first selected unit is.
  get focus() {
    const [unit] = this.command.selected;
    return this.board.cursor ?? (unit && [unit.x, unit.y]);
  }

  zoomBy(factor) {
    const { view } = this.board;
    this.board.centre = this.focus ?? [view.x, view.y];
    this.board.zoomBy(factor);
  }

  selectNext(direction) {
    this.board.cursor = null;
    this.command.selectNext(direction);
    if (this.focus) this.board.reveal(this.focus);
  }

  pressKey(event) {
    const { key, target } = event;
    const { board, command } = this;
    const isShortcut = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
    const isForControl = (target.matches("select, input") && key !== "Escape") || (target.matches("button, a") && [" ", "Enter"].includes(key));
    if (!board?.view || isShortcut || isForControl || (this.ending && ARROWS[key])) return;
    const speed = byId("speed");
    const label = Object.keys(ORDER_KEYS).find((each) => ORDER_KEYS[each] === key.toLowerCase());
    const button = /^\d$/.test(key) ? command.groups[key]?.[0] : label && byId("basics").children.namedItem(label);
    const actions = {
      " ": () => byId("play").click(),
      ".": () => byId("step").click(),
      z: () => byId("undo").click(),
      "<": () => (speed.selectedIndex = Math.max(speed.selectedIndex - 1, 0)),
      ">": () => (speed.selectedIndex = Math.min(speed.selectedIndex + 1, speed.length - 1)),
      "[": () => this.selectNext(-1),
      "]": () => this.selectNext(1),
      "+": () => this.zoomBy(ZOOM_STEP),
      "=": () => this.zoomBy(ZOOM_STEP),
      "-": () => this.zoomBy(1 / ZOOM_STEP),
      escape: () => (command.aiming ? command.aim(null) : command.select([])),
      enter: () => board.cursor && board.onTap(board.spotAt(board.view.toScreen(...board.cursor)), "tap", event.shiftKey),
    };
    if (ARROWS[key]) {
      board.canvas.focus();
      board.moveCursor(...ARROWS[key], event.shiftKey, this.focus);
    } else if (button) button.click();
    else if (actions[key.toLowerCase()]) actions[key.toLowerCase()]();
    else return;
    event.preventDefault();
  }
}

new Sitting();
