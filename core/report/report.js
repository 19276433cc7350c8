// The arrow keys step from stop to stop, and the contents follow the reader.
const stops = [...document.querySelectorAll(".stop")];
const links = [...document.querySelectorAll("nav a")];

// The last stops may be too near the end to reach the top, so the one stepped to counts until the reader scrolls away.
let stepped = null;

function currentStop() {
  if (stepped !== null && Math.abs(stepped.scroll - scrollY) < 2) return stepped.index;
  return Math.max(stops.findLastIndex((stop) => stop.getBoundingClientRect().top < 120), 0);
}

function follow() {
  const current = stops[currentStop()];
  const section = current.closest("section");
  for (const stop of stops) stop.classList.toggle("current", stop === current);
  for (const link of links) link.ariaCurrent = link.hash === `#${section.id}` ? "true" : null;
}

function goTo(index) {
  if (!(index in stops)) return;
  stops[index].scrollIntoView();
  stepped = { index, scroll: scrollY };
  follow();
}

addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (direction === undefined || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  goTo(currentStop() + direction);
});
addEventListener("hashchange", () => goTo(stops.findIndex((stop) => `#${stop.id}` === location.hash)));
addEventListener("scroll", follow, { passive: true });
follow();
