// The replay's stage, with what a player adds: a selection, a cursor, and marks for orders.

const LEAST_REACH = { grid: 9, air: 20 }; // From a unit's middle, in pixels, for a click to be on it.
const CURSOR_PIXELS = 20; // Of a key's step, where there are no cells.
const LONG_STRIDE = 5;
const MOST_RANGE_RINGS = 3;
const AIR_MARGIN = 0.15; // Of the map's size, which is added when something nears its edge.

const ringOf = (scene, view) => (scene.terrain ? Math.max(0.5 * view.scale + 2, 6) : MARK_RADIUS);

// The selection, and where each order leads.
class OrderLayer {
  // `aims` has, by unit, the place or the unit that its order is for. `ranges` are by type.
  draw(pen, view, { game, units, selection, aims, ranges, hue }) {
    const radius = ringOf(game.scene, view);
    const placeOf = new Map(units.map((unit) => [unit.id, unit.place]));
    for (const isSelected of [false, true]) {
      pen.beginPath();
      for (const [id, aim] of aims) {
        const [from, to] = [placeOf.get(id), Array.isArray(aim) ? view.toScreen(...aim) : placeOf.get(aim)];
        if (!from || !to || selection.has(id) !== isSelected) continue;
        const [angle, ring] = [Math.atan2(from[1] - to[1], from[0] - to[0]), radius * (Array.isArray(aim) ? 0.3 : 1)];
        if (Math.hypot(from[0] - to[0], from[1] - to[1]) < radius + ring) continue;
        pen.moveTo(from[0] - radius * Math.cos(angle), from[1] - radius * Math.sin(angle));
        pen.arc(...to, ring, angle, angle + 2 * Math.PI);
      }
      stroke(pen, hue, isSelected ? 1.5 : 1, { opacity: isSelected ? 0.85 : 0.4 });
    }
    const selected = units.filter((unit) => selection.has(unit.id));
    for (const { place } of selected) {
      circle(pen, place, radius + 1);
      fill(pen, "lit", game.scene.terrain ? 1 : 0.35);
    }
    for (const { place, type } of selected.length > MOST_RANGE_RINGS ? [] : selected) {
      if (ranges[type] <= 1) continue;
      circle(pen, place, ranges[type] * view.scale);
      stroke(pen, "faint", 1, { dashes: [2, 4], opacity: 0.7 });
    }
  }

  legend() {
    return [];
  }
}

class Board extends Stage {
  follows = false;
  pointers = new Map();

  // `onTap` gets a spot, and how it was chosen. `onBox` gets the units that were dragged round.
  constructor(canvas, scene, { onChange, onTap, onBox }) {
    // On the grid, the marks of orders lie under the units, so as to hide none of their bars.
    const layers = GRID_LAYERS.toSpliced(GRID_LAYERS.indexOf(UnitLayer), 0, OrderLayer);
    super(canvas, new WORLDS[scene.world](scene, layers), { onChange });
    Object.assign(this, { scene, onTap, onBox });
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointercancel = () => (this.pointers.clear(), (this.grip = this.box = null));
  }

  // The air has no edges, so its map shows as far as the side's radars reach, and only ever grows.
  open(game) {
    const before = this.bounds;
    super.open(game);
    if (this.scene.terrain) return;
    const now = this.bounds;
    if (before && now.left >= before.left && now.right <= before.right && now.low >= before.low && now.high <= before.high) {
      this.bounds = before;
    } else {
      const spare = before ? AIR_MARGIN * (before.right - before.left) : Math.max(...game.arrivals.range, LEAST_EXTENT);
      const grown = (edge, sign) => (before && sign * now[edge] <= sign * before[edge] ? before[edge] : now[edge] + sign * spare);
      this.bounds = { left: grown("left", -1), right: grown("right", 1), low: grown("low", -1), high: grown("high", 1) };
    }
    this.canvas.parentNode.style.setProperty("--shape", 1.2);
  }

  // A place to send units to, and the unit that is there, if one is.
  spotAt([x, y]) {
    const gap = ({ place }) => Math.hypot(place[0] - x, place[1] - y);
    const reach = Math.max(LEAST_REACH[this.scene.world], this.scene.terrain ? 0.55 * this.view.scale : 0);
    const [unit] = this.units.filter((each) => gap(each) <= reach).sort((a, b) => gap(a) - gap(b));
    const place = this.view.toWorld(x, y);
    return { unit, place: this.scene.terrain ? this.openCellNear(place) : place };
  }

