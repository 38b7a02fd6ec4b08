// A photograph under its heat map, with zoom and pan by pointer or keyboard.

const ARROWS = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] };
const STEPS = { "+": 0.5, "=": 0.5, "-": -0.5 };

// `zoom` is a range input, which several viewers may share.
export function createViewer(viewer, zoom) {
  const stage = viewer.querySelector(".stage");
  const [photograph, heat] = stage.children;
  let centre = [0, 0]; // as a share of the picture, so that zooming keeps to one place
  let pointer = null;

  function draw(pixels = [0, 0]) {
    const scale = Number(zoom.value);
    const reach = (1 - 1 / scale) / 2;
    const sides = [viewer.clientWidth || 1, viewer.clientHeight || 1];
    centre = centre.map((at, axis) => Math.max(-reach, Math.min(reach, at + pixels[axis] / sides[axis] / scale)));
    stage.style.transform = `scale(${scale}) translate(${centre[0] * 100}%, ${centre[1] * 100}%)`;
    viewer.classList.toggle("zoomed", scale > 1);
  }

  function zoomTo(scale) {
    zoom.value = scale;
    zoom.dispatchEvent(new Event("input"));
  }

  const redraw = () => (viewer.isConnected ? draw() : zoom.removeEventListener("input", redraw));
  zoom.addEventListener("input", redraw);
  viewer.addEventListener("dblclick", (event) => {
    const box = viewer.getBoundingClientRect();
    centre = [0.5 - (event.clientX - box.left) / box.width, 0.5 - (event.clientY - box.top) / box.height];
    zoomTo(zoom.value > 1 ? 1 : 3);
  });
  viewer.addEventListener("pointerdown", (event) => {
    viewer.setPointerCapture(event.pointerId);
    pointer = event;
  });
  viewer.addEventListener("pointermove", (event) => {
    if (!pointer || !viewer.hasPointerCapture(event.pointerId)) return;
    draw([event.clientX - pointer.clientX, event.clientY - pointer.clientY]);
    pointer = event;
  });
  viewer.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || !(event.key in ARROWS || event.key in STEPS)) return;
    event.preventDefault();
    zoomTo(Number(zoom.value) + (STEPS[event.key] ?? 0));
    draw(ARROWS[event.key]);
  });

  return {
    reset: () => zoomTo(1),
    showPicture: (url) => (url ? (photograph.src = url) : photograph.removeAttribute("src")),
    showHeat(url) {
      heat.hidden = !url;
      if (url) heat.src = url;
    },
  };
}
