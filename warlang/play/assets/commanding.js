// The selected units, and the orders that they can be given. An order goes out as `.war` text.

const ORDER_KEYS = { Move: "m", Advance: "v", Attack: "a", Hold: "h", Follow: "f", Harvest: "g", Release: "r" };
const RELEASE = { label: "Release", about: "Follow the controller again.", parameters: [] };
const PICK_WORDS = { place: "a place", enemy: "an enemy", ally: "one of your units", resource: "a resource" };
const MOST_LISTED = 12;

const option = (value, text = value) => element("option", { value }, text);
const keyed = (text, key, properties) => element("button", { type: "button", ...properties }, text, key ? element("kbd", {}, key.toUpperCase()) : "");

class Command {
  selection = new Set();
  aiming = null; // An order that waits for a click: its `entry`, and its `values`, of which those to pick are null.

  constructor(briefing, { onOrder, onChange, onRefusal }) {
    Object.assign(this, briefing, { onOrder, onChange, onRefusal, names: new Map() });
    byId("choice").onchange = () => this.showArguments();
    byId("menu").onsubmit = (event) => {
      event.preventDefault();
      const fields = [...byId("arguments").querySelectorAll("select, input")];
      this.begin(this.chosen, fields.map(({ value, dataset }) => (value ? `${value} ${dataset.unit ?? ""}`.trim() : null)));
    };
  }

  get chosen() {
    return this.menu.find((entry) => entry.name === byId("choice").value);
  }

  get selected() {
    return this.own.filter((unit) => this.selection.has(unit.id));
  }

  obeysMe(unit) {
    return unit.side === this.side && this.obeys.includes(unit.type);
  }

  suits(types) {
    return this.selected.some((unit) => types.includes(unit.type));
  }

  update(game, orders) {
    Object.assign(this, { game, orders, units: game.unitsAt(game.end) });
    this.own = this.units.filter((unit) => this.obeysMe(unit));
    for (const { id, name } of this.units) this.names.set(id, name);
    this.aims = this.own.map(({ id }) => [id, this.orderOf(id).aim]).filter(([, aim]) => aim !== undefined);
    this.selection = new Set(this.units.map((unit) => unit.id).filter((id) => this.selection.has(id)));
    if (!this.selected.length) this.aiming = null;
    // Controls are made again only when they differ, so that a click or an open list is not lost.
    this.ifChanged("groups", this.typesOf(this.own), () => this.showGroups());
    this.ifChanged("basics", this.typesOf(this.selected), () => this.showMenu());
    for (const [button, members] of this.groups) {
      button.setAttribute("aria-pressed", members().length === this.selection.size && members().every(({ id }) => this.selection.has(id)));
    }
    for (const button of byId("basics").children) button.setAttribute("aria-pressed", button.name === this.aiming?.entry.label);
    this.showSelected();
  }

  typesOf(units) {
    return [...new Set(units.map((unit) => unit.type))].sort((a, b) => a - b);
  }

  ifChanged(name, types, show) {
    if (this[`${name}Shown`] !== String(types)) show();
    this[`${name}Shown`] = String(types);
  }

  select(units, adds = false) {
    const ids = units.map((unit) => unit.id);
    const drops = adds && ids.length === 1 && this.selection.has(ids[0]);
    const kept = adds ? this.selected.map((unit) => unit.id) : [];
    this.selection = new Set(drops ? kept.filter((id) => id !== ids[0]) : [...kept, ...ids]);
    this.aim(null);
  }

  selectNext(direction) {
    const units = direction > 0 ? this.own : this.own.toReversed();
    const next = units[(units.findLastIndex((unit) => this.selection.has(unit.id)) + 1) % units.length];
    this.select(next ? [next] : []);
  }

  aim(aiming) {
    this.aiming = aiming;
    this.update(this.game, this.orders);
    this.onChange();
  }

  showGroups() {
    const ofType = (type) => [this.scene.types[type].name, () => this.own.filter((unit) => unit.type === type)];
    const groups = [["All", () => this.own], ...this.typesOf(this.own).map(ofType)];
    const button = ([name, members], index) => keyed(name, index < 10 && String(index), { name, onclick: () => this.select(members()) });
    this.groups = groups.map((group, index) => [button(group, index), group[1]]);
    byId("groups").replaceChildren(...this.groups.map(([each]) => each), keyed("None", "", { name: "None", onclick: () => this.select([]) }));
  }

