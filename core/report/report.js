// The arrow keys and buttons step from stop to stop, and the contents and the address follow.
const stops = [...document.querySelectorAll(".stop")];
const contents = document.querySelector(".contents");

// The last stops may be too near the end to reach the top, so the one stepped to counts until the reader scrolls away.
let stepped = null;

function currentStop() {
  if (stepped !== null && Math.abs(stepped.scroll - scrollY) < 2) return stepped.index;
  return Math.max(stops.findLastIndex((stop) => stop.getBoundingClientRect().top < 120), 0);
}

function follow() {
  const current = stops[currentStop()];
  const link = contents.querySelector(`[href="#${current.closest("section").id}"]`);
  for (const stop of stops) stop.classList.toggle("current", stop === current);
  if (link.ariaCurrent) return;
  for (const other of contents.children) other.ariaCurrent = other === link ? "true" : null;
  contents.scrollTo(
    link.offsetLeft + (link.offsetWidth - contents.clientWidth) / 2,
    link.offsetTop + (link.offsetHeight - contents.clientHeight) / 2,
  );
}

function show(index) {
  if (index in stops) {
    stops[index].scrollIntoView();
    stepped = { index, scroll: scrollY };
  }
  follow();
}

function showAddress() {
  show(stops.findIndex((stop) => `#${stop.id}` === location.hash));
}

// It replaces the address, so that Back leaves the page rather than retracing every step.
function step(direction) {
  const index = currentStop() + direction;
  if (index in stops) history.replaceState(null, "", `#${stops[index].id}`);
  show(index);
}

addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (direction === undefined || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (event.target.matches(".picture, .scrolls, pre")) return; // The keys scroll it.
  event.preventDefault();
  step(direction);
});
document.querySelector("#back").addEventListener("click", () => step(-1));
document.querySelector("#on").addEventListener("click", () => step(1));
document.querySelector(".stepper").hidden = false;

// A picture that is too large opens at the node that it is about.
for (const picture of document.querySelectorAll(".picture")) {
  picture.scrollTo(
    picture.dataset.x * picture.scrollWidth - picture.clientWidth / 2,
    picture.dataset.y * picture.scrollHeight - picture.clientHeight / 2,
  );
}

addEventListener("hashchange", showAddress);
addEventListener("scroll", follow, { passive: true });
showAddress();
