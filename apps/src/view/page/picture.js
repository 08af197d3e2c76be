// The server sends only the part that is in view, at no more than the screen's resolution.

const canvas = byId("picture");
const largestZoom = 96;
let shown = null; // This holds the last picture, and what the server said about it.
let zoom = null; // This counts screen pixels per picture pixel. Null fits the whole picture.
let centre = null;
let probe = null; // This is the pointer's position.
let pictureTrouble = "";

const fittingZoom = () =>
  Math.min(canvas.clientWidth / shown.width, canvas.clientHeight / shown.height);

/** Returns the scale, and the picture's place at the canvas's top left corner. */
function placement() {
  const scale = zoom ?? fittingZoom();
  const start = (middle, side, room) => {
    const span = room / scale;
    return !zoom || span >= side ? (side - span) / 2 : clamp(middle - span / 2, 0, side - span);
  };
  return {
    scale,
    x: start(centre?.x, shown.width, canvas.clientWidth),
    y: start(centre?.y, shown.height, canvas.clientHeight),
  };
}

function pictureAt({ x, y }) {
  const place = placement();
  return { x: place.x + x / place.scale, y: place.y + y / place.scale };
}

const canvasMiddle = () => ({ x: canvas.clientWidth / 2, y: canvas.clientHeight / 2 });

/** Puts what was under the canvas's point `from` under `to`. */
function zoomTo(scale, from = canvasMiddle(), to = from) {
  if (!shown) return;
  const held = pictureAt(from);
  const middle = canvasMiddle();
  zoom = scale > fittingZoom() * 1.01 ? Math.min(scale, largestZoom) : null;
  centre = zoom && { x: held.x + (middle.x - to.x) / zoom, y: held.y + (middle.y - to.y) / zoom };
  draw();
}

const zoomBy = (factor, from, to) => shown && zoomTo(placement().scale * factor, from, to);

function wantedView() {
  const room = (side) => clamp(Math.round(side * Math.min(devicePixelRatio, 2)), 1, 4096);
  const view = { max_width: room(canvas.clientWidth), max_height: room(canvas.clientHeight) };
  if (!zoom || !shown) return view;
  const { scale, x, y } = placement();
  const span = (side) => clamp(Math.ceil(side / scale) + 1, 1, 65535);
  return {
    ...view,
    x: Math.max(0, Math.floor(x)),
    y: Math.max(0, Math.floor(y)),
    width: span(canvas.clientWidth),
    height: span(canvas.clientHeight),
  };
}

/** Returns the samples of a lossless picture, which is small, or null for any other picture. */
function samplesOf(bitmap) {
  const pen = make("canvas", { width: bitmap.width, height: bitmap.height }).getContext("2d");
  pen.drawImage(bitmap, 0, 0);
  return pen.getImageData(0, 0, bitmap.width, bitmap.height).data;
}

function valuesAt(x, y) {
  const { part, samples, format } = shown;
  const [column, row] = [x - part.x, y - part.y];
  if (!samples || column < 0 || row < 0 || column >= part.width || row >= part.height) return [];
  const start = 4 * (row * part.width + column);
  return [...samples.slice(start, start + (format.startsWith("Mono") ? 1 : 3))];
}

function drawValues(pen, place) {
  const { part } = shown;
  pen.textAlign = "center";
  for (let y = part.y; y < part.y + part.height; ++y) {
    for (let x = part.x; x < part.x + part.width; ++x) {
      const values = valuesAt(x, y);
      const [left, top] = [(x - place.x + 0.5) * place.scale, (y - place.y + 0.5) * place.scale];
      pen.fillStyle = (values[1] ?? values[0]) > 127 ? "#000" : "#fff";
      values.forEach((value, i) => pen.fillText(value, left, top + 12 * (i - values.length / 2) + 10));
    }
  }
}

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

