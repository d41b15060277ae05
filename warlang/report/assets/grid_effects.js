// The layer of the grid world that shows a file's own rules at work: abilities, and what effects do.

const CHANGE_TICKS = 12; // How long a change of hit points stays in view.
const SMALLEST_LABELLED = 6; // The radius of a unit, below which words would hide the map.

class EffectLayer {
  constructor({ scene }) {
    this.scene = scene;
  }

  draw(pen, view, frame) {
    if (!this.scene.hasEffects || frame.game.isSkipped(frame.time)) return;
    this.drawAbilities(pen, view, frame);
    if (frame.radius >= SMALLEST_LABELLED) this.drawChanges(pen, view, frame);
  }

  drawAbilities(pen, view, { game, time, radius, fog }) {
    const { abilities } = game;
    for (const row of game.actsAt(abilities, time, HIT_TICKS)) {
      const cells = [abilities.id[row], abilities.target[row]].map((id) => game.placeAt(id, time));
      if (fog && !cells.every((cell) => fog.shows(cell))) continue;
      const [from, to] = cells.map(({ x, y }) => view.toScreen(x, y));
      this.drawUse(pen, from, to, radius, Math.min(1 - (abilities.time[row] - time) / abilities.took[row], 1));
      const name = this.scene.abilities[abilities.ability[row]];
      if (radius >= SMALLEST_LABELLED) caption(pen, name, [from[0], from[1] - radius - 7], { hue: "purple" });
    }
  }

  // A dashed line to the target, and round that a ring which closes as the effect comes.
  drawUse(pen, from, to, radius, share) {
    const width = clamp(radius / 5, 1, 2);
    line(pen, [from, to], "purple", width, { dashes: [4, 4], opacity: 0.7 });
    pen.beginPath();
    pen.arc(...to, 1.35 * radius, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
    stroke(pen, "purple", 1.5 * width);
  }

  drawChanges(pen, view, { game, time, radius, fog }) {
    const { health } = game;
    for (const [id, [first]] of health.spans) {
      const [before, now] = [Math.max(health.latest(id, time - CHANGE_TICKS), first), health.latest(id, time)];
      if (now <= before || health.hp[now] === health.hp[before]) continue;
      const cell = game.placeAt(id, time);
      if (fog && !fog.shows(cell)) continue;
      const change = health.hp[now] - health.hp[before];
      const [x, y] = view.toScreen(cell.x, cell.y);
      const words = `${change > 0 ? "+" : "−"}${grouped(Math.abs(change))}`;
      caption(pen, words, [x + 1.2 * radius, y - radius], { hue: change > 0 ? "green" : "ink" });
    }
  }

  legend() {
    return this.scene.abilities.length ? [["ability", (pen) => this.drawUse(pen, [0, 10], [13, 10], 4, 0.75)]] : [];
  }
}
