// Saving plots, pictures and frames as files.

const PRINT_SCALE = 4; // Of a PNG, which gives a plot 384 dots an inch.

function download(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function svgBlob(svg) {
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

function saveCanvas(canvas, name) {
  canvas.toBlob((blob) => download(blob, `${name}.png`));
}

function saveSvg(svg, name) {
  download(svgBlob(svg), `${name}.svg`);
}

async function savePng(svg, name) {
  const image = new Image();
  image.src = URL.createObjectURL(svgBlob(svg));
  await image.decode();
  const canvas = element("canvas", { width: image.width * PRINT_SCALE, height: image.height * PRINT_SCALE });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  saveCanvas(canvas, name);
}
