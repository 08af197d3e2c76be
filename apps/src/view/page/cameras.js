const states = []; // The rates are computed from the last few states.
let featuresOf = null; // The features were read from this camera and connection.

function choose(index) {
  attempt(() => chooseTool(null));
  chosenCamera = index;
  shown = null;
  forgetPlaces();
  draw();
  showState(states.at(-1));
}

/** Says why a camera's frames have stopped, or returns an empty text if they have not. */
function troubleOf({ connected, news, stalled, silent_s }) {
  if (!connected) return news;
  if (!stalled) return "";
  return `No frame has come for ${Math.floor(silent_s)} s. Check the camera's trigger and its cable.`;
}

function showCamera(camera, index, seconds) {
  const cards = byId("cameras");
  const card = cards.children[index] ?? cards.appendChild(fromTemplate("camera-card"));
  const part = (name) => card.querySelector(name);
  const frames = camera.delivered - (states[0].cameras[index]?.delivered ?? 0);
  const rate = seconds > 0 && frames >= 0 ? frames / seconds : camera.fps;
  const milliseconds = (us) => Number((us / 1000).toPrecision(2));
  const { p50, p99 } = camera.latency_us;
  const losses = ["lost", "incomplete", "skipped", "unmatched", "unsaved", "unrecorded"];
  const counted = losses.filter((kind, i) => i < 2 || camera[kind] > 0);

  card.onclick = () => choose(index);
  card.ariaPressed = index === chosenCamera;
  card.classList.toggle("lost", !camera.connected);
  card.classList.toggle("stalled", camera.stalled);
  part(".name").textContent = card.title = `${index}: ${camera.id} · ${camera.model}`;
  part(".rate").textContent = camera.connected
    ? `${rate.toFixed(1)} fps · ${milliseconds(p50)} ms, ${milliseconds(p99)} at 99%`
    : "Lost. Waiting for it.";
  part(".losses").textContent = counted
    .map((kind) => `${camera[kind]} ${kind}`)
    .concat(camera.reconnects > 0 ? [`${camera.reconnects}× back`] : [])
    .concat(camera.recording.on ? ["recording"] : [])
    .join(", ");
  part(".losses").classList.toggle("some", counted.some((kind) => camera[kind] > 0));
}

function showAlarm(text) {
  say(byId("alarm"), text);
  byId("stage").classList.toggle("stale", Boolean(text));
}

function showSwitches({ paused, raw, has_pipeline_picture, recording }) {
  byId("pause").ariaPressed = paused;
  byId("pause").textContent = paused ? "Resume" : "Pause";
  byId("raw").ariaPressed = raw;
  byId("raw").hidden = !has_pipeline_picture;
  const { on, folder, recorded, unrecorded, failure } = recording;
  byId("record").ariaPressed = on;
  byId("record").textContent = on ? "Stop" : "Record";
  const counts = `${recorded} frames${unrecorded ? `, ${unrecorded} dropped,` : ""} in ${folder}`;
  say(byId("recording"), folder && `${on ? "Recording:" : "Recorded"} ${counts}. ${failure}`);
  byId("recording").classList.toggle("bad", Boolean(failure || unrecorded));
}

function showState({ clock, cameras }) {
  if (chosenCamera >= cameras.length) chosenCamera = 0;
  cameras.forEach((camera, index) => showCamera(camera, index, clock - states[0].clock));
  const { connected, reconnects } = cameras[chosenCamera];
  showAlarm(troubleOf(cameras[chosenCamera]) || pictureTrouble);
  document.title = cameras.some(troubleOf) ? "No frames · cugrab" : "cugrab";
  showSwitches(cameras[chosenCamera]);
  showTiles(cameras);
  showBalance();
  const source = `${chosenCamera} ${reconnects}`;
  if (!connected || source === featuresOf) return;
  featuresOf = source;
  attempt(loadFeatures);
}

let stateLoads = 0;

/** Answers can overtake each other, so only the latest request's answer is shown. */
async function loadState() {
  const load = ++stateLoads;
  const state = await (await ask("state")).json();
  if (load !== stateLoads) return;
  states.push(state);
  if (states.length > 5) states.shift();
  showState(state);
}

async function followState() {
  for (;;) {
    try {
      await loadState();
    } catch (error) {
      showAlarm(error instanceof TypeError ? "cugrab does not answer. Trying again." : error.message);
      featuresOf = null;
    }
    await sleep(400);
  }
}

for (const [id, what, key] of [
  ["pause", "display", "paused"],
  ["raw", "display", "raw"],
  ["record", "recording", "on"],
]) {
  byId(id).onclick = () => attempt(() => post(chosenCamera, what, { [key]: !isPressed(id) }).then(loadState));
}
for (const id of ["clipping", "side-by-side"]) {
  byId(id).onclick = () => {
    byId(id).ariaPressed = !isPressed(id);
    if (states.length > 0) showState(states.at(-1));
  };
}

followState();
followPictures();
followLevels();
followTiles();
