// These functions paint what the server found in a picture on top of that picture.

const classColours = ["#5fd38d", "#ff6b6b", "#40b0ff", "#ffe000", "#ff70ff", "#00ffff"];
const colourOf = (box) => classColours[box.class % classColours.length];

/** Paints the masks, which come in the bitmap's pixels, on a canvas of the bitmap's size. */
function maskLayer(boxes, { width, height }) {
  if (!boxes.some((box) => box.mask)) return null;
  const layer = make("canvas", { width, height });
  const pen = layer.getContext("2d");
  for (const box of boxes.filter((each) => each.mask).reverse()) {
    const { mask } = box;
    pen.fillStyle = colourOf(box);
    let at = 0;
    mask.runs.forEach((run, i) => {
      const end = at + run;
      while (i % 2 && at < end) {
        const [column, row] = [at % mask.width, Math.floor(at / mask.width)];
        const length = Math.min(end - at, mask.width - column);
        pen.fillRect(mask.x + column, mask.y + row, length, 1);
        at += length;
      }
      at = end;
    });
  }
  return layer;
}

/** A label is only ever painted on the canvas, so it cannot become markup. */
function drawCaption(pen, box, [left, top]) {
  const letters = [...String(box.label ?? box.class)];
  const name = letters.slice(0, 40).join("") + (letters.length > 40 ? "…" : "");
  const text = `${name}: ${box.score.toFixed(2)}`;
  const above = top >= 0 ? Math.max(0, top - 16) : top;
  pen.fillStyle = colourOf(box);
  pen.fillRect(left - 1, above, pen.measureText(text).width + 8, 16);
  pen.fillStyle = "#000";
  pen.fillText(text, left + 3, above + 12);
}

function drawBoxes(pen, { boxes }, { scale, x, y }) {
  const onCanvas = (point) => [(point[0] - x) * scale, (point[1] - y) * scale];
  pen.lineWidth = 2;
  pen.textAlign = "left";
  // The best box comes last, so that nothing hides it.
  for (const box of [...boxes].reverse()) {
    const { x1, y1, x2, y2 } = box;
    const corners = (box.corners ?? [[x1, y1], [x2, y1], [x2, y2], [x1, y2]]).map(onCanvas);
    pen.strokeStyle = pen.fillStyle = colourOf(box);
    pen.beginPath();
    for (const corner of corners) pen.lineTo(...corner);
    pen.closePath();
    pen.stroke();
    for (const point of box.keypoints ?? []) {
      if (point.includes(null) || point[2] < 0.5) continue;
      pen.beginPath();
      pen.arc(...onCanvas(point), 4, 0, 2 * Math.PI);
      pen.fill();
    }
    drawCaption(pen, box, corners.reduce((best, each) => (each[1] < best[1] ? each : best)));
  }
}

function drawBlobs(pen, { blobs }, { scale, x, y }) {
  pen.strokeStyle = pen.fillStyle = "#5fd38d";
  pen.lineWidth = 2;
  pen.textAlign = "left";
  for (const blob of blobs ?? []) {
    // The outline lies outside the blob, so that it does not hide a small one.
    const [left, top] = [(blob.x1 - x) * scale - 1, (blob.y1 - y) * scale - 1];
    pen.strokeRect(left, top, (blob.x2 - blob.x1) * scale + 2, (blob.y2 - blob.y1) * scale + 2);
    pen.fillText(blob.area, left, top - 4);
  }
}

/** Turns the server's mask, in which clipped pixels are white, into a layer of red pixels. */
async function clippingLayer(png) {
  const mask = await createImageBitmap(png);
  const layer = make("canvas", { width: mask.width, height: mask.height });
  const pen = layer.getContext("2d", { willReadFrequently: true });
  pen.drawImage(mask, 0, 0);
  mask.close();
  const image = pen.getImageData(0, 0, layer.width, layer.height);
  for (let i = 0; i < image.data.length; i += 4) {
    image.data[i + 3] = image.data[i];
    image.data[i + 1] = image.data[i + 2] = 0;
  }
  pen.putImageData(image, 0, 0);
  return layer;
}

/** A canvas multiplies only by factors up to 1, so the layer is then added to itself as needed. */
function balancedLayer(bitmap, gains) {
  const layer = make("canvas", { width: bitmap.width, height: bitmap.height });
  const pen = layer.getContext("2d");
  const highest = Math.max(...gains);
  pen.drawImage(bitmap, 0, 0);
  pen.globalCompositeOperation = "multiply";
  pen.fillStyle = `rgb(${gains.map((gain) => (255 * gain) / highest).join()})`;
  pen.fillRect(0, 0, layer.width, layer.height);
  pen.globalCompositeOperation = "lighter";
  for (let left = highest; left > 1; left /= 2) {
    pen.globalAlpha = Math.min(left, 2) - 1;
    pen.drawImage(layer, 0, 0);
  }
  return layer;
}

function drawPicture(pen, picture, place) {
  const { part, bitmap, masks, clipping, raw, camera } = picture;
  const area = [part.x - place.x, part.y - place.y, part.width, part.height].map((n) => n * place.scale);
  const gains = raw && !picture.format.startsWith("Mono") && displayGains.get(camera);
  pen.imageSmoothingEnabled = place.scale < 2;
  pen.font = "12px system-ui";
  pen.drawImage(gains ? balancedLayer(bitmap, gains) : bitmap, ...area);
  if (clipping) pen.drawImage(clipping, ...area);
  pen.globalAlpha = 0.4;
  if (masks) pen.drawImage(masks, ...area);
  pen.globalAlpha = 1;
  drawBoxes(pen, picture, place);
  drawBlobs(pen, picture, place);
}

/** Empties a canvas, and returns a pen that draws in CSS pixels at the screen's resolution. */
function freshPen(surface) {
  surface.width = surface.clientWidth * devicePixelRatio;
  surface.height = surface.clientHeight * devicePixelRatio;
  const pen = surface.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
