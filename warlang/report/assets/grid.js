// Draws the grid world as layers. A cell's middle is at whole coordinates.

// From the bottom up. A layer is made from a `Game`. It has `draw(pen, view, frame)`, and
// `legend()`, which gives pairs of a name and how to draw it in a box of 20 pixels.
const GRID_LAYERS = [GroundLayer, FogLayer, TrailLayer, UnitLayer, EconomyLayer, StrikeLayer, EffectLayer];
const CROWD = 500; // More units than this would hide each other at the smallest size, so they are dots.

class GridWorld {
  pace = 40; // Ticks a second.
  upwards = false;
  margin = 22;

  constructor(scene, layers = GRID_LAYERS) {
    Object.assign(this, { scene, kindsOfLayer: layers });
  }

  // Returns the bounds of what there is to draw.
  open(game) {
    this.layers = this.kindsOfLayer.map((Layer) => new Layer(game));
    const { width, height } = this.scene.terrain;
    return { left: -0.5, right: width - 0.5, low: -0.5, high: height - 0.5 };
  }

  // A unit glides while it steps, though it holds its old cell until the step ends.
  position({ places }, unit, time) {
    const next = unit.row < 0 ? -1 : places.next(unit.row);
    if (next < 0) return [unit.x, unit.y];
    const share = clamp(1 - (places.time[next] - time) / places.took[next], 0, 1);
    return [between(unit.x, places.x[next], share), between(unit.y, places.y[next], share)];
  }

  draw(pen, view, frame) {
    const radius = Math.max(0.4 * view.scale, frame.everyone.length > CROWD ? 1.5 : SMALLEST_UNIT);
    for (const layer of this.layers) layer.draw(pen, view, { ...frame, radius });
  }

  drawSample(pen, side) {
    circle(pen, [10, 10], 6.5);
    paintAsSide(pen, this.scene, side, 1.5);
  }

  legend() {
    return this.layers.flatMap((layer) => layer.legend());
  }
}
