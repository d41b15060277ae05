// The controller beside the replay, as a picture and as text, with the live leaf or rule lit.

const PICTURE_SCALES = [0.8, 1.2]; // It is fitted to its pane, but only within these.
const CHARACTER_WIDTH = 7.25;
const PANE_PADDING = 24;
const COUNT_WIDTH = 48; // Of the count after a leaf in the text.
// A saved picture has no style sheet.
const LIT_ATTRIBUTES = [
  [".lit rect", { fill: "#ffd84d", stroke: "#1c2430", "stroke-width": 2.5 }],
  [".taken > path", { stroke: "#1c2430", "stroke-width": 2.5 }],
];

class Panel {
  constructor({ onPick }) {
    Object.assign(this, { onPick, picture: byId("picture"), text: byId("text"), panes: byId("panes") });
    byId("save-picture").onclick = () => this.save();
    byId("switch-pane").onclick = () => this.switchPane();
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(byId("replay"));
  }

  open(game) {
    this.controllers = game.controllers;
    const button = ({ group, name }, index) =>
      element("button", { onclick: () => this.onPick(index) }, `${group}: `, element("b", {}, name));
    byId("controllers").replaceChildren(...game.controllers.map(button));
    byId("controllers").hidden = !game.controllers.length;
  }

  // `index` is -1 for a unit that has no controller.
  show(index) {
    const shown = this.controllers[index] ?? null;
    [...byId("controllers").children].forEach((each, place) => each.setAttribute("aria-pressed", place === index));
    if (shown === this.shown) return;
    [this.shown, this.node] = [shown, undefined];
    // Both were escaped when they were written.
    this.picture.innerHTML = shown?.picture ?? "";
    this.text.innerHTML = shown?.text ?? "";
    this.text.classList.toggle("rules", !shown?.isTree);
    byId("note").textContent = shown?.note ?? "This unit has no controller.";
    byId("panel-tools").hidden = !this.controllers.length;
    this.panes.hidden = byId("save-picture").hidden = !shown?.picture;
    this.fit();
  }

  // The text is beside the picture if both fit, and otherwise behind a button.
  fit() {
    const svg = this.picture.querySelector("svg");
    byId("switch-pane").hidden = true;
    if (!svg) return;
    const { width, height } = svg.viewBox.baseVal;
    const columns = this.text.textContent.split("\n").reduce((most, each) => Math.max(most, each.length), 0);
    const room = this.panes.clientWidth - PANE_PADDING;
    const roomBesideText = room - (columns * CHARACTER_WIDTH + COUNT_WIDTH + PANE_PADDING);
    const isAbreast = roomBesideText >= width * PICTURE_SCALES[0];
    this.panes.classList.toggle("abreast", isAbreast);
    byId("switch-pane").hidden = isAbreast;
    const scale = clamp(Math.min((isAbreast ? roomBesideText : room) / width, Math.max(300 / height, 1)), ...PICTURE_SCALES);
    Object.assign(svg.style, { width: `${width * scale}px`, height: `${height * scale}px` });
    this.revealLit();
  }

  switchPane() {
    byId("switch-pane").textContent = this.panes.classList.toggle("as-text") ? "Picture" : "Text";
    this.revealLit();
  }

  light(node) {
    if (node === this.node) return;
    this.node = node;
    for (const each of this.panes.querySelectorAll(".lit, .taken")) each.classList.remove("lit", "taken");
    for (const part of this.panes.querySelectorAll(`[data-node="${node}"]`)) {
      part.classList.add("lit");
      for (let way = part.closest(".way"); way; way = way.parentNode.closest(".way")) {
        way.classList.add("taken");
        way.parentNode.append(way); // So that its siblings' edges are not drawn over it.
      }
    }
    this.revealLit();
  }

  revealLit() {
    for (const part of this.panes.querySelectorAll(".lit")) reveal(part.closest(".pane"), part);
  }

  save() {
    const copy = this.picture.querySelector("svg").cloneNode(true);
    copy.removeAttribute("style");
    for (const [selector, attributes] of LIT_ATTRIBUTES) {
      for (const part of copy.querySelectorAll(selector)) {
        for (const pair of Object.entries(attributes)) part.setAttribute(...pair);
      }
    }
    saveSvg(copy, this.shown.name);
  }
}
