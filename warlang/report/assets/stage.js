// The canvas that a world draws on, with zooming, dragging and picking a unit. It needs no player:
//
//   const stage = new Stage(canvas, new WORLDS[scene.world](scene), { onChange, onPick });
//   stage.open(game);
//   stage.draw(game.frameAt(time));

const WORLDS = { grid: GridWorld, air: AirWorld };
const ZOOM_STEP = 1.6;
const MOST_ZOOM = ZOOM_STEP ** 8;
const PICKING_RADIUS = 24;
const LEAST_DRAG = 4;

// Maps between a world's coordinates and the canvas's.
class View {
  constructor(world, bounds, width, height, zoom, centre) {
    const [across, down] = [bounds.right - bounds.left, bounds.high - bounds.low];
    const [roomAcross, roomDown] = [width, height].map((each) => Math.max(each - 2 * world.margin, 1));
    const scale = zoom * Math.min(roomAcross / across, roomDown / down);
    const within = (value, low, high, room) => {
      const half = Math.min(room / scale, high - low) / 2;
      return clamp(value, low + half, high - half);
    };
    const x = within(centre[0], bounds.left, bounds.right, roomAcross);
    const y = within(centre[1], bounds.low, bounds.high, roomDown);
    Object.assign(this, { width, height, scale, x, y, downwards: world.upwards ? -1 : 1 });
  }

  toScreen(x, y) {
    return [this.width / 2 + (x - this.x) * this.scale, this.height / 2 + (y - this.y) * this.scale * this.downwards];
  }

  toWorld(x, y) {
    return [this.x + (x - this.width / 2) / this.scale, this.y + ((y - this.height / 2) / this.scale) * this.downwards];
  }
}

class Stage {
  zoom = 1;
  centre = [0, 0];
  follows = true; // Whether the view keeps to the selected unit, as it does until it is dragged.

  constructor(canvas, world, { onChange = () => {}, onPick = () => {} } = {}) {
    Object.assign(this, { canvas, world, onChange, onPick });
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.onpointermove = (event) => this.drag(event);
    this.canvas.onpointerup = (event) => this.release(event);
    this.canvas.onpointercancel = () => (this.grip = null);
    this.canvas.addEventListener("wheel", (event) => this.pinch(event), { passive: false });
    new ResizeObserver(onChange).observe(this.canvas);
  }

  open(game) {
    this.bounds = this.world.open(game);
    const { left, right, low, high } = this.bounds;
    this.canvas.parentNode.style.setProperty("--shape", clamp((0.9 * (right - left)) / (high - low), 1, 1.7));
  }

  draw(frame, canvas = this.canvas, density = devicePixelRatio) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const positions = frame.units.map((unit) => this.world.position(frame.game, unit, frame.time));
    const followed = positions[frame.units.findIndex((unit) => unit.id === frame.selected)];
    if (this.follows && followed) this.centre = followed;
    this.view = new View(this.world, this.bounds, width, height, this.zoom, this.centre);
    this.units = frame.units.map((unit, index) => ({ ...unit, place: this.view.toScreen(...positions[index]) }));
    const pen = penFor(canvas, width, height, density);
    pen.fillStyle = colour("card");
    pen.fillRect(0, 0, width, height);
    this.world.draw(pen, this.view, { ...frame, units: this.units });
    this.canvas.classList.toggle("zoomed", this.zoom > 1);
  }

  zoomBy(factor) {
    this.zoom = this.zoom * factor < 1.01 ? 1 : Math.min(this.zoom * factor, MOST_ZOOM);
    this.onChange();
  }

  // A pinch on a touchpad arrives as a wheel with Ctrl. A plain wheel is left to scroll the page.
  pinch(event) {
    if (!event.ctrlKey) return;
    event.preventDefault();
    this.zoomBy(Math.exp(-clamp(event.deltaY, -40, 40) / 100));
  }

  press(event) {
    this.grip = { x: event.offsetX, y: event.offsetY, view: this.view, hasMoved: false };
    this.canvas.setPointerCapture(event.pointerId);
  }

  drag(event) {
    if (!this.grip || this.zoom === 1) return;
    const { x, y, view } = this.grip;
    this.grip.hasMoved ||= Math.hypot(event.offsetX - x, event.offsetY - y) > LEAST_DRAG;
    if (!this.grip.hasMoved) return;
    this.follows = false;
    this.centre = view.toWorld(view.width / 2 + x - event.offsetX, view.height / 2 + y - event.offsetY);
    this.onChange();
  }

  release(event) {
    const isClick = this.grip && !this.grip.hasMoved;
    this.grip = null;
    if (!isClick || !this.units?.length) return;
    const gap = ({ place }) => Math.hypot(place[0] - event.offsetX, place[1] - event.offsetY);
    const nearest = this.units.reduce((best, unit) => (gap(unit) < gap(best) ? unit : best));
    if (gap(nearest) < Math.max(PICKING_RADIUS, this.view.scale / 2)) this.onPick(nearest.id);
  }
}