  showMenu() {
    const button = (entry) => {
      const disabled = !this.suits(entry.types ?? this.obeys);
      const onclick = () => this.begin(entry, entry.parameters.map(() => null));
      return keyed(entry.label, ORDER_KEYS[entry.label], { name: entry.label, title: entry.about, disabled, onclick });
    };
    const basics = Object.keys(ORDER_KEYS).map((label) => [...this.menu, RELEASE].find((entry) => !entry.group && entry.label === label));
    byId("basics").replaceChildren(...basics.filter(Boolean).map(button));
    const [offered, kept, types] = [this.menu.filter((entry) => entry.group && this.suits(entry.types)), this.chosen, this.typesOf(this.selected)];
    const line = ({ name, types: able }) => {
      const some = types.filter((type) => able.includes(type)).map((type) => this.scene.types[type].name);
      return option(name, some.length < types.length ? `${name} (${some.join(", ")} only)` : name);
    };
    // The file's own come before the library's.
    const labels = [...new Set(offered.map((entry) => entry.group))].sort((a, b) => a.endsWith("library") - b.endsWith("library") || a.localeCompare(b));
    const group = (label) => element("optgroup", { label }, ...offered.filter((entry) => entry.group === label).map(line));
    byId("choice").replaceChildren(option("", "More orders…"), ...labels.map(group));
    byId("choice").value = offered.includes(kept) ? kept.name : "";
    byId("choice").disabled = !offered.length;
    this.showArguments();
  }

  showArguments() {
    const field = ({ name, picks, options, range, unit }) => {
      if (range) {
        const input = element("input", { type: "number", required: true, min: range[0], max: range[1], step: range[2], value: range[0] });
        input.dataset.unit = unit;
        return element("label", {}, `${name} `, input, ` ${unit}`);
      }
      const listed = options.filter(([, types]) => this.suits(types)).map(([text]) => option(text));
      if (/^-?\d/.test(listed[0]?.value)) listed[listed.length >> 1].selected = true; // A number's ends are seldom what is wanted.
      return element("label", {}, `${name} `, element("select", {}, ...(picks.length ? [option("", "pick on the map")] : []), ...listed));
    };
    byId("arguments").replaceChildren(...(this.chosen?.parameters ?? []).map(field));
    byId("meaning").replaceChildren(...withCode(this.chosen?.about ?? ""));
    byId("give").disabled = !this.chosen;
  }

  begin(entry, values) {
    if (values.includes(null)) this.aim({ entry, values });
    else this.give(entry === RELEASE ? [] : [[entry, values]]);
  }

  // Each unit takes the first call that it can. The page shows that before the server has answered.
  give(calls) {
    for (const { id, type } of this.selected) {
      const call = calls.find(([entry]) => entry.types.includes(type));
      if (call || !calls.length) this.orders[id] = call && [callOf(...call)];
    }
    this.onOrder(this.selected, calls.map((call) => callOf(...call)));
    this.aim(null);
  }

  // What the order that is being aimed needs next.
  get wanted() {
    return this.aiming.entry.parameters[this.aiming.values.indexOf(null)].picks;
  }

  get wantedWords() {
    return this.wanted.map((each) => PICK_WORDS[each]).join(" or ");
  }

  sortOf({ side }) {
    return { [this.side]: "ally", [1 - this.side]: "enemy", [NEUTRAL]: "resource" }[side];
  }

  // The spot as an argument, if it is one of the things to pick.
  argumentAt({ unit, place }, picks) {
    if (picks.includes("place")) return this.scene.terrain ? `(${place.join(", ")})` : place.map((each) => `${(each / 1000).toFixed(1)} km`).join(", ");
    return unit && picks.includes(this.sortOf(unit)) ? `${this.byNumber[this.sortOf(unit)]}(${unit.id})` : null;
  }

