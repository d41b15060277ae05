// The controller beside the replay, as a picture and as text, with the live leaf or rule lit.

const PICTURE_SCALES = [0.8, 1.35]; // It is fitted to its pane, but only within these.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Scrolls only the pane, and only if it must, because `scrollIntoView` would move the page too.
function reveal(pane, part) {
  const [outer, inner] = [pane.getBoundingClientRect(), part.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.top + pane.clientHeight) {
    pane.scrollTop += inner.top - outer.top - Math.max(pane.clientHeight - inner.height, 0) / 2;
  }
  if (inner.left < outer.left || inner.right > outer.left + pane.clientWidth) {
    pane.scrollLeft += inner.left - outer.left - Math.max(pane.clientWidth - inner.width, 0) / 2;
  }
}

class Panel {
  constructor({ onSeat }) {
    Object.assign(this, { onSeat, picture: byId("picture"), text: byId("text") });
    byId("save-picture").onclick = () => saveSvg(this.svgOf(this.seat), "controller");
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(byId("panel"));
  }

  open(game) {
    this.seats = game.seats;
    const button = ({ group, name }, index) =>
      element("button", { onclick: () => this.onSeat(index) }, `${group}: `, element("b", {}, name));
    byId("seats").replaceChildren(...game.seats.map(button));
    this.showSeat(game.firstSeat);
  }

  svgOf(seat) {
    return new DOMParser().parseFromString(seat.picture, "image/svg+xml").documentElement;
  }

  showSeat(index) {
    const seat = this.seats[index];
    if (!seat || seat === this.seat) return;
    [this.seat, this.node] = [seat, undefined];
    [...byId("seats").children].forEach((each, place) => each.setAttribute("aria-pressed", place === index));
    // Both were escaped when they were written.
    this.picture.innerHTML = seat.picture;
    this.text.innerHTML = seat.text;
    this.text.classList.toggle("rules", !seat.isTree);
    byId("note").textContent = seat.note;
    byId("save-picture").disabled = !seat.picture;
    this.fit();
  }

  fit() {
    const svg = this.picture.querySelector("svg");
    if (!svg) return;
    const { width, height } = svg.viewBox.baseVal;
    // A tall and narrow picture leaves room for the text beside it.
    const panes = byId("panes");
    const isNarrow = width * PICTURE_SCALES[0] < panes.clientWidth / 2 - 20;
    panes.classList.toggle("abreast", isNarrow && height > 0.6 * panes.clientHeight);
    const across = (this.picture.offsetWidth - 20) / width;
    const down = innerWidth < 900 ? 1 : (this.picture.offsetHeight - 4) / height;
    const fitting = down >= PICTURE_SCALES[0] ? Math.min(across, down) : Math.min(across, 1);
    const scale = clamp(fitting, ...PICTURE_SCALES);
    Object.assign(svg.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  }

  light(node) {
    if (node === this.node) return;
    this.node = node;
    for (const pane of [this.picture, this.text]) {
      for (const each of pane.querySelectorAll(".lit, .taken")) each.classList.remove("lit", "taken");
      const part = pane.querySelector(`[data-node="${node}"]`);
      if (!part) continue;
      part.classList.add("lit");
      for (let way = part.closest(".way"); way; way = way.parentNode.closest(".way")) {
        way.classList.add("taken");
        way.parentNode.append(way); // So that its siblings' edges are not drawn over it.
      }
      reveal(pane, part);
    }
  }
}