  openCellNear([x, y]) {
    const { width, walls } = this.scene.terrain;
    let [best, least] = [null, Infinity];
    for (let cell = 0; cell < walls.length; cell++) {
      const gap = ((cell % width) - x) ** 2 + (Math.floor(cell / width) - y) ** 2;
      if (gap < least && !walls.charCodeAt(cell)) [best, least] = [cell, gap];
    }
    return [best % width, Math.floor(best / width)];
  }

  press(event) {
    const at = [event.offsetX, event.offsetY];
    this.pointers.set(event.pointerId, at);
    this.canvas.setPointerCapture(event.pointerId);
    this.cursor = this.box = null;
    this.grip = { at, button: event.button, hasMoved: this.pointers.size > 1 };
  }

  // The left button or one finger draws a box. Another button or two fingers move the map.
  drag(event) {
    const [before, at] = [this.pointers.get(event.pointerId), [event.offsetX, event.offsetY]];
    if (!before || !this.grip) return;
    const apart = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
    const [, other] = [...this.pointers].find(([id]) => id !== event.pointerId) ?? [];
    const isBox = !other && !this.grip.button;
    this.pointers.set(event.pointerId, at);
    this.grip.hasMoved ||= (isBox || this.zoom > 1) && apart(at, this.grip.at) > 3 * LEAST_DRAG;
    if (!this.grip.hasMoved) return;
    if (isBox) this.box = [this.grip.at, at];
    else this.pan(...at.map((each, axis) => (before[axis] - each) / this.pointers.size));
    if (other) this.zoomBy(apart(at, other) / Math.max(apart(before, other), 1));
    this.onChange();
  }

  release(event) {
    const { grip, box } = this;
    this.pointers.delete(event.pointerId);
    this.grip = this.box = null;
    if (box) {
      const isInside = ({ place }) => place.every((each, axis) => (each - box[0][axis]) * (each - box[1][axis]) <= 0);
      this.onBox(this.units.filter(isInside), event.shiftKey);
    } else if (grip && !grip.hasMoved && grip.button !== 1) {
      const how = event.pointerType !== "mouse" ? "tap" : grip.button === 2 || event.ctrlKey ? "right" : "left";
      this.onTap(this.spotAt([event.offsetX, event.offsetY]), how, event.shiftKey);
    }
  }

  pinch(event) {
    super.pinch(event);
    if (event.ctrlKey || this.zoom === 1) return;
    event.preventDefault();
    this.pan(event.deltaX, event.deltaY);
  }

  pan(across, down) {
    this.centre = this.view.toWorld(this.view.width / 2 + across, this.view.height / 2 + down);
    this.onChange();
  }

  // Brings a place into view, if it is not.
  reveal(place) {
    const [x, y] = this.view.toScreen(...place);
    if (x < 20 || y < 20 || x > this.view.width - 20 || y > this.view.height - 20) this.centre = place;
  }

  // The cursor first appears at `start`.
  moveCursor(across, down, isFar, start) {
    const { left, right, low, high } = this.bounds;
    const hasCells = Boolean(this.scene.terrain);
    const [stride, edge] = [(hasCells ? 1 : CURSOR_PIXELS / this.view.scale) * (isFar ? LONG_STRIDE : 1), hasCells / 2];
    const [x, y] = this.cursor ?? start ?? [this.view.x, this.view.y].map(Math.round);
    this.cursor = [clamp(x + across * stride, left + edge, right - edge), clamp(y + down * stride * this.view.downwards, low + edge, high - edge)];
    this.reveal(this.cursor);
    this.onChange();
  }

  draw(frame) {
    super.draw(frame);
    const [pen, { view, units }] = [this.canvas.getContext("2d"), this];
    if (!this.scene.terrain) new OrderLayer().draw(pen, view, { ...frame, units });
    if (this.box) {
      const [[x, y], [farX, farY]] = this.box;
      pen.beginPath();
      pen.rect(x, y, farX - x, farY - y);
      fill(pen, "lit", 0.2);
      stroke(pen, "ink", 1);
    }
    if (this.cursor) {
      polygon(pen, view.toScreen(...this.cursor), 4, 1.35 * ringOf(this.scene, view), Math.PI / 4);
      stroke(pen, "ink", 2.5);
    }
  }
}