  // A left click selects, and a right click orders. A finger or Enter does whichever makes sense.
  tap(spot, how, adds) {
    if (this.aiming && how === "right") return this.aim(null);
    if (this.aiming) {
      const { entry, values } = this.aiming;
      const value = this.argumentAt(spot, this.wanted);
      return value ? this.begin(entry, values.with(values.indexOf(null), value)) : this.onRefusal(`That is not ${this.wantedWords}.`);
    }
    const orders = how === "right" || (how === "tap" && this.selected.length && !(spot.unit && this.obeysMe(spot.unit)));
    if (!orders) return this.select(spot.unit ? [spot.unit] : [], adds);
    if (!this.selected.length) return this.onRefusal("First select some of your units.");
    const calls = this.obvious(spot);
    if (calls.length) this.give(calls);
    else this.onRefusal("These units cannot go there. See what else they can do under “More orders”.");
  }

  // Each type attacks or harvests what is there, or else uses an ability on it, or else goes to it.
  obvious(spot) {
    const basic = (...labels) => this.menu.filter((entry) => !entry.group && labels.includes(entry.label));
    const abilities = this.menu.filter((entry) => entry.isAbility && entry.parameters.length === 1);
    const follows = spot.unit && !this.selection.has(spot.unit.id) ? basic("Follow") : [];
    const entries = [...basic("Attack", "Harvest"), ...abilities, ...follows, ...basic("Move")];
    const fitting = entries.map((entry) => [entry, this.argumentAt(spot, entry.parameters[0].picks)]).filter(([, value]) => value);
    const firsts = new Set(this.typesOf(this.selected).map((type) => fitting.find(([entry]) => entry.types.includes(type))));
    return fitting.filter((each) => firsts.has(each)).map(([entry, value]) => [entry, [value]]);
  }

  // A unit's standing order in words, and the place or the unit that it is for.
  orderOf(id) {
    if (!this.orders[id]) return {};
    const [text, cell] = this.orders[id];
    const [, name, given] = text.match(/^\s*([^(\s]*)\s*(?:\((.*)\))?/s);
    const numbered = new RegExp(`\\b(?:${Object.values(this.byNumber).filter(Boolean).join("|")})\\((\\d+)\\)`, "g");
    const [target] = text.matchAll(numbered);
    const place = text.match(/\((\d+), (\d+)\)/)?.slice(1).map(Number) ?? text.match(/\((\S+) km, (\S+) km\)/)?.slice(1).map((each) => 1000 * each);
    const words = given?.replace(numbered, (_, number) => this.names.get(Number(number)) ?? `unit ${number}`) ?? "";
    return { words: `${this.menu.find((entry) => entry.name === name).label} ${words}`.trim(), aim: cell ?? (target ? Number(target[1]) : place) };
  }

  doings({ id, controller }) {
    const { game } = this;
    const [node, reflex] = ["node", "reflex"].map((column) => game.decisions.valueAt(column, id, game.end));
    const [task, { words }, name] = [game.tasks?.valueAt("words", id, game.end), this.orderOf(id), this.controllers[controller]];
    const parts = [words ? `Order: ${words}` : `No order, so it follows ${name}`, task];
    if (reflex) parts.push(`overruled by ${this.reflexes[reflex - 1]}`);
    else if (words && node !== undefined && node !== this.byOrder) parts.push(`for now under ${name}`);
    return parts.filter(Boolean).join(" · ");
  }

  // With nothing selected, it lists the side.
  showSelected() {
    const units = this.selection.size ? this.units.filter((unit) => this.selection.has(unit.id)) : this.own;
    const item = (unit) => {
      const facts = [...(this.scene.terrain ? [`${unit.hp} of ${unit.full_hp} hp`] : []), ...this.game.notesAt(unit.id, this.game.end)];
      const remarks = [this.obeysMe(unit) && this.doings(unit), units.length === 1 && this.stats[unit.type]].filter(Boolean);
      return element("li", {}, element("b", {}, unit.name), facts.map((each) => ` · ${each}`).join(""), ...remarks.map((each) => element("span", { className: "remark" }, each)));
    };
    const rest = units.length > MOST_LISTED ? [element("li", {}, `and ${grouped(units.length - MOST_LISTED)} more`)] : [];
    byId("selected").replaceChildren(...units.slice(0, MOST_LISTED).map(item), ...rest);
  }
}

const callOf = ({ name }, values) => (values.length ? `${name}(${values.join(", ")})` : name);
