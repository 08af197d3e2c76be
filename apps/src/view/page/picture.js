// The server sends only the part that is in view, at no more than the screen's resolution.

const canvas = byId("picture");
const largestZoom = 96;
const labelledZoom = 40;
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

function roomOn({ clientWidth, clientHeight }) {
  const room = (side) => clamp(Math.round(side * Math.min(devicePixelRatio, 2)), 1, 4096);
  return { max_width: room(clientWidth), max_height: room(clientHeight) };
}

function wantedView() {
  const view = roomOn(canvas);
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

/** Asks for the true values of every pixel in view if they fit, and else of those near the pointer. */
function wantedSamples(view) {
  if (!shown || (!probe && !(zoom >= labelledZoom))) return {};
  const near = (at) => clamp(Math.floor(at) - 16, 0, 65535);
  const { x, y, width, height } =
    zoom >= labelledZoom
      ? view
      : { x: near(pictureAt(probe).x), y: near(pictureAt(probe).y), width: 33, height: 33 };
  const [samples_width, samples_height] = [Math.min(width, 128), Math.min(height, 128)];
  return { samples_x: x, samples_y: y, samples_width, samples_height };
}

/** Returns a pixel's samples as text, or nothing if the server has not sent them. */
function valuesAt(x, y) {
  const { sampled, samples } = shown;
  if (!sampled) return [];
  const [column, row] = [x - sampled.x, y - sampled.y];
  if (column < 0 || row < 0 || column >= sampled.width || row >= sampled.height) return [];
  const count = samples.length / (sampled.width * sampled.height);
  const start = count * (row * sampled.width + column);
  return samples.slice(start, start + count).map(sampleText);
}

function drawValues(pen, place) {
  const { sampled } = shown;
  pen.textAlign = "center";
  for (let y = sampled.y; y < sampled.y + sampled.height; ++y) {
    for (let x = sampled.x; x < sampled.x + sampled.width; ++x) {
      const [left, top] = [(x - place.x + 0.5) * place.scale, (y - place.y + 0.5) * place.scale];
      valuesAt(x, y).forEach((value, i, all) => {
        const line = top + 12 * (i - all.length / 2) + 10;
        pen.fillStyle = "#000a";
        pen.fillRect(left - 4 * value.length - 1, line - 10, 8 * value.length + 2, 12);
        pen.fillStyle = "#fff";
        pen.fillText(value, left, line);
      });
    }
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
  const pen = freshPen(canvas);
  if (!shown) return;
  const place = placement();
  drawPicture(pen, shown, place);
  if (place.scale >= labelledZoom && shown.sampled) drawValues(pen, place);
  drawRegions(pen, place);
  showReadout(place.scale);
}

/** Returns a picture with all that the server said about it, or null before the first frame. */
async function loadPicture(camera, wanted) {
  const clipped = Number(isPressed("clipping"));
  const query = new URLSearchParams({ ...wanted, clipped, details: 1 });
  const response = await askCamera(camera, `picture?${query}`);
  if (response.status === 204) return null;
  const about = JSON.parse(response.headers.get("X-Picture"));
  const body = await response.blob();
  let at = 0;
  const next = (bytes, type) => body.slice(at, (at += bytes), type);
  const bitmap = await createImageBitmap(next(about.picture_bytes, body.type));
  const clipping = clipped ? await clippingLayer(next(about.clipped_bytes, "image/png")) : null;
  const samples = about.sampled && JSON.parse(await next(about.samples_bytes).text());
  const boxes = JSON.parse(await body.slice(at).text());
  return { ...about, camera, boxes, bitmap, samples, clipping, masks: maskLayer(boxes, bitmap) };
}

/** Fetches one picture at a time, so a slow link gets fewer pictures and never falls behind. */
async function fetchPicture() {
  const view = wantedView();
  const wanted = { ...view, ...wantedSamples(view), after: shown?.number ?? 0 };
  const picture = await loadPicture(chosenCamera, wanted);
  if (!picture) return "Waiting for the first frame.";
  if (picture.camera !== chosenCamera) return "";
  if (shown?.width !== picture.width || shown?.height !== picture.height) forgetPlaces();
  shown?.bitmap.close();
  shown = picture;
  draw();
  return "";
}

/** A place in one picture means nothing in a picture of another size or from another camera. */
function forgetPlaces() {
  zoom = focusRegion = dragged = null;
  bestFocus = 0;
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
