// With several cameras, each camera but the chosen one has a tile, and a click chooses that camera.

const tiles = [];

function showTiles(cameras) {
  const isShown = cameras.length > 1 && isPressed("side-by-side");
  byId("side-by-side").hidden = cameras.length < 2;
  byId("panes").classList.toggle("several", isShown);
  const columns = Math[innerWidth > innerHeight ? "ceil" : "floor"](Math.sqrt(cameras.length));
  byId("panes").style.setProperty("--columns", isShown ? columns : 1);
  byId("chosen").style.order = chosenCamera;
  cameras.forEach((camera, index) => {
    const tile = (tiles[index] ??= byId("panes").appendChild(fromTemplate("tile")));
    const trouble = troubleOf(camera) || tile.trouble;
    tile.hidden = !isShown || index === chosenCamera;
    tile.style.order = index;
    tile.onclick = () => choose(index);
    tile.classList.toggle("stale", Boolean(trouble));
    say(tile.querySelector(".alarm"), trouble);
    say(tile.querySelector(".caption"), `${index}: ${camera.id}${camera.paused ? " · paused" : ""}`);
  });
}

async function refreshTile(tile, index) {
  const surface = tile.querySelector("canvas");
  const picture = await loadPicture(index, roomOn(surface));
  if (!picture) return;
  const { clientWidth, clientHeight } = surface;
  const scale = Math.min(clientWidth / picture.width, clientHeight / picture.height);
  const [x, y] = [picture.width - clientWidth / scale, picture.height - clientHeight / scale];
  drawPicture(freshPen(surface), picture, { scale, x: x / 2, y: y / 2 });
  picture.bitmap.close();
}

/** The tiles take turns, because a browser opens only six connections to one server. */
async function followTiles() {
  for (;;) {
    for (const [index, tile] of tiles.entries()) {
      if (tile.hidden) continue;
      tile.trouble = await refreshTile(tile, index).catch((error) => error.message);
    }
    await sleep(66);
    await new Promise(requestAnimationFrame); // A hidden page asks for nothing.
  }
}
