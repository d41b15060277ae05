// Wires up whatever this page has.

for (const button of document.querySelectorAll("[data-save]")) {
  const figure = button.closest("figure");
  const save = button.dataset.save === "svg" ? saveSvg : savePng;
  button.onclick = () => save(figure.querySelector(".plot svg"), figure.dataset.name);
}

if (byId("scene")) {
  const player = new Player(await unpack(byId("scene")));
  for (const button of document.querySelectorAll("button[data-game]")) {
    button.onclick = async () => {
      // On a long page, the replay comes to the reader.
      button.closest(".part")?.after(byId("replay"));
      await player.open(Number(button.dataset.game));
      // The keyboard goes with it, so that space pauses.
      byId("play").focus({ preventScroll: true });
      player.revealMap();
      player.setPlaying(true);
    };
  }
  await player.open(0);
}
