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
  // A second finger turns the drag of a rectangle into a zoom.
  dragged = tool && shown && fingers.size === 1 ? [pictureAt(probe), pictureAt(probe)] : null;
};
canvas.onpointermove = (event) => {
  probe = pointOf(event);
  if (dragged && shown) dragged[1] = pictureAt(probe);
  if (dragged || !fingers.has(event.pointerId)) return draw();
  const before = grip();
  fingers.set(event.pointerId, probe);
  zoomBy(grip().span / before.span, before, grip());
};
canvas.onpointerup = canvas.onpointercancel = (event) => {
  fingers.delete(event.pointerId);
  const region = event.type === "pointerup" && draggedRegion();
  dragged = null;
  if (region && region.width > 1 && region.height > 1) attempt(() => useRegion(region));
  draw();
};
canvas.onpointerleave = (event) => {
  if (event.pointerType === "mouse") probe = null;
  draw();
};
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