function drawBoxes(pen, { scale, x, y }) {
  const onCanvas = (point) => [(point[0] - x) * scale, (point[1] - y) * scale];
  pen.lineWidth = 2;
  pen.textAlign = "left";
  // The best box comes last, so that nothing hides it.
  for (const box of [...shown.boxes].reverse()) {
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

function drawBlobs(pen, { scale, x, y }) {
  pen.strokeStyle = pen.fillStyle = "#5fd38d";
  pen.lineWidth = 2;
  pen.textAlign = "left";
  for (const blob of shown.blobs ?? []) {
    // The outline lies outside the blob, so that it does not hide a small one.
    const [left, top] = [(blob.x1 - x) * scale - 1, (blob.y1 - y) * scale - 1];
    pen.strokeRect(left, top, (blob.x2 - blob.x1) * scale + 2, (blob.y2 - blob.y1) * scale + 2);
    pen.fillText(blob.area, left, top - 4);
  }
}

function showReadout(scale) {
  let text = `${shown.width}×${shown.height} ${shown.format}, ${Math.round(scale * 100)}%`;
  if (shown.blobs) {
    text += ` · ${shown.blob_count} blob${shown.blob_count === 1 ? "" : "s"}`;
    if (shown.blobs.length < shown.blob_count) text += `, ${shown.blobs.length} shown`;
  }
  const at = probe && pictureAt(probe);
  if (at && at.x >= 0 && at.y >= 0 && at.x < shown.width && at.y < shown.height) {
    const [x, y] = [Math.floor(at.x), Math.floor(at.y)];
    text += ` · ${x}, ${y} ${valuesAt(x, y).map((value, i) => (i ? value : `= ${value}`)).join(" ")}`;
  }
  byId("readout").value = text;
}

function draw() {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  if (!shown) return;
  const pen = canvas.getContext("2d");
  const place = placement();
  const { scale, x, y } = place;
  const { part } = shown;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.imageSmoothingEnabled = scale < 2;
  pen.font = "12px system-ui";
  const area = [part.x - x, part.y - y, part.width, part.height].map((value) => value * scale);
  pen.drawImage(shown.bitmap, ...area);
  pen.globalAlpha = 0.4;
  if (shown.masks) pen.drawImage(shown.masks, ...area);
  pen.globalAlpha = 1;
  // Until the server has caught up with a zoom, the part may be far too large to label its pixels.
  if (scale >= 40 && part.width * part.height < 5000) drawValues(pen, place);
  drawBoxes(pen, place);
  drawBlobs(pen, place);
  showReadout(scale);
}

/** Fetches one picture at a time, so a slow link gets fewer pictures and never falls behind. */
async function fetchPicture() {
  const camera = chosenCamera;
  const query = new URLSearchParams({ ...wantedView(), after: shown?.number ?? 0, details: 1 });
  const response = await askCamera(camera, `picture?${query}`);
  if (response.status === 204) return "Waiting for the first frame.";
  const about = JSON.parse(response.headers.get("X-Picture"));
  const body = await response.blob();
  const blob = body.slice(0, about.picture_bytes, body.type);
  const boxes = JSON.parse(await body.slice(about.picture_bytes).text());
  const bitmap = await createImageBitmap(blob);
  if (camera !== chosenCamera) return "";
  shown?.bitmap.close();
  const samples = blob.type === "image/png" ? samplesOf(bitmap) : null;
  shown = { ...about, boxes, bitmap, samples, masks: maskLayer(boxes, bitmap) };
  draw();
  showStats(shown.stats);
  return "";
}

async function followPictures() {
  for (;;) {
    try {
      pictureTrouble = await fetchPicture();
      await new Promise(requestAnimationFrame); // A hidden page asks for nothing.
    } catch (error) {
      pictureTrouble = error.message;
      await sleep(1000);
    }
  }
}

const fingers = new Map();
const pointOf = (event) => ({ x: event.offsetX, y: event.offsetY });

/** Returns the point between the fingers, and how far apart they are. */
function grip() {
  const [a, b = a] = fingers.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) || 1 };
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  fingers.set(event.pointerId, (probe = pointOf(event)));
};
canvas.onpointermove = (event) => {
  probe = pointOf(event);
  if (!fingers.has(event.pointerId)) return draw();
  const before = grip();
  fingers.set(event.pointerId, probe);
  zoomBy(grip().span / before.span, before, grip());
};
canvas.onpointerup = canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
canvas.onwheel = (event) => {
  event.preventDefault();
  zoomBy(event.deltaY < 0 ? 1.25 : 0.8, pointOf(event));
};
canvas.onkeydown = (event) => {
  const steps = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
  const step = steps[event.key];
  if (!step) return;
  event.preventDefault();
  zoomBy(1, { x: 0, y: 0 }, { x: 48 * step[0], y: 48 * step[1] });
};
byId("zoom-in").onclick = () => zoomBy(2);
byId("zoom-out").onclick = () => zoomBy(0.5);
byId("zoom-fit").onclick = () => zoomTo(0);
byId("zoom-pixels").onclick = () => zoomTo(48);
new ResizeObserver(draw).observe(canvas);
