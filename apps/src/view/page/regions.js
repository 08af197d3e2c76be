// While a tool is chosen, a drag on the picture draws a rectangle for that tool.

let tool = null;
let dragged = null; // This holds the rectangle's two corners, in the picture's pixels.
let focusRegion = null;
let madeRaw = null; // This camera shows its raw frames only for the chosen tool.
const displayGains = new Map(); // A camera without white balance of its own has its gains here.
const earlierRegions = new Map();

const tools = {
  region: { hint: "Drag a rectangle around the region of interest.", needsRaw: true, use: cropTo },
  focus: { hint: "Drag a rectangle around the detail to focus on.", needsRaw: false, use: focusOn },
  balance: { hint: "Drag a rectangle on something white or gray.", needsRaw: true, use: balanceOn },
};

async function chooseTool(name) {
  const [camera, restored] = [chosenCamera, madeRaw];
  tool = tools[name] ?? null;
  for (const each in tools) byId(`tool-${each}`).ariaPressed = each === name;
  say(byId("hint"), tool?.hint);
  // A pipeline may move pixels and change colours, so these tools work on the camera's own frame.
  if (tool?.needsRaw && shown && !shown.raw) {
    madeRaw = camera;
    await post(camera, "display", { raw: true, paused: false }).then(loadState);
  } else if (!tool?.needsRaw && restored !== null) {
    madeRaw = null;
    await post(restored, "display", { raw: false }).then(loadState);
  }
}

function draggedRegion() {
  if (!dragged || !shown) return null;
  const [x1, x2] = dragged.map(({ x }) => clamp(Math.round(x), 0, shown.width));
  const [y1, y2] = dragged.map(({ y }) => clamp(Math.round(y), 0, shown.height));
  const [width, height] = [Math.abs(x2 - x1), Math.abs(y2 - y1)];
  return { x: Math.min(x1, x2), y: Math.min(y1, y2), width, height };
}

function drawRegions(pen, { scale, x, y }) {
  for (const region of [focusRegion, draggedRegion()].filter(Boolean)) {
    const sides = [region.x - x, region.y - y, region.width, region.height].map((n) => n * scale);
    Object.assign(pen, { strokeStyle: "#000", lineWidth: 4 }).strokeRect(...sides);
    Object.assign(pen, { strokeStyle: "#ffe000", lineWidth: 2 }).strokeRect(...sides);
  }
}

async function useRegion(region) {
  if (!tool) return;
  if (tool.needsRaw && !shown.raw) throw new Error("The camera's own frame has not come yet.");
  await tool.use(region, chosenCamera);
  await chooseTool(null);
}

function focusOn(region) {
  focusRegion = region;
  bestFocus = 0;
}

async function currentRegion() {
  await loadFeatures();
  const [x, y, width, height] = ["OffsetX", "OffsetY", "Width", "Height"].map(
    (name) => featureNamed(name)?.value ?? 0,
  );
  return { x, y, width, height };
}

/** `regionFor` gets the camera's present region, and returns the region to set. */
async function setRegion(camera, regionFor) {
  const before = await currentRegion();
  await post(camera, "region", regionFor(before)).finally(loadFeatures);
  earlierRegions.set(camera, [...(earlierRegions.get(camera) ?? []), before]);
}

function cropTo(region, camera) {
  return setRegion(camera, ({ x, y }) => ({ ...region, x: x + region.x, y: y + region.y }));
}

async function undoRegion() {
  const regions = earlierRegions.get(chosenCamera);
  if (!regions?.length) throw new Error("This page has not changed the region yet.");
  await post(chosenCamera, "region", regions.at(-1)).finally(loadFeatures);
  regions.pop();
}

/** The frame already has the camera's present ratios in it, so the gains multiply those ratios. */
async function balanceCamera(gains, selector, ratio) {
  try {
    if (featureNamed("BalanceWhiteAuto")?.writable) await send(featureNamed("BalanceWhiteAuto"), "Off");
    for (const [colour, gain] of [["Red", gains[0]], ["Blue", gains[2]]]) {
      await send(selector, colour);
      const all = await (await askCamera(ratio.camera, "features")).json();
      const { value, minimum, maximum } = all.find(({ name }) => name === ratio.name);
      await send(ratio, clamp(value * gain, minimum, maximum));
    }
  } finally {
    await send(selector, selector.value).finally(loadFeatures);
  }
}

async function balanceOn(region, camera) {
  const { colours, full_scale } = await loadLevels(camera, region);
  if (colours.length < 3) throw new Error("A gray picture has no white balance.");
  if (colours.some(({ clipped, count }) => clipped > 0.01 * count)) {
    throw new Error("That area is clipped. Lower the exposure, or choose a darker area.");
  }
  if (colours.some(({ mean }) => mean < full_scale / 32)) {
    throw new Error("That area is too dark or too colourful. Choose something white or gray.");
  }
  const gains = colours.map(({ mean }) => colours[1].mean / mean);
  const selector = featureNamed("BalanceRatioSelector");
  const ratio = ["BalanceRatio", "BalanceRatioAbs"].map(featureNamed).find((f) => f?.type === "real");
  if (selector && ratio?.camera === camera) {
    await balanceCamera(gains, selector, ratio);
    return post(camera, "display", { paused: false });
  }
  displayGains.set(camera, gains);
  showBalance();
}

function showBalance() {
  const gains = displayGains.get(chosenCamera);
  byId("balance").hidden = !gains;
  const stage = gains && `balance r=${brief(gains[0])} b=${brief(gains[2])}`;
  const text = `Only this page is balanced. For results, add the stage “${stage}”.`;
  // Writing the same text again would undo the user's selection of it.
  if (gains && byId("gains").value !== text) byId("gains").value = text;
}

for (const name in tools) {
  byId(`tool-${name}`).onclick = () => attempt(() => chooseTool(tool === tools[name] ? null : name));
}
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !tool) return;
  dragged = null;
  attempt(() => chooseTool(null));
});
byId("whole-sensor").onclick = () =>
  attempt(() => setRegion(chosenCamera, () => ({ x: 0, y: 0, width: 65535, height: 65535 })));
byId("undo-region").onclick = () => attempt(undoRegion);
byId("clear-focus").onclick = () => focusOn(null);
byId("clear-balance").onclick = () => {
  displayGains.delete(chosenCamera);
  showBalance();
};
